//! The process that outlives servers. It holds the listening sockets and every child, and starts a
//! new server when one ends. It never looks inside what it carries.

mod agent;
mod child;
mod leash;
mod link;
mod protocol;
mod terminal;
pub mod warden;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use rustix::event::{PollFd, PollFlags, poll};

use self::child::Child;
pub use self::link::{Link, News};
use self::protocol::Report;
pub use self::protocol::{ChildId, Exit, Order, Program};
use crate::sys::channel;

/// The exit code of a server that could not start, and has written down why.
pub const CANNOT_START: u8 = 78;
/// A server that ends sooner than this, this many times in a row, is not started again unasked.
const SHORT_LIFE: (Duration, u32) = (Duration::from_secs(1), 20);

enum Event {
    Order(Order),
    Line(ChildId, String),
    Exited(ChildId, Exit),
    Gone(ChildId),
    ServerGone {
        code: Option<i32>,
    },
    /// Someone is connecting while there is no server.
    Knock,
}

struct Keeper {
    program: PathBuf,
    failure_file: PathBuf,
    unix: UnixListener,
    loopback: TcpListener,
    /// It holds the server's process id, for ending one that has stopped answering.
    lock: File,
    events: Sender<Event>,
    server: Option<UnixStream>,
    children: BTreeMap<ChildId, Child>,
}

/// Runs the keeper. Its standard input is the listening socket, and its output the held lock.
pub fn run(failure_file: PathBuf) -> io::Result<()> {
    rustix::process::setsid()?;
    // Whatever the first client had open would otherwise stay open for as long as we run.
    portable_pty::unix::close_random_fds();
    let (events, inbox) = mpsc::channel();
    let mut keeper = Keeper {
        program: std::env::current_exe()?,
        failure_file,
        unix: io::stdin().as_fd().try_clone_to_owned()?.into(),
        loopback: TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?,
        lock: io::stdout().as_fd().try_clone_to_owned()?.into(),
        events,
        server: None,
        children: BTreeMap::new(),
    };
    keeper.start_server();
    let (mut started, mut short_lives, mut shutting_down) = (Instant::now(), 0, false);
    for event in inbox {
        match event {
            Event::Order(Order::Shutdown) => shutting_down = true,
            Event::Order(order) => keeper.obey(order),
            Event::Line(id, line) => keeper.relay(id, |child| child.spool(id, line)),
            Event::Exited(id, exit) => keeper.relay(id, |child| Some(child.exited(id, exit))),
            Event::Gone(child) => match keeper.children.get_mut(&child) {
                // The server hears of it when it ends the child, since the one that is there now may die first.
                Some(known) => known.is_gone = true,
                None => keeper.report(&Report::Gone { child }, &[]),
            },
            Event::ServerGone { .. } if shutting_down => break,
            Event::ServerGone { code } => {
                keeper.server = None;
                short_lives =
                    if started.elapsed() < SHORT_LIFE.0 && code != Some(0) { short_lives + 1 } else { 0 };
                started = Instant::now();
                if code != Some(CANNOT_START.into()) && short_lives < SHORT_LIFE.1 {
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
        if let Err(cause) = self.spawn_server() {
            _ = fs::write(&self.failure_file, format!("cannot run {}: {cause}", self.program.display()));
            _ = self.events.send(Event::ServerGone { code: Some(CANNOT_START.into()) });
            return;
        }
        let welcome = Report::Welcome { children: self.children.keys().copied().collect() };
        self.report(&welcome, &[self.unix.as_fd(), self.loopback.as_fd(), self.lock.as_fd()]);
        for (&id, child) in &self.children {
            self.introduce(id, child);
            child.unstored(id).for_each(|report| self.report(&report, &[]));
        }
    }

    fn spawn_server(&mut self) -> io::Result<()> {
        let (ours, theirs) = UnixStream::pair()?;
        let (orders, events) = (ours.try_clone()?, self.events.clone());
        let mut server = Command::new(&self.program)
            .arg("__server")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .spawn()?;
        self.server = Some(ours);
        _ = self.lock.set_len(0).and_then(|()| self.lock.write_all(server.id().to_string().as_bytes()));
        thread::spawn(move || {
            let mut receiver = channel::Receiver::default();
            while let Ok(Some(order)) = receiver.receive(&orders) {
                _ = events.send(Event::Order(order));
            }
            // A server that has stopped making sense must not be waited for.
            _ = orders.shutdown(std::net::Shutdown::Both);
            _ = events.send(Event::ServerGone { code: server.wait().ok().and_then(|status| status.code()) });
        });
        Ok(())
    }

    /// Turns away those who are waiting, so that they read why, and tries again for the next.
    fn await_knock(&self) -> io::Result<()> {
        self.unix.set_nonblocking(true)?;
        while self.unix.accept().is_ok() {}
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
                self.adopt(child, agent::start(child, &program, &self.program, &self.events));
            }
            Order::StartTerminalAgent { child, program, rows, cols } => {
                self.adopt(
                    child,
                    terminal::start_agent(child, &program, (rows, cols), &self.program, &self.events),
                );
            }
            Order::Write { child, number, line } => self.with(child, |child| child.write(number, line)),
            Order::Stored { child, number } => self.with(child, |child| child.release(number)),
            Order::Remember { child, memo } => self.with(child, |child| child.remember(memo)),
            Order::End { child } => match self.children.remove(&child) {
                Some(known) if !known.is_gone => _ = known.end(),
                _ => self.report(&Report::Gone { child }, &[]),
            },
            Order::Shutdown => {}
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
