//! The PTYs of shells and `!` lines, each with the terminal that its output is drawn in.

use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Duration;

use ratatui::layout::Size;
use rustix::process::Pid;
use rustix::termios::{Winsize, tcgetpgrp, tcgetwinsize, tcsetwinsize};
use tokio::task::JoinHandle;

use super::host::signal_after;
use super::{Signal, Signals};
use crate::keeper::{ChildId, Link, Order, Program};
use crate::model::TabId;
use crate::sys::process;
use crate::sys::stream::{Stream, Waker};
use crate::term::{Hold, Terminal};

/// The most that is read from one PTY before the others get their turn.
const SLICE: usize = 16 * 1024;
/// What Linux gives in one read of a PTY that has more waiting.
const FULL_READ: usize = 4095;
/// More than the kernel keeps for a PTY that is not being read.
const MOST_UNREAD_OUTPUT: usize = 128 * 1024;
/// How soon after output a terminal's screen and folder are noted for the next server.
const SETTLE: Duration = Duration::from_millis(500);
/// The size of a terminal that no client has shown yet.
const UNSHOWN_SIZE: Size = Size::new(80, 24);
/// Past this much unread input, a program's queries go unanswered rather than pile up.
const MOST_UNREAD_REPLIES: usize = 64 * 1024;

pub struct Pty {
    tab: TabId,
    terminal: Terminal,
    history_lines: usize,
    state: State,
    title: Option<String>,
    /// The terminal's own title when we last looked, and the job that had the terminal when it was set.
    titled_by: (String, Option<Pid>),
    stirred: bool,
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
    pub fn terminal(&self) -> &Terminal {
        &self.terminal
    }

    /// The title that the running program has set, or else its name.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    pub(super) fn pid(&self) -> Option<Pid> {
        match self.state {
            State::Running { pid, .. } => Some(pid),
            _ => None,
        }
    }

    fn foreground_job(&self) -> Option<Pid> {
        let State::Running { pid, stream } = &self.state else { return None };
        tcgetpgrp(stream).ok().filter(|group| group != pid)
    }

    pub(super) fn has_jobs(&self) -> bool {
        self.foreground_job().is_some() || self.pid().is_some_and(|pid| process::children(pid) > 0)
    }

    /// Where the shell is now. Without `/proc`, we have only its word for it.
    pub fn folder(&self) -> Option<PathBuf> {
        let reported = || self.terminal.folder().filter(|folder| folder.is_dir()).map(PathBuf::from);
        process::folder(self.pid()?).or_else(reported).filter(|folder| folder.to_str().is_some())
    }

    pub(super) fn write(&mut self, bytes: &[u8]) {
        match &mut self.state {
            State::Starting { typed } => typed.extend(bytes),
            State::Returning => self.state = State::Starting { typed: bytes.into() },
            State::Running { stream, .. } => stream.write(bytes),
        }
    }

    pub(super) fn take_notification(&mut self) -> Option<String> {
        self.terminal.take_notification()
    }

    pub(super) fn take_bell(&mut self) -> bool {
        self.terminal.take_bell()
    }

    pub(super) fn take_copy(&mut self) -> Option<String> {
        self.terminal.take_copy()
    }

    /// Shows bytes as if the program had printed them.
    pub(super) fn show(&mut self, bytes: &[u8]) {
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
    fn follow_output(&mut self, child: ChildId, signals: &Signals) {
        let replies = self.terminal.take_replies();
        if let State::Running { stream, .. } = &mut self.state
            && !replies.is_empty()
            && stream.backlog() < MOST_UNREAD_REPLIES
        {
            stream.write(&replies);
        }
        if !std::mem::replace(&mut self.stirred, true) {
            signal_after(signals, SETTLE, Signal::Stirred(child));
        }
        let hold = self.terminal.hold();
        if let Some((_, timer)) = self.hold_timer.take_if(|(timed, _)| Some(*timed) != hold) {
            timer.abort();
        }
        if let Some(hold) = hold {
            let start = || (hold, signal_after(signals, hold.patience(), Signal::Overdue(child, hold)));
            self.hold_timer.get_or_insert_with(start);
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

enum Runs {
    Shell,
    Agent,
}

pub(super) struct Terminals {
    ptys: HashMap<ChildId, Pty>,
    /// Held until the end of the loop's turn, so that they start at the size of their panes.
    unlaunched: Vec<(ChildId, Program, Runs)>,
    buffer: Vec<u8>,
    /// The text and background of the client last used.
    colours: Option<[[u8; 3]; 2]>,
    waker: Waker<ChildId>,
    signals: Signals,
}

impl Terminals {
    pub fn new(waker: Waker<ChildId>, signals: Signals) -> Self {
        Self {
            ptys: HashMap::new(),
            unlaunched: Vec::new(),
            colours: None,
            buffer: vec![0; SLICE],
            waker,
            signals,
        }
    }

    pub fn get(&self, child: ChildId) -> Option<&Pty> {
        self.ptys.get(&child)
    }

    pub fn get_mut(&mut self, child: ChildId) -> Option<&mut Pty> {
        self.ptys.get_mut(&child)
    }

    pub fn tab_of(&self, child: ChildId) -> Option<TabId> {
        self.get(child).map(|pty| pty.tab)
    }

    pub fn tab_with(&self, pid: Pid) -> Option<TabId> {
        self.ptys.values().find(|pty| pty.pid() == Some(pid)).map(|pty| pty.tab)
    }

    pub fn set_colours(&mut self, colours: [[u8; 3]; 2]) {
        self.colours = Some(colours);
    }

    pub fn any_starting(&self) -> bool {
        self.ptys.values().any(|pty| pty.pid().is_none())
    }

    fn add(&mut self, child: ChildId, tab: TabId, history_lines: usize, state: State) {
        let terminal = Terminal::new(UNSHOWN_SIZE, history_lines);
        self.ptys.insert(
            child,
            Pty {
                tab,
                terminal,
                history_lines,
                state,
                title: None,
                titled_by: Default::default(),
                stirred: false,
                flooding: false,
                hold_timer: None,
            },
        );
    }

    pub fn start(&mut self, tab: TabId, program: Program, history_lines: usize) -> ChildId {
        self.queue(tab, program, Runs::Shell, history_lines)
    }

    pub fn start_agent(&mut self, tab: TabId, program: Program, history_lines: usize) -> ChildId {
        self.queue(tab, program, Runs::Agent, history_lines)
    }

    fn queue(&mut self, tab: TabId, program: Program, runs: Runs, history_lines: usize) -> ChildId {
        let child = ChildId::random();
        self.add(child, tab, history_lines, State::Starting { typed: Vec::new() });
        self.unlaunched.push((child, program, runs));
        child
    }

    pub fn expect(&mut self, child: ChildId, tab: TabId, history_lines: usize) {
        self.add(child, tab, history_lines, State::Returning);
    }

    pub fn launch(&mut self, keeper: &Link) {
        for (child, program, runs) in self.unlaunched.drain(..) {
            if let Some(Size { width: cols, height: rows }) =
                self.ptys.get(&child).map(|pty| pty.terminal.size())
            {
                keeper.order(&match runs {
                    Runs::Shell => Order::StartTerminal { child, program, rows, cols },
                    Runs::Agent => Order::StartTerminalAgent { child, program, rows, cols },
                });
            }
        }
    }

    pub fn started(&mut self, child: ChildId, pid: Pid, fd: OwnedFd, memo: &str) -> std::io::Result<()> {
        let Some(pty) = self.ptys.get_mut(&child) else { return Ok(()) };
        let actual = tcgetwinsize(&fd).map(|size| Size::new(size.ws_col, size.ws_row))?;
        let mut stream = Stream::new(fd, child, self.waker.clone())?;
        if let State::Starting { typed } = &pty.state {
            stream.write(typed);
        }
        let is_new = matches!(pty.state, State::Starting { .. });
        let size = if is_new { pty.terminal.size() } else { actual };
        pty.state = State::Running { pid, stream };
        if !memo.is_empty() {
            pty.terminal.resize(actual);
            pty.show(memo.as_bytes());
            pty.terminal.resize(size);
        }
        if size != actual {
            pty.tell_size(size);
        } else if let Some(job) = pty.foreground_job() {
            // The memo may be a moment old, and this has a full-screen program paint itself anew.
            _ = rustix::process::kill_process_group(job, rustix::process::Signal::WINCH);
        }
        pty.terminal.resize(size);
        Ok(())
    }

    /// Says whether the size changed.
    pub fn resize(&mut self, child: ChildId, size: Size) -> bool {
        let size = Size::new(size.width.max(1), size.height.max(1));
        let Some(pty) = self.ptys.get_mut(&child).filter(|pty| pty.terminal.size() != size) else {
            return false;
        };
        pty.terminal.resize(size);
        pty.tell_size(size);
        true
    }

    /// Reads one slice. Returns the terminal's tab if there was anything.
    pub fn read(&mut self, child: ChildId) -> Option<TabId> {
        let pty = self.ptys.get_mut(&child)?;
        let State::Running { stream, .. } = &pty.state else { return None };
        // A program's redraw is best shown whole, but a flood has no whole, and keys are waiting.
        let slice = if pty.flooding { FULL_READ } else { SLICE };
        let mut filled = 0;
        pty.flooding = true;
        while pty.flooding && filled + FULL_READ <= slice {
            let count = stream.read(&mut self.buffer[filled..]).unwrap_or(0);
            filled += count;
            // Reading an empty PTY waits for whatever the kernel has under way, and so would a key.
            pty.flooding = count >= FULL_READ;
        }
        if filled == 0 {
            return None;
        }
        if let Some(colours) = self.colours {
            pty.terminal.set_colours(colours);
        }
        pty.show(&self.buffer[..filled]);
        pty.follow_output(child, &self.signals);
        Some(pty.tab)
    }

    /// Shows all that a program wrote before it exited. What it has left running may write on for ever.
    pub fn drain(&mut self, child: ChildId) {
        for _ in 0..MOST_UNREAD_OUTPUT / FULL_READ {
            if self.read(child).is_none() {
                break;
            }
        }
        if let Some(pty) = self.ptys.get_mut(&child) {
            pty.release();
        }
    }

    /// Stops waiting for the end of `hold`. Returns the terminal's tab, unless that has come meanwhile.
    pub fn give_up(&mut self, child: ChildId, hold: Hold) -> Option<TabId> {
        let pty = self.ptys.get_mut(&child).filter(|pty| pty.terminal.hold() == Some(hold))?;
        pty.release();
        pty.follow_output(child, &self.signals);
        Some(pty.tab)
    }

    /// Leaves the screen with the keeper in case we crash. Says whether its title has changed.
    pub fn settle(&mut self, child: ChildId, keeper: &Link) -> bool {
        let Some(pty) = self.ptys.get_mut(&child) else { return false };
        pty.stirred = false;
        keeper.order(&Order::Remember { child, memo: pty.terminal.snapshot(0) });
        let (job, set) = (pty.foreground_job(), pty.terminal.title());
        if set != pty.titled_by.0 {
            pty.titled_by = (set.into(), job);
        }
        let own = Some(set.to_owned()).filter(|set| !set.is_empty() && pty.titled_by.1 == job);
        let title = own.or_else(|| process::name(job.or(pty.pid())?));
        std::mem::replace(&mut pty.title, title) != pty.title
    }

    pub fn end(&mut self, child: ChildId, keeper: &Link) -> Option<Pty> {
        keeper.order(&Order::End { child });
        self.ptys.remove(&child)
    }

    /// Leaves every screen, with all of its history, for the next server.
    pub fn hand_over(self, keeper: &Link) {
        for (child, mut pty) in self.ptys.into_iter().filter(|(_, pty)| pty.pid().is_some()) {
            pty.release();
            keeper.order(&Order::Remember { child, memo: pty.terminal.snapshot(pty.history_lines) });
        }
    }
}
