//! Everything that can be asked of the workspace. Over HTTP the two names that lead to a request
//! are its path, and its fields are the body: `POST /api/tab/send {"tab": "…", "text": "…"}`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::preview::PreviewRequest;
use super::session::SessionRequest;
use super::watch::WatchRequest;
use crate::model::{Arrangement, Axis, Face, McpServer, Mode, TabName};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Tab(TabRequest),
    Session(SessionRequest),
    View(ViewRequest),
    Todo(TodoRequest),
    Server(ServerRequest),
    Settings(SettingsRequest),
    Project(ProjectRequest),
    Box(BoxRequest),
    Feed(FeedRequest),
    Search(SearchRequest),
    Mcp(McpRequest),
    Rewind(RewindRequest),
    Preview(PreviewRequest),
    Watch(WatchRequest),
    Proof(ProofRequest),
    Agent(AgentRequest),
}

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

impl Request {
    pub fn from_http(path: &str, body: &[u8]) -> Result<Self, String> {
        let names = path.strip_prefix("/api/").and_then(|names| names.trim_end_matches('/').split_once('/'));
        let (group, name) =
            names.ok_or_else(|| format!("nothing is at {path}; a path looks like /api/tab/list"))?;
        let fields: Value = match body.trim_ascii() {
            [] => json!({}),
            body => serde_json::from_slice(body).map_err(|error| format!("the body is not JSON: {error}"))?,
        };
        serde_json::from_value(json!({ group: { name: fields } })).map_err(|error| format!("{path}: {error}"))
    }

    /// The path and the body.
    pub fn to_http(&self) -> serde_json::Result<(String, String)> {
        let mut path = String::from("/api");
        let mut value = serde_json::to_value(self)?;
        for _ in ["group", "name"] {
            let Some((name, inner)) = value.as_object_mut().and_then(|object| object.iter_mut().next())
            else {
                break;
            };
            path = format!("{path}/{name}");
            value = inner.take();
        }
        Ok((path, value.to_string()))
    }

    /// Such a request has nothing to store, and can be made again if a server dies before it answers.
    pub fn only_reads(&self) -> bool {
        matches!(self, Self::Watch(request) if request.only_reads())
            || matches!(self, Self::Session(request) if request.only_reads())
            || matches!(self, Self::Preview(request) if request.only_reads())
            || matches!(
                self,
                Self::Tab(
                    TabRequest::List {}
                        | TabRequest::Read { .. }
                        | TabRequest::Wait(_)
                        | TabRequest::Jobs { .. }
                ) | Self::View(ViewRequest::List {})
                    | Self::Mcp(McpRequest::List { .. })
                    | Self::Project(ProjectRequest::List { .. })
                    | Self::Box(BoxRequest::List {})
                    | Self::Feed(_)
                    | Self::Search(_)
                    | Self::Rewind(RewindRequest::List { .. } | RewindRequest::Preview { .. })
                    | Self::Todo(TodoRequest::List {})
                    | Self::Settings(SettingsRequest::List {})
                    | Self::Server(ServerRequest::Status {})
            )
    }

    /// Open or closed.
    pub fn tabs_named(&mut self) -> &mut [TabName] {
        match self {
            Self::Tab(TabRequest::Reopen { tab }) => tab.as_mut_slice(),
            other => other.open_tabs_named(),
        }
    }

    pub fn open_tabs_named(&mut self) -> &mut [TabName] {
        use TabRequest::{
            Approve, Close, Draft, Edit, Face, Mode, Model, Move, Read, Rename, Seen, Send, Stop, Switch,
            Wait, Wake, Withdraw,
        };
        match self {
            Self::Tab(Wait(wait)) => &mut wait.tabs,
            Self::Tab(
                Read { tab, .. } | Send { tab, .. } | Approve { tab, .. } | Stop { tab } | Close { tab },
            )
            | Self::Tab(Rename { tab, .. } | Mode { tab, .. } | Draft { tab, .. } | Seen { tab })
            | Self::Tab(
                Model { tab, .. }
                | Face { tab, .. }
                | Wake { tab }
                | Edit { tab }
                | Move { tab, .. }
                | Switch { tab }
                | Withdraw { tab, .. },
            )
            | Self::Rewind(
                RewindRequest::List { tab }
                | RewindRequest::Preview { tab, .. }
                | RewindRequest::Restore { tab, .. },
            )
            | Self::Tab(TabRequest::Jobs { tab } | TabRequest::StopJobs { tab, .. })
            | Self::View(ViewRequest::Show { tab } | ViewRequest::Split { tab, .. }) => {
                std::slice::from_mut(tab)
            }
            _ => &mut [],
        }
    }
}

macro_rules! groups {
    ($($group:ident($requests:ty)),+) => {$(
        impl From<$requests> for Request {
            fn from(request: $requests) -> Self {
                Self::$group(request)
            }
        }
    )+};
}

groups!(
    Session(SessionRequest),
    Proof(ProofRequest),
    Watch(WatchRequest),
    Preview(PreviewRequest),
    Tab(TabRequest),
    View(ViewRequest),
    Todo(TodoRequest),
    Server(ServerRequest),
    Settings(SettingsRequest),
    Project(ProjectRequest),
    Box(BoxRequest),
    Feed(FeedRequest),
    Search(SearchRequest),
    Mcp(McpRequest),
    Rewind(RewindRequest)
);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::TabId;

    #[test]
    fn a_request_is_a_path_and_its_fields() {
        let (path, body) = Request::from(TabRequest::Stop { tab: TabId::new(1).into() }).to_http().unwrap();
        assert_eq!((path.as_str(), body.as_str()), ("/api/tab/stop", r#"{"tab":"00000001"}"#));
        assert!(matches!(
            Request::from_http(&path, body.as_bytes()),
            Ok(Request::Tab(TabRequest::Stop { .. }))
        ));
    }

    #[test]
    fn a_misspelt_field_is_named() {
        assert!(Request::from_http("/api/tab/new", br#"{"promt":"x"}"#).unwrap_err().contains("`promt`"));
    }
}
