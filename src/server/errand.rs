//! Running a caller's [`errand`]. Every way out but the last line hangs up, and the caller then uses HTTP.

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::time::timeout;

use super::capacity::TIME_TO_SEND;
use super::line::Line;
use crate::api::errand::{self, Length};
use crate::cli::errand::understand;
use crate::sys::descent::Descent;
use crate::workspace::Credentials;

pub(super) async fn run(socket: UnixStream, descent: Descent, line: &Line) -> Option<()> {
    let mut socket = BufReader::with_capacity(errand::LONGEST, socket);
    let fields = timeout(TIME_TO_SEND, read(&mut socket)).await.ok()??;
    let mut fields = fields.split_terminator('\0');
    let (key, token) = (fields.next()?, fields.next()?);
    let (request, wording) = understand(fields)?;
    let (credentials, mut warnings) = (Credentials::Local { descent, token: Some(token.into()) }, Vec::new());
    let reply = line.call(credentials, request, Some(key), &mut warnings).await.ok()?;
    let text = wording
        .of(&reply)
        .filter(|text| warnings.is_empty() && text.len() + size_of::<Length>() <= errand::LONGEST_ANSWER)?;
    socket.write_all(&[&(text.len() as Length).to_be_bytes(), text.as_bytes()].concat()).await.ok()
}

async fn read(socket: &mut BufReader<UnixStream>) -> Option<String> {
    let (_first_byte, length) = (socket.read_u8().await.ok()?, socket.read_u32().await.ok()? as usize);
    let mut fields = vec![0; (length <= errand::LONGEST).then_some(length)?];
    socket.read_exact(&mut fields).await.ok()?;
    String::from_utf8(fields).ok()
}
