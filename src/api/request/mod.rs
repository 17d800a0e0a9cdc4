//! Everything that can be asked of the workspace. Over HTTP the two names that lead to a request
//! are its path, and its fields are the body: `POST /api/tab/send {"tab": "…", "text": "…"}`.

mod groups;
mod tab;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::groups::*;
pub use self::tab::*;
use super::preview::PreviewRequest;
use super::session::SessionRequest;
use super::watch::WatchRequest;
use crate::model::TabName;

macro_rules! groups {
    ($($group:ident($requests:ty)),+) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Request {
            $($group($requests)),+
        }

        $(impl From<$requests> for Request {
            fn from(request: $requests) -> Self {
                Self::$group(request)
            }
        })+
    };
}

groups!(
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
    Agent(AgentRequest)
);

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
