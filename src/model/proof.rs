//! What an agent offers to show that its work is done, and how far that stands up.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::text;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    pub base: String,
    /// All that differs from the merge base, committed or not.
    pub files: Vec<ProvenFile>,
    pub shots: Vec<PathBuf>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProvenFile {
    pub path: String,
    pub added: usize,
    pub removed: usize,
    /// Unified hunks without file headers, or a sentence on why there are none.
    pub hunks: String,
    #[serde(default)]
    pub fate: Fate,
    #[serde(default)]
    pub is_binary: bool,
    #[serde(default)]
    pub has_new_mode: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    #[default]
    Edited,
    New,
    Deleted,
    Renamed {
        from: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub command: String,
    /// In the agent's words.
    pub result: String,
    pub claim: Claim,
    /// It tells of a failing run before the change too.
    pub has_before: bool,
    pub evidence: Evidence,
    /// It is not seen because its line leaves open whether it ran, or whether it was what failed.
    #[serde(default)]
    pub must_run_alone: bool,
}

/// What a result says of the final run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    Passed,
    Failed,
    Unclear,
}

/// How a check compares with the commands that the tab really ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Seen,
    /// It ran, in a line that would not have shown its failure.
    StatusHidden,
    /// Files have changed since it ran.
    Stale,
    NotSeen,
    /// It is not said to have failed, and exited with an error.
    Contradicted,
}

impl ProvenFile {
    pub fn old_name(&self) -> Option<&str> {
        match &self.fate {
            Fate::Renamed { from } => Some(from),
            _ => None,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.old_name())
    }

    /// Lines added and removed, unless there are none and the note says why.
    pub fn counts(&self) -> Option<(usize, usize)> {
        (self.added + self.removed > 0 || self.note().is_none()).then_some((self.added, self.removed))
    }

    /// What the counts do not say, such as `binary, new`. A rename comes last, for its old name to follow.
    pub fn note(&self) -> Option<String> {
        let fate = match self.fate {
            Fate::Edited => None,
            Fate::New => Some("new"),
            Fate::Deleted => Some("deleted"),
            Fate::Renamed { .. } => Some("renamed"),
        };
        let parts = [self.is_binary.then_some("binary"), self.has_new_mode.then_some("mode changed"), fate];
        Some(Vec::from_iter(parts.into_iter().flatten()).join(", ")).filter(|note| !note.is_empty())
    }
}

impl Claim {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unclear => "unclear",
        }
    }
}

impl Evidence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Seen => "seen",
            Self::StatusHidden => "seen, status hidden",
            Self::Stale => "stale",
            Self::NotSeen => "not seen",
            Self::Contradicted => "contradicted",
        }
    }
}

impl Check {
    /// A tick only for a pass that was seen.
    pub fn glyph(&self) -> &'static str {
        match (self.claim, self.evidence) {
            (Claim::Failed, _) | (_, Evidence::Contradicted) => "✗",
            (Claim::Passed, Evidence::Seen) => "✓",
            _ => "?",
        }
    }
}

impl Proof {
    /// Such as `3 files, +10 −2 from main`.
    pub fn summary(&self) -> String {
        let sum = |count: fn(&ProvenFile) -> usize| self.files.iter().map(count).sum::<usize>();
        let (added, removed) = (sum(|file| file.added), sum(|file| file.removed));
        format!("{}, +{added} −{removed} from {}", text::counted(self.files.len(), "file"), self.base)
    }
}
