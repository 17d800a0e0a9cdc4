//! A video or an image from the shots folder, served in ranges so that a player can seek.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use anyhow::{Context as _, anyhow};
use http_body_util::BodyExt;
use hyper::body::{Body, Bytes, Frame, Incoming};
use hyper::{Method, Request, StatusCode, header};
use tokio::task::{JoinHandle, spawn_blocking};

use super::headers;
use super::service::{Response, only, plain, with};
use crate::toolkit::shots::{self, Fault};

const SLICE: u64 = 256 << 10;
/// None of these can hold a script.
const KINDS: [(&str, &str); 6] = [
    ("mp4", "video/mp4"),
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
];

/// It stays open, so that nothing else can be put in its place.
pub struct Shot {
    pub name: String,
    file: Arc<File>,
    length: u64,
    kind: &'static str,
}

impl Shot {
    pub fn open(path: &Path, folder: &Path) -> anyhow::Result<Self> {
        let shown = path.display();
        let refusal = |fault: Fault| anyhow!("{shown} cannot be opened: {}", fault.cause());
        let real = shots::resolve(path, folder).map_err(refusal)?;
        let extension = real.extension().unwrap_or_default();
        let (_, kind) = KINDS
            .into_iter()
            .find(|(known, _)| extension.eq_ignore_ascii_case(known))
            .with_context(|| format!("{shown} is not an MP4, PNG, JPEG, GIF or WebP file"))?;
        let file = shots::open(&real).map_err(refusal)?;
        let length = file.metadata()?.len();
        let name = real.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, file: Arc::new(file), length, kind })
    }

    pub(super) fn answer(&self, request: &Request<Incoming>) -> Response {
        if ![Method::GET, Method::HEAD].contains(request.method()) {
            return only("GET, HEAD");
        }
        let length = self.length;
        let (response, left) =
            match headers::text(request.headers(), "range").and_then(|asked| range(asked, length)) {
                None => (plain(StatusCode::OK, ""), 0..length),
                Some(part) if part.is_empty() => {
                    let refusal = plain(StatusCode::RANGE_NOT_SATISFIABLE, "The file has no such part.");
                    return with(refusal, [(header::CONTENT_RANGE, format!("bytes */{length}"))]);
                }
                Some(part) => {
                    let place = format!("bytes {}-{}/{length}", part.start, part.end - 1);
                    (with(plain(StatusCode::PARTIAL_CONTENT, ""), [(header::CONTENT_RANGE, place)]), part)
                }
            };
        let size = (left.end - left.start).to_string();
        with(
            response.map(|_| Slices { file: self.file.clone(), left, reading: None }.boxed_unsync()),
            [
                (header::CONTENT_TYPE, self.kind),
                (header::CONTENT_LENGTH, &size),
                (header::ACCEPT_RANGES, "bytes"),
            ],
        )
    }
}

/// `None` for anything but one range of bytes, in which case HTTP lets us send the whole.
fn range(asked: &str, length: u64) -> Option<Range<u64>> {
    Some(match asked.strip_prefix("bytes=")?.split_once('-')? {
        ("", last) => length.saturating_sub(last.parse().ok()?)..length,
        (start, "") => start.parse().ok()?..length,
        (start, end) => start.parse().ok()?..length.min(end.parse::<u64>().ok()?.saturating_add(1)),
    })
}

/// Reads as fast as the browser takes it, and off the proxy's thread.
struct Slices {
    file: Arc<File>,
    left: Range<u64>,
    reading: Option<JoinHandle<io::Result<Vec<u8>>>>,
}

impl Body for Slices {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let Self { file, left, reading } = self.get_mut();
        if left.is_empty() {
            return Poll::Ready(None);
        }
        let (file, start, size) = (file.clone(), left.start, SLICE.min(left.end - left.start));
        let read = move || {
            let mut slice = vec![0; size as usize];
            file.read_exact_at(&mut slice, start).map(|()| slice)
        };
        let slice = ready!(Pin::new(reading.get_or_insert_with(|| spawn_blocking(read))).poll(context));
        (*reading, left.start) = (None, start + size);
        Poll::Ready(Some(slice?.map(|slice| Frame::data(slice.into()))))
    }
}
