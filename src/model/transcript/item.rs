//! One entry of a transcript.

use serde::{Deserialize, Serialize};

use crate::model::{FileDiff, Level, Proof, Sender, ToolCall, ToolState, Voice, text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Item {
    Message { from: Sender, text: String },
    Unsent { from: Sender, text: String },
    Prose { voice: Voice, text: String },
    Tool { call: ToolCall, state: ToolState, output: String },
    Ran { command: String, exit_code: i32, output: String },
    Notice { level: Level, text: String },
    Changes { title: String, files: Vec<FileDiff> },
    Proof(Box<Proof>),
    HandedOff { from: String, to: String },
}

impl Item {
    /// Whose it is, and the words that a search finds it by.
    pub fn words(&self) -> Option<(String, String)> {
        let output = |command: &str, output: &str| format!("{command}\n{}", text::abridged(output, 4_096));
        Some(match self {
            Self::Message { from, text } | Self::Unsent { from, text } => (from.label(), text.clone()),
            Self::Prose { voice: Voice::Reply, text } => ("Reply".into(), text.clone()),
            Self::Prose { voice: Voice::Thought, text } => ("Thinking".into(), text.clone()),
            Self::Tool { call, output: printed, .. } => (call.name.clone(), output(call.in_full(), printed)),
            Self::Ran { command, output: printed, .. } => ("!".into(), output(command, printed)),
            Self::Notice { level: Level::Error, text } => ("Error".into(), text.clone()),
            _ => return None,
        })
    }

    /// Whether it came from a sender.
    pub(super) fn is_sent(&self) -> bool {
        matches!(self, Self::Message { .. } | Self::Unsent { .. } | Self::Ran { .. })
    }

    /// Whether the agent made it, rather than a sender or VCode.
    pub fn is_agents(&self) -> bool {
        matches!(self, Self::Prose { .. } | Self::Tool { .. })
    }
}
