//! What listens on a port of this box.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use listeners::{Protocol, SocketState};
use rustix::process::geteuid;

use super::owner;
use crate::api::preview::Serving;
use crate::model::text;
use crate::sys::process::{self, Pid};

const LONGEST_COMMAND: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Found {
    Ours(SocketAddr),
    AnotherUsers,
    Nothing,
}

/// Looks on both loopback addresses. It is quick enough for the server's loop.
pub fn locate(port: u16) -> io::Result<Found> {
    locate_for(geteuid().as_raw(), port)
}

fn locate_for(user: u32, port: u16) -> io::Result<Found> {
    let mut found = Found::Nothing;
    for ip in [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()] {
        let address = SocketAddr::new(ip, port);
        match owner::of_listener(address) {
            Ok(Some(owner)) if owner == user => return Ok(Found::Ours(address)),
            Ok(Some(_)) => found = Found::AnotherUsers,
            Err(error) if ip.is_ipv4() => return Err(error),
            // A kernel may be built without IPv6.
            Ok(None) | Err(_) => {}
        }
    }
    Ok(found)
}

/// The process that a preview of each port reaches. It reads all of `/proc`.
pub fn processes(ports: &[u16]) -> HashMap<u16, Serving> {
    let all = listeners::get_all().unwrap_or_default();
    let serving = |&port: &u16| {
        let Ok(Found::Ours(address)) = locate(port) else { return None };
        let nearest = all
            .iter()
            .filter(|each| each.protocol == Protocol::TCP && each.state == SocketState::Listen)
            .filter(|each| {
                each.socket == address || each.socket.port() == port && each.socket.ip().is_unspecified()
            })
            .min_by_key(|each| (each.socket != address, each.socket.is_ipv4() != address.is_ipv4()))?;
        let pid = nearest.process.pid;
        let words = process::arguments(Pid::from_raw(pid.cast_signed())?);
        let command = text::one_line(&words.join(" "), LONGEST_COMMAND);
        Some((port, Serving { pid, command, started_by: None }))
    };
    ports.iter().filter_map(serving).collect()
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_listener_is_its_own_users_alone() {
        for address in ["127.0.0.1:0", "[::1]:0"] {
            let listener = TcpListener::bind(address).unwrap();
            let address = listener.local_addr().unwrap();
            assert_eq!(locate(address.port()).unwrap(), Found::Ours(address));
            assert_eq!(locate_for(geteuid().as_raw() + 1, address.port()).unwrap(), Found::AnotherUsers);
            assert_eq!(processes(&[address.port()])[&address.port()].pid, std::process::id());
        }
    }
}
