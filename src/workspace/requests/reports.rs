//! Describing the workspace to callers.

use super::Carried;
use crate::api::{
    BoxInfo, CardInfo, Reading, Refusal, Reply, Request, ServerInfo, SettingsRequest, TabInfo, TabRequest,
};
use crate::model::{Depth, TabId};
use crate::workspace::host::OUTDATED;
use crate::workspace::{Conversation, Tab, Workspace};

/// What `tab read` gives when no number is named.
const USUAL_MESSAGES: usize = 20;
const USUAL_LINES: usize = 200;

impl Workspace {
    pub(super) fn tab_reply(&self, id: TabId) -> Result<Reply, Refusal> {
        Ok(Reply::Tab(Box::new(self.tab_info(self.tabs.find(&id.into())?))))
    }

    /// The tabs in this box's strips, which the Commander is not.
    pub(in crate::workspace) fn own_tabs(&self) -> Vec<TabInfo> {
        let own = self.tabs.iter().filter(|tab| !tab.is_commander() && tab.remote.is_none());
        own.map(|tab| self.tab_info(tab)).collect()
    }

    pub(super) fn tab_list(&self) -> Vec<TabInfo> {
        self.own_tabs().into_iter().chain(self.remote_tabs().cloned()).collect()
    }

    pub(in crate::workspace) fn tab_info(&self, tab: &Tab) -> TabInfo {
        let conversation = tab.conversation();
        TabInfo {
            id: tab.id,
            address: tab.address(),
            title: tab.title.clone(),
            project: self.project_name(tab),
            folder: tab.folder.clone(),
            branch: tab.branch.clone(),
            agent: conversation.map_or("shell", Conversation::agent).into(),
            model: conversation.and_then(Conversation::model).map(Into::into),
            mode: conversation.map(Conversation::mode),
            effort: conversation.and_then(Conversation::effort).map(Into::into),
            face: conversation.map(Conversation::face),
            asleep: conversation.is_some_and(Conversation::is_asleep),
            usage: conversation.map(Conversation::usage).unwrap_or_default(),
            status: tab.status(),
            box_name: self.host.box_name.clone(),
            unread: conversation.is_some_and(Conversation::is_unread),
            queued: conversation.map_or(0, |conversation| conversation.queue().len()),
            background: conversation.map_or(0, |conversation| conversation.background().len()),
            opened_by: tab.opened_by,
        }
    }

    pub(super) fn read(&mut self, id: TabId, last: Option<usize>) -> Result<Carried, Refusal> {
        Carried::with_past(
            self,
            (id, Depth::over_messages(last.unwrap_or(USUAL_MESSAGES))),
            move |workspace| Ok(Reply::Reading(workspace.reading(workspace.tabs.find(&id.into())?, last))),
        )
    }

    fn reading(&self, tab: &Tab, last: Option<usize>) -> Reading {
        // An agent without our hooks tells us nothing, so its screen is all that there is to read.
        let Some(conversation) =
            tab.conversation().filter(|open| open.is_gated() || open.terminal().is_none())
        else {
            let text = tab
                .conversation()
                .map_or(tab.shell, Conversation::terminal)
                .and_then(|child| self.terminals.get(child))
                .map(|pty| pty.terminal().text(last.unwrap_or(USUAL_LINES)));
            return Reading::Terminal { text: text.unwrap_or_default() };
        };
        let transcript = conversation.transcript();
        Reading::Transcript {
            agent: conversation.agent_label().into(),
            status: conversation.status(),
            items: transcript
                .last_messages(last.unwrap_or(USUAL_MESSAGES))
                .unwrap_or(transcript.held())
                .to_vec(),
            queued: conversation.queue().iter().map(|message| message.text.clone()).collect(),
            card: conversation.card().map(|(id, question)| CardInfo { id, question: question.clone() }),
        }
    }

    /// What may make the answer to this request other than its caller expects.
    pub fn warnings_for(&self, request: &Request) -> Vec<String> {
        match request {
            Request::Tab(TabRequest::New(_)) | Request::Settings(SettingsRequest::List {}) => {
                self.server_info().problems
            }
            Request::Tab(TabRequest::List {}) | Request::Feed(_) => {
                let left_out = |down: BoxInfo| {
                    format!(
                        "box {} is left out: {}",
                        down.name,
                        down.trouble.as_deref().unwrap_or("it is still connecting")
                    )
                };
                self.boxes().into_iter().filter(|each| !each.is_up).map(left_out).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn server_info(&self) -> ServerInfo {
        ServerInfo {
            pid: std::process::id(),
            keeper_pid: std::os::unix::process::parent_id(),
            version: env!("CARGO_PKG_VERSION").into(),
            home: self.host.paths.root().into(),
            api: self.host.api_url.clone(),
            tabs: self.strips().values().map(Vec::len).sum(),
            problems: self
                .host
                .config
                .problems
                .iter()
                .cloned()
                .chain(self.store_trouble().map(Into::into))
                .chain(self.store_damage().map(Into::into))
                .chain(self.notify_failure.clone())
                .chain(self.host.is_outdated.then(|| OUTDATED.into()))
                .collect(),
        }
    }
}
