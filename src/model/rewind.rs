//! A tab's checkpoints, and what going back to one does.

use serde::{Deserialize, Serialize};

/// The moment just before a turn, an edit, a command or a rewind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// Counts from 1, and never shifts.
    pub number: u32,
    pub kind: CheckpointKind,
    pub label: String,
    /// Unix seconds.
    pub at: u64,
    /// How many files a rewind to it would touch.
    pub files: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckpointKind {
    Turn,
    Step,
    Rewind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewind {
    pub to: u32,
    pub kind: CheckpointKind,
    pub label: String,
    pub files: Vec<FileChange>,
    /// The checkpoint that undoes it. A preview has none, nor has a rewind that changed nothing.
    pub undo: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    /// Relative to the tab's folder if it is in there. A folder's ends in `/`.
    pub path: String,
    pub change: Change,
    /// Lines that the rewind adds.
    pub added: usize,
    pub removed: usize,
    /// What else it changes, such as the mode.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// Why the file is left alone.
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Restore,
    Delete,
    Recreate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// Someone else changed it too. It is overwritten only on request.
    ChangedSince,
    /// The old or the present content is too large or cannot be read, so it is never touched.
    NotKept,
}

/// Which of a tab's changes to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Span {
    LastTurn,
    /// Counts from 1.
    Turn(u32),
    Tab,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDiff {
    pub path: String,
    /// Unified hunks without file headers, or a plain sentence where there are no lines to show.
    pub hunks: String,
}
