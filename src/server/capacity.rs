//! How much callers can make the server hold at once: connections, and the bodies of their requests.

use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::api::{LARGEST_REQUEST, Refusal, RefusalKind, Request};

pub(super) const MOST_ON_SOCKET: usize = 2_000;
/// Any user can take these, so they are counted apart from the socket's.
pub(super) const MOST_ON_LOOPBACK: usize = 256;
/// So many more are told why they are turned away. The rest are hung up on.
const MOST_TURNED_AWAY: usize = 64;
/// How long a caller may take to begin, and then to send its body.
pub(super) const TIME_TO_SEND: Duration = Duration::from_secs(30);
pub(super) const TIME_TO_LEAVE: Duration = Duration::from_secs(1);
/// Parsed, a value takes up to hundreds of times the room of its text.
const MOST_VALUES: usize = 100_000;
/// A body up to this size never waits for others.
const SMALL_BODY: u64 = 64 * 1024;

/// The bytes of larger bodies that may be on their way in at once.
static BODY_ROOM: Semaphore = Semaphore::const_new(4 * LARGEST_REQUEST);

/// The places for the connections of one listener.
pub(super) struct Places {
    most: usize,
    served: Arc<Semaphore>,
    turned_away: Arc<Semaphore>,
}

pub(super) struct Place {
    /// Why this connection is not served, if it is not.
    pub refusal: Option<Refusal>,
    _held: OwnedSemaphorePermit,
}

impl Places {
    pub fn new(most: usize) -> Self {
        let [served, turned_away] = [most, MOST_TURNED_AWAY].map(|count| Arc::new(Semaphore::new(count)));
        Self { most, served, turned_away }
    }

    pub fn take(&self) -> Option<Place> {
        if let Ok(held) = self.served.clone().try_acquire_owned() {
            return Some(Place { refusal: None, _held: held });
        }
        let why = format!("{} connections are open, which is the most; end some that wait", self.most);
        let held = self.turned_away.clone().try_acquire_owned().ok()?;
        Some(Place { refusal: Some(RefusalKind::Busy.because(why)), _held: held })
    }
}

/// Answers without waiting for the request.
pub(super) async fn turn_away(mut stream: impl AsyncRead + AsyncWrite + Unpin, refusal: &Refusal) {
    let (status, body) = (refusal.kind.http_status(), serde_json::json!(refusal).to_string());
    let head = format!("HTTP/1.1 {status} \r\ncontent-type: application/json\r\nconnection: close\r\n");
    let response = format!("{head}content-length: {}\r\n\r\n{body}", body.len());
    let parting = async {
        stream.write_all(response.as_bytes()).await?;
        stream.shutdown().await?;
        // Closing on unread bytes resets the connection, and the answer could be lost.
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    };
    _ = timeout(TIME_TO_LEAVE, parting).await;
}

pub(super) async fn read_request(path: &str, body: Incoming) -> Result<Request, Refusal> {
    let invalid = |why: String| RefusalKind::Invalid.because(why);
    let size = body.size_hint().exact().unwrap_or(LARGEST_REQUEST as u64);
    if size > LARGEST_REQUEST as u64 {
        return Err(Refusal::too_large());
    }
    let _room = if size > SMALL_BODY { BODY_ROOM.acquire_many(size as u32).await.ok() } else { None };
    let body = match timeout(TIME_TO_SEND, Limited::new(body, LARGEST_REQUEST).collect()).await {
        Ok(Ok(body)) => body.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => return Err(Refusal::too_large()),
        _ => return Err(invalid("the body did not arrive whole".into())),
    };
    if body.len() > MOST_VALUES && values_in(&body) > MOST_VALUES {
        return Err(RefusalKind::TooLarge.because(format!("a request holds at most {MOST_VALUES} values")));
    }
    Request::from_http(path, &body).map_err(invalid)
}

/// How many elements and members some JSON has, where an empty list or object counts as holding one.
fn values_in(json: &[u8]) -> usize {
    let (mut count, mut is_quoted, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_quoted = !is_quoted,
            b',' | b'[' | b'{' if !is_quoted => count += 1,
            _ => {}
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_string_holds_is_not_counted_as_values() {
        assert_eq!(values_in(br#"{"a": "x,[\",{\\", "b": [1, 2, 3]}"#), 5);
    }
}
