//! What happened in a conversation. Events are stored as they are serialised here.

use serde::{Deserialize, Serialize};

use super::{Outcome, TabId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A message went to the agent.
    Message {
        from: Sender,
        text: String,
    },
    /// A stop overtook this message in the queue.
    Unsent {
        from: Sender,
        text: String,
    },
    /// The agent began a block of prose.
    Said {
        voice: Voice,
        text: String,
    },
    /// More of the newest block of prose.
    More {
        text: String,
    },
    ToolStarted {
        id: String,
        call: ToolCall,
    },
    ToolEnded {
        id: String,
        state: ToolState,
        output: String,
    },
    /// The user ran a `!` line.
    Ran {
        command: String,
        exit_code: i32,
        output: String,
    },
    Notice {
        level: Level,
        text: String,
    },
    TurnEnded {
        outcome: Outcome,
    },
    /// The conversation starts afresh.
    Cleared,
}

impl Event {
    pub fn error(text: impl Into<String>) -> Self {
        Self::Notice { level: Level::Error, text: text.into() }
    }

    pub fn info(text: impl Into<String>) -> Self {
        Self::Notice { level: Level::Info, text: text.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sender {
    User,
    /// Another tab's agent, under the title that it had then.
    Tab {
        id: TabId,
        title: String,
    },
}

impl Sender {
    pub fn label(&self) -> &str {
        match self {
            Self::User => "You",
            Self::Tab { title, .. } => title,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Voice {
    Reply,
    Thought,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Error,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// A verb, such as `Read` or `Run`.
    pub name: String,
    /// What it acts on: a path, a command, a pattern.
    pub subject: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<LineChange>,
    /// Made by a subagent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub nested: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineChange {
    pub added: usize,
    pub removed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolState {
    Running,
    Done,
    Failed,
    /// The turn ended first.
    Cut,
}

impl ToolState {
    pub fn glyph(self) -> &'static str {
        match self {
            Self::Running => "●",
            Self::Done => "✓",
            Self::Failed => "✗",
            Self::Cut => "■",
        }
    }
}
