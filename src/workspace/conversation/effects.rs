//! What a conversation leaves for the workspace to do.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Duty;
use crate::keeper::ChildId;
use crate::model::{CommandOffer, Event, Meter, ModelOffer, NoticeKind, Outcome, Step};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::workspace) struct Settlement {
    /// How many messages have been dealt with.
    pub answered: u64,
    pub outcome: Outcome,
    pub reply: String,
}

#[derive(Debug, PartialEq)]
pub(in crate::workspace) enum Effect {
    Record(Event),
    /// Something else that screens show has changed.
    Changed,
    Policy(Duty),
    /// Read these files, for `Conversation::loaded`.
    Load {
        message: u64,
        mentions: Vec<PathBuf>,
    },
    /// Pass this to `Conversation::ring` after so long.
    Alarm(Alarm, Duration),
    AnswerHook {
        id: String,
        answer: Value,
    },
    Offer(Offer),
    Plan(Vec<Step>),
    End(ChildId),
    Settled(Settlement),
    News(NoticeKind, String),
    Index {
        generation: u32,
        item: u32,
        who: String,
        words: String,
    },
}

/// Each carries a count, by which one that has been overtaken is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alarm {
    StartOverdue { child: ChildId },
    GoneOverdue { child: ChildId },
    StopOverdue { turn: u64 },
    Driver { child: ChildId, count: u64 },
}

/// What holds for the agent in every tab.
#[derive(Debug, PartialEq)]
pub(in crate::workspace) enum Offer {
    Models(Vec<ModelOffer>),
    Commands(Vec<CommandOffer>),
    Meters(Vec<Meter>),
}
