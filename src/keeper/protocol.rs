//! What the server and the keeper say to each other. A keeper outlives upgrades of the server,
//! so a new field needs a default, and a new order works only after a `vcode server stop`.

use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChildId(u64);

impl ChildId {
    pub fn random() -> Self {
        Self(fastrand::u64(..))
    }
}

/// A child's environment is the keeper's, changed by `env`: `None` removes a variable.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Program {
    pub path: PathBuf,
    pub args: Vec<String>,
    pub folder: PathBuf,
    pub env: Vec<(String, Option<OsString>)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Order {
    /// The server has loaded the workspace, and takes calls.
    Ready,
    /// The server cannot start, and is about to exit.
    Decline { reason: String },
    /// Starts a program on a new PTY.
    StartTerminal { child: ChildId, program: Program, rows: u16, cols: u16 },
    /// Starts a program that talks in lines over pipes, under a warden.
    StartAgent { child: ChildId, program: Program },
    /// Starts an agent's own interface on a new PTY, under a warden.
    StartTerminalAgent { child: ChildId, program: Program, rows: u16, cols: u16 },
    /// Lines are numbered from 1. One that was written before is skipped.
    Write { child: ChildId, number: u64, line: String },
    /// The child's lines up to this one are stored, and need not be sent again.
    Stored { child: ChildId, number: u64 },
    /// Types into a terminal, unless that was done under the same key.
    Type { child: ChildId, key: String, text: String },
    /// Something to hand to the next server along with this child: a memo in place of the last, and
    /// numbered pages. Of the earlier pages those in `kept` stay, and `pages` are numbered on from there.
    Remember {
        child: ChildId,
        memo: String,
        #[serde(default)]
        kept: Range<usize>,
        #[serde(default)]
        pages: Vec<Page>,
    },
    /// What is to be typed into this new terminal waits for a `Stored`, of any number.
    Hold { child: ChildId },
    /// Ends the child if it still runs, and forgets it.
    End { child: ChildId },
    /// Once this server has gone, end every child and exit.
    Shutdown,
}

/// What the keeper makes of a server's message.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Heard {
    Order(Order),
    /// A newer server's.
    Unknown(Value),
}

/// The child that an order of any version is about.
pub(super) fn subject(order: &Value) -> Option<ChildId> {
    ChildId::deserialize(order.as_object()?.values().next()?.get("child")?).ok()
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    /// The first message, sent with the Unix listener, the loopback listener and the lock.
    /// A report of each child's start follows, then all that the last server left unstored.
    Welcome {
        children: Vec<ChildId>,
    },
    /// Sent with the PTY. Of an agent, `pid` is the warden's.
    TerminalStarted {
        child: ChildId,
        pid: i32,
        #[serde(flatten)]
        keepsake: Keepsake,
    },
    /// All of the agent's processes descend from `warden`.
    AgentStarted {
        child: ChildId,
        warden: i32,
    },
    Line {
        child: ChildId,
        number: u64,
        line: String,
    },
    Exited {
        child: ChildId,
        exit: Exit,
    },
    /// Nothing that an agent started is left.
    Gone {
        child: ChildId,
    },
}

/// What a server has left with the keeper for the next one.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Keepsake {
    pub memo: String,
    #[serde(default)]
    pub pages: Vec<Page>,
}

/// It travels as Base64, and is kept as the bytes that it stands for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Page(pub Box<[u8]>);

impl From<Page> for String {
    fn from(page: Page) -> Self {
        BASE64_STANDARD.encode(page.0)
    }
}

impl TryFrom<String> for Page {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(|bytes| Self(bytes.into()))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exit {
    /// As a shell reports it: 128 and up for a signal, 127 for a program that did not start.
    pub code: i32,
    /// The end of its standard error, or why it did not start.
    pub complaint: String,
}

impl Program {
    pub fn set_env(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.push((name.into(), Some(value.into())));
    }
}

impl Exit {
    pub(super) fn unstarted(cause: impl std::fmt::Display) -> Self {
        Self { code: 127, complaint: format!("{cause:#}") }
    }
}

pub(super) fn shell_code(status: rustix::process::WaitStatus) -> i32 {
    status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal)).unwrap_or(1)
}
