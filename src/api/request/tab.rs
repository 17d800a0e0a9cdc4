//! What can be asked of a tab.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::model::{Face, Mode, TabName};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum TabRequest {
    New(NewTab),
    List {},
    Read {
        tab: TabName,
        last: Option<usize>,
    },
    Send {
        tab: TabName,
        text: String,
        /// The text without its hidden pastes, if it has any. Only this part can mention files.
        typed: Option<String>,
        /// Join the running turn rather than queue behind it.
        #[serde(default)]
        steer: bool,
    },
    Wait(Wait),
    Approve {
        tab: TabName,
        /// The card that was seen; the tab's oldest when absent.
        card: Option<u64>,
        #[serde(default)]
        decision: Decision,
    },
    Stop {
        tab: TabName,
    },
    Close {
        tab: TabName,
    },
    /// Brings back a closed tab, the latest when none is named, and shows it.
    Reopen {
        tab: Option<TabName>,
    },
    Rename {
        tab: TabName,
        title: String,
    },
    Mode {
        tab: TabName,
        mode: Mode,
    },
    /// `default` leaves the choice to the agent.
    Model {
        tab: TabName,
        model: Option<String>,
        effort: Option<String>,
    },
    /// Takes effect when the turn has ended.
    Face {
        tab: TabName,
        face: Face,
    },
    /// Starts the tab's agent, so that it can say what it offers.
    Wake {
        tab: TabName,
    },
    /// Takes a message out of the queue.
    Withdraw {
        tab: TabName,
        message: u64,
    },
    Commander {},
    /// Keeps what is typed and not yet sent.
    Draft {
        tab: TabName,
        text: String,
    },
    /// To this place in its strip, counted from 1.
    Move {
        tab: TabName,
        position: usize,
    },
    /// Turns the tab to its shell or to its agent, and starts whichever it lacks.
    Switch {
        tab: TabName,
    },
    /// Opens the draft in the user's editor.
    Edit {
        tab: TabName,
    },
    /// What its agent has left running.
    Jobs {
        tab: TabName,
    },
    /// That one of them, or else all.
    StopJobs {
        tab: TabName,
        pid: Option<i32>,
    },
    /// Clears the unread mark.
    Seen {
        tab: TabName,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NewTab {
    pub prompt: Option<String>,
    /// A project's name or id.
    pub project: Option<String>,
    pub folder: Option<PathBuf>,
    /// The caller's current folder, which counts for a user who names no place.
    pub here: Option<PathBuf>,
    pub agent: Option<String>,
    pub shell: bool,
    /// Start in the agent's own interface.
    pub terminal: bool,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<Mode>,
    pub title: Option<String>,
    /// In a new git worktree, on a branch of its own.
    pub worktree: bool,
    #[serde(rename = "box")]
    pub box_name: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    pub tabs: Vec<TabName>,
    #[serde(default)]
    pub any: bool,
    #[serde(default)]
    pub through_cards: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Decision {
    #[default]
    Once,
    /// Also writes the rules that the card shows.
    Always,
    /// Also raises the tab to `acceptEdits`.
    Edits,
    Deny {
        reason: Option<String>,
    },
    /// For each of a question card's queries, the labels chosen or the user's own words.
    Answer(Vec<Vec<String>>),
}
