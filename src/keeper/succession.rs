//! Starting each server, and choosing its binary. A new binary is on trial until its server is ready;
//! if it never is, the one that served before serves on.

use std::io::{self, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::protocol::{self, Heard};
use super::{Event, Order};
use crate::config::Paths;
use crate::sys::binary::Binary;
use crate::sys::{channel, process};

/// How long a new binary has to load the workspace.
const TRIAL: Duration = Duration::from_secs(30);
/// A server that ends sooner than this, this many times in a row, is not started again unasked.
const SHORT_LIFE: (Duration, u32) = (Duration::from_secs(1), 20);

pub(super) enum End {
    /// It left of its own accord, as for a restart.
    Planned,
    Died(String),
    Declined(String),
}

pub(super) struct Succession {
    paths: Paths,
    /// Where an upgrade is looked for.
    installed: PathBuf,
    proven: Binary,
    on_trial: Option<Binary>,
    started: Instant,
    short_lives: u32,
}

impl Succession {
    pub fn new(paths: Paths) -> io::Result<Self> {
        let installed = process::own_program()?;
        for left_over in [paths.upgrade(), paths.spare_binary()].iter().filter(|path| **path != installed) {
            _ = fs::remove_file(left_over);
        }
        let proven = Binary::open(installed.clone())?;
        Ok(Self { paths, installed, proven, on_trial: None, started: Instant::now(), short_lives: 0 })
    }

    /// The binary that is known to work. With no room for a copy, it is whatever has taken its place.
    pub fn proven(&mut self) -> &Path {
        _ = self.proven.rescue(&self.paths.spare_binary());
        self.proven.path()
    }

    /// Returns our end of the new server's socket, and its process id. Its orders and its end come as events.
    pub fn start(&mut self, events: Sender<Event>) -> Result<(UnixStream, u32), String> {
        self.started = Instant::now();
        let patience = self.on_trial.is_some().then_some(TRIAL);
        let program = match &self.on_trial {
            Some(candidate) => candidate.path().to_owned(),
            None => self.proven().to_owned(),
        };
        let spawn = || -> io::Result<_> {
            let (ours, theirs) = UnixStream::pair()?;
            let orders = ours.try_clone()?;
            orders.set_read_timeout(patience)?;
            let mut command = Command::new(&program);
            let server =
                command.arg("__server").stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).spawn()?;
            let pid = server.id();
            thread::spawn(move || events.send(Event::ServerGone(attend(server, &orders, &events))));
            Ok((ours, pid))
        };
        spawn().map_err(|cause| format!("cannot run {}: {cause}", program.display()))
    }

    /// The server is ready.
    pub fn confirm(&mut self) {
        if let Some(candidate) = self.on_trial.take() {
            self.proven = candidate;
            if !self.proven.is_at(&self.paths.spare_binary()) {
                _ = fs::remove_file(self.paths.spare_binary());
            }
        }
    }

    /// Settles what follows a server's end, and says whether to start the next without being asked.
    pub fn goes_on_after(&mut self, end: End) -> bool {
        if self.on_trial.take().is_some() {
            self.reject(match &end {
                End::Planned => "it exited at once",
                End::Died(reason) | End::Declined(reason) => reason,
            });
            return true;
        }
        let asked_for = fs::read_link(self.paths.upgrade()).ok();
        if asked_for.is_some() || matches!(end, End::Planned) {
            self.look_for_upgrade(asked_for);
        }
        let was_short = self.started.elapsed() < SHORT_LIFE.0 && !matches!(end, End::Planned);
        self.short_lives = if was_short { self.short_lives + 1 } else { 0 };
        match end {
            _ if self.on_trial.is_some() => true,
            End::Declined(reason) => {
                _ = fs::write(self.paths.failure(), reason);
                false
            }
            End::Planned | End::Died(_) => self.short_lives < SHORT_LIFE.1,
        }
    }

    fn look_for_upgrade(&mut self, asked_for: Option<PathBuf>) {
        _ = fs::remove_file(self.paths.upgrade());
        _ = fs::remove_file(self.paths.rejection());
        // In a tab, `v-code` may be the spare, which is no place to look for a new version.
        if let Some(path) = asked_for.filter(|path| *path != self.paths.spare_binary()) {
            self.installed = path;
        }
        if self.proven.path() != self.installed || !self.proven.is_at(&self.installed) {
            match Binary::open(self.installed.clone()) {
                Ok(candidate) => self.on_trial = Some(candidate),
                Err(cause) => self.reject(&cause.to_string()),
            }
        }
    }

    fn reject(&self, reason: &str) {
        let account = format!(
            "{} did not start, so the version before it serves on: {reason}",
            self.installed.display()
        );
        _ = writeln!(io::stderr(), "{account}");
        _ = fs::write(self.paths.rejection(), account);
    }
}

/// Passes a server's orders on until it ends.
fn attend(mut server: Child, orders: &UnixStream, events: &Sender<Event>) -> End {
    let (mut receiver, mut declined) = (channel::Receiver::default(), None);
    loop {
        match receiver.receive(orders) {
            Ok(Some(Heard::Unknown(order))) => {
                _ = events.send(Event::UnknownOrder(protocol::subject(&order)))
            }
            Ok(Some(Heard::Order(Order::Decline { reason }))) => declined = Some(reason),
            Ok(Some(Heard::Order(order))) => {
                if matches!(order, Order::Ready) {
                    _ = orders.set_read_timeout(None);
                }
                _ = events.send(Event::Order(order));
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                declined = Some(format!("it was not ready after {} seconds", TRIAL.as_secs()));
                _ = server.kill();
                break;
            }
            Ok(None) | Err(_) => break,
        }
    }
    // A server that has stopped making sense must not be waited for.
    _ = orders.shutdown(std::net::Shutdown::Both);
    let status = server.wait();
    match declined {
        Some(reason) => End::Declined(reason),
        None if status.as_ref().is_ok_and(ExitStatus::success) => End::Planned,
        None => End::Died(
            status.map_or_else(|cause| cause.to_string(), |status| format!("it ended with {status}")),
        ),
    }
}
