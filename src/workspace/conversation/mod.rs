//! An agent tab's conversation: its queue, its turn and its cards. This is a state machine with no
//! I/O. What it needs done it leaves as [`Effect`]s, and all that it is can be stored and resumed.

mod asks;
mod digest;
mod duties;
mod effects;
mod exchange;
mod news;
mod process;
mod settings;
mod survey;
#[cfg(test)]
mod tests;
mod turns;
mod updates;
mod work;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use self::asks::{Ask, Passed};
pub(super) use self::duties::Duty;
use self::duties::Underway;
pub use self::effects::Alarm;
pub(super) use self::effects::{Effect, Offer, Settlement};
use self::process::Process;
pub(super) use self::settings::Settings;
use self::survey::{Surveying, TrustCard};
use crate::keeper::ChildId;
use crate::model::{Depth, Event, Item, Outcome, Proof, Sender, Status, Transcript, Usage};
use crate::toolkit::proof::{Basis, Run};

const REMEMBERED_WARNINGS: usize = 200;
const REMEMBERED_CALLS: usize = 32;
const REMEMBERED_NEWS: usize = 8;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    settings: Settings,
    /// What the agent says that it runs on.
    running_model: Option<String>,
    pub(super) resume: Option<String>,
    usage: Usage,
    /// The agent's own total when it last gave one.
    reported_cost: f64,
    pub(super) draft: String,
    pub(super) unread: bool,
    asleep: bool,
    queue: VecDeque<Message>,
    /// What goes to the agent ahead of the next message, such as the output of `!` lines.
    briefing: Vec<String>,
    /// How many messages have ever been taken.
    taken: u64,
    turns: u64,
    turn: Option<Turn>,
    outcome: Option<Outcome>,
    asks: Vec<Ask>,
    asks_ever: u64,
    underway: Vec<Underway>,
    /// The calls that were let through lately.
    passed: VecDeque<Passed>,
    /// Those that were denied lately, perhaps at a second asking.
    denied_calls: VecDeque<String>,
    /// The news of watches that a stop has lately taken out of the queue.
    unsent_news: VecDeque<String>,
    /// Turns that are over but for their hooks and last checkpoint.
    closing: VecDeque<(u64, Settlement)>,
    /// The last action, and why it was allowed or refused.
    pub(super) last_ruling: String,
    trust_card: Option<TrustCard>,
    /// The last card that the user was notified of, and when there was last news.
    announced: Option<u64>,
    news_at: Option<SystemTime>,
    user_spoke: Option<SystemTime>,
    stopped_at: Option<SystemTime>,
    /// How often the transcript has been cleared, and how many of its items a search can find.
    generation: u32,
    indexed: usize,
    /// How many items the transcript has, for telling what a damaged event was.
    length: Option<usize>,
    runs: Vec<Run>,
    /// It is shown once the turn has ended, and its basis has been checked.
    proof: Option<Box<Proof>>,
    basis: Option<Basis>,
    #[serde(skip)]
    surveying: Surveying,
    /// The warnings given lately, which are not repeated.
    #[serde(skip)]
    warned: VecDeque<String>,
    #[serde(deserialize_with = "process::if_readable")]
    process: Option<Process>,
    /// The agent should run although no message is due.
    #[serde(skip)]
    woken: bool,
    /// An ended process that may still hold the vendor's session.
    #[serde(skip)]
    leaving: Option<ChildId>,
    #[serde(skip)]
    transcript: Transcript,
    #[serde(skip)]
    effects: Vec<Effect>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    /// Counts the conversation's messages from 1.
    pub number: u64,
    pub from: Sender,
    pub text: String,
    /// A line for the agent alone, which the transcript leaves out.
    pub preface: Option<String>,
    /// What the agent gets in place of a custom command's name.
    pub expansion: Option<String>,
    /// The files that its `@` mentions name.
    pub mentions: Vec<PathBuf>,
    /// All of it is the user's own, with no paste hidden in a chip.
    pub is_typed: bool,
    /// It is in the transcript already, having gone to an agent that had just died.
    #[serde(default)]
    pub is_repeat: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct Turn {
    began: SystemTime,
    stopping: bool,
    /// Messages of this turn that wait for the first one's files to be read.
    loading: VecDeque<Message>,
    /// What went ahead of its messages.
    briefing: Vec<String>,
    /// Its message, until the agent shows a sign of life.
    #[serde(skip)]
    unheard: Option<Message>,
}

impl Conversation {
    pub(super) fn new(settings: Settings) -> Self {
        Self { settings, surveying: Surveying::Wanted, ..Self::default() }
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

    pub fn is_asleep(&self) -> bool {
        self.asleep
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    pub fn queue(&self) -> &VecDeque<Message> {
        &self.queue
    }

    pub fn is_busy(&self) -> bool {
        self.turn.is_some() || !self.queue.is_empty() || !self.closing.is_empty()
    }

    pub fn is_stopping(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.stopping)
    }

    /// How long the turn has run.
    pub fn elapsed(&self) -> Option<Duration> {
        self.turn.as_ref().map(|turn| turn.began.elapsed().unwrap_or_default())
    }

    pub fn status(&self) -> Status {
        match self.outcome {
            _ if self.card().is_some() || self.process.as_ref().is_some_and(|process| process.dialog) => {
                Status::NeedsYou
            }
            _ if self.is_busy() => Status::Working,
            Some(outcome) => outcome.into(),
            None => Status::Idle,
        }
    }

    fn has_let_through(&self, call: &str) -> bool {
        self.passed.iter().any(|passed| passed.call == call)
    }

    pub(super) fn messages_taken(&self) -> u64 {
        self.taken
    }

    pub(super) fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub(super) fn restore(&mut self, transcript: Transcript) {
        self.transcript = transcript.in_generation(self.generation);
    }

    /// How much of its transcript it needs to go on.
    pub(super) fn depth(&self) -> Depth {
        Depth::to_item(self.indexed).ending_at(self.length)
    }

    pub(super) fn take_in(&mut self, older: Transcript) -> bool {
        self.transcript.take_in(older)
    }

    pub(super) fn shed(&mut self, needed: usize) -> Vec<Item> {
        self.transcript.shed(needed.min(self.indexed))
    }

    pub(super) fn record(&mut self, event: Event) {
        if event == Event::Cleared {
            (self.generation, self.indexed) = (self.generation + 1, 0);
            // It would be shown once the cut turn has been looked over, at the top of the new conversation.
            (self.proof, self.basis) = (None, None);
        }
        self.follow_work(&event);
        self.transcript.apply(event.clone());
        self.length = Some(self.transcript.end());
        self.effects.push(Effect::Record(event));
        self.index_finished_items();
        self.transcript.due_bookmark().into_iter().for_each(|bookmark| self.record(bookmark));
    }

    /// Each is given once, however often it comes up.
    pub(super) fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.warned.contains(&warning) {
                self.warned.truncate(REMEMBERED_WARNINGS);
                self.warned.push_front(warning.clone());
                self.record(Event::warning(warning));
            }
        }
    }

    /// Has this go to the agent ahead of the next message.
    pub(super) fn brief(&mut self, news: &str) {
        self.briefing.push(format!("[{news}]"));
    }

    pub(super) fn line_ran(&mut self, command: String, exit_code: i32, output: String) {
        self.briefing.push(format!(
            "[The user ran `{command}`, which exited with {exit_code} and printed:\n{output}\n]"
        ));
        self.record(Event::Ran { command, exit_code, output });
    }

    pub(super) fn clear(&mut self) {
        self.halt();
        self.record(Event::Cleared);
        self.forget_session();
        (self.outcome, self.usage, self.unread) = (None, Usage::default(), false);
        self.wake_for_terminal();
    }

    fn forget_session(&mut self) {
        (self.resume, self.running_model, self.reported_cost, self.asleep) = (None, None, 0.0, false);
        self.briefing.clear();
        self.warned.clear();
    }
}
