//! The process that holds the workspace and draws it for each client. One loop owns all state; tasks
//! and threads only bring it news. Nothing polls, so when nothing happens it does not wake.

mod capacity;
mod errand;
mod http;
mod launcher;
mod line;
mod listener;
mod mailbox;
mod notifier;
mod seat;
mod ssh_agent;

use std::fs;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinSet, LocalSet, spawn_local};

use self::line::Line;
use self::mailbox::Mailboxes;
use self::notifier::Notifier;
use self::seat::{Parting, Seat, SeatId};
use self::ssh_agent::SshAgent;
use crate::api::attach::{Hello, ToServer};
use crate::api::{Request, link};
use crate::config::{self, Paths};
use crate::keeper::{self, Link};
use crate::sys::binary::Binary;
use crate::sys::stream::Waker;
use crate::workspace::{self, Call, Credentials, Ending, Host, Responder, Setup, Signal, Workspace};

/// How long an ending server waits for its store.
const LAST_COMMIT: Duration = Duration::from_secs(5);
/// Time for the last replies to reach their sockets.
const LAST_REPLIES: Duration = Duration::from_millis(10);
/// How long a worker waits for more work. Each has a cache of freed memory, which only its end returns.
const IDLE_WORKER: Duration = Duration::from_secs(1);

enum Event {
    Call {
        credentials: Credentials,
        request: Box<Request>,
        key: Option<String>,
        warner: oneshot::Sender<Vec<String>>,
        responder: Responder,
    },
    Attach(Box<Attachment>),
    /// Another box has come through `vcode __relay`.
    Link(Credentials, tokio::net::UnixStream),
    /// `None` when the client has gone without a word.
    FromClient(SeatId, Option<ToServer>),
    /// The user's files, freshly read.
    Setup(Box<Setup>),
    CallerLeft,
    KeeperGone,
}

struct Attachment {
    seat: SeatId,
    credentials: Credentials,
    hello: Hello,
    socket: UnixStream,
    terminal: OwnedFd,
}

type Events = mpsc::UnboundedSender<Event>;

struct Server {
    workspace: Workspace,
    /// In the order of their last use.
    seats: Vec<Seat>,
    /// Seats that are letting go of their terminals.
    leaving: JoinSet<()>,
    terminal_waker: Waker<SeatId>,
    mailboxes: Mailboxes,
    notifier: Notifier,
    ssh_agent: SshAgent,
    /// How the server is to end, and by when.
    ending: Option<(Ending, Instant)>,
}

/// Runs a server for the keeper that is on standard input.
pub fn run(paths: &Paths) -> ExitCode {
    crate::sys::log::start(paths.log());
    crate::sys::memory::limit_hoarding();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(64)
        .thread_keep_alive(IDLE_WORKER)
        .build();
    match runtime.map_err(anyhow::Error::from).and_then(|runtime| {
        let served = LocalSet::new().block_on(&runtime, serve(paths));
        runtime.shutdown_background();
        served
    }) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            keeper::decline(format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

async fn serve(paths: &Paths) -> anyhow::Result<()> {
    let (events, mut event_inbox) = mpsc::unbounded_channel();
    let (signals, mut signal_inbox) = mpsc::unbounded_channel();
    let (pty_waker, mut pty_wakes) = mpsc::unbounded_channel();
    let (terminal_waker, mut terminal_wakes) = mpsc::unbounded_channel();
    let (keeper, inherited) = Link::inherit({
        let (events, signals) = (events.clone(), signals.clone());
        move |news| match news {
            Some((child, news)) => _ = signals.send(Signal::Child(child, news)),
            None => _ = events.send(Event::KeeperGone),
        }
    })?;
    let binary = Binary::current()?;
    launcher::install(paths, binary.path())
        .with_context(|| format!("cannot write in {}", paths.bin().display()))?;
    let host = Host::new(paths.clone(), binary, inherited.loopback.local_addr()?.port(), keeper, signals);
    let workspace = Workspace::open(host, &inherited.children, pty_waker)?;
    _ = fs::remove_file(paths.failure());
    _ = fs::remove_file(link::stop_mark(paths));
    config::watch(paths.clone(), workspace.host().binary.path().into(), {
        let (paths, events) = (paths.clone(), events.clone());
        move || _ = events.send(Event::Setup(Box::new(Setup::load(&paths))))
    });
    let line = Line { events, paths: paths.clone() };
    let mailboxes = Mailboxes::resume(line.clone(), &workspace);
    let mut server = Server {
        workspace,
        seats: Vec::new(),
        leaving: JoinSet::new(),
        terminal_waker,
        mailboxes,
        notifier: Notifier::default(),
        ssh_agent: SshAgent::new(paths.ssh_agent()),
        ending: None,
    };
    let listening = spawn_local(listener::listen(inherited.unix, inherited.loopback, line)?);
    let mut terminate = signal(SignalKind::terminate())?;
    server.workspace.announce_readiness();

    loop {
        let deadline = server.settle();
        if let Some((ending, limit)) = server.ending {
            // From here on callers queue on the sockets, which the keeper holds for the next server.
            listening.abort();
            server.mailboxes.close();
            if server.workspace.store_everything() || Instant::now() >= limit {
                tokio::time::sleep(LAST_REPLIES).await;
                server.end(ending, paths).await;
                return Ok(());
            }
        }
        let alarm = async {
            match deadline {
                Some(deadline) => tokio::time::sleep_until(deadline.into()).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            Some(wake) = terminal_wakes.recv() => server.at_seat(wake.key, Seat::read),
            Some(wake) = pty_wakes.recv() => server.workspace.read_terminal(wake.key),
            Some(signal) = signal_inbox.recv() => server.workspace.receive(signal),
            Some(event) = event_inbox.recv() => server.handle(event),
            Some(ran) = server.notifier.finished() => server.workspace.notified(ran),
            Some(_) = server.leaving.join_next() => {}
            _ = terminate.recv() => server.begin_ending(Ending::Restart),
            () = alarm => {}
        }
    }
}

impl Server {
    fn handle(&mut self, event: Event) {
        match event {
            Event::Call { credentials, request, key, warner, responder } => {
                match self.workspace.identify(&credentials) {
                    Ok(caller) => {
                        _ = warner.send(self.workspace.warnings_for(&request));
                        self.workspace.serve(Call { key, ..Call::new(caller, *request) }, responder)
                    }
                    Err(refusal) => _ = responder.send(Err(refusal)),
                }
            }
            Event::Link(credentials, socket) => workspace::welcome(&mut self.workspace, &credentials, socket),
            Event::Attach(attachment) => {
                self.seats.extend(Seat::take(*attachment, &mut self.workspace, self.terminal_waker.clone()))
            }
            Event::FromClient(seat, Some(ToServer::Resized)) => self.at_seat(seat, |seat, _| seat.resize()),
            Event::FromClient(seat, Some(ToServer::Leaving)) => {
                self.at_seat(seat, |_, _| Err(Parting::Detached))
            }
            Event::FromClient(seat, Some(ToServer::Pasted(pasted))) => {
                self.at_seat(seat, |seat, workspace| seat.paste(pasted, workspace))
            }
            Event::FromClient(seat, None) => self.at_seat(seat, |_, _| Err(Parting::ClientKilled)),
            Event::Setup(setup) => self.workspace.reconfigure(*setup),
            Event::CallerLeft => self.workspace.receive(Signal::Abandoned),
            // Its children have gone with it. The clients start another.
            Event::KeeperGone => self.begin_ending(Ending::Restart),
        }
    }

    /// A fault in one client's view costs that client its seat, and nothing else.
    fn at_seat(&mut self, id: SeatId, act: impl FnOnce(&mut Seat, &mut Workspace) -> Result<(), Parting>) {
        let Some(at) = self.seats.iter().position(|seat| seat.id() == id) else { return };
        let acted = catch_unwind(AssertUnwindSafe(|| act(&mut self.seats[at], &mut self.workspace)));
        match acted.unwrap_or(Err(Parting::Fault)) {
            Ok(()) => self.seats.sort_by_key(Seat::last_used),
            Err(parting) => _ = self.leaving.spawn_local(self.seats.remove(at).leave(parting)),
        }
    }

    fn begin_ending(&mut self, ending: Ending) {
        self.ending = Some((ending, Instant::now() + LAST_COMMIT));
    }

    /// Brings the screens and the store up to date with what has happened. Returns when to look again.
    fn settle(&mut self) -> Option<Instant> {
        let ids: Vec<_> = self.seats.iter().map(Seat::id).collect();
        ids.iter().for_each(|&id| self.at_seat(id, Seat::mind_the_time));
        loop {
            let changes = self.workspace.take_changes();
            self.mailboxes.follow(&changes, &self.workspace);
            if self.seats.iter().all(Seat::is_solo) {
                self.notifier.hear(&changes.notices);
            }
            self.notifier.go_on(&self.workspace);
            if let Some(ending) = changes.ending {
                self.begin_ending(ending);
            }
            if self.workspace.take_rearrangement()
                && let Some(last_used) = self.seats.iter_mut().rfind(|seat| !seat.is_solo())
            {
                last_used.adopt(&self.workspace);
            }
            ids.iter().for_each(|&id| self.at_seat(id, |seat, workspace| seat.notice(&changes, workspace)));
            self.size_terminals();
            let mut needs = Vec::new();
            for &id in &ids {
                self.at_seat(id, |seat, workspace| {
                    needs.extend(seat.needs(workspace));
                    Ok(())
                });
            }
            self.workspace.hold_transcripts(needs.into_iter());
            if !self.workspace.has_changes() {
                break;
            }
        }
        self.ssh_agent.lead_to(self.seats.iter().filter_map(Seat::ssh_agent).max().map(|(_, socket)| socket));
        self.workspace.flush();
        ids.iter().for_each(|&id| self.at_seat(id, |seat, workspace| seat.paint(workspace)));
        let deadlines = self.seats.iter().filter_map(|seat| seat.deadline(&self.workspace));
        deadlines.chain(self.ending.map(|(_, limit)| limit)).min()
    }

    /// A terminal takes its size from the client that was used last, of those that show it.
    fn size_terminals(&mut self) {
        let mut sizes: Vec<_> = self.seats.iter().rev().flat_map(Seat::terminal_sizes).collect();
        sizes.sort_by_key(|(tab, _)| *tab);
        sizes.dedup_by_key(|(tab, _)| *tab);
        sizes.into_iter().for_each(|&(tab, size)| self.workspace.resize_terminal(tab, size));
    }

    async fn end(mut self, ending: Ending, paths: &Paths) {
        if ending == Ending::Stop {
            _ = fs::write(link::stop_mark(paths), "");
            for seat in self.seats {
                self.leaving.spawn_local(seat.leave(Parting::ServerStopped));
            }
        }
        while self.leaving.join_next().await.is_some() {}
        self.workspace.end(ending);
    }
}
