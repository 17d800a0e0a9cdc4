//! The process that outlives servers. It holds the listening sockets and every child, and starts a
//! new server when one ends. It never looks inside what it carries.

mod agent;
mod child;
mod leash;
mod link;
mod protocol;
mod succession;
mod terminal;
mod typist;
pub mod warden;
mod window;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::mpsc::{self, Sender};
use std::{io, thread};

use rustix::event::{PollFd, PollFlags, poll};

use self::child::Child;
pub use self::link::{Link, News, decline};
use self::protocol::Report;
pub use self::protocol::{ChildId, Exit, Keepsake, Order, Page, Program};
use self::succession::{End, Succession};
use self::terminal::Tty;
use crate::config::Paths;
use crate::sys::{channel, log};

const TOO_OLD: &str =
    "the keeper is too old for this VCode; `vcode server stop` renews it, and ends every tab's processes";

enum Event {
    Order(Order),
    /// With the child that it is about.
    UnknownOrder(Option<ChildId>),
    Line(ChildId, String),
    Exited(ChildId, Exit),
    Gone(ChildId),
    ServerGone(End),
    /// Someone is connecting while there is no server.
    Knock,
}

struct Keeper {
    succession: Succession,
    unix: UnixListener,
    loopback: TcpListener,
    /// It holds the server's process id, for ending one that has stopped answering.
    lock: File,
    events: Sender<Event>,
    server: Option<UnixStream>,
    children: BTreeMap<ChildId, Child>,
}

/// Runs the keeper. Its standard input is the listening socket, and its output the held lock.
pub fn run(paths: Paths) -> io::Result<()> {
    rustix::process::setsid()?;
    crate::sys::process::allow_more_descriptors();
    crate::sys::memory::limit_hoarding();
    // Whatever the first client had open would otherwise stay open for as long as we run.
    portable_pty::unix::close_random_fds();
    let (events, inbox) = mpsc::channel();
    let mut keeper = Keeper {
        succession: Succession::new(paths)?,
        unix: io::stdin().as_fd().try_clone_to_owned()?.into(),
        loopback: TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?,
        lock: io::stdout().as_fd().try_clone_to_owned()?.into(),
        events,
        server: None,
        children: BTreeMap::new(),
    };
    keeper.start_server();
    let mut shutting_down = false;
    for event in inbox {
        match event {
            Event::Order(Order::Shutdown) => shutting_down = true,
            Event::Order(order) => keeper.obey(order),
            Event::UnknownOrder(child) => keeper.refuse(child),
            Event::Line(id, line) => keeper.relay(id, |child| child.spool(id, line)),
            Event::Exited(id, exit) => keeper.relay(id, |child| Some(child.exited(id, exit))),
            Event::Gone(child) => match keeper.children.get_mut(&child) {
                // The server hears of it when it ends the child, since the one that is there now may die first.
                Some(known) => known.is_gone = true,
                None => keeper.report(&Report::Gone { child }, &[]),
            },
            Event::ServerGone(_) if shutting_down => break,
            Event::ServerGone(end) => {
                keeper.server = None;
                if keeper.succession.goes_on_after(end) {
                    keeper.start_server();
                } else if keeper.children.is_empty() {
                    break;
                } else {
                    keeper.await_knock()?;
                }
            }
            Event::Knock => keeper.start_server(),
        }
    }
    child::end_all(keeper.children.into_values());
    Ok(())
}

impl Keeper {
    fn start_server(&mut self) {
        let (server, pid) = match self.succession.start(self.events.clone()) {
            Ok(started) => started,
            Err(reason) => return drop(self.events.send(Event::ServerGone(End::Declined(reason)))),
        };
        self.server = Some(server);
        _ = self.lock.set_len(0).and_then(|()| self.lock.write_all(pid.to_string().as_bytes()));
        let welcome = Report::Welcome { children: self.children.keys().copied().collect() };
        self.report(&welcome, &[self.unix.as_fd(), self.loopback.as_fd(), self.lock.as_fd()]);
        for (&id, child) in &self.children {
            self.introduce(id, child);
            child.unstored(id).for_each(|report| self.report(&report, &[]));
        }
    }

    /// Turns away those who are waiting, so that they read why, and tries again for the next.
    fn await_knock(&self) -> io::Result<()> {
        turn_away(&self.unix)?;
        let (listener, events) = (self.unix.try_clone()?, self.events.clone());
        thread::spawn(move || {
            _ = poll(&mut [PollFd::new(&listener, PollFlags::IN)], None);
            _ = events.send(Event::Knock);
        });
        Ok(())
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::StartTerminal { child, program, rows, cols } => {
                self.adopt(child, terminal::start(child, &program, (rows, cols), self.events.clone()));
            }
            Order::StartAgent { child, program } => {
                let started = agent::start(child, &program, self.succession.proven(), &self.events);
                self.adopt(child, started);
            }
            Order::StartTerminalAgent { child, program, rows, cols } => {
                let vcode = self.succession.proven();
                let started = terminal::start_agent(child, &program, (rows, cols), vcode, &self.events);
                self.adopt(child, started);
            }
            Order::Write { child, number, line } => self.with(child, |child| child.write(number, line)),
            Order::Stored { child, number } => self.with(child, |child| child.release(number)),
            Order::Hold { child } => self.at_tty(child, Tty::hold_typing),
            Order::Type { child, key, text } => self.at_tty(child, |tty| tty.type_once(key, text)),
            Order::Remember { child, memo, kept, pages } => {
                self.at_tty(child, |tty| tty.remember(memo, kept, pages))
            }
            Order::End { child } => match self.children.remove(&child) {
                Some(known) if !known.is_gone => _ = known.end(),
                _ => self.report(&Report::Gone { child }, &[]),
            },
            Order::Ready => self.succession.confirm(),
            Order::Decline { .. } | Order::Shutdown => {}
        }
    }

    /// The server may be waiting for a child to start or for an agent to answer, so those fail. Nothing waits
    /// for a terminal that runs.
    fn refuse(&mut self, child: Option<ChildId>) {
        log::note(format_args!("an order was not understood: {TOO_OLD}"));
        let Some(id) = child else { return };
        match self.children.get_mut(&id).map(Child::tty) {
            None => self.adopt(id, Err(anyhow::anyhow!(TOO_OLD))),
            Some(None) => self.relay(id, |agent| Some(agent.exited(id, Exit::unstarted(TOO_OLD)))),
            Some(Some(_)) => {}
        }
    }

    fn adopt(&mut self, id: ChildId, started: anyhow::Result<Child>) {
        let child = started.unwrap_or_else(|cause| {
            _ = self.events.send(Event::Exited(id, Exit::unstarted(cause)));
            _ = self.events.send(Event::Gone(id));
            Child::default()
        });
        self.introduce(id, &child);
        self.children.insert(id, child);
    }

    fn introduce(&self, id: ChildId, child: &Child) {
        if let Some((report, pty)) = child.introduction(id) {
            self.report(&report, pty.as_slice());
        }
    }

    fn with(&mut self, id: ChildId, change: impl FnOnce(&mut Child)) {
        self.children.get_mut(&id).map(change);
    }

    fn at_tty(&mut self, id: ChildId, change: impl FnOnce(&mut Tty)) {
        self.children.get_mut(&id).and_then(Child::tty).map(change);
    }

    fn relay(&mut self, id: ChildId, record: impl FnOnce(&mut Child) -> Option<Report>) {
        if let Some(report) = self.children.get_mut(&id).and_then(record) {
            self.report(&report, &[]);
        }
    }

    /// What a dying server misses, the next one is told.
    fn report(&self, report: &Report, fds: &[BorrowedFd<'_>]) {
        if let Some(server) = &self.server {
            _ = channel::send(server, report, fds);
        }
    }
}

/// None is let go until all are taken. A caller tries again at once, and would use up its tries here.
fn turn_away(listener: &UnixListener) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    drop(Vec::from_iter(listener.incoming().map_while(Result::ok)));
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn a_caller_who_comes_straight_back_is_turned_away_only_once() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("socket");
        let listener = UnixListener::bind(&path).unwrap();
        for _ in 0..50 {
            let mut waiting = Vec::from_iter((0..100).map(|_| UnixStream::connect(&path).unwrap()));
            thread::scope(|scope| {
                scope.spawn(|| waiting[0].read(&mut [0]).and_then(|_| UnixStream::connect(&path)).unwrap());
                turn_away(&listener).unwrap();
            });
            assert_eq!(listener.incoming().map_while(Result::ok).count(), 1);
        }
    }
}
