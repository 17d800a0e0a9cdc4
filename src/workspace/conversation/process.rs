//! A conversation's agent while it runs. Lines to and from it are numbered, and the numbers are stored
//! with the events, so that a new server neither skips nor repeats one.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use rustix::process::Pid;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::asks::Origin;
use super::{Alarm, Conversation, Effect};
use crate::agents::{Driver, Hook, Op, Output, Session, Sign, Update};
use crate::keeper::{ChildId, Exit};
use crate::model::{Event, Face, NoticeKind, Outcome, text};
use crate::policy::Survey;

/// How many answers are kept for hooks that ask again, having lost a server just before its reply.
const REMEMBERED_HOOKS: usize = 16;
/// What an ended agent has left running as another user may never go, and must not hold up the next.
const TIME_TO_GO: Duration = Duration::from_secs(5);
/// The slowest agent takes about ten seconds to say its first word.
const TIME_TO_START: Duration = Duration::from_secs(90);

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Process {
    child: ChildId,
    face: Face,
    pub gated: bool,
    session: Session,
    pub background: Vec<String>,
    #[serde(default)]
    pub jobs: Vec<crate::model::Job>,
    pub dialog: bool,
    /// It makes way for another once its turn has ended.
    pub outdated: bool,
    /// Of the survey that it was started with, and of the notes that it has been told.
    pub launch_print: String,
    pub memory_print: String,
    read: u64,
    written: u64,
    /// The last of the `written` lines, which the keeper may not have yet.
    outbox: VecDeque<String>,
    open_hooks: Vec<String>,
    answered_hooks: VecDeque<(String, Value)>,
    alarms: u64,
    #[serde(skip, default = "Instant::now")]
    last_heard: Instant,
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

    /// The agent's process, and how many lines have been written to it and read from it.
    pub(in crate::workspace) fn progress(&self) -> Option<(ChildId, u64, u64)> {
        self.process.as_ref().map(|process| (process.child, process.written, process.read))
    }

    pub(in crate::workspace) fn has_outbox(&self) -> bool {
        self.process.as_ref().is_some_and(|process| !process.outbox.is_empty())
    }

    /// Takes the numbered lines up to `last`, now that they are stored.
    pub(in crate::workspace) fn take_outbox(&mut self, last: u64) -> Vec<(u64, String)> {
        let Some(process) = &mut self.process else { return Vec::new() };
        let first = process.written + 1 - process.outbox.len() as u64;
        (first..=last).map_while(|number| Some((number, process.outbox.pop_front()?))).collect()
    }

    pub(in crate::workspace) fn hear(&mut self, number: u64, line: &str) {
        if let Some(process) = self.process.as_mut().filter(|process| number > process.read) {
            (process.read, process.last_heard) = (number, Instant::now());
            self.turn.iter_mut().for_each(|turn| turn.unheard = None);
            self.drive(|driver, out| driver.hear(line, out));
        }
    }

    /// A hook that the driver has seen already is not put to it again.
    pub(in crate::workspace) fn hook(&mut self, hook: Hook) {
        let Some(process) = self.process.as_mut().filter(|process| !process.open_hooks.contains(&hook.id))
        else {
            return;
        };
        if let Some((id, answer)) = process.answered_hooks.iter().find(|(id, _)| *id == hook.id).cloned() {
            return self.effects.push(Effect::AnswerHook { id, answer });
        }
        process.open_hooks.push(hook.id.clone());
        self.drive(|driver, out| driver.hook(hook, out));
    }

    pub(in crate::workspace) fn notice(&mut self, sign: Sign<'_>) {
        if let (Sign::HookGone(gone), Some(process)) = (sign, &mut self.process) {
            process.open_hooks.retain(|id| id != gone);
        }
        self.drive(|driver, out| driver.notice(sign, out));
    }

    pub(super) fn perform(&mut self, op: Op) {
        self.drive(|driver, out| driver.perform(op, out));
    }

    fn drive(&mut self, step: impl FnOnce(&mut dyn Driver, &mut Output)) {
        let Some(process) = &mut self.process else { return };
        let mut output = Output::default();
        if catch_unwind(AssertUnwindSafe(|| step(process.session.driver(), &mut output))).is_err() {
            let fault =
                Event::error("VCode's driver for this agent failed; state/server.log has the details.");
            output = Output { updates: vec![Update::Event(fault), Update::Spent], ..Output::default() };
        }
        self.absorb(output);
    }

    fn absorb(&mut self, Output { updates, lines, hook_answers, alarm }: Output) {
        if let Some(process) = &mut self.process {
            process.written += lines.len() as u64;
            process.outbox.extend(lines);
            for (id, answer) in hook_answers {
                process.open_hooks.retain(|open| *open != id);
                process.answered_hooks.truncate(REMEMBERED_HOOKS - 1);
                process.answered_hooks.push_front((id.clone(), answer.clone()));
                self.effects.push(Effect::AnswerHook { id, answer });
            }
            if let Some(after) = alarm {
                process.alarms += 1;
                self.effects.push(Effect::Alarm(
                    Alarm::Driver { child: process.child, count: process.alarms },
                    after,
                ));
            }
        }
        updates.into_iter().for_each(|update| self.update(update));
    }
}
