//! What an agent may ask of VCode. The rule behind it all: a tab never gains power through another.

use super::{Caller, Conversation, Tab, Workspace};
use crate::api::link::Party;
use crate::api::session::SessionRequest;
use crate::api::{
    BoxRequest, Decision, McpRequest, NewTab, ProjectRequest, Refusal, RefusalKind, Request, RewindRequest,
    ServerRequest, SettingsRequest, TabName, TabRequest, ViewRequest,
};
use crate::model::{Detail, Mode, Question};

const CLIENTS_ONLY: &str = "only the user's own screen may ask that";

fn opened(me: &Party, tab: &Tab) -> bool {
    me.is_commander || tab.opened_by == Some(me.id)
}

pub(super) fn reaches(me: &Party, tab: &Tab) -> bool {
    tab.conversation.is_some() && (opened(me, tab) || (me.project.is_some() && tab.project == me.project))
}

impl Workspace {
    /// The card that the caller's own tab must put to the user first, if any.
    pub(super) fn concern(&self, caller: Caller, request: &Request) -> Result<Option<Question>, Refusal> {
        let me = &match (caller, self.party(caller)) {
            (_, Some(party)) => party,
            (Caller::Agent(_), None) => return Err(forbidden("this agent's tab is not known")),
            (_, None) => return Ok(None),
        };
        let folders = |folders: &[std::path::PathBuf]| {
            Vec::from_iter(folders.iter().map(|each| each.to_string_lossy())).join(", ")
        };
        let concern = match request {
            Request::Tab(request) => self.tab_concern(me, request)?,
            Request::Session(SessionRequest::List { .. } | SessionRequest::Find { .. }) => None,
            Request::Session(SessionRequest::Resume { tab } | SessionRequest::Switch { tab }) => {
                let tab = self.tabs.find_session(tab)?;
                tab.closed.map(|_| card(&format!("tab reopen {}", described(tab)), "Open it again"))
            }
            // Nothing undoes it, so it is asked for in every mode.
            Request::Session(SessionRequest::Delete { tab }) => {
                let title = format!("delete {}", described(self.tabs.find_session(tab)?));
                return Ok(Some(card(&title, "Delete its messages and checkpoints, for good")));
            }
            Request::View(ViewRequest::Save { .. } | ViewRequest::Draft { .. }) => {
                return Err(forbidden(CLIENTS_ONLY));
            }
            Request::View(_)
            | Request::Todo(_)
            | Request::Proof(_)
            | Request::Watch(_)
            | Request::Preview(_)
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
            Request::Search(_)
            | Request::Project(ProjectRequest::List { .. })
            | Request::Box(BoxRequest::List {}) => None,
            Request::Feed(_) => {
                (!me.is_commander).then(|| card("feed", "Read the news of every project's tabs"))
            }
            Request::Box(BoxRequest::Add(new)) => {
                let command = new.command.as_deref().unwrap_or("vcode");
                Some(card(
                    &format!("box add {}", new.name),
                    &format!("Connect to {} as you, and run: {command}", new.destination),
                ))
            }
            Request::Box(BoxRequest::Remove { name }) => Some(card("box remove", name)),
            Request::Project(ProjectRequest::Add { folders: new, .. }) => {
                Some(card("project add", &format!("Let agents read freely in {}", folders(new))))
            }
            Request::Project(ProjectRequest::Edit { project, name, add, remove }) => {
                let changes = [
                    ("Call it", name.clone().unwrap_or_default()),
                    ("Let its agents read freely in", folders(add)),
                    ("Take out", folders(remove)),
                ];
                let changes = changes
                    .iter()
                    .filter(|(_, what)| !what.is_empty())
                    .map(|(verb, what)| format!("{verb} {what}\n"));
                Some(card(&format!("project edit {project}"), &changes.collect::<String>()))
            }
            Request::Project(ProjectRequest::Remove { project }) => Some(card("project remove", project)),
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
            Request::Settings(SettingsRequest::SignIn {}) => {
                return Err(forbidden("only the user signs in or out"));
            }
            Request::Settings(SettingsRequest::Set { name, value }) => {
                Some(card(&format!("settings set {name}"), value))
            }
            Request::Server(ServerRequest::Stop {}) => {
                Some(card("server stop", "Stop the server, which ends every tab's processes"))
            }
            Request::Server(ServerRequest::Restart {}) => Some(card("server restart", "Restart the server")),
        };
        Ok(self.resumption(me, request)?.or(concern.filter(|_| me.mode < Mode::Full)))
    }

    /// Whoever stopped a tab meant it, so in no mode does an agent start it again on its own account.
    fn resumption(&self, me: &Party, request: &Request) -> Result<Option<Question>, Refusal> {
        let Request::Tab(TabRequest::Send { tab, text, .. }) = request else { return Ok(None) };
        let tab = self.tabs.find(tab)?;
        let stop = tab.conversation().and_then(Conversation::since_stop);
        let is_unasked = stop.is_some_and(|stop| me.since_user.is_none_or(|spoke| spoke > stop));
        let remark = "that tab was stopped, and you have not spoken to this one since".into();
        Ok(is_unasked.then(|| Question { remark, ..card(&format!("tab send {}", described(tab)), text) }))
    }

    /// What is not routine about a request, as a card would put it.
    fn tab_concern(&self, me: &Party, request: &TabRequest) -> Result<Option<Question>, Refusal> {
        let find = |name: &TabName| self.tabs.find(name);
        let (opened, reaches) = (|tab: &Tab| opened(me, tab), |tab: &Tab| reaches(me, tab));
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
                let beyond: Vec<_> = tabs.into_iter().filter(|tab| !reaches(tab)).map(Tab::title).collect();
                (!beyond.is_empty())
                    .then(|| card("tab wait", &format!("Read the replies of: {}", beyond.join(", "))))
            }
            TabRequest::Send { tab, text, .. } => {
                let tab = find(tab)?;
                unless(reaches(tab) && tab.mode() <= me.mode, "send", tab, text)
            }
            TabRequest::Jobs { tab } => {
                let tab = find(tab)?;
                unless(reaches(tab), "jobs", tab, "List what it has left running")
            }
            TabRequest::StopJobs { tab, .. } => {
                let tab = find(tab)?;
                unless(tab.id == me.id || opened(tab), "jobs --stop", tab, "End what it has left running")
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

    fn opening_concern(&self, me: &Party, new: &NewTab) -> Result<Option<Question>, Refusal> {
        if let Some(mode) = new.mode.filter(|mode| *mode > me.mode) {
            return Err(forbidden(&format!("a tab at {} cannot open one at {mode}", me.mode)));
        }
        let folder = new
            .folder
            .as_ref()
            .map(|folder| super::projects::resolve_folder(&self.host.paths.expand(folder)))
            .transpose()?;
        let outside = folder.filter(|folder| self.projects.holding(folder).is_none());
        let prompt = new.prompt.as_deref().unwrap_or_default();
        let abroad =
            (me.box_name.is_some() && !me.is_commander).then(|| format!(" on {}", self.host.box_name));
        let place =
            outside.map(|folder| format!(" in {}, which is in no project", folder.display())).or(abroad);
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
