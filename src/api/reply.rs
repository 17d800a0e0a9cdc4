//! What the workspace answers. The `--json` output of the command line is these, as they are.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::{
    Checkpoint, Face, Item, Mode, Notice, Plan, ProjectId, Question, Rewind, Status, TabId, TabName, Usage,
};

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reply {
    Done {},
    Tab(Box<TabInfo>),
    Tabs(Vec<TabInfo>),
    Session(Box<super::session::SessionInfo>),
    Sessions(Vec<super::session::SessionInfo>),
    Reading(Reading),
    Waited(Vec<Waited>),
    View(ViewInfo),
    Plan(Plan),
    Server(ServerInfo),
    Settings(std::collections::BTreeMap<String, String>),
    Preview(super::preview::PreviewReply),
    Watch(super::watch::WatchReply),
    Proof(Box<crate::model::Proof>),
    Jobs(Vec<crate::model::Job>),
    Trusted(Trusted),
    Mcp(McpListing),
    Checkpoints(Vec<Checkpoint>),
    Rewind(Rewind),
    Projects(Vec<ProjectInfo>),
    Boxes(Vec<BoxInfo>),
    Feed(Feed),
    Inbox(Vec<InboxItem>),
    Hits(Vec<Hit>),
    /// What a hook is to print, another box's reply, or one that was given before.
    Json(serde_json::Value),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TabInfo {
    pub id: TabId,
    /// The id, after `NAME:` on another box.
    pub address: TabName,
    pub title: String,
    pub project: String,
    pub folder: PathBuf,
    /// Unless it is `main` or `master`.
    pub branch: Option<String>,
    /// `shell` for a shell tab.
    pub agent: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<Mode>,
    pub face: Option<Face>,
    /// Its agent's process was ended for being idle, and starts again with the next message.
    pub asleep: bool,
    pub usage: Usage,
    pub status: Status,
    #[serde(rename = "box")]
    pub box_name: String,
    pub unread: bool,
    /// Messages that wait for the running turn to end.
    pub queued: usize,
    /// Shells and other tasks that the agent has left running.
    pub background: usize,
    pub opened_by: Option<TabId>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Reading {
    Transcript {
        agent: String,
        status: Status,
        items: Vec<Item>,
        queued: Vec<String>,
        card: Option<CardInfo>,
    },
    Terminal {
        text: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CardInfo {
    pub id: u64,
    #[serde(flatten)]
    pub question: Question,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waited {
    pub id: TabId,
    pub address: TabName,
    pub title: String,
    pub status: Status,
    pub reply: String,
    pub card: Option<CardInfo>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ViewInfo {
    pub project: String,
    pub panes: Vec<PaneInfo>,
    pub zoomed: bool,
    pub commander_open: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PaneInfo {
    pub tab: TabId,
    pub title: String,
    pub focused: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ServerInfo {
    pub pid: u32,
    pub keeper_pid: u32,
    pub version: String,
    pub home: PathBuf,
    pub api: String,
    pub tabs: usize,
    /// Entries of the user's files that were skipped, and trouble with the store.
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ProjectInfo {
    pub id: ProjectId,
    pub name: String,
    pub folders: Vec<PathBuf>,
    pub tabs: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BoxInfo {
    pub name: String,
    /// Empty for one that has connected to us.
    pub destination: String,
    #[serde(rename = "up")]
    pub is_up: bool,
    pub trouble: Option<String>,
    pub tabs: usize,
}

/// Oldest first.
pub type Feed = Vec<Notice>;

/// An open card, or a result that nobody has seen.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InboxItem {
    pub address: TabName,
    #[serde(rename = "box")]
    pub box_name: String,
    pub title: String,
    pub project: String,
    pub status: Status,
    /// Seconds since 1970.
    pub since: u64,
    pub card: Option<CardInfo>,
    /// The start of the reply.
    pub summary: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hit {
    pub address: TabName,
    pub title: String,
    pub project: String,
    pub closed: bool,
    /// Its place in the transcript, unless that has been cleared since.
    pub item: Option<usize>,
    pub at: u64,
    pub who: String,
    pub excerpt: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Trusted {
    pub repository: PathBuf,
    /// What may now take effect, in words.
    pub trusted: Vec<String>,
    /// What could not be read, and so could not be trusted.
    #[serde(default)]
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct McpListing {
    pub servers: Vec<McpInfo>,
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct McpInfo {
    pub name: String,
    pub command: String,
    pub file: String,
    pub trusted: bool,
    pub tools: Option<Vec<String>>,
    /// Why it did not name its tools.
    pub error: Option<String>,
}

impl fmt::Display for McpListing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.servers.is_empty() && self.problems.is_empty() {
            writeln!(f, "No MCP servers. `vcode mcp add NAME COMMAND` adds one.")?;
        }
        for McpInfo { name, command, file, trusted, tools, error } in &self.servers {
            writeln!(f, "{name}: {command}  ({file})")?;
            match (trusted, tools, error) {
                (false, ..) => writeln!(f, "  off until `vcode project trust`")?,
                (_, _, Some(error)) => writeln!(f, "  ✗ {error}")?,
                (_, Some(tools), _) => writeln!(f, "  mcp__{name}__…: {}", tools.join(", "))?,
                _ => {}
            }
        }
        self.problems.iter().try_for_each(|problem| writeln!(f, "! {problem}"))
    }
}

/// Why a request was not carried out, in words that name the cause and the way on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub kind: RefusalKind,
    #[serde(rename = "error")]
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RefusalKind {
    Invalid,
    Unauthorized,
    Forbidden,
    NotFound,
    TooLarge,
    /// Another box cannot be reached.
    Unreachable,
    /// The server has as many connections as it takes.
    Busy,
    Internal,
}

impl RefusalKind {
    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { kind: self, message: message.into() }
    }

    pub fn http_status(self) -> u16 {
        match self {
            Self::Invalid => 400,
            Self::Unauthorized => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::TooLarge => 413,
            Self::Internal => 500,
            Self::Unreachable => 502,
            Self::Busy => 503,
        }
    }
}

impl Refusal {
    pub fn too_large() -> Self {
        let limit = super::LARGEST_REQUEST >> 20;
        RefusalKind::TooLarge
            .because(format!("a message can be at most {limit} MB; put it in a file and name that"))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}
