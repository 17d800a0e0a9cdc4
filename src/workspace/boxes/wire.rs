//! One connection between two boxes, whichever end made it.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, watch};

use crate::api::LARGEST_REQUEST;
use crate::api::link::{Greeting, Message};
use crate::workspace::{Signal, Signals};

const LONGEST_LINE: u64 = 4 * LARGEST_REQUEST as u64;
/// What a login may print before VCode's first word.
const MOST_CHATTER: usize = 1_000;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Outlet {
    lines: mpsc::UnboundedSender<String>,
    /// Only the newest matters, so a slow link gathers none.
    overview: watch::Sender<String>,
}

fn line(message: &impl serde::Serialize) -> String {
    format!("{}\n", serde_json::json!(message))
}

impl Outlet {
    pub fn send(&self, message: &Message) {
        _ = self.lines.send(line(message));
    }

    pub fn send_overview(&self, overview: &Message) {
        let fresh = line(overview);
        self.overview.send_if_modified(|told| std::mem::replace(told, fresh) != *told);
    }
}

fn misfit(why: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why)
}

async fn next_line(reader: &mut BufReader<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(LONGEST_LINE).read_until(b'\n', &mut line).await?;
    match line.last() {
        Some(b'\n') => Ok(line),
        _ if (line.len() as u64) < LONGEST_LINE => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Err(misfit(format!("it has sent over {} MB at once", LONGEST_LINE >> 20))),
    }
}

/// Runs until the connection ends. Only an error of the kind `InvalidData` tells more than that it has.
pub async fn converse(
    reader: impl AsyncRead + Unpin,
    mut writer: impl AsyncWrite + Unpin,
    (key, ours): (u64, Greeting),
    signals: Signals,
) -> io::Result<()> {
    let mut reader = BufReader::new(reader);
    // The other end may say why it will not listen.
    _ = writer.write_all(line(&ours).as_bytes()).await;
    let mut theirs = None;
    for _ in 0..MOST_CHATTER {
        let line = next_line(&mut reader).await?;
        theirs = memchr::memchr(b'{', &line)
            .and_then(|start| serde_json::from_slice::<Greeting>(&line[start..]).ok());
        if theirs.is_some() {
            break;
        }
    }
    let theirs = theirs.ok_or_else(|| misfit("what answers there is not VCode".into()))?;
    if theirs.vcode != VERSION {
        let advice = "install the same version on both, and run `vcode server restart` where it changed";
        return Err(misfit(format!("it runs VCode {}, and this box {VERSION}; {advice}", theirs.vcode)));
    }
    if theirs.id == ours.id {
        return Err(misfit("it is this very server".into()));
    }
    let ((lines, mut to_send), (overview, mut newest)) =
        (mpsc::unbounded_channel(), watch::channel(String::new()));
    _ = signals
        .send(Signal::then(move |workspace| workspace.linked(key, theirs, Outlet { lines, overview })));
    let write = async {
        loop {
            // An overview goes ahead of the answers that it explains.
            let next = tokio::select! {
                biased;
                Ok(()) = newest.changed() => newest.borrow_and_update().clone(),
                line = to_send.recv() => line.ok_or(io::ErrorKind::BrokenPipe)?,
            };
            writer.write_all(next.as_bytes()).await?;
        }
    };
    let read = async {
        loop {
            let message = serde_json::from_slice(&next_line(&mut reader).await?)
                .map_err(|error| misfit(format!("it runs another build of VCode ({error})")))?;
            _ = signals.send(Signal::then(move |workspace| workspace.hear_box(key, message)));
        }
    };
    tokio::select! { ended = write => ended, ended = read => ended }
}
