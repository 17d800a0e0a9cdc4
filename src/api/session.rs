//! Requests about this box's conversations, whether their tabs are open or closed.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{TabInfo, TabName};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SessionRequest {
    /// The one last used comes first. With a folder, only those of its project.
    List {
        folder: Option<PathBuf>,
    },
    Find {
        tab: TabName,
    },
    /// Reopens it if it is closed, and leaves the screen alone.
    Resume {
        tab: TabName,
    },
    /// Reopens it if it is closed, shows it, and makes it the one last used.
    Switch {
        tab: TabName,
    },
    Delete {
        tab: TabName,
    },
}

impl SessionRequest {
    pub fn only_reads(&self) -> bool {
        matches!(self, Self::List { .. } | Self::Find { .. })
    }

    pub fn tab_mut(&mut self) -> Option<&mut TabName> {
        match self {
            Self::List { .. } => None,
            Self::Find { tab } | Self::Resume { tab } | Self::Switch { tab } | Self::Delete { tab } => {
                Some(tab)
            }
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SessionInfo {
    #[serde(flatten)]
    pub tab: TabInfo,
    pub closed: bool,
    /// When it last ended a turn or needed the user, in seconds since 1970.
    pub active_at: Option<u64>,
}
