//! The vocabulary between a conversation and its driver.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Action, CommandOffer, Event, Meter, Mode, ModelOffer, Outcome, Query, Step};

/// What a driver does not know it skips, or answers with an error if the agent waits for an answer.
pub trait Driver {
    /// Operations come from the moment that the process starts; it is for the driver to hold them.
    fn perform(&mut self, op: Op, out: &mut Output);

    /// Takes one line of a protocol agent's output.
    fn hear(&mut self, _line: &str, _out: &mut Output) {}

    /// Takes a call of our hook, which waits for [`Output::answer_hook`], now or later.
    fn hook(&mut self, hook: Hook, out: &mut Output) {
        out.answer_hook(&hook.id, Value::Null);
    }

    fn notice(&mut self, _sign: Sign<'_>, _out: &mut Output) {}
}

#[derive(Debug)]
pub struct Hook {
    pub id: String,
    /// The argument of `vcode __hook`, for vendors whose payload does not name the event.
    pub event: String,
    pub payload: Value,
}

/// Something that has happened around the agent.
#[derive(Clone, Copy, Debug)]
pub enum Sign<'a> {
    /// The time of [`Output::set_alarm`] has come, or a new server has taken over.
    Alarm,
    /// The vendor has ended this hook's process before its answer.
    HookGone(&'a str),
    /// The agent's terminal has had output within the last half second.
    Drawn {
        title: &'a str,
        screen: &'a str,
        /// It has asked for bracketed paste, and so can tell text from keys.
        takes_pastes: bool,
    },
    Bell,
    /// By OSC 9 or 777.
    Notification(&'a str),
    /// The user has typed these bytes into the agent's terminal.
    Typed(&'a [u8]),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Op {
    /// Starts a turn, or joins the running one. Each is owed an [`Update::Ended`], and one can cover several.
    Prompt {
        text: String,
        images: Vec<Image>,
        author: Author,
    },
    /// Starts a turn in which the agent sums up the conversation.
    Compact {
        advice: String,
    },
    /// If no [`Update::Ended`] follows within seconds, the process is ended.
    Interrupt,
    Answer {
        ask: String,
        answer: Answer,
    },
    SetMode(Mode),
    /// `None` is the agent's default. A driver that cannot change them answers [`Update::Outdated`].
    SetModel {
        model: Option<String>,
        effort: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub path: PathBuf,
    pub media_type: String,
    pub base64: String,
}

/// Only the user's own words may use the vendor's shortcuts, such as `@file`, which pass no gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Author {
    User,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    /// The gate saw no need for a card.
    Allowed,
    /// Someone approved its card.
    Approved,
    Denied(String),
    /// For each query, the labels chosen or the user's own words.
    Chosen(Vec<Vec<String>>),
}

impl Answer {
    /// The user's own refusal, on a card.
    pub fn refusal(reason: Option<&str>) -> Self {
        Self::Denied(reason.map_or(BARE_REFUSAL.into(), |reason| format!("The user denied this: {reason}")))
    }
}

pub(super) const BARE_REFUSAL: &str = "The user denied this.";

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Update {
    /// The conversation records the prompts that it sends, and the end of each turn, by itself.
    Event(Event),
    /// The agent is at work, perhaps of its own accord.
    Began,
    /// Every prompt so far has been dealt with.
    Ended(Outcome),
    /// The agent waits for an [`Op::Answer`]. If it `insists`, only `full` mode spares the user a card.
    Ask {
        id: String,
        /// The id in the events of the call's row, by which its end is known. Empty if it has no row.
        call: String,
        action: Action,
        insists: bool,
    },
    /// The agent waits for an [`Op::Answer`] that is chosen or denied.
    Question {
        id: String,
        queries: Vec<Query>,
    },
    Withdrawn(String),
    /// Whether the agent's own interface shows a dialog that only the user can answer, there.
    Dialog(bool),
    /// A request to the model failed and will be made again.
    Retrying(String),
    /// The id under which the conversation can be resumed.
    Resumable(String),
    Model(String),
    Models(Vec<ModelOffer>),
    Commands(Vec<CommandOffer>),
    Meters(Vec<Meter>),
    Context {
        tokens: u64,
    },
    ContextWindow {
        tokens: u64,
    },
    /// Used since the last such update.
    Tokens {
        input: u64,
        output: u64,
    },
    /// The agent's own running total, which may start again from nothing.
    Cost {
        usd: f64,
    },
    /// The whole list of the vendor's own to-do tool.
    Plan(Vec<Step>),
    /// A line for each shell or task that runs on in the background.
    Background(Vec<String>),
    /// A setting needs a new process, which is started once the turn has ended.
    Outdated,
    /// This process is of no more use. Its turn fails, and the next message starts another.
    Spent,
    /// The same, because the vendor cannot take up the session, for this cause.
    Unresumable(String),
}

#[derive(Debug, Default)]
pub struct Output {
    pub updates: Vec<Update>,
    /// Lines for the agent's standard input, or bytes to type into its terminal.
    pub lines: Vec<String>,
    pub hook_answers: Vec<(String, Value)>,
    pub alarm: Option<Duration>,
}

impl Output {
    pub(super) fn update(&mut self, update: Update) {
        self.updates.push(update);
    }

    pub(super) fn event(&mut self, event: Event) {
        self.update(Update::Event(event));
    }

    /// Fails the turn for this reason, and has the next message start another process.
    pub(super) fn give_up(&mut self, why: impl Into<String>) {
        self.event(Event::error(why));
        self.update(Update::Spent);
    }

    pub(super) fn compacted(&mut self) {
        self.event(Event::info("The conversation was compacted."));
    }

    pub(super) fn send(&mut self, message: &Value) {
        self.lines.push(message.to_string());
    }

    pub(super) fn type_keys(&mut self, keys: impl Into<String>) {
        self.lines.push(keys.into());
    }

    /// The hook prints `answer`, unless it is null, and exits with 0.
    pub(super) fn answer_hook(&mut self, id: &str, answer: Value) {
        self.hook_answers.push((id.into(), answer));
    }

    /// Asks for a [`Sign::Alarm`], in place of any that is still to come.
    pub(super) fn set_alarm(&mut self, after: Duration) {
        self.alarm = Some(after);
    }
}
