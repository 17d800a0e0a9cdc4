//! The user's terminal, and putting it back as it was however the client ends.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::{AsFd, BorrowedFd};

use anyhow::{Context, bail};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};

use crate::tty;

pub(super) struct Terminal {
    file: File,
    /// The server makes the terminal non-blocking, and the user's shell shares that flag.
    flags: OFlags,
}

pub(super) struct TakenOver<'a>(&'a Terminal);

impl Terminal {
    /// The terminal that we were started in, if VCode can be shown there.
    pub fn find() -> anyhow::Result<Self> {
        let (stdin, stdout) = (io::stdin(), io::stdout());
        let is_two_way =
            |fd: &BorrowedFd<'_>| fcntl_getfl(fd).is_ok_and(|flags| flags & OFlags::RWMODE == OFlags::RDWR);
        let two_way = [stdin.as_fd(), stdout.as_fd()].into_iter().find(is_two_way);
        let Some(fd) = two_way.filter(|_| stdin.is_terminal() && stdout.is_terminal()) else {
            bail!(
                "vcode needs a terminal. Over SSH use `ssh -t`; from a script use `vcode tab`, which `vcode help tab` explains"
            );
        };
        if std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
            bail!(
                "this terminal cannot move its cursor (TERM=dumb); use another, or set TERM to what it really is"
            );
        }
        if let Some(plea) = tty::too_small(tty::size(fd)) {
            bail!(plea);
        }
        Ok(Self { file: fd.try_clone_to_owned()?.into(), flags: fcntl_getfl(fd)? })
    }

    pub fn take_over(&self) -> anyhow::Result<TakenOver<'_>> {
        enable_raw_mode().context("cannot put the terminal in raw mode")?;
        let taken = TakenOver(self);
        (&self.file).write_all(tty::ENTER.as_bytes())?;
        Ok(taken)
    }
}

impl AsFd for Terminal {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

impl Drop for TakenOver<'_> {
    fn drop(&mut self) {
        _ = fcntl_setfl(&self.0.file, self.0.flags);
        _ = (&self.0.file).write_all(tty::LEAVE.as_bytes());
        _ = disable_raw_mode();
    }
}
