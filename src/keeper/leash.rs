//! The keeper's hold on a warden.

use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};

use anyhow::Context;
use rustix::process::Pid;

use super::Event;
use super::protocol::{ChildId, Exit, Program};
use crate::sys::channel;

pub(super) struct Leash {
    pub warden: Pid,
    socket: UnixStream,
}

impl Leash {
    /// Runs `program` under a new warden. The thread reports its exit, with what `complete` adds, and
    /// finishes when the warden has.
    pub fn start(
        id: ChildId,
        (vcode, program): (&Path, &Program),
        stdio: [BorrowedFd<'_>; 3],
        events: Sender<Event>,
        complete: impl FnOnce(&mut Exit) + Send + 'static,
    ) -> anyhow::Result<(Self, JoinHandle<()>)> {
        let (socket, wardens_end) = UnixStream::pair()?;
        let mut warden = Command::new(vcode)
            .arg("__warden")
            .stdin(OwnedFd::from(wardens_end))
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()
            .with_context(|| format!("cannot run {}", vcode.display()))?;
        channel::send(&socket, program, &stdio)?;
        let leash = Self { warden: Pid::from_child(&warden), socket: socket.try_clone()? };
        let reaper = thread::spawn(move || {
            let reported = channel::Receiver::default().receive(&socket).ok().flatten();
            let mut exit = reported.unwrap_or(Exit { code: 1, complaint: "its warden was killed".into() });
            complete(&mut exit);
            _ = events.send(Event::Exited(id, exit));
            _ = warden.wait();
            _ = events.send(Event::Gone(id));
        });
        Ok((leash, reaper))
    }

    /// Has the warden end everything under it.
    pub fn pull(&self) {
        _ = self.socket.shutdown(std::net::Shutdown::Write);
    }
}
