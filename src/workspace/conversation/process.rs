//! A conversation's agent process: its start, its end, and taking it back from an earlier server.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rustix::process::Pid;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::asks::Origin;
use super::{Alarm, Conversation, Effect};
use crate::agents::{Output, Session, Sign};
use crate::keeper::{ChildId, Exit};
use crate::model::{Event, Face, NoticeKind, Outcome, text};
use crate::policy::Survey;

/// What an ended agent has left running as another user may never go, and must not hold up the next.
const TIME_TO_GO: Duration = Duration::from_secs(5);
/// The slowest agent takes about ten seconds to say its first word.
const TIME_TO_START: Duration = Duration::from_secs(90);

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Process {
    pub child: ChildId,
    face: Face,
    pub gated: bool,
    pub session: Session,
    pub background: Vec<String>,
    #[serde(default)]
    pub jobs: Vec<crate::model::Job>,
    pub dialog: bool,
    /// It makes way for another once its turn has ended.
    pub outdated: bool,
    /// Of the survey that it was started with, and of the notes that it has been told.
    pub launch_print: String,
    pub memory_print: String,
    pub read: u64,
    pub written: u64,
    /// The last of the `written` lines, which the keeper may not have yet.
    pub outbox: VecDeque<String>,
    pub open_hooks: Vec<String>,
    pub answered_hooks: VecDeque<(String, Value)>,
    pub alarms: u64,
    #[serde(skip, default = "Instant::now")]
    pub last_heard: Instant,
    #[serde(skip)]
    warden: Option<Pid>,
}

impl Process {
    pub fn has_spoken(&self) -> bool {
        self.read > 0
    }
}

/// A driver's state may not suit a later version. That costs the process, and not the conversation.
pub(super) fn if_readable<'de, D: Deserializer<'de>>(stored: D) -> Result<Option<Process>, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(stored)?).unwrap_or(None))
}

impl Conversation {
    pub(in crate::workspace) fn child(&self) -> Option<ChildId> {
        self.process.as_ref().map(|process| process.child)
    }

    /// The agent's process, if it runs in its own interface.
    pub(in crate::workspace) fn terminal(&self) -> Option<ChildId> {
        self.process.as_ref().filter(|process| process.face == Face::Terminal).map(|process| process.child)
    }

    /// How long it is since a protocol agent last said anything in this turn.
    pub fn silence(&self) -> Option<Duration> {
        let process = self.process.as_ref().filter(|process| process.face == Face::Transcript)?;
        Some(process.last_heard.elapsed().min(self.elapsed()?))
    }

    pub(in crate::workspace) fn owns(&self, child: ChildId) -> bool {
        [self.child(), self.leaving].contains(&Some(child))
    }

    pub(in crate::workspace) fn warden(&self) -> Option<Pid> {
        self.process.as_ref()?.warden
    }

    pub(in crate::workspace) fn set_warden(&mut self, warden: Pid) {
        if let Some(process) = &mut self.process {
            process.warden = Some(warden);
        }
    }

    pub(in crate::workspace) fn wake(&mut self) {
        self.woken = self.process.is_none();
    }

    /// An agent's own interface is there to be looked at, so it does not wait for a message.
    pub(in crate::workspace) fn wake_for_terminal(&mut self) {
        self.woken = self.settings.face == Face::Terminal && self.terminal().is_none();
    }

    /// Ends an idle process that has the wrong face or settings. Says whether it did.
    pub(in crate::workspace) fn retire_if_outdated(&mut self) -> bool {
        let is_outdated = |process: &Process| process.outdated || process.face != self.settings.face;
        let is_due = self.turn.is_none() && self.process.as_ref().is_some_and(is_outdated);
        if is_due {
            if !self.background().is_empty() {
                self.record(Event::info(format!(
                    "Starting the agent again ends: {}",
                    self.background().join("; ")
                )));
            }
            self.drop_process(Outcome::Stopped);
            self.wake_for_terminal();
        }
        is_due
    }

    /// Ends the agent's process, unless it is doing or waiting for anything.
    pub(in crate::workspace) fn sleep(&mut self) {
        let is_idle = !self.is_busy() && self.asks.is_empty() && self.background().is_empty();
        if is_idle && self.process.as_ref().is_some_and(|process| process.face == Face::Transcript) {
            self.drop_process(Outcome::Stopped);
            self.asleep = true;
        }
    }

    pub(in crate::workspace) fn needs_process(&self) -> bool {
        self.process.is_none()
            && self.leaving.is_none()
            && self.survey().is_some()
            && (self.woken || !self.queue.is_empty())
    }

    pub(in crate::workspace) fn process_started(&mut self, child: ChildId, session: Session, output: Output) {
        (self.woken, self.asleep) = (false, false);
        self.process = Some(Process {
            child,
            face: self.settings.face,
            gated: self.settings.gated,
            session,
            background: Vec::new(),
            jobs: Vec::new(),
            dialog: false,
            outdated: false,
            launch_print: self.survey().map(Survey::launch_print).unwrap_or_default(),
            memory_print: self.survey().map(Survey::memory_print).unwrap_or_default(),
            read: 0,
            written: 0,
            outbox: VecDeque::new(),
            open_hooks: Vec::new(),
            answered_hooks: VecDeque::new(),
            alarms: 0,
            last_heard: Instant::now(),
            warden: None,
        });
        self.effects.push(Effect::Alarm(Alarm::StartOverdue { child }, TIME_TO_START));
        self.absorb(output);
    }

    /// Fails the message that the agent was to be started for, if there was one.
    pub(in crate::workspace) fn process_refused(&mut self, reason: String) {
        self.woken = false;
        self.start_turn();
        self.record(Event::error(reason));
        self.end_turn(Outcome::Failed);
    }

    pub(in crate::workspace) fn process_exited(&mut self, exit: &Exit) {
        self.requeue_unheard();
        let was_quit = exit.code == 0 && self.terminal().is_some();
        if !was_quit && !self.is_stopping() && (self.turn.is_some() || self.terminal().is_some()) {
            let (agent, complaint) = (self.agent_label(), text::abridged(&exit.complaint, 2_000));
            let account = format!(
                "{agent} exited with code {}. The next message starts it again.\n{complaint}",
                exit.code
            );
            self.record(Event::error(account.trim_end()));
        }
        self.drop_process(if was_quit { Outcome::Done } else { Outcome::Failed });
    }

    pub(in crate::workspace) fn process_gone(&mut self, child: ChildId) {
        self.leaving.take_if(|leaving| *leaving == child);
    }

    pub(super) fn drop_process(&mut self, outcome: Outcome) {
        if let Some(process) = self.process.take() {
            self.leaving = Some(process.child);
            self.effects.push(Effect::End(process.child));
            self.effects.push(Effect::Alarm(Alarm::GoneOverdue { child: process.child }, TIME_TO_GO));
        }
        self.asks.clear();
        self.outdate_survey();
        self.end_turn(outcome);
    }

    /// Picks up where an earlier server left off. `alive` holds the processes that outlived it.
    pub(in crate::workspace) fn recover(&mut self, alive: &[ChildId]) {
        self.asks.retain(|ask| ask.origin != Origin::Request);
        self.settle_closing(u64::MAX);
        let Some(process) = self.process.as_mut().filter(|process| alive.contains(&process.child)) else {
            self.asleep |= self.process.take().is_some();
            if self.turn.is_none() {
                return self.asks.clear();
            }
            let advice = if self.queue.is_empty() { " Send a message to go on." } else { "" };
            self.record(Event::info(format!("The server was stopped during this turn.{advice}")));
            self.drop_process(Outcome::Stopped);
            self.settle_closing(u64::MAX);
            self.unread = true;
            return self.announce(NoticeKind::Stopped, "A restart cut this turn short.");
        };
        // Nothing counts the keys typed into a terminal, and a prompt typed twice is worse than none.
        if process.face == Face::Terminal {
            process.outbox.clear();
        }
        self.effects.push(Effect::Alarm(Alarm::StartOverdue { child: process.child }, TIME_TO_START));
        self.resume_asks();
        self.load_next();
        self.notice(Sign::Alarm);
        if self.is_stopping() {
            self.await_stop();
        }
    }

    pub(in crate::workspace) fn ring(&mut self, alarm: Alarm) {
        match (alarm, &self.process) {
            (Alarm::StopOverdue { turn }, _) if turn == self.turns && self.is_stopping() => {
                self.drop_process(Outcome::Stopped);
                self.wake_for_terminal();
            }
            (Alarm::StartOverdue { child }, Some(process))
                if (child, 0, Face::Transcript) == (process.child, process.read, process.face) =>
            {
                let (agent, waited) = (self.agent_label(), text::duration(TIME_TO_START.as_secs()));
                self.record(Event::error(format!(
                    "{agent} has said nothing in the {waited} since it started. Run it in a shell to see why."
                )));
                self.drop_process(Outcome::Failed);
            }
            (Alarm::GoneOverdue { child }, _) => self.process_gone(child),
            (Alarm::Driver { child, count }, Some(process))
                if (child, count) == (process.child, process.alarms) =>
            {
                self.notice(Sign::Alarm);
            }
            _ => {}
        }
    }
}
