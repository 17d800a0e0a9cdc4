//! A program on a PTY.

use std::collections::BTreeMap;
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::sync::mpsc::Sender;
use std::thread;

use anyhow::{Context, ensure};
use portable_pty::{CommandBuilder, PtyPair, PtySize, native_pty_system};
use rustix::fs::{Mode, OFlags};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, WaitOptions, waitpid};
use rustix::termios::{InputModes, OptionalActions, tcgetattr, tcsetattr};

use super::Event;
use super::child::{Body, Child};
use super::leash::Leash;
use super::protocol::{ChildId, Exit, Keepsake, Page, Program, shell_code};
use super::typist::Typist;

pub(super) struct Tty {
    pub pid: Pid,
    /// Only an agent is on a leash.
    pub leash: Option<Leash>,
    pty: OwnedFd,
    memo: String,
    pages: BTreeMap<usize, Page>,
    typist: Typist,
}

impl Tty {
    fn new(pid: Pid, pty: OwnedFd, leash: Option<Leash>) -> Self {
        Self { pid, leash, pty, memo: String::new(), pages: BTreeMap::new(), typist: Typist::default() }
    }

    pub fn remember(&mut self, memo: String, kept: Range<usize>, pages: Vec<Page>) {
        self.memo = memo;
        self.pages.retain(|number, _| kept.contains(number));
        self.pages.extend((kept.end..).zip(pages));
    }

    pub fn keepsake(&self) -> Keepsake {
        Keepsake { memo: self.memo.clone(), pages: self.pages.values().cloned().collect() }
    }

    pub fn hold_typing(&mut self) {
        self.typist.hold();
    }

    pub fn release_typing(&mut self) {
        self.typist.release(&self.pty);
    }

    pub fn type_once(&mut self, key: String, text: String) {
        self.typist.type_once(&self.pty, key, text);
    }
}

impl AsFd for Tty {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.pty.as_fd()
    }
}

fn open((rows, cols): (u16, u16)) -> anyhow::Result<(PtyPair, OwnedFd)> {
    let pair = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() })?;
    let raw = pair.master.as_raw_fd().context("the PTY has no descriptor")?;
    // SAFETY: `pair.master` owns the descriptor, and outlives this borrow.
    let pty = unsafe { BorrowedFd::borrow_raw(raw) }.try_clone_to_owned()?;

    // Without this, Backspace in a cooked line removes one byte of a character.
    let mut settings = tcgetattr(&pty)?;
    settings.input_modes |= InputModes::IUTF8;
    tcsetattr(&pty, OptionalActions::Now, &settings)?;
    Ok((pair, pty))
}

pub(super) fn start_agent(
    id: ChildId,
    program: &Program,
    size: (u16, u16),
    vcode: &Path,
    events: &Sender<Event>,
) -> anyhow::Result<Child> {
    let (pair, pty) = open(size)?;
    let name = pair.master.tty_name().context("the PTY has no name")?;
    let far_end = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
    let (leash, reaper) = Leash::start(id, (vcode, program), [far_end.as_fd(); 3], events.clone(), |_| {})?;
    Ok(Child::new(Body::Terminal(Tty::new(leash.warden, pty, Some(leash))), reaper))
}

pub(super) fn start(
    id: ChildId,
    program: &Program,
    size: (u16, u16),
    events: Sender<Event>,
) -> anyhow::Result<Child> {
    // portable-pty would quietly start in the home folder instead.
    ensure!(program.folder.is_dir(), "the folder {} is gone", program.folder.display());
    let (pair, pty) = open(size)?;
    let mut command = CommandBuilder::new(&program.path);
    command.args(&program.args);
    command.cwd(&program.folder);
    for (name, value) in &program.env {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        }
    }
    let process = pair.slave.spawn_command(command)?;
    let pid =
        process.process_id().and_then(|pid| Pid::from_raw(pid.cast_signed())).context("it has no pid")?;
    let reaper = thread::spawn(move || {
        let status = retry_on_intr(|| waitpid(Some(pid), WaitOptions::empty())).ok().flatten();
        let code = status.map_or(1, |(_, status)| shell_code(status));
        _ = events.send(Event::Exited(id, Exit { code, complaint: String::new() }));
    });
    Ok(Child::new(Body::Terminal(Tty::new(pid, pty, None)), reaper))
}
