//! The API as HTTP and JSON, the same on the Unix socket, on loopback and in a mailbox.

use std::convert::Infallible;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HOST, HeaderName};
use hyper::server::conn::http1;
use hyper::{Method, Response};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};

use super::line::Line;
use super::{Event, capacity};
use crate::api::{Refusal, RefusalKind, Reply, Request, ServerRequest, TabRequest, WARNINGS};
use crate::model::{TabId, text};
use crate::sys::descent::Descent;
use crate::workspace::Credentials;

const LARGEST_HEAD: usize = 64 * 1024;

#[derive(Clone, Copy)]
pub(super) enum Door {
    Socket(Descent),
    /// Open to every user and web page on the machine, so nothing passes without a token.
    Loopback,
    Mailbox(TabId),
}

pub(super) async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin, door: Door, line: Line) {
    let service = hyper::service::service_fn(|request| async {
        let mut warnings = Vec::new();
        let (status, body) = match answer(request, door, &line, &mut warnings).await {
            Ok(reply) => (200, serde_json::to_vec(&reply)),
            Err(refusal) => (refusal.kind.http_status(), serde_json::to_vec(&refusal)),
        };
        let mut response = Response::builder().status(status).header(CONTENT_TYPE, "application/json");
        if !warnings.is_empty() {
            let printable: Vec<_> = warnings.iter().take(20).map(|each| text::one_line(each, 500)).collect();
            response = response.header(WARNINGS, serde_json::to_vec(&printable).unwrap_or_default());
        }
        Ok::<_, Infallible>(
            response.body(Full::new(Bytes::from(body.unwrap_or_default()))).unwrap_or_default(),
        )
    });
    let mut connection = http1::Builder::new();
    connection
        .auto_date_header(false)
        .timer(TokioTimer::new())
        .header_read_timeout(capacity::TIME_TO_SEND)
        .max_buf_size(LARGEST_HEAD);
    if connection.serve_connection(TokioIo::new(stream), service).await.is_err() {
        line.send(Event::CallerLeft);
    }
}

async fn answer(
    http: hyper::Request<Incoming>,
    door: Door,
    line: &Line,
    warnings: &mut Vec<String>,
) -> Result<Reply, Refusal> {
    let (head, body) = http.into_parts();
    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let bearer =
        header(AUTHORIZATION).split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let token = bearer.map(|(_, token)| token.trim().to_owned());
    let credentials = match door {
        Door::Socket(descent) => Credentials::Local { descent, token },
        Door::Mailbox(tab) => Credentials::Mailbox(tab),
        // A web page can reach loopback under a name of its own that it points there.
        Door::Loopback if !matches!(header(HOST).split(':').next(), Some("127.0.0.1" | "localhost")) => {
            return Err(RefusalKind::Forbidden.because("the Host header must be 127.0.0.1 or localhost"));
        }
        Door::Loopback => {
            // Strangers are turned away before they can make us read or parse anything.
            let credentials = Credentials::Bearer(token);
            line.call(credentials.clone(), ServerRequest::Status {}.into(), None, warnings).await?;
            credentials
        }
    };
    let request = capacity::read_request(head.uri.path(), body).await?;
    if matches!((door, &request), (Door::Mailbox(_), Request::Agent(_))) {
        return Err(
            RefusalKind::Forbidden.because("hooks run outside the sandbox, and do not use its mailbox")
        );
    }
    if head.method != Method::POST && !(head.method == Method::GET && request.only_reads()) {
        return Err(RefusalKind::Invalid.because("use POST"));
    }
    if matches!(
        request,
        Request::Tab(TabRequest::New(_) | TabRequest::Commander {})
            | Request::Server(ServerRequest::Status {})
    ) {
        line.refresh_setup().await;
    }
    line.call(credentials, request, Some(header(HeaderName::from_static("idempotency-key"))), warnings).await
}
