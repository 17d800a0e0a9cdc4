//! What two boxes' servers say to each other, as lines of JSON through `ssh`. Either may call the other.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{InboxItem, Notice, Refusal, Request, TabInfo};
use crate::config::Paths;
use crate::model::{Mode, ProjectId, Question, Sender, TabId};

/// What `vcode __relay` sends first on the API's socket, and with which no other caller starts.
pub const FIRST_BYTE: u8 = b'@';

/// Has `vcode __relay` leave alone a server that has left its [`stop_mark`].
pub const UNLESS_STOPPED: &str = "--unless-stopped";

/// A file that exists from `vcode server stop` until the next server starts.
pub fn stop_mark(paths: &Paths) -> PathBuf {
    paths.root().join("stopped")
}

/// The first line each way. Its form never changes, so that any two versions can tell that they differ.
#[derive(Debug, Serialize, Deserialize)]
pub struct Greeting {
    pub vcode: String,
    pub name: String,
    pub id: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    Call(Box<Call>),
    /// A call has arrived, and its answer may take long.
    Heard,
    /// The caller has hung up.
    Cancel {
        number: u64,
    },
    Answer {
        number: u64,
        result: Result<Value, Refusal>,
    },
    /// The caller's own tab must put this to the user, and then make its request again as a permitted one.
    NeedsCard {
        number: u64,
        question: Box<Question>,
        pins: Pins,
    },
    Overview(Box<Overview>),
    /// To a box that no longer runs our Commander, in place of an overview.
    Withdrawn,
    Notice(Notice),
    /// To the Commander's box: what its popup stands over.
    Screen(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub number: u64,
    /// A call that comes again with the same key is carried out once.
    pub key: String,
    /// `None` for the user.
    pub party: Option<Party>,
    pub is_permitted: bool,
    pub request: Request,
}

/// What a request was taken to mean, so that it still means that once it is approved.
#[derive(Debug, Serialize, Deserialize)]
pub struct Pins {
    /// For each tab that it names.
    pub tabs: Vec<TabId>,
    pub card: Option<u64>,
}

/// An agent that makes a request, with all that its rights depend on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Party {
    pub id: TabId,
    pub title: String,
    pub agent: String,
    pub mode: Mode,
    pub is_commander: bool,
    /// How many agents stand between it and the user.
    pub depth: u8,
    /// How long ago the user last spoke to it.
    pub since_user: Option<Duration>,
    /// The tabs that wait for it, directly or through others.
    pub awaited_by: Vec<TabId>,
    /// Only for a tab of this box.
    #[serde(skip)]
    pub project: Option<ProjectId>,
    /// Only for a tab of another.
    #[serde(skip)]
    pub box_name: Option<String>,
}

impl Party {
    pub fn as_sender(&self) -> Sender {
        let Self { id, title, agent, is_commander, box_name, .. } = self.clone();
        Sender::Tab { id, title, agent, is_commander, box_name }
    }
}

/// Sent whenever it changes, so that no list ever waits for another box.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Overview {
    pub tabs: Vec<TabInfo>,
    pub commander: Option<TabInfo>,
    pub inbox: Vec<InboxItem>,
}
