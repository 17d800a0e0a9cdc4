//! The way to the server from a sandbox that forbids sockets: a folder that only one tab can write.
//!
//! A caller makes the FIFO `ID.reply`, puts its HTTP request in the file `ID.request`, and writes a byte
//! to the FIFO `bell`. The request is a file because a FIFO can be written even on a read-only mount.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{CWD, Mode, OFlags};
use rustix::io::retry_on_intr;

use super::env;
use crate::config::Paths;
use crate::model::random_hex;

pub const BELL: &str = "bell";
pub const REQUEST: &str = "request";
pub const REPLY: &str = "reply";
const DRAFT: &str = "draft";

/// This process's mailbox. One that belongs to another `VCODE_HOME` leads to the wrong server.
pub(super) fn of_this_tab(paths: &Paths) -> Option<PathBuf> {
    std::env::var_os(env::MAILBOX).map(PathBuf::from).filter(|folder| folder.starts_with(paths.mailboxes()))
}

/// The response, which is empty if the server died with the request in its hands.
pub(super) fn exchange(folder: &Path, request: &[u8], deadline: Option<Instant>) -> io::Result<Vec<u8>> {
    let letter = Letter(folder.join(random_hex::<8>()));
    rustix::fs::mkfifoat(CWD, letter.file(REPLY), Mode::RUSR | Mode::WUSR)?;
    let mut reply = open_fifo(&letter.file(REPLY), OFlags::RDONLY)?;
    fs::write(letter.file(DRAFT), request)?;
    fs::rename(letter.file(DRAFT), letter.file(REQUEST))?;
    // Between two servers nobody hears this, but each looks in the folder when it starts.
    _ = open_fifo(&folder.join(BELL), OFlags::WRONLY).and_then(|mut bell| bell.write(b"\n"));

    let mut response = Vec::new();
    loop {
        await_readable(&reply, deadline)?;
        match reply.read_to_end(&mut response) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            read => return read.map(|_| response),
        }
    }
}

fn open_fifo(path: &Path, access: OFlags) -> io::Result<File> {
    Ok(rustix::fs::open(path, access | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?.into())
}

/// A FIFO that has never had a writer is not yet at its end, so this also waits for a server to come.
fn await_readable(fifo: &File, deadline: Option<Instant>) -> io::Result<()> {
    let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
    let left = left.and_then(|left| Timespec::try_from(left).ok());
    match retry_on_intr(|| poll(&mut [PollFd::new(fifo, PollFlags::IN)], left.as_ref()))? {
        0 => Err(io::ErrorKind::WouldBlock.into()),
        _ => Ok(()),
    }
}

/// The files of one call, which go when it ends so that no later server carries it out.
struct Letter(PathBuf);

impl Letter {
    fn file(&self, kind: &str) -> PathBuf {
        self.0.with_extension(kind)
    }
}

impl Drop for Letter {
    fn drop(&mut self) {
        for kind in [DRAFT, REQUEST, REPLY] {
            _ = fs::remove_file(self.file(kind));
        }
    }
}
