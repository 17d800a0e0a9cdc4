//! Passing requests on to the app that a preview shows.

use std::io;
use std::sync::Arc;

use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use hyper::client::conn::http1::{self, SendRequest};
use hyper::upgrade::{self, OnUpgrade};
use hyper::{Request, StatusCode, Uri, Version};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::sync::Mutex;

use super::service::{Body, Response, whole};
use super::{Found, Site, headers, locate};

/// Keeps one connection to the app for each of the browser's.
#[derive(Default)]
pub(super) struct Relay {
    kept: Mutex<Option<(Arc<Site>, SendRequest<Body>)>>,
}

impl Relay {
    pub async fn pass_on(
        &self,
        site: &Arc<Site>,
        port: u16,
        mut request: Request<Incoming>,
    ) -> io::Result<Response> {
        let browser = upgrade::on(&mut request);
        let host = headers::text(request.headers(), "host").unwrap_or_default().to_owned();
        headers::inward(request.headers_mut(), &host, port);
        *request.uri_mut() = request.uri().path_and_query().cloned().map(Uri::from).unwrap_or_default();
        let mut response = self.send(site, port, request).await?;
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            site.spawn(tunnel(browser, upgrade::on(&mut response)));
        }
        headers::outward(response.headers_mut(), &host, port);
        *response.version_mut() = Version::HTTP_11;
        Ok(response.map(streamed))
    }

    async fn send(
        &self,
        site: &Arc<Site>,
        port: u16,
        request: Request<Incoming>,
    ) -> io::Result<hyper::Response<Incoming>> {
        let (head, body) = request.into_parts();
        let mut kept = self.kept.lock().await;
        // The app may be closing the kept connection just now, so it gets only what can be sent twice.
        if head.method.is_safe()
            && body.is_end_stream()
            && let Some((_, app)) = kept.as_mut().filter(|(known, _)| Arc::ptr_eq(known, site))
            && app.ready().await.is_ok()
            && let Ok(response) = app.send_request(Request::from_parts(head.clone(), whole(""))).await
        {
            return Ok(response);
        }
        let (_, app) = kept.insert((site.clone(), connect(site, port).await?));
        app.send_request(Request::from_parts(head, streamed(body))).await.map_err(io::Error::other)
    }
}

fn streamed(body: Incoming) -> Body {
    body.map_err(io::Error::other).boxed_unsync()
}

async fn connect(site: &Site, port: u16) -> io::Result<SendRequest<Body>> {
    let address = match locate(port)? {
        Found::Ours(address) => address,
        Found::AnotherUsers => return Err(io::Error::other("it now belongs to another user")),
        Found::Nothing => return Err(io::Error::other("nothing listens on it; start its server again")),
    };
    let socket = TcpStream::connect(address).await?;
    if locate(port)? != Found::Ours(address) {
        return Err(io::Error::other("its server has just stopped"));
    }
    socket.set_nodelay(true)?;
    let (app, connection) = http1::handshake(TokioIo::new(socket)).await.map_err(io::Error::other)?;
    site.spawn(connection.with_upgrades());
    Ok(app)
}

/// A WebSocket is passed on as bytes.
async fn tunnel(browser: OnUpgrade, app: OnUpgrade) {
    if let Ok((browser, app)) = tokio::try_join!(browser, app) {
        _ = tokio::io::copy_bidirectional(&mut TokioIo::new(browser), &mut TokioIo::new(app)).await;
    }
}
