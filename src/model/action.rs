//! What an agent wants to do, in words that are the same for every vendor.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Paths are absolute, but may still hold `..` and symlinks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Action {
    ReadFile {
        path: PathBuf,
    },
    /// Lists or searches what is under `path`.
    Search {
        path: PathBuf,
        #[serde(default)]
        reach: Reach,
    },
    /// Creates the file, or replaces all of it.
    WriteFile {
        path: PathBuf,
        content: String,
    },
    UpdateFile {
        path: PathBuf,
        replacements: Vec<Replacement>,
    },
    /// Creates, changes, moves or deletes each of `paths` at once. `diff` is for people to read.
    Patch {
        paths: Vec<PathBuf>,
        /// Those of `paths` that it deletes or moves away.
        #[serde(default)]
        deleted: Vec<PathBuf>,
        diff: String,
    },
    RunCommand {
        command: String,
        folder: PathBuf,
    },
    FetchUrl {
        url: String,
    },
    /// Asks to leave plan mode and carry out this plan.
    LeavePlan {
        plan: String,
    },
    /// Touches nothing outside the agent itself, such as its own notes or starting a gated subagent.
    Internal,
    /// An MCP tool, named `mcp__server__tool`, or one that we do not know. `input` is its JSON.
    Other {
        name: String,
        input: String,
    },
}

/// How much a search can reveal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Names,
    /// Only files that may be read: the tool itself holds each to the rules.
    Permitted,
    /// The content of files that git does not ignore.
    Unignored,
    #[default]
    Everything,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    /// Every occurrence, rather than the first.
    pub everywhere: bool,
}

/// What a card puts to the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// Such as `Run a command` or `Edit src/main.rs`.
    pub title: String,
    pub detail: Detail,
    #[serde(default)]
    pub kind: CardKind,
    /// Why it is asked, where that is not plain.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub remark: String,
    /// The allow rules that "always" would write.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub always: Vec<String>,
    /// It also offers to raise the tab to `acceptEdits`.
    #[serde(default)]
    pub offers_edits: bool,
    /// What the agent wants to know. A card that has these takes answers rather than an approval.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub queries: Vec<Query>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CardKind {
    #[default]
    Action,
    Plan,
    /// Nothing waits for this one.
    Trust,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    pub text: String,
    /// The user may also answer in their own words.
    pub options: Vec<QueryOption>,
    /// More than one option may be chosen.
    pub multiple: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueryOption {
    pub label: String,
    pub note: String,
}

impl Question {
    pub fn new(title: impl Into<String>, detail: Detail) -> Self {
        Self {
            title: title.into(),
            detail,
            kind: CardKind::Action,
            remark: String::new(),
            always: Vec::new(),
            offers_edits: false,
            queries: Vec::new(),
        }
    }

    pub fn asking(queries: Vec<Query>) -> Self {
        let option = |option: &QueryOption| match option.note.as_str() {
            "" => format!("\n- {}", option.label),
            note => format!("\n- {}: {note}", option.label),
        };
        let wording = |query: &Query| {
            query.options.iter().map(option).fold(query.text.clone(), |text, option| text + &option)
        };
        let detail = Detail::Plain(queries.iter().map(wording).collect::<Vec<_>>().join("\n"));
        Self { queries, ..Self::new("Question", detail) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "text", rename_all = "snake_case")]
pub enum Detail {
    Plain(String),
    /// The hunks of a unified diff, without file headers.
    Diff(String),
    Markdown(String),
}

impl Detail {
    pub fn text(&self) -> &str {
        match self {
            Self::Plain(text) | Self::Diff(text) | Self::Markdown(text) => text,
        }
    }
}
