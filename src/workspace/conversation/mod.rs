//! An agent tab's conversation: its queue, its turn and its cards. This is a state machine with no
//! I/O. What it needs done it leaves as [`Effect`]s, and all that it is can be stored and resumed.

mod asks;
mod process;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use self::asks::{Ask, Origin};
use self::process::Process;
use crate::agents::{Agent, Author, Op, Output, Session, Update};
use crate::keeper::{ChildId, Exit};
use crate::model::{Action, Event, Grant, Mode, Outcome, Sender, Status, Transcript, Usage, text};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    pub(super) agent: String,
    /// What was asked for, where `None` leaves it to the agent.
    pub(super) model: Option<String>,
    pub(super) effort: Option<String>,
    /// What the agent says that it runs on.
    running_model: Option<String>,
    mode: Mode,
    pub(super) grants: Vec<Grant>,
    pub(super) resume: Option<String>,
    usage: Usage,
    pub(super) draft: String,
    pub(super) unread: bool,
    queue: VecDeque<Message>,
    /// What the user's `!` lines printed, which goes to the agent with the next message.
    ran: Vec<String>,
    /// How many messages have ever been taken, and how many of them have been dealt with.
    taken: u64,
    answered: u64,
    turns: u64,
    turn: Option<Turn>,
    outcome: Option<Outcome>,
    asks: Vec<Ask>,
    asks_ever: u64,
    process: Option<Process>,
    #[serde(skip)]
    transcript: Transcript,
    #[serde(skip)]
    effects: Vec<Effect>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    pub from: Sender,
    pub text: String,
    /// A line for the agent alone, which the transcript leaves out.
    pub preface: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Turn {
    stopping: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Effect {
    Record(Event),
    /// Something else that screens show has changed.
    Changed,
    Judge {
        ask: u64,
        action: Action,
        insists: bool,
    },
    /// Call [`Conversation::force_stop`] if this turn outlasts the agent's time to stop.
    AwaitStop {
        turn: u64,
    },
    End(ChildId),
    /// The first `answered` messages have been dealt with.
    Settled {
        answered: u64,
        outcome: Outcome,
        reply: String,
    },
}

impl Conversation {
    pub(super) fn new(agent: &Agent, model: Option<String>, effort: Option<String>, mode: Mode) -> Self {
        Self { agent: agent.name.into(), model, effort, mode, ..Self::default() }
    }

    pub fn agent(&self) -> &str {
        &self.agent
    }

    pub fn agent_label(&self) -> &str {
        Agent::named(&self.agent).map_or(&self.agent, |agent| agent.label)
    }

    pub fn model(&self) -> Option<&str> {
        self.running_model.as_deref().or(self.model.as_deref())
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    pub fn draft(&self) -> &str {
        &self.draft
    }

    pub fn is_unread(&self) -> bool {
        self.unread
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    pub fn queue(&self) -> &VecDeque<Message> {
        &self.queue
    }

    pub fn is_busy(&self) -> bool {
        self.turn.is_some() || !self.queue.is_empty()
    }

    pub fn is_stopping(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.stopping)
    }

    pub fn background_tasks(&self) -> usize {
        self.process.as_ref().map_or(0, |process| process.background_tasks)
    }

    pub fn status(&self) -> Status {
        match self.outcome {
            _ if self.card().is_some() => Status::NeedsYou,
            _ if self.is_busy() => Status::Working,
            Some(outcome) => outcome.into(),
            None => Status::Idle,
        }
    }

    pub(super) fn messages_taken(&self) -> u64 {
        self.taken
    }

    pub(super) fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub(super) fn restore(&mut self, transcript: Transcript) {
        self.transcript = transcript;
    }

    pub(super) fn record(&mut self, event: Event) {
        self.transcript.apply(event.clone());
        self.effects.push(Effect::Record(event));
    }

    pub(super) fn enqueue(&mut self, message: Message) {
        self.taken += 1;
        self.queue.push_back(message);
    }

    /// Hands the message to the running turn, ahead of the queue. With none running, it queues.
    pub(super) fn steer(&mut self, message: Message) {
        if self.turn.is_none() || self.is_stopping() {
            return self.enqueue(message);
        }
        self.taken += 1;
        self.deliver(message);
    }

    /// Whether a message is due and no agent runs to take it.
    pub(super) fn needs_process(&self) -> bool {
        self.process.is_none() && !self.queue.is_empty()
    }

    pub(super) fn process_started(&mut self, child: ChildId, session: Session, output: Output) {
        self.process = Some(Process::new(child, session));
        self.absorb(output);
    }

    /// Fails the message that the agent was to be started for.
    pub(super) fn process_refused(&mut self, reason: String) {
        self.start_next_turn();
        self.record(Event::error(reason));
        self.end_turn(Outcome::Failed);
    }

    /// Says whether one was due.
    pub(super) fn start_next_turn(&mut self) -> bool {
        let Some(message) = self.queue.pop_front_if(|_| self.turn.is_none()) else { return false };
        self.begin_turn();
        self.deliver(message);
        true
    }

    fn begin_turn(&mut self) {
        self.turns += 1;
        self.turn = Some(Turn { stopping: false });
    }

    fn deliver(&mut self, Message { from, text, preface }: Message) {
        let author = if from == Sender::User && self.ran.is_empty() { Author::User } else { Author::Other };
        // Anything in front of a slash command would make plain words of it.
        let prompt = if from == Sender::User && text.starts_with('/') {
            Op::Prompt { text: text.clone(), author: Author::User }
        } else {
            let parts: Vec<_> = preface.into_iter().chain(self.ran.drain(..)).chain([text.clone()]).collect();
            Op::Prompt { text: parts.join("\n"), author }
        };
        self.record(Event::Message { from, text });
        self.perform(prompt);
    }

    pub(super) fn line_ran(&mut self, command: String, exit_code: i32, output: String) {
        self.ran.push(format!(
            "[The user ran `{command}`, which exited with {exit_code} and printed:\n{output}\n]"
        ));
        self.record(Event::Ran { command, exit_code, output });
    }

    pub(super) fn set_mode(&mut self, mode: Mode) {
        if std::mem::replace(&mut self.mode, mode) != mode {
            self.perform(Op::SetMode(mode));
            self.judge_again();
        }
    }

    /// Stops the turn. What was queued behind it is not sent, but stays in the transcript.
    pub(super) fn stop(&mut self) {
        self.set_queue_aside();
        self.asks.retain(|ask| matches!(ask.origin, Origin::Agent { .. }));
        if let Some(turn) = self.turn.as_mut().filter(|turn| !turn.stopping) {
            turn.stopping = true;
            self.effects.push(Effect::AwaitStop { turn: self.turns });
            self.perform(Op::Interrupt);
            self.refuse_all("The user stopped the turn.");
        }
    }

    fn set_queue_aside(&mut self) {
        for Message { from, text, .. } in std::mem::take(&mut self.queue) {
            self.record(Event::Unsent { from, text });
        }
    }

    pub(super) fn force_stop(&mut self, turn: u64) {
        if turn == self.turns && self.is_stopping() {
            self.drop_process(Outcome::Stopped);
        }
    }

    /// Ends the agent and whatever it was doing. The conversation can be resumed.
    pub(super) fn halt(&mut self) {
        self.set_queue_aside();
        self.drop_process(Outcome::Stopped);
    }

    pub(super) fn clear(&mut self) {
        self.halt();
        self.record(Event::Cleared);
        (self.resume, self.outcome, self.usage, self.unread) = (None, None, Usage::default(), false);
        self.ran.clear();
    }

    fn drop_process(&mut self, outcome: Outcome) {
        self.effects.extend(self.process.take().map(|process| Effect::End(process.child)));
        self.asks.clear();
        self.end_turn(outcome);
    }

    pub(super) fn process_exited(&mut self, exit: &Exit) {
        if self.turn.is_some() && !self.is_stopping() {
            let (agent, complaint) = (self.agent_label(), text::abridged(&exit.complaint, 2_000));
            let account = format!(
                "{agent} exited with code {}. The next message starts it again.\n{complaint}",
                exit.code
            );
            self.record(Event::error(account.trim_end()));
        }
        self.drop_process(Outcome::Failed);
    }

    /// Picks up where an earlier server left off. `alive` holds the processes that outlived it.
    pub(super) fn recover(&mut self, alive: &[ChildId]) {
        self.asks.retain(|ask| matches!(ask.origin, Origin::Agent { .. }));
        if self.child().is_some_and(|child| alive.contains(&child)) {
            self.judge_again();
            self.effects.extend(self.is_stopping().then_some(Effect::AwaitStop { turn: self.turns }));
            return;
        }
        if self.turn.is_some() {
            self.record(Event::info("The server was stopped during this turn. Send a message to go on."));
        }
        self.halt();
    }

    fn end_turn(&mut self, outcome: Outcome) {
        let Some(turn) = self.turn.take() else { return };
        let outcome = if turn.stopping { Outcome::Stopped } else { outcome };
        self.asks.retain(|ask| matches!(ask.origin, Origin::Request));
        self.record(Event::TurnEnded { outcome });
        self.answered = self.taken - self.queue.len() as u64;
        (self.outcome, self.unread) = (Some(outcome), !turn.stopping);
        self.effects.push(Effect::Settled {
            answered: self.answered,
            outcome,
            reply: self.transcript.answer().into(),
        });
    }

    fn update(&mut self, update: Update) {
        if !matches!(update, Update::Event(_)) {
            self.effects.push(Effect::Changed);
        }
        match update {
            Update::Event(event) => self.record(event),
            Update::Began if self.turn.is_none() => self.begin_turn(),
            Update::Began => {}
            Update::Ended(outcome) => self.end_turn(outcome),
            Update::Ask { id, action, insists } => self.agent_asks(id, action, insists),
            Update::Withdrawn(id) => self.asks.retain(|ask| !ask.is_agents(&id)),
            Update::Resumable(id) => self.resume = Some(id),
            Update::Model(model) => self.running_model = Some(model),
            Update::Context { tokens } => self.usage.context_tokens = Some(tokens),
            Update::Cost { usd } => self.usage.cost_usd = Some(usd),
            Update::Background { tasks } => {
                self.process.iter_mut().for_each(|process| process.background_tasks = tasks)
            }
            Update::Spent => self.drop_process(Outcome::Failed),
        }
    }
}
