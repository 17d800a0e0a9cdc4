//! Attaching. The client sets the terminal up, hands it to the server, and sleeps until it has to
//! put the terminal back or hand it to another server. No key and no frame passes through it.

mod clipboard;
mod terminal;

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
use signal_hook::iterator::Signals;

use self::terminal::Terminal;
use crate::api::attach::{Hello, Opening, ToClient, ToServer};
use crate::api::{self, env};
use crate::config::Paths;
use crate::sys::channel;
use crate::tty::Traits;

/// How long a client that has been told to end waits for the server to let go of the terminal.
const LETTING_GO: Duration = Duration::from_secs(1);
/// A client gives up after this many servers in a row that each lasted less than this long.
const SHORT_STAYS: (u32, Duration) = (30, Duration::from_secs(1));

enum Event {
    /// `None` when the server has gone without a word.
    Server(Option<ToClient>),
    Signal(i32),
    Pasted(Result<String, String>),
}

/// Shows the workspace until the user leaves it, and returns the words to leave them with.
pub fn attach(paths: &Paths, mut opening: Opening) -> anyhow::Result<String> {
    let (events, inbox) = mpsc::channel();
    let signals = Signals::new([SIGWINCH, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let terminal = Terminal::find()?;
    let mut socket = api::connect_or_start(paths)?;
    let _restored_at_the_end = terminal.take_over(paths)?;

    let inside = std::env::var(env::THREAD).ok().and_then(|id| id.parse().ok());
    let (traits, ssh_agent) = (Traits::from_env(), std::env::var("SSH_AUTH_SOCK").ok().map(Into::into));
    let greet = |socket: &UnixStream, opening: &Opening| {
        let hello = Hello { opening: opening.clone(), inside, traits, ssh_agent: ssh_agent.clone() };
        channel::send(socket, &hello, &[terminal.as_fd()])
    };
    let mut sent = greet(&socket, &opening);
    // Threads start while the server is drawing.
    relay(signals, events.clone());
    let mut short_stays = 0;
    loop {
        let arrived = Instant::now();
        if sent.is_ok() {
            listen(&socket, events.clone())?;
            if let Some(farewell) = stay(&socket, (&events, &inbox), &mut opening, paths)? {
                return Ok(farewell);
            }
        }
        api::check_started(paths)?;
        short_stays = if arrived.elapsed() < SHORT_STAYS.1 { short_stays + 1 } else { 0 };
        ensure!(
            short_stays < SHORT_STAYS.0,
            "the server keeps ending; {} may say why",
            paths.log().display()
        );
        socket = api::connect_or_start(paths)?;
        sent = greet(&socket, &opening);
    }
}

fn relay(mut signals: Signals, events: Sender<Event>) {
    thread::spawn(move || signals.forever().try_for_each(|signal| events.send(Event::Signal(signal))));
}

fn listen(socket: &UnixStream, events: Sender<Event>) -> io::Result<()> {
    let socket = socket.try_clone()?;
    thread::spawn(move || {
        let mut receiver = channel::Receiver::default();
        while let Ok(Some(message)) = receiver.receive(&socket) {
            _ = events.send(Event::Server(Some(message)));
        }
        _ = events.send(Event::Server(None));
    });
    Ok(())
}

/// Stays with one server. `None` means that it went away, and `opening` is how to meet the next.
fn stay(
    socket: &UnixStream,
    (events, inbox): (&Sender<Event>, &Receiver<Event>),
    opening: &mut Opening,
    paths: &Paths,
) -> anyhow::Result<Option<String>> {
    // One that is coming back waits, since a new version may be slow to start.
    let (mut is_leaving, mut is_greeted) = (false, matches!(opening, Opening::Resume(_)));
    loop {
        let event = match (is_leaving, is_greeted) {
            (true, _) => inbox.recv_timeout(LETTING_GO).ok(),
            (false, true) => inbox.recv().ok(),
            (false, false) => match inbox.recv_timeout(api::SUSPICION) {
                Err(RecvTimeoutError::Timeout) => {
                    api::check_alive(paths)?;
                    continue;
                }
                event => event.ok(),
            },
        };
        is_greeted |= matches!(event, Some(Event::Server(_)));
        match event {
            Some(Event::Server(Some(ToClient::Showing(_)))) if matches!(opening, Opening::Solo(_)) => {}
            Some(Event::Server(Some(ToClient::Showing(arrangement)))) => {
                *opening = Opening::Resume(arrangement)
            }
            Some(Event::Server(Some(ToClient::Copy(text)))) => {
                _ = thread::spawn(move || clipboard::set(&text))
            }
            Some(Event::Server(Some(ToClient::WantsClipboard))) => {
                let (events, folder) = (events.clone(), paths.pasted());
                thread::spawn(move || {
                    events.send(Event::Pasted(clipboard::get(&folder).map_err(|why| format!("{why:#}"))))
                });
            }
            Some(Event::Pasted(pasted)) => _ = channel::send(socket, &ToServer::Pasted(pasted), &[]),
            Some(Event::Server(Some(ToClient::Farewell(words)))) => return Ok(Some(words)),
            Some(Event::Server(Some(ToClient::Refused(why)))) => bail!(why),
            Some(Event::Server(None)) | None => return Ok(is_leaving.then(|| "detached".into())),
            Some(Event::Signal(SIGWINCH | SIGCONT)) => _ = channel::send(socket, &ToServer::Resized, &[]),
            Some(Event::Signal(_)) => {
                is_leaving = true;
                _ = channel::send(socket, &ToServer::Leaving, &[]);
            }
        }
    }
}
