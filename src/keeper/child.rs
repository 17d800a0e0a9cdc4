//! What the keeper holds for one child.

use std::collections::VecDeque;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::process::{Signal, kill_process_group};

use super::leash::Leash;
use super::protocol::{ChildId, Exit, Report};
use super::terminal::Tty;
use super::warden::GRACE;

#[derive(Default)]
pub(super) struct Child {
    body: Option<Body>,
    /// Finishes when nothing of the child is left to wait for.
    reaper: Option<JoinHandle<()>>,
    exit: Option<Exit>,
    /// An agent of which nothing is left, or that never started.
    pub is_gone: bool,
}

pub(super) enum Body {
    Terminal(Tty),
    Agent(Pipes),
}

pub(super) struct Pipes {
    pub leash: Leash,
    pub input: Sender<String>,
    pub written: u64,
    /// Output that no server has stored yet; the first is line `stored + 1`.
    pub spool: VecDeque<String>,
    pub stored: u64,
    /// Tells the reader the length of each line that leaves the spool.
    pub released: Sender<usize>,
}

impl Child {
    pub fn new(body: Body, reaper: JoinHandle<()>) -> Self {
        Self { body: Some(body), reaper: Some(reaper), exit: None, is_gone: false }
    }

    pub fn introduction(&self, child: ChildId) -> Option<(Report, Option<BorrowedFd<'_>>)> {
        Some(match self.body.as_ref()? {
            Body::Terminal(tty) => (
                Report::TerminalStarted { child, pid: tty.pid.as_raw_pid(), keepsake: tty.keepsake() },
                Some(tty.as_fd()),
            ),
            Body::Agent(pipes) => {
                (Report::AgentStarted { child, warden: pipes.leash.warden.as_raw_pid() }, None)
            }
        })
    }

    pub fn unstored(&self, child: ChildId) -> impl Iterator<Item = Report> {
        let spooled = match &self.body {
            Some(Body::Agent(pipes)) => Some((pipes.stored + 1..).zip(&pipes.spool)),
            _ => None,
        };
        let lines = spooled.into_iter().flatten().map(move |(number, line)| Report::Line {
            child,
            number,
            line: line.clone(),
        });
        lines.chain(self.exit.clone().map(|exit| Report::Exited { child, exit }))
    }

    fn pipes(&mut self) -> Option<&mut Pipes> {
        match &mut self.body {
            Some(Body::Agent(pipes)) => Some(pipes),
            _ => None,
        }
    }

    pub fn spool(&mut self, child: ChildId, line: String) -> Option<Report> {
        let pipes = self.pipes()?;
        pipes.spool.push_back(line.clone());
        Some(Report::Line { child, number: pipes.stored + pipes.spool.len() as u64, line })
    }

    pub fn release(&mut self, number: u64) {
        self.tty().map(Tty::release_typing);
        let Some(pipes) = self.pipes() else { return };
        while pipes.stored < number
            && let Some(line) = pipes.spool.pop_front()
        {
            pipes.stored += 1;
            _ = pipes.released.send(line.len());
        }
    }

    pub fn write(&mut self, number: u64, line: String) {
        if let Some(pipes) = self.pipes().filter(|pipes| number > pipes.written) {
            pipes.written = number;
            _ = pipes.input.send(line);
        }
    }

    pub fn tty(&mut self) -> Option<&mut Tty> {
        match &mut self.body {
            Some(Body::Terminal(tty)) => Some(tty),
            _ => None,
        }
    }

    pub fn exited(&mut self, child: ChildId, exit: Exit) -> Report {
        self.exit = Some(exit.clone());
        Report::Exited { child, exit }
    }

    /// A terminal is hung up, as when its window closes, so jobs under `nohup` go on.
    /// The thread finishes when the child has gone.
    pub fn end(self) -> Option<JoinHandle<()>> {
        let reaper = self.reaper?;
        match self.body? {
            Body::Agent(Pipes { leash, .. }) | Body::Terminal(Tty { leash: Some(leash), .. }) => leash.pull(),
            Body::Terminal(_) if reaper.is_finished() => {}
            Body::Terminal(Tty { pid, .. }) => {
                _ = kill_process_group(pid, Signal::HUP);
                return Some(thread::spawn(move || {
                    if !await_all(&[reaper], GRACE) {
                        _ = kill_process_group(pid, Signal::KILL);
                    }
                }));
            }
        }
        Some(reaper)
    }
}

/// Says whether they finished in time.
fn await_all(threads: &[JoinHandle<()>], patience: Duration) -> bool {
    let deadline = Instant::now() + patience;
    while !threads.iter().all(JoinHandle::is_finished) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(2));
    }
    threads.iter().all(JoinHandle::is_finished)
}

/// Ends the children and gives them time to go, so that no agent overlaps with its own resumption.
pub(super) fn end_all(children: impl Iterator<Item = Child>) {
    await_all(&children.filter_map(Child::end).collect::<Vec<_>>(), GRACE + Duration::from_secs(1));
}
