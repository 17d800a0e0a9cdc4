//! The groups of requests that are too small for a file of their own.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Arrangement, Axis, McpServer, TabName};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ViewRequest {
    Show {
        tab: TabName,
    },
    Split {
        direction: Axis,
        tab: TabName,
    },
    /// Closes the focused pane. Its tab stays open.
    Close {},
    List {},
    /// Records what the client last used shows.
    Save {
        arrangement: Arrangement,
    },
    /// Keeps what is typed on a project's empty page.
    Draft {
        text: String,
    },
}

/// Each acts on the caller's own tab.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum TodoRequest {
    Add { steps: Vec<String> },
    Next { note: Option<String> },
    List {},
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ServerRequest {
    Status {},
    Stop {},
    Restart {},
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SettingsRequest {
    List {},
    /// Has the credentials read again. It comes before a login too, since an agent is refused it.
    SignIn {},
    /// An empty value gives back the default.
    Set {
        name: String,
        value: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ProjectRequest {
    List {
        #[serde(rename = "box")]
        box_name: Option<String>,
    },
    /// New tabs start in the first folder, whose name the project takes if it is given none.
    Add {
        name: Option<String>,
        folders: Vec<PathBuf>,
    },
    Edit {
        project: String,
        name: Option<String>,
        #[serde(default)]
        add: Vec<PathBuf>,
        #[serde(default)]
        remove: Vec<PathBuf>,
    },
    /// Forgets it. No file is touched.
    Remove {
        project: String,
    },
    /// Trusts all that the folder's repository holds now.
    Trust {
        folder: PathBuf,
    },
    Distrust {
        folder: PathBuf,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum BoxRequest {
    List {},
    /// Answered once the first attempt to connect has ended.
    Add(BoxRecord),
    Remove {
        name: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoxRecord {
    pub name: String,
    /// As `ssh` takes it.
    pub destination: String,
    /// How to run VCode there, if not as `vcode`.
    pub command: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum FeedRequest {
    Read { last: Option<usize> },
    Inbox {},
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SearchRequest {
    /// The newest messages that hold all of the words.
    Text {
        text: String,
        #[serde(default = "usual_hits")]
        most: usize,
    },
}

fn usual_hits() -> usize {
    50
}

/// `folder` is where the caller is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum McpRequest {
    List {
        folder: PathBuf,
        /// Start each server, to ask for its tools.
        #[serde(default)]
        tools: bool,
    },
    Add {
        folder: PathBuf,
        /// In the repository's file rather than the user's own.
        #[serde(default)]
        shared: bool,
        name: String,
        server: McpServer,
    },
    Remove {
        folder: PathBuf,
        #[serde(default)]
        shared: bool,
        name: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum RewindRequest {
    List {
        tab: TabName,
    },
    Preview {
        tab: TabName,
        to: u32,
    },
    Restore {
        tab: TabName,
        to: u32,
        /// Also files that someone else has changed since.
        #[serde(default)]
        overwrite: bool,
    },
}

/// For the caller's own tab.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ProofRequest {
    Make {
        /// Where the work is.
        folder: PathBuf,
        base: String,
        #[serde(default)]
        shots: Vec<PathBuf>,
        /// Each as `COMMAND: RESULT`.
        #[serde(default)]
        checks: Vec<String>,
    },
}

/// What a vendor's hook or plug-in asks on behalf of the caller's own tab.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum AgentRequest {
    /// Answered with what the driver wants the hook to print. The same `id` again gets the same answer.
    Hook { id: String, event: String, payload: Value },
}
