//! One program's PTY, with the terminal that its output is drawn in.

use std::io;
use std::os::fd::OwnedFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ratatui::layout::Size;
use rustix::process::Pid;
use rustix::termios::{Winsize, tcgetpgrp, tcgetwinsize, tcsetwinsize};
use tokio::task::JoinHandle;

use super::keepsake::{self, Custody};
use crate::keeper::{ChildId, Keepsake, Link};
use crate::model::TabId;
use crate::sys::stream::{Stream, Waker};
use crate::sys::{memory, process};
use crate::term::{Hold, Terminal};
use crate::workspace::signals::signal_after;
use crate::workspace::{Signal, Signals};

/// The most that is read from one PTY before the others get their turn.
pub(super) const SLICE: usize = 16 * 1024;
/// What Linux gives in one read of a PTY that has more waiting.
const FULL_READ: usize = 4095;
/// More than the kernel keeps for a PTY that is not being read.
const MOST_UNREAD_OUTPUT: usize = 128 * 1024;
/// How soon after output a terminal's contents and folder are noted for the next server.
const SETTLE: Duration = Duration::from_millis(500);
/// The size of a terminal that no client has shown yet.
const UNSHOWN_SIZE: Size = Size::new(80, 24);
/// Past this much unread input, a program's queries go unanswered rather than pile up.
const MOST_UNREAD_REPLIES: usize = 64 * 1024;

pub struct Pty {
    pub(super) tab: TabId,
    child: ChildId,
    signals: Signals,
    terminal: Terminal,
    history_lines: usize,
    state: State,
    title: Option<String>,
    /// The terminal's own title when we last looked, and the job that had the terminal when it was set.
    titled_by: (String, Option<Pid>),
    stirred: bool,
    custody: Custody,
    /// Its last slice did not empty it.
    flooding: bool,
    /// The timer for what the terminal is holding back.
    hold_timer: Option<(Hold, JoinHandle<()>)>,
}

enum State {
    Starting {
        typed: Vec<u8>,
    },
    /// Ran under an earlier server, and the keeper is about to hand it over.
    Returning,
    Running {
        pid: Pid,
        stream: Stream<ChildId>,
    },
}

impl Pty {
    /// For a program that is about to be started.
    pub(super) fn new(child: ChildId, tab: TabId, history_lines: usize, signals: Signals) -> Self {
        Self {
            tab,
            child,
            signals,
            terminal: Terminal::new(UNSHOWN_SIZE, history_lines),
            history_lines,
            state: State::Starting { typed: Vec::new() },
            title: None,
            titled_by: Default::default(),
            stirred: false,
            custody: Custody::default(),
            flooding: false,
            hold_timer: None,
        }
    }

    pub(super) fn returning(self) -> Self {
        Self { state: State::Returning, ..self }
    }

    pub fn terminal(&self) -> &Terminal {
        &self.terminal
    }

    /// The title that the running program has set, or else its name.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    pub(in crate::workspace) fn pid(&self) -> Option<Pid> {
        match self.state {
            State::Running { pid, .. } => Some(pid),
            _ => None,
        }
    }

    fn foreground_job(&self) -> Option<Pid> {
        let State::Running { pid, stream } = &self.state else { return None };
        tcgetpgrp(stream).ok().filter(|group| group != pid)
    }

    pub(in crate::workspace) fn has_jobs(&self) -> bool {
        self.foreground_job().is_some() || self.pid().is_some_and(|pid| process::children(pid) > 0)
    }

    /// Where the shell is now. Without `/proc`, we have only its word for it.
    pub fn folder(&self) -> Option<PathBuf> {
        let reported = || self.terminal.folder().filter(|folder| folder.is_dir()).map(PathBuf::from);
        process::folder(self.pid()?).or_else(reported).filter(|folder| folder.to_str().is_some())
    }

    pub(in crate::workspace) fn write(&mut self, bytes: &[u8]) {
        match &mut self.state {
            State::Starting { typed } => typed.extend(bytes),
            State::Returning => self.state = State::Starting { typed: bytes.into() },
            State::Running { stream, .. } => stream.write(bytes),
        }
    }

    pub(in crate::workspace) fn take_notification(&mut self) -> Option<String> {
        self.terminal.take_notification()
    }

    pub(in crate::workspace) fn take_bell(&mut self) -> bool {
        self.terminal.take_bell()
    }

    pub(in crate::workspace) fn take_copy(&mut self) -> Option<String> {
        self.terminal.take_copy()
    }

    /// Shows bytes as if the program had printed them.
    pub(in crate::workspace) fn show(&mut self, bytes: &[u8]) {
        self.emulate(|terminal| terminal.feed(bytes));
    }

    /// Shows what the terminal is holding back, without waiting for the rest.
    fn release(&mut self) {
        self.emulate(Terminal::release);
    }

    /// A panic costs the terminal its contents, and nothing else.
    fn emulate(&mut self, act: impl FnOnce(&mut Terminal)) {
        if catch_unwind(AssertUnwindSafe(|| act(&mut self.terminal))).is_err() {
            self.terminal = Terminal::new(self.terminal.size(), self.history_lines);
        }
    }

    /// Answers the output that has been shown, and sets the timers that it calls for.
    fn follow_output(&mut self) {
        let replies = self.terminal.take_replies();
        if let State::Running { stream, .. } = &mut self.state
            && !replies.is_empty()
            && stream.backlog() < MOST_UNREAD_REPLIES
        {
            stream.write(&replies);
        }
        self.stir();
        let (child, signals) = (self.child, &self.signals);
        let hold = self.terminal.hold();
        if let Some((_, timer)) = self.hold_timer.take_if(|(timed, _)| Some(*timed) != hold) {
            timer.abort();
        }
        if let Some(hold) = hold {
            let start = || (hold, signal_after(signals, hold.patience(), Signal::Overdue(child, hold)));
            self.hold_timer.get_or_insert_with(start);
        }
    }

    fn stir(&mut self) {
        if !std::mem::replace(&mut self.stirred, true) {
            signal_after(&self.signals, SETTLE, Signal::Stirred(self.child));
        }
    }

    pub(super) fn started(
        &mut self,
        pid: Pid,
        fd: OwnedFd,
        keepsake: Keepsake,
        waker: Waker<ChildId>,
    ) -> io::Result<()> {
        let actual = tcgetwinsize(&fd).map(|size| Size::new(size.ws_col, size.ws_row))?;
        let mut stream = Stream::new(fd, self.child, waker)?;
        if let State::Starting { typed } = &self.state {
            stream.write(typed);
        }
        let is_new = matches!(self.state, State::Starting { .. });
        let size = if is_new { self.terminal.size() } else { actual };
        self.state = State::Running { pid, stream };
        if !keepsake.memo.is_empty() {
            self.terminal.resize(actual);
            keepsake::unpack(keepsake).for_each(|output| self.show(&output));
        }
        if size != actual {
            self.tell_size(size);
        } else if let Some(job) = self.foreground_job() {
            // The keepsake may be a moment old, and this has a full-screen program paint itself anew.
            _ = rustix::process::kill_process_group(job, rustix::process::Signal::WINCH);
        }
        self.terminal.resize(size);
        Ok(())
    }

    /// Says whether the size changed.
    pub(super) fn resize(&mut self, size: Size) -> bool {
        let size = Size::new(size.width.max(1), size.height.max(1));
        if self.terminal.size() == size {
            return false;
        }
        self.terminal.resize(size);
        self.tell_size(size);
        true
    }

    /// Reads one slice, and says whether there was anything.
    pub(super) fn read(&mut self, buffer: &mut [u8], colours: Option<[[u8; 3]; 2]>) -> bool {
        let State::Running { stream, .. } = &self.state else { return false };
        // A program's redraw is best shown whole, but a flood has no whole, and keys are waiting.
        let slice = if self.flooding { FULL_READ } else { SLICE };
        let mut filled = 0;
        self.flooding = true;
        while self.flooding && filled + FULL_READ <= slice {
            let count = stream.read(&mut buffer[filled..]).unwrap_or(0);
            filled += count;
            // Reading an empty PTY waits for whatever the kernel has under way, and so would a key.
            self.flooding = count >= FULL_READ;
        }
        if filled == 0 {
            return false;
        }
        if let Some(colours) = colours {
            self.terminal.set_colours(colours);
        }
        self.show(&buffer[..filled]);
        self.follow_output();
        true
    }

    /// Shows all that a program wrote before it exited. What it has left running may write on for ever.
    pub(super) fn drain(&mut self, buffer: &mut [u8]) {
        for _ in 0..MOST_UNREAD_OUTPUT / FULL_READ {
            if !self.read(buffer, None) {
                break;
            }
        }
        self.release();
    }

    /// Stops waiting for the end of `hold`, and says whether that was still to come.
    pub(super) fn give_up(&mut self, hold: Hold) -> bool {
        let is_held = self.terminal.hold() == Some(hold);
        if is_held {
            self.release();
            self.follow_output();
        }
        is_held
    }

    /// Leaves the terminal with the keeper in case we crash. Says whether its title has changed.
    pub(super) fn settle(&mut self, keeper: &Link) -> bool {
        self.stirred = false;
        let is_large = self.terminal.unarchived_lines() > keepsake::MANY_LINES;
        match self.custody.update(self.child, &mut self.terminal, Instant::now()) {
            Some(order) => {
                keeper.order(&order);
                if is_large {
                    memory::give_back(order);
                }
            }
            None => self.stir(),
        }
        let (job, set) = (self.foreground_job(), self.terminal.title());
        if set != self.titled_by.0 {
            self.titled_by = (set.into(), job);
        }
        let own = Some(set.to_owned()).filter(|set| !set.is_empty() && self.titled_by.1 == job);
        let title = own.or_else(|| process::name(job.or(self.pid())?));
        std::mem::replace(&mut self.title, title) != self.title
    }

    /// Leaves the terminal as it is now for the next server.
    pub(super) fn hand_over(mut self, keeper: &Link) {
        if self.pid().is_some() {
            self.release();
            keeper.order(&keepsake::pack(self.child, self.terminal.archive()));
        }
    }

    fn tell_size(&self, size: Size) {
        if let State::Running { stream, .. } = &self.state {
            _ = tcsetwinsize(
                stream,
                Winsize { ws_row: size.height, ws_col: size.width, ws_xpixel: 0, ws_ypixel: 0 },
            );
        }
    }
}
