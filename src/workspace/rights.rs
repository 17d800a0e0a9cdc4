//! Who is calling, and what they may ask. The rule behind it all: a tab never gains power through another.

use rustix::process::{Pid, getpid, getppid};

use super::{Conversation, Tab, Workspace};
use crate::api::{
    Decision, McpRequest, NewTab, ProjectRequest, Refusal, RefusalKind, Request, RewindRequest,
    ServerRequest, SettingsRequest, TabName, TabRequest, ViewRequest,
};
use crate::model::{Detail, Mode, Question, TabId};
use crate::sys::process;

const CLIENTS_ONLY: &str = "only the user's own screen may ask that";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// The user at a client.
    Keyboard,
    /// The user's command, from a terminal outside, or from the shell or `!` line of this tab.
    User(Option<TabId>),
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
        pid: Option<Pid>,
        token: Option<String>,
    },
    Bearer(Option<String>),
    /// Whoever could write in this tab's mailbox.
    Mailbox(TabId),
}

pub(super) enum Permission {
    Granted,
    /// The caller's own tab must put this to the user.
    NeedsCard(Question),
}

/// Takes as long whichever byte differs.
fn same_secret(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().zip(b.bytes()).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}

impl Workspace {
    pub fn identify(&self, credentials: &Credentials) -> Result<Caller, Refusal> {
        let unknown = |why: &str| RefusalKind::Unauthorized.because(why);
        let (pid, token) = match credentials {
            Credentials::Local { pid, token } => (*pid, token),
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
        let lineage =
            pid.map_or(Some(Vec::new()), process::lineage).ok_or_else(|| unknown("the caller has gone"))?;
        let Some(&[child, _]) = lineage.array_windows().find(|[_, parent]| Some(*parent) == getppid()) else {
            return Ok(by_token.unwrap_or(Caller::User(None)));
        };
        // What the server runs itself, it runs for the user: their hooks.
        if child == getpid() {
            return Ok(by_token.unwrap_or(Caller::User(None)));
        }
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

    pub(super) fn permission(&self, caller: Caller, request: &Request) -> Result<Permission, Refusal> {
        let Caller::Agent(id) = caller else { return Ok(Permission::Granted) };
        let me = self.tabs.find(&id.into())?;
        let concern = match request {
            Request::Tab(request) => self.tab_concern(me, request)?,
            Request::View(ViewRequest::Save { .. } | ViewRequest::Draft { .. }) => {
                return Err(forbidden(CLIENTS_ONLY));
            }
            Request::View(_)
            | Request::Todo(_)
            | Request::Agent(_)
            | Request::Server(ServerRequest::Status {}) => None,
            Request::Settings(SettingsRequest::List {}) | Request::Mcp(McpRequest::List { .. }) => None,
            Request::Mcp(McpRequest::Add { name, server, .. }) => {
                let env: String =
                    server.env.iter().map(|(name, value)| format!("\n{name}={value}")).collect();
                Some(card(
                    &format!("mcp add {name}: run this for every agent"),
                    &(server.command_line() + &env),
                ))
            }
            Request::Mcp(McpRequest::Remove { name, .. }) => Some(card("mcp remove", name)),
            Request::Project(ProjectRequest::Trust { folder }) => Some(card(
                "project trust",
                &format!("Let the hooks, allow rules and MCP servers of {} take effect", folder.display()),
            )),
            Request::Project(ProjectRequest::Distrust { folder }) => {
                Some(card("project trust --revoke", &folder.to_string_lossy()))
            }
            Request::Rewind(RewindRequest::List { tab } | RewindRequest::Preview { tab, .. }) => {
                self.tab_concern(me, &TabRequest::Read { tab: tab.clone(), last: None })?
            }
            Request::Rewind(RewindRequest::Restore { tab, to, overwrite }) => {
                let others = if *overwrite { ", even those that others have changed since" } else { "" };
                let detail = format!("Put its files back to checkpoint {to}{others}");
                Some(card(&format!("rewind {}", described(self.tabs.find(tab)?)), &detail))
            }
            Request::Settings(SettingsRequest::Set { name, value }) => {
                Some(card(&format!("settings set {name}"), value))
            }
            Request::Server(ServerRequest::Stop {}) => {
                Some(card("server stop", "Stop the server, which ends every tab's processes"))
            }
            Request::Server(ServerRequest::Restart {}) => Some(card("server restart", "Restart the server")),
        };
        Ok(concern.filter(|_| me.mode() < Mode::Full).map_or(Permission::Granted, Permission::NeedsCard))
    }

    /// What is not routine about a request, as a card would put it.
    fn tab_concern(&self, me: &Tab, request: &TabRequest) -> Result<Option<Question>, Refusal> {
        let find = |name: &TabName| self.tabs.find(name);
        let opened = |tab: &Tab| me.is_commander() || tab.opened_by == Some(me.id);
        let reaches = |tab: &Tab| tab.conversation.is_some() && (opened(tab) || tab.project == me.project);
        let unless = |routine: bool, verb: &str, tab: &Tab, detail: &str| {
            (!routine).then(|| card(&format!("tab {verb} {}", described(tab)), detail))
        };
        Ok(match request {
            TabRequest::List {} | TabRequest::Move { .. } | TabRequest::Commander {} => None,
            TabRequest::New(new) => self.opening_concern(me, new)?,
            TabRequest::Read { tab, .. } => {
                let tab = find(tab)?;
                unless(reaches(tab), "read", tab, "Read a shell, or a tab of another project")
            }
            TabRequest::Wait(wait) => {
                let tabs = wait.tabs.iter().map(find).collect::<Result<Vec<_>, _>>()?;
                if tabs.iter().any(|tab| tab.id == me.id) {
                    return Err(RefusalKind::Invalid.because("a tab cannot wait for itself"));
                }
                let beyond: Vec<_> = tabs.into_iter().filter(|tab| !reaches(tab)).map(Tab::title).collect();
                (!beyond.is_empty())
                    .then(|| card("tab wait", &format!("Read the replies of: {}", beyond.join(", "))))
            }
            TabRequest::Send { tab, text, .. } => {
                let tab = find(tab)?;
                unless(reaches(tab) && tab.mode() <= me.mode(), "send", tab, text)
            }
            TabRequest::Stop { tab } => {
                let tab = find(tab)?;
                unless(opened(tab) && reaches(tab), "stop", tab, "Stop what it is doing")
            }
            TabRequest::Rename { tab, title } => {
                let tab = find(tab)?;
                unless(tab.id == me.id || opened(tab), "rename", tab, title)
            }
            TabRequest::Close { tab } => {
                unless(false, "close", find(tab)?, "Close it, and end its processes")
            }
            TabRequest::Reopen { tab } => {
                unless(false, "reopen", self.tabs.find_closed(tab.as_ref())?, "Open it again")
            }
            TabRequest::Mode { tab, mode } => {
                unless(false, "mode", find(tab)?, &format!("Set it to {mode}: {}", mode.meaning()))
            }
            TabRequest::Model { tab, model, effort } => {
                let (tab, choice) =
                    (find(tab)?, [model, effort].into_iter().flatten().cloned().collect::<Vec<_>>());
                unless(opened(tab), "model", tab, &choice.join(" "))
            }
            TabRequest::Face { tab, .. } => {
                unless(false, "face", find(tab)?, "Restart its agent in the other face")
            }
            TabRequest::Approve { tab, card, decision } => {
                let tab = find(tab)?;
                if tab.id == me.id || !opened(tab) {
                    return Err(forbidden(
                        "only the user, the Commander or the tab that opened a tab answers its cards",
                    ));
                }
                let (_, theirs) = super::requests::open_card(tab, *card)?;
                let verb = match decision {
                    Decision::Once => "approve",
                    Decision::Always => &format!("approve --always {}", theirs.always.join(" ")),
                    Decision::Edits => "approve --edits",
                    Decision::Deny { .. } => "approve --deny",
                    Decision::Answer(answers) => {
                        &format!("approve --answer {:?}", answers.concat().join("; "))
                    }
                };
                let title = format!("tab {verb} {}: {}", described(tab), theirs.title);
                Some(Question::new(title, theirs.detail.clone()))
            }
            TabRequest::Draft { .. }
            | TabRequest::Switch { .. }
            | TabRequest::Edit { .. }
            | TabRequest::Seen { .. }
            | TabRequest::Wake { .. }
            | TabRequest::Withdraw { .. } => return Err(forbidden(CLIENTS_ONLY)),
        })
    }

    fn opening_concern(&self, me: &Tab, new: &NewTab) -> Result<Option<Question>, Refusal> {
        if let Some(mode) = new.mode.filter(|mode| *mode > me.mode()) {
            return Err(forbidden(&format!("a tab at {} cannot open one at {mode}", me.mode())));
        }
        let folder = new.folder.as_deref().map(super::projects::resolve_folder).transpose()?;
        let outside = folder.filter(|folder| self.projects.holding(folder).is_none());
        let prompt = new.prompt.as_deref().unwrap_or_default();
        let place = outside.map(|folder| format!(" in {}, which is in no project", folder.display()));
        Ok(match place {
            _ if new.shell && new.prompt.is_some() => Some(card(
                &format!("tab new: run this in a shell, as you{}", place.unwrap_or_default()),
                prompt,
            )),
            place => place.map(|place| card(&format!("tab new{place}"), prompt)),
        })
    }
}

/// A title is an agent's to choose, so what the tab is comes first.
fn described(tab: &Tab) -> String {
    match tab.conversation() {
        Some(_) => format!("{} ({}) {}", tab.id, tab.mode(), tab.title),
        None => format!("{} (a shell, which runs as you) {}", tab.id, tab.title),
    }
}

fn card(title: &str, detail: &str) -> Question {
    Question::new(title, Detail::Plain(detail.into()))
}

fn forbidden(why: &str) -> Refusal {
    RefusalKind::Forbidden.because(why)
}
