//! What happened in a conversation. Events are stored as they are serialised here.

use serde::{Deserialize, Serialize};

use super::{Bookmark, FileDiff, Outcome, Proof, TabId};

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
    /// More has become known about a running call.
    ToolChanged {
        id: String,
        call: ToolCall,
    },
    /// More of what a running call prints.
    ToolPrinted {
        id: String,
        text: String,
    },
    /// `output` replaces what it printed, unless it is empty.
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
    Proof(Box<Proof>),
    /// What `/diff` found.
    Changes {
        title: String,
        files: Vec<FileDiff>,
    },
    TurnEnded {
        outcome: Outcome,
    },
    /// Another agent takes the conversation over. Both are named as transcripts name them.
    HandedOff {
        from: String,
        to: String,
    },
    /// The conversation starts afresh.
    Cleared,
    /// Reading can begin here. It shows as nothing.
    Bookmark(Bookmark),
}

impl Event {
    pub fn error(text: impl Into<String>) -> Self {
        Self::Notice { level: Level::Error, text: text.into() }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self::Notice { level: Level::Warning, text: text.into() }
    }

    pub fn info(text: impl Into<String>) -> Self {
        Self::Notice { level: Level::Info, text: text.into() }
    }

    /// Whether it is a step within a turn, which shows nowhere but in the transcript.
    pub fn is_progress(&self) -> bool {
        use Event::{More, Said, ToolChanged, ToolEnded, ToolPrinted, ToolStarted};
        matches!(
            self,
            Said { .. }
                | More { .. }
                | ToolStarted { .. }
                | ToolChanged { .. }
                | ToolPrinted { .. }
                | ToolEnded { .. }
                | Self::Bookmark(_)
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sender {
    User,
    /// VCode itself, with news of something that the agent asked to have watched.
    Watch,
    /// Another tab's agent, under the title that it had then.
    Tab {
        id: TabId,
        title: String,
        #[serde(default)]
        agent: String,
        #[serde(default)]
        is_commander: bool,
        #[serde(default, rename = "box")]
        box_name: Option<String>,
    },
}

impl Sender {
    /// Only the user and the Commander go by a bare name, so that no title can pass for theirs.
    pub fn label(&self) -> String {
        match self {
            Self::User => "You".into(),
            Self::Watch => "Pull request watch".into(),
            Self::Tab { title, is_commander: true, .. } => title.clone(),
            Self::Tab { title, agent, .. } => format!("Tab {} ({agent})", super::text::quoted(title)),
        }
    }

    pub fn address(&self) -> Option<String> {
        let Self::Tab { id, box_name, .. } = self else { return None };
        Some(box_name.as_ref().map_or(id.to_string(), |name| format!("{name}:{id}")))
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
    Warning,
    Error,
}

impl Level {
    pub fn glyph(self) -> &'static str {
        match self {
            Self::Info => "·",
            Self::Warning => "!",
            Self::Error => "✗",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// A verb, such as `Read` or `Run`.
    pub name: String,
    /// What it acts on: a path, a command, a pattern.
    pub subject: String,
    /// Of an edit: the hunks of a unified diff, without file headers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// Of a plan: all of its Markdown, of which the subject is the gist.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    /// Made by a subagent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub nested: bool,
}

impl ToolCall {
    /// The name of every vendor's shell tool, whose subject is the command line.
    pub const RUN: &str = "Run";

    pub fn in_full(&self) -> &str {
        self.plan.as_deref().unwrap_or(&self.subject)
    }

    /// How many lines an edit adds and removes.
    pub fn change(&self) -> Option<(usize, usize)> {
        self.diff.as_deref().map(super::text::lines_changed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolState {
    Running,
    Done,
    Failed,
    /// It was stopped, or its turn ended first.
    Cut,
    /// It has returned, and left its command running.
    Background,
}

impl ToolState {
    pub fn of_exit(code: i64) -> Self {
        if code == 0 { Self::Done } else { Self::Failed }
    }

    pub fn glyph(self) -> &'static str {
        match self {
            Self::Running => "●",
            Self::Done => "✓",
            Self::Failed => "✗",
            Self::Cut => "■",
            Self::Background => "&",
        }
    }
}
