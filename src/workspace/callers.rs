//! Telling who is calling.

use rustix::process::getpid;

use super::{Conversation, Tab, Workspace};
use crate::api::link::Party;
use crate::api::{Refusal, RefusalKind};
use crate::model::TabId;
use crate::sys::descent::Descent;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// The user at a client.
    Keyboard,
    /// The user's command, from a terminal outside, or from the shell or `!` line of this tab.
    User(Option<TabId>),
    /// The agent of a tab of this box, or of another's.
    Agent(TabId),
}

impl Caller {
    pub(super) fn tab(self) -> Option<TabId> {
        match self {
            Self::Keyboard => None,
            Self::User(tab) => tab,
            Self::Agent(tab) => Some(tab),
        }
    }
}

#[derive(Clone)]
pub enum Credentials {
    /// A process of the user's own, on the Unix socket.
    Local {
        /// From the keeper.
        descent: Descent,
        token: Option<String>,
    },
    Bearer(Option<String>),
    /// Whoever could write in this tab's mailbox.
    Mailbox(TabId),
}

/// Takes as long whichever byte differs.
fn same_secret(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().zip(b.bytes()).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}

impl Workspace {
    pub fn identify(&self, credentials: &Credentials) -> Result<Caller, Refusal> {
        let unknown = |why: &str| RefusalKind::Unauthorized.because(why);
        let (descent, token) = match credentials {
            Credentials::Local { descent, token } => (*descent, token),
            Credentials::Mailbox(tab) => {
                let caller = self.tabs.get(*tab).map(|tab| Caller::Agent(tab.id));
                return caller.ok_or_else(|| unknown("this mailbox's tab has been closed"));
            }
            Credentials::Bearer(token) => {
                return self
                    .bearer(token)
                    .ok_or_else(|| unknown("send a tab's VCODE_TOKEN as `Authorization: Bearer`"));
            }
        };
        let by_token = self.bearer(token);
        let child = match descent {
            Descent::Through(child) if child != getpid() => child,
            // What the server runs itself, it runs for the user: their hooks.
            Descent::Through(_) | Descent::Unrelated => return Ok(by_token.unwrap_or(Caller::User(None))),
            Descent::Unknown => return Err(unknown("the caller has gone")),
        };
        let is_warden_of = |tab: &&Tab| tab.conversation().and_then(Conversation::warden) == Some(child);
        let agent = self.tabs.iter().find(is_warden_of).map(|tab| Caller::Agent(tab.id));
        // An agent that the user started by hand with a tab's token is still that tab's agent.
        let shell = self.terminals.tab_with(child).map(|tab| by_token.unwrap_or(Caller::User(Some(tab))));
        // The keeper's word of a new child can arrive after the child's first call.
        let newborn =
            by_token.filter(|caller| matches!(caller, Caller::Agent(_)) || self.terminals.any_starting());
        agent
            .or(shell)
            .or(newborn)
            .ok_or_else(|| unknown("this process belongs to a tab that has been closed"))
    }

    fn bearer(&self, token: &Option<String>) -> Option<Caller> {
        let token = token.as_deref()?;
        self.tabs.iter().find_map(|tab| {
            let as_agent = same_secret(token, &tab.agent_token).then_some(Caller::Agent(tab.id));
            as_agent.or(same_secret(token, &tab.user_token).then_some(Caller::User(Some(tab.id))))
        })
    }

    /// `None` for the user.
    pub(super) fn party(&self, caller: Caller) -> Option<Party> {
        let Caller::Agent(id) = caller else { return None };
        let Some(tab) = self.tabs.record(id) else { return self.boxes.guests.get(&id).cloned() };
        Some(Party {
            id,
            title: tab.title.clone(),
            agent: tab.conversation().map(Conversation::agent).unwrap_or_default().into(),
            mode: tab.mode(),
            is_commander: tab.is_commander(),
            depth: tab.depth,
            since_user: tab.conversation().and_then(Conversation::since_user),
            awaited_by: self.waits.waiting_for(id),
            project: tab.project,
            box_name: None,
        })
    }
}
