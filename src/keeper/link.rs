//! The server's end of its connection to the keeper.

use std::net::TcpListener;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::{io, thread};

use rustix::process::Pid;

use super::protocol::{ChildId, Exit, Keepsake, Order, Report};
use crate::sys::channel;

/// What the keeper hands to each new server.
pub struct Inheritance {
    pub unix: UnixListener,
    pub loopback: TcpListener,
    pub children: Vec<ChildId>,
}

/// What has become of a child.
pub enum News {
    TerminalStarted { pid: Pid, pty: OwnedFd, keepsake: Keepsake },
    AgentStarted { warden: Pid },
    Line { number: u64, line: String },
    Exited(Exit),
    Gone,
}

pub struct Link {
    socket: UnixStream,
    /// Held so that no second server starts on this home while we run, even if the keeper dies.
    _lock: OwnedFd,
}

impl Link {
    /// Takes over the socket that the keeper gave us as standard input. From then on another thread
    /// calls `deliver` with all news, and with `None` when the keeper is gone.
    pub fn inherit(
        mut deliver: impl FnMut(Option<(ChildId, News)>) + Send + 'static,
    ) -> io::Result<(Self, Inheritance)> {
        let socket = socket()?;
        let mut receiver = channel::Receiver::default();
        let Some(Report::Welcome { children }) = receiver.receive(&socket)? else {
            return Err(io::Error::other("the keeper sent no welcome"));
        };
        let (unix, loopback, lock) =
            (receiver.take_fd()?.into(), receiver.take_fd()?.into(), receiver.take_fd()?);
        let reports = socket.try_clone()?;
        thread::spawn(move || {
            loop {
                match receiver.receive(&reports) {
                    Ok(Some(report)) => {
                        news(report, &mut receiver).into_iter().for_each(|news| deliver(Some(news)))
                    }
                    // After a downgrade the keeper may have more to say than we know of.
                    Err(error) if error.kind() == io::ErrorKind::InvalidData => {}
                    Ok(None) | Err(_) => return deliver(None),
                }
            }
        });
        Ok((Self { socket, _lock: lock }, Inheritance { unix, loopback, children }))
    }

    /// The keeper always reads, so this does not stall; and once it returns, the order will be
    /// carried out even if we die. A keeper that is gone is reported by the reading side.
    pub fn order(&self, order: &Order) {
        _ = channel::send(&self.socket, order, &[]);
    }
}

/// Tells the keeper why this server cannot start.
pub fn decline(reason: String) {
    _ = socket().and_then(|socket| channel::send(&socket, &Order::Decline { reason }, &[]));
}

fn socket() -> io::Result<UnixStream> {
    io::stdin().as_fd().try_clone_to_owned().map(Into::into)
}

fn news(report: Report, receiver: &mut channel::Receiver) -> Option<(ChildId, News)> {
    Some(match report {
        Report::TerminalStarted { child, pid, keepsake } => match receiver.take_fd() {
            Ok(pty) => (child, News::TerminalStarted { pid: Pid::from_raw(pid)?, pty, keepsake }),
            Err(cause) => (child, News::Exited(Exit::unstarted(cause))),
        },
        Report::AgentStarted { child, warden } => {
            (child, News::AgentStarted { warden: Pid::from_raw(warden)? })
        }
        Report::Line { child, number, line } => (child, News::Line { number, line }),
        Report::Exited { child, exit } => (child, News::Exited(exit)),
        Report::Gone { child } => (child, News::Gone),
        Report::Welcome { .. } => return None,
    })
}
