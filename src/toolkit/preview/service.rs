//! Accepts browsers, and decides what becomes of each request.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

use super::admission::TICKET_PATH;
use super::relay::Relay;
use super::{Admission, Source, headers};

/// Further callers wait, so that none can use up the server's descriptors.
const MOST_CONNECTIONS: usize = 256;
const AFTER_FAILURE: Duration = Duration::from_millis(100);
const GET_ANOTHER: &str =
    "Open the preview's link in VCode, or run `vcode preview open PORT`, for a new address.";

pub(super) type Body = UnsyncBoxBody<Bytes, io::Error>;
pub(super) type Response = hyper::Response<Body>;

/// One connection of a browser's.
struct Visit {
    admission: Arc<Admission>,
    cookie_name: String,
    relay: Relay,
}

pub(super) async fn serve(listener: std::net::TcpListener, admission: Arc<Admission>) -> io::Result<()> {
    let listener = TcpListener::from_std(listener)?;
    // Cookies know no ports, and a browser may have tunnels to several boxes.
    let cookie_name = format!("{}{}", headers::COOKIE_PREFIX, listener.local_addr()?.port());
    let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let Ok((socket, _)) = listener.accept().await else {
            tokio::time::sleep(AFTER_FAILURE).await;
            continue;
        };
        let visit =
            Visit { admission: admission.clone(), cookie_name: cookie_name.clone(), relay: Relay::default() };
        tokio::spawn(async move {
            visit.attend(socket).await;
            drop(place);
        });
    }
    Ok(())
}

impl Visit {
    async fn attend(&self, socket: TcpStream) {
        _ = socket.set_nodelay(true);
        let service = service_fn(|request| async { Ok::<_, Infallible>(self.answer(request).await) });
        // With a timer, hyper hangs up on a caller who sends no request for 30 seconds.
        let connection =
            http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(socket), service);
        _ = connection.with_upgrades().await;
    }

    async fn answer(&self, request: Request<Incoming>) -> Response {
        let (path, now) = (request.uri().path(), SystemTime::now());
        if let Some(secret) = path.strip_prefix(TICKET_PATH) {
            return self.trade(secret, &request);
        }
        let site = headers::cookies(request.headers(), &self.cookie_name)
            .filter_map(|pass| self.admission.admit(pass, now))
            .filter(|site| path.starts_with(&site.root()))
            .max_by_key(|site| site.root().len());
        let Some(site) = site else {
            return plain(StatusCode::FORBIDDEN, format!("This needs a ticket. {GET_ANOTHER}"));
        };
        if headers::is_cross_site(request.headers()) {
            return plain(StatusCode::FORBIDDEN, "A preview takes no requests from other sites.");
        }
        match &site.source {
            Source::File(shot) => shot.answer(&request),
            Source::Port(port) => self.relay.pass_on(&site, *port, request).await.unwrap_or_else(|error| {
                plain(StatusCode::BAD_GATEWAY, format!("Port {port} gave no answer: {error}."))
            }),
        }
    }

    fn trade(&self, secret: &str, request: &Request<Incoming>) -> Response {
        if request.method() != Method::GET {
            return only("GET");
        }
        let now = SystemTime::now();
        let Some((site, page)) = self.admission.redeem(secret, now) else {
            return plain(
                StatusCode::FORBIDDEN,
                format!("This address is used up or too old. {GET_ANOTHER}"),
            );
        };
        // After a click on another site a redirect would be cross-site too. A refresh is our own.
        let (status, onward) = if headers::is_cross_site(request.headers()) {
            (StatusCode::OK, (header::REFRESH, format!("0; url={page}")))
        } else {
            (StatusCode::SEE_OTHER, (header::LOCATION, page))
        };
        let cookie = format!(
            "{}={}; Path={}; HttpOnly; SameSite=Strict",
            self.cookie_name,
            site.pass(now),
            site.root()
        );
        let fields = [onward, (header::SET_COOKIE, cookie), (header::REFERRER_POLICY, "no-referrer".into())];
        with(plain(status, "Opening the preview."), fields)
    }
}

pub(super) fn whole(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(|never| match never {}).boxed_unsync()
}

/// A page of VCode's own.
pub(super) fn plain(status: StatusCode, text: impl Into<String>) -> Response {
    let mut response = Response::new(whole(text.into() + "\n"));
    *response.status_mut() = status;
    let fields = [
        (header::CONTENT_TYPE, "text/plain; charset=utf-8"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    with(response, fields)
}

pub(super) fn only(methods: &str) -> Response {
    with(
        plain(StatusCode::METHOD_NOT_ALLOWED, format!("This takes only {methods}.")),
        [(header::ALLOW, methods)],
    )
}

pub(super) fn with<V: TryInto<HeaderValue>>(
    mut response: Response,
    fields: impl IntoIterator<Item = (HeaderName, V)>,
) -> Response {
    for (name, value) in fields {
        headers::set(response.headers_mut(), name, value);
    }
    response
}
