//! The outer terminal: it types, answers queries, and notices when a character is drawn.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::link::Link;
use crate::queries;

pub const COLUMNS: u16 = 200;
pub const ROWS: u16 = 50;
/// Silence this long means that a program has finished drawing.
const QUIET: Duration = Duration::from_millis(50);

pub struct Terminal {
    pty: File,
    pub link: Link,
    pub opened: Instant,
    /// How many bytes have arrived in all.
    pub received: usize,
    /// The latest arrivals, after enough of the earlier ones to mend what a read has cut.
    recent: Vec<u8>,
    buffer: Vec<u8>,
    closed: bool,
}

impl Terminal {
    pub fn open(command: CommandBuilder) -> anyhow::Result<Self> {
        let pair =
            native_pty_system().openpty(PtySize { rows: ROWS, cols: COLUMNS, ..PtySize::default() })?;
        let raw = pair.master.as_raw_fd().context("the PTY has no descriptor")?;
        // SAFETY: `pair.master` owns the descriptor, and outlives this borrow.
        let pty = unsafe { BorrowedFd::borrow_raw(raw) }.try_clone_to_owned()?.into();
        let link = Link::instant();
        let (buffer, opened) = (vec![0; link.room()], Instant::now());
        pair.slave.spawn_command(command)?;
        Ok(Self { pty, link, opened, received: 0, recent: Vec::new(), buffer, closed: false })
    }

    pub fn send(&mut self, keys: &str) -> anyhow::Result<()> {
        Ok(self.pty.write_all(keys.as_bytes())?)
    }

    pub fn resize(&mut self, columns: u16) -> anyhow::Result<()> {
        Ok(tcsetwinsize(&self.pty, Winsize { ws_row: ROWS, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 })?)
    }

    /// Says whether `marker` was drawn in time.
    pub fn sees(&mut self, marker: char, within: Duration) -> anyhow::Result<bool> {
        let (deadline, marker) = (Instant::now() + within, marker.to_string());
        while Instant::now() < deadline {
            ensure!(!self.closed, "it ended after {:?}", String::from_utf8_lossy(&self.recent));
            self.receive(deadline)?;
            if memchr::memmem::find(&self.recent, marker.as_bytes()).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn watch(&mut self, time: Duration) -> anyhow::Result<()> {
        let deadline = Instant::now() + time;
        while Instant::now() < deadline && !self.closed {
            self.receive(deadline)?;
        }
        Ok(())
    }

    pub fn await_quiet(&mut self) -> anyhow::Result<()> {
        loop {
            let before = self.received;
            self.watch(QUIET)?;
            if self.received == before {
                return Ok(());
            }
        }
    }

    /// Waits for output, and takes one read of it.
    fn receive(&mut self, deadline: Instant) -> anyhow::Result<()> {
        let until = self.link.next_arrival().map_or(deadline, |arrival| arrival.min(deadline));
        let timeout = until.saturating_duration_since(Instant::now()).try_into()?;
        let room = self.link.room();
        let wanted = if room > 0 { PollFlags::IN } else { PollFlags::empty() };
        if poll(&mut [PollFd::new(&self.pty, wanted)], Some(&timeout))? > 0 {
            match self.pty.read(&mut self.buffer[..room]) {
                Ok(count @ 1..) => self.link.send(&self.buffer[..count]),
                _ => self.closed = true,
            }
        }
        self.recent.drain(..self.recent.len().saturating_sub(queries::LONGEST));
        let seen = self.recent.len();
        self.link.deliver(&mut self.recent);
        self.received += self.recent.len() - seen;
        self.send(&queries::answer(&self.recent, seen))
    }
}
