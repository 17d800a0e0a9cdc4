//! The built-in agent's own process. It asks the server before each action, as any agent does, and so shares the
//! gate, the hooks and the checkpoints. One thread runs it, and a stop is the dropping of its turn.

mod agent;
pub mod auth;
mod compaction;
mod history;
pub mod http;
mod link;
pub mod models;
mod pictures;
mod prompt;
mod repeats;
mod request;
mod secrets;
pub mod sign_on;
mod tools;

use std::io;
use std::os::fd::AsFd;
use std::pin::Pin;
use std::process::ExitCode;
use std::rc::Rc;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::task::{LocalSet, spawn_local};

use self::agent::Agent;
use self::history::History;
use self::link::Link;
use crate::agents::builtin::Setup;
use crate::agents::{Op, Update};
use crate::config::Paths;
use crate::model::{Event, Outcome};

type Turn<'a> = Pin<Box<dyn Future<Output = Result<(), String>> + 'a>>;

pub fn run(paths: Paths) -> io::Result<ExitCode> {
    let setup: Setup =
        serde_json::from_slice(&std::fs::read(std::env::args_os().nth(2).unwrap_or_default())?)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = LocalSet::new().block_on(&runtime, serve(setup, paths));
    runtime.shutdown_background();
    served.map(|()| ExitCode::SUCCESS)
}

async fn serve(setup: Setup, paths: Paths) -> io::Result<()> {
    let tab = std::env::var(crate::api::env::THREAD)
        .unwrap_or_default()
        .parse()
        .map_err(|_| io::Error::other("it runs only in a tab"))?;
    let history = History::open(&paths.histories(tab), setup.resume.as_deref())?;
    let agent = Rc::new(Agent::new(setup, paths, Link::default())?);
    agent.link.tell(Update::Resumable(history.id.clone()));
    if history.was_lost {
        agent
            .link
            .record(Event::warning("What the agent knew of this conversation is gone, so it starts afresh."));
    }
    let mut signed_in = None;
    let mut offer_models_if_new = || {
        let now = std::fs::metadata(agent.paths.credentials()).and_then(|file| file.modified()).ok();
        if signed_in.replace(now) != Some(now) {
            spawn_local(Agent::offer_models(agent.clone()));
        }
    };
    offer_models_if_new();

    let mut lines =
        BufReader::new(pipe::Receiver::from_owned_fd(io::stdin().as_fd().try_clone_to_owned()?)?).lines();
    let mut turn: Option<Turn<'_>> = None;
    loop {
        let ending = tokio::select! {
            // A message that has come joins the turn before that can end.
            biased;
            line = lines.next_line() => {
                let Some(line) = line? else { return Ok(()) };
                match serde_json::from_str(&line)? {
                    Op::Interrupt => Some(Outcome::Stopped),
                    op => {
                        agent.take(op);
                        None
                    }
                }
            }
            Some(result) = async { Some(turn.as_mut()?.await) } => Some(match result {
                Ok(()) => Outcome::Done,
                Err(why) => {
                    agent.link.record(Event::error(agent.secrets.hidden_in(&why)));
                    Outcome::Failed
                }
            }),
        };
        if let Some(outcome) = ending {
            turn = None;
            agent.wind_up(&history, outcome);
        } else if turn.is_none() && agent.has_work() {
            offer_models_if_new();
            turn = Some(Box::pin(agent.turn(&history)));
        }
    }
}
