//! How much an agent may do without asking.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Ordered by power: a tab that an agent opens never ranks above its opener.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum Mode {
    Plan,
    #[default]
    Ask,
    AcceptEdits,
    Full,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Plan, Self::Ask, Self::AcceptEdits, Self::Full];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Ask => "ask",
            Self::AcceptEdits => "acceptEdits",
            Self::Full => "full",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Plan => "looks, and changes nothing",
            Self::Ask => "asks before edits and commands",
            Self::AcceptEdits => "edits freely, asks before commands",
            Self::Full => "never asks",
        }
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.trim().to_lowercase().replace(['-', '_'], "").as_str() {
            "plan" => Ok(Self::Plan),
            "ask" | "default" => Ok(Self::Ask),
            "acceptedits" => Ok(Self::AcceptEdits),
            "full" | "bypass" => Ok(Self::Full),
            _ => Err(format!("`{name}` is not a permission mode; use plan, ask, acceptEdits or full")),
        }
    }
}

impl TryFrom<String> for Mode {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<Mode> for &str {
    fn from(mode: Mode) -> Self {
        mode.name()
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
