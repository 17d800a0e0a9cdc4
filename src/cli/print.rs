//! `vcode -p`: one turn for a script, with nobody there to answer a card.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;

use anyhow::{Context, bail};
use serde_json::Value;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;
use signal_hook::iterator::Signals;

use super::output::{Output, warn};
use super::tab::{FAILED_OR_STOPPED, NEEDS_YOU};
use super::{Misuse, sessions};
use crate::api::session::{SessionInfo, SessionRequest};
use crate::api::{CardInfo, Client, Decision, NewTab, TabInfo, TabName, TabRequest, Wait, Waited};
use crate::model::slash::{self, Slash};
use crate::model::{CardKind, Mode, Status, text};

/// An agent that has been refused this often is not going to find another way.
const MOST_DENIALS: usize = 10;
const NOBODY_THERE: &str = "A script is running you, and nobody is there to approve or answer this. Do what you can without it, and say what is left.";

/// The tab that takes the turn, and how to leave it.
struct Turn<'a> {
    client: &'a Client,
    tab: TabName,
    was_open: bool,
    /// The mode of a continued conversation, if the turn has another.
    usual_mode: Option<Mode>,
}

/// Of `new`, a continued conversation takes only the mode.
pub(super) fn run(
    prompt: &str,
    new: NewTab,
    continues: bool,
    client: &Client,
    out: Output,
) -> anyhow::Result<ExitCode> {
    let text = message(prompt)?;
    // Caught from here on, so that no signal leaves a tab behind.
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    // A second Ctrl+C does not wait for that.
    let was_interrupted = Arc::new(AtomicBool::new(false));
    flag::register_conditional_default(SIGINT, was_interrupted.clone())?;
    flag::register(SIGINT, was_interrupted)?;
    let turn = if continues { Turn::in_latest(client, new.mode)? } else { Turn::in_new(client, new)? };
    // Piped text is data, so that an `@path` in it attaches nothing.
    let typed = (text != prompt).then(|| prompt.into());
    let sent = turn.ask(TabRequest::Send { tab: turn.tab.clone(), text, typed, steer: false });
    let (ending, signal) = thread::scope(|scope| {
        let (listening, turn) = (signals.handle(), &turn);
        let listener = scope.spawn(move || {
            let signal = signals.forever().next()?;
            _ = turn.ask(TabRequest::Stop { tab: turn.tab.clone() });
            Some(signal)
        });
        let ending = sent.and_then(|()| turn.see_through());
        listening.close();
        (ending, listener.join().unwrap_or_default())
    });
    let left = turn.leave();
    if let Some(signal) = signal {
        warn("stopped; `vcode -c` goes back to the conversation");
        return Ok(ExitCode::from(128 + signal as u8));
    }
    let (waited, denials) = ending?;
    let code = report(&waited, denials, out)?;
    left.map(|()| code)
}

/// The prompt, and below it whatever is piped in.
fn message(prompt: &str) -> anyhow::Result<String> {
    let is_ours =
        slash::parse(prompt).is_some_and(|(command, _)| !matches!(command, Slash::Compact | Slash::Init));
    if is_ours || prompt.starts_with('!') || slash::note(prompt).is_some() {
        bail!(Misuse(
            "-p runs a turn of the agent, and that is an order to VCode; `vcode tab send` takes it".into()
        ));
    }
    let piped = if io::stdin().is_terminal() { String::new() } else { super::standard_input()? };
    match (prompt.trim(), piped.trim()) {
        ("", "") => bail!(Misuse("-p needs a prompt, as its value or on standard input".into())),
        (_, "") => Ok(prompt.into()),
        ("", _) => Ok(piped),
        _ => Ok(format!("{prompt}\n\n{piped}")),
    }
}

impl<'a> Turn<'a> {
    fn in_new(client: &'a Client, new: NewTab) -> anyhow::Result<Self> {
        let opened: TabInfo = client.call(TabRequest::New(new))?;
        Ok(Self { client, tab: opened.address, was_open: false, usual_mode: None })
    }

    fn in_latest(client: &'a Client, mode: Option<Mode>) -> anyhow::Result<Self> {
        let SessionInfo { tab, closed, .. } = sessions::latest(client)?;
        if matches!(tab.status, Status::Working | Status::NeedsYou) {
            bail!("the latest conversation is at work; `vcode tab wait {}` returns when it is not", tab.id);
        }
        let _: TabInfo = client.call(SessionRequest::Resume { tab: tab.address.clone() })?;
        let turn = Self { client, tab: tab.address, was_open: !closed, usual_mode: mode.and(tab.mode) };
        turn.set_mode(mode)?;
        Ok(turn)
    }

    fn ask(&self, request: TabRequest) -> anyhow::Result<()> {
        self.client.call::<Value>(request).map(drop)
    }

    fn set_mode(&self, mode: Option<Mode>) -> anyhow::Result<()> {
        mode.map_or(Ok(()), |mode| self.ask(TabRequest::Mode { tab: self.tab.clone(), mode }))
    }

    fn wait(&self, through_cards: bool) -> anyhow::Result<Waited> {
        let wait = Wait { tabs: vec![self.tab.clone()], any: false, through_cards };
        self.client
            .call::<Vec<_>>(TabRequest::Wait(wait))?
            .pop()
            .context("the server said nothing of the tab")
    }

    /// Returns how the turn ended, or what it was stopped at, and how many cards were denied on the way.
    fn see_through(&self) -> anyhow::Result<(Waited, usize)> {
        let mut denials = 0;
        loop {
            let waited = self.wait(false)?;
            match &waited.card {
                Some(card) if card.question.kind != CardKind::Plan && denials < MOST_DENIALS => {
                    self.deny(card)
                }
                _ if waited.status == Status::NeedsYou => {
                    self.ask(TabRequest::Stop { tab: self.tab.clone() })?;
                    return self.wait(true).map(|_| (waited, denials));
                }
                _ => return Ok((waited, denials)),
            }
            denials += 1;
        }
    }

    fn deny(&self, CardInfo { id, question }: &CardInfo) {
        let decision = Decision::Deny { reason: Some(NOBODY_THERE.into()) };
        // The card may have been settled meanwhile, which the next wait shows.
        if self.ask(TabRequest::Approve { tab: self.tab.clone(), card: Some(*id), decision }).is_ok() {
            warn(&format!("denied: {}: {}", question.title, text::one_line(question.detail.text(), 200)));
        }
    }

    fn leave(self) -> anyhow::Result<()> {
        self.set_mode(self.usual_mode)?;
        if self.was_open { Ok(()) } else { self.ask(TabRequest::Close { tab: self.tab.clone() }) }
    }
}

fn report(waited: &Waited, denials: usize, out: Output) -> anyhow::Result<ExitCode> {
    // A plan is what plan mode is asked for.
    let plan = waited.card.as_ref().map(|card| &card.question).filter(|card| card.kind == CardKind::Plan);
    let is_answered = plan.is_some() || waited.status == Status::Done;
    let answer = plan.map_or(waited.reply.as_str(), |plan| plan.detail.text());
    out.print(waited, |_| if is_answered { answer.into() } else { String::new() })?;
    let (code, trouble) = match waited.status {
        Status::Failed => (FAILED_OR_STOPPED, format!("the turn failed: {answer}")),
        Status::Stopped => (FAILED_OR_STOPPED, "the turn was stopped".into()),
        _ if denials > 0 => {
            let cards = text::counted(denials, "card");
            (NEEDS_YOU, format!("denied {cards}; an allow rule or --permission-mode lets actions through"))
        }
        _ if is_answered => return Ok(ExitCode::SUCCESS),
        _ => (NEEDS_YOU, "the agent needs you at its own terminal; `vcode -c` opens it".into()),
    };
    warn(&trouble);
    Ok(code.into())
}
