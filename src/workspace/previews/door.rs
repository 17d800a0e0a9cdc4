//! The one port through which previews are seen, and how to get to it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use crate::api::preview::Ticket;
use crate::api::{Refusal, RefusalKind};
use crate::toolkit::preview::{Admission, Proxy, TICKET_LIFE};

const USUAL_PORT: u16 = 7480;

pub(super) struct Door {
    proxy: Proxy,
    /// `preview_address`, as it was when this opened.
    pub setting: Option<SocketAddr>,
}

impl Door {
    /// With no setting it prefers the port that it last had, to which a tunnel may still lead.
    pub fn open(
        setting: Option<SocketAddr>,
        last: Option<u16>,
        admission: &Arc<Admission>,
    ) -> Result<Self, Refusal> {
        let start = |address| Proxy::start(address, admission.clone());
        let on_loopback = |port| start((Ipv4Addr::LOCALHOST, port).into());
        let proxy = match setting {
            Some(address) => start(address),
            None => on_loopback(last.unwrap_or(USUAL_PORT)).or_else(|_| on_loopback(0)),
        };
        proxy.map(|proxy| Self { proxy, setting }).map_err(|error| {
            let place = setting.map_or("loopback".into(), |address| address.to_string());
            RefusalKind::Invalid.because(format!(
                "cannot serve previews on {place}: {error}; run `vcode settings set preview_address IP:PORT`"
            ))
        })
    }

    pub fn port(&self) -> u16 {
        self.proxy.address().port()
    }

    pub fn ticket(&self, site: &str, path: &str, box_name: &str) -> Ticket {
        let (address, port) = (self.proxy.address(), self.port());
        let is_localhost =
            [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()].contains(&address.ip());
        let (authority, near_end) = if is_localhost {
            // Browsers take any such name for loopback, and keep its cookies apart.
            (format!("{site}.localhost:{port}"), Some(port.to_string()))
        } else if address.ip().is_unspecified() {
            (format!("{box_name}:{port}"), None)
        } else {
            (address.to_string(), address.ip().is_loopback().then(|| address.to_string()))
        };
        let user = std::env::var("USER").map(|user| user + "@").unwrap_or_default();
        Ticket {
            url: format!("http://{authority}{path}"),
            forward: near_end
                .map(|near| format!("ssh -N -L {near}:{address} {user}{box_name}"))
                .unwrap_or_default(),
            expires_in: TICKET_LIFE.as_secs(),
        }
    }
}
