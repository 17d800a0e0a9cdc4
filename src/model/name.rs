//! What people and scripts call a tab.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::TabId;

/// An id, a unique start of one, a title, or `commander`; for a tab on another box, after `NAME:`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TabName(pub String);

impl TabName {
    pub fn commander() -> Self {
        Self("commander".into())
    }

    pub fn is_commander(&self) -> bool {
        self.0.eq_ignore_ascii_case("commander")
    }

    pub fn on(&self, box_name: &str) -> Self {
        Self(format!("{box_name}:{self}"))
    }

    /// What would be its box and its name there. A title may hold a colon too.
    pub fn parts(&self) -> Option<(&str, Self)> {
        self.0.split_once(':').map(|(box_name, name)| (box_name, Self(name.into())))
    }
}

impl From<TabId> for TabName {
    fn from(id: TabId) -> Self {
        Self(id.to_string())
    }
}

impl From<String> for TabName {
    fn from(name: String) -> Self {
        Self(name)
    }
}

impl fmt::Display for TabName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
