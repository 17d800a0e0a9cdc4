//! All the PTYs, by their children, and the orders that start and end them.

mod keepsake;
mod pty;

use std::collections::HashMap;
use std::os::fd::OwnedFd;

use ratatui::layout::Size;
use rustix::process::Pid;

pub use self::pty::Pty;
use self::pty::SLICE;
use super::Signals;
use crate::keeper::{ChildId, Keepsake, Link, Order, Program};
use crate::model::TabId;
use crate::sys::stream::Waker;
use crate::term::Hold;

enum Runs {
    Shell,
    Agent,
}

pub(super) struct Terminals {
    ptys: HashMap<ChildId, Pty>,
    /// Held until the end of the loop's turn, so that they start at the size of their panes.
    unlaunched: Vec<(ChildId, Program, Runs)>,
    /// What callers have sent, which follows them.
    untyped: Vec<Order>,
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
            untyped: Vec::new(),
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

    pub fn start(&mut self, tab: TabId, program: Program, history_lines: usize) -> ChildId {
        self.queue(tab, program, Runs::Shell, history_lines)
    }

    pub fn start_agent(&mut self, tab: TabId, program: Program, history_lines: usize) -> ChildId {
        self.queue(tab, program, Runs::Agent, history_lines)
    }

    fn queue(&mut self, tab: TabId, program: Program, runs: Runs, history_lines: usize) -> ChildId {
        let child = ChildId::random();
        self.ptys.insert(child, Pty::new(child, tab, history_lines, self.signals.clone()));
        self.unlaunched.push((child, program, runs));
        child
    }

    pub fn expect(&mut self, child: ChildId, tab: TabId, history_lines: usize) {
        self.ptys.insert(child, Pty::new(child, tab, history_lines, self.signals.clone()).returning());
    }

    /// Whichever servers are told to, the text is typed once for each key.
    pub fn type_once(&mut self, child: ChildId, key: String, text: String) {
        self.untyped.push(Order::Type { child, key, text });
    }

    /// Has the keeper type nothing into it until it hears that the tab is stored.
    pub fn hold_typing(&mut self, child: ChildId) {
        self.untyped.push(Order::Hold { child });
    }

    pub fn launch(&mut self, keeper: &Link) {
        for (child, program, runs) in self.unlaunched.drain(..) {
            if let Some(Size { width: cols, height: rows }) =
                self.ptys.get(&child).map(|pty| pty.terminal().size())
            {
                keeper.order(&match runs {
                    Runs::Shell => Order::StartTerminal { child, program, rows, cols },
                    Runs::Agent => Order::StartTerminalAgent { child, program, rows, cols },
                });
            }
        }
        self.untyped.drain(..).for_each(|order| keeper.order(&order));
    }

    pub fn started(
        &mut self,
        child: ChildId,
        pid: Pid,
        fd: OwnedFd,
        keepsake: Keepsake,
    ) -> std::io::Result<()> {
        self.ptys.get_mut(&child).map_or(Ok(()), |pty| pty.started(pid, fd, keepsake, self.waker.clone()))
    }

    /// Says whether the size changed.
    pub fn resize(&mut self, child: ChildId, size: Size) -> bool {
        self.get_mut(child).is_some_and(|pty| pty.resize(size))
    }

    /// Reads one slice. Returns the terminal's tab if there was anything.
    pub fn read(&mut self, child: ChildId) -> Option<TabId> {
        let pty = self.ptys.get_mut(&child)?;
        pty.read(&mut self.buffer, self.colours).then_some(pty.tab)
    }

    pub fn drain(&mut self, child: ChildId) {
        if let Some(pty) = self.ptys.get_mut(&child) {
            pty.drain(&mut self.buffer);
        }
    }

    /// Stops waiting for the end of `hold`. Returns the terminal's tab, unless that has come meanwhile.
    pub fn give_up(&mut self, child: ChildId, hold: Hold) -> Option<TabId> {
        let pty = self.get_mut(child)?;
        pty.give_up(hold).then_some(pty.tab)
    }

    /// Says whether its title has changed.
    pub fn settle(&mut self, child: ChildId, keeper: &Link) -> bool {
        self.get_mut(child).is_some_and(|pty| pty.settle(keeper))
    }

    pub fn end(&mut self, child: ChildId, keeper: &Link) -> Option<Pty> {
        keeper.order(&Order::End { child });
        self.ptys.remove(&child)
    }

    pub fn hand_over(self, keeper: &Link) {
        self.ptys.into_values().for_each(|pty| pty.hand_over(keeper));
    }
}
