//! Requests about pull-request watches, and their reply.

use serde::{Deserialize, Serialize};

use crate::model::{TabId, TabName};

/// An agent's requests are about its own tab. The user may name any.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum WatchRequest {
    /// Looks at the pull request now, and goes on watching it.
    Pr { url: String, tab: Option<TabName> },
    List {
        tab: Option<TabName>,
        /// Look at each of them first.
        #[serde(default)]
        refresh: bool,
    },
    /// With no URL, all of the tab's.
    Stop { url: Option<String>, tab: Option<TabName> },
}

/// The watches that were started, listed or stopped.
pub type WatchReply = Vec<WatchInfo>;

#[derive(Debug, Serialize, Deserialize)]
pub struct WatchInfo {
    pub tab: TabId,
    pub url: String,
    /// What was wrong at the last look, such as `1 failed check`; empty if nothing was.
    pub problems: String,
    /// How often it has woken the agent, and how often it may.
    pub rounds: u32,
    pub most_rounds: u32,
    /// It has news that the agent has not had.
    pub holds_news: bool,
    /// Why the last look failed.
    pub trouble: Option<String>,
    /// In seconds.
    pub next_look_in: u64,
}

impl WatchRequest {
    pub fn only_reads(&self) -> bool {
        matches!(self, Self::List { .. })
    }
}
