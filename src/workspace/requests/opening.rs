//! Opening, closing and reopening tabs.

use std::path::{Path, PathBuf};

use super::{Carried, invalid};
use crate::agents::Agent;
use crate::api::link::Party;
use crate::api::{NewTab, Refusal, RefusalKind, Reply, TabName};
use crate::model::{Depth, Face, Mode, Project, ProjectId, TabId, Transcript};
use crate::toolkit::worktree::Worktree;
use crate::workspace::conversation::Settings;
use crate::workspace::journal::Urgency;
use crate::workspace::projects::resolve_folder;
use crate::workspace::{Caller, Conversation, Pty, Tab, Workspace};

const MOST_TABS: usize = 500;
/// Of tabs that agents have opened: by one, by all, and in a chain from the user.
const MOST_OPENED_BY_ONE: usize = 64;
const MOST_OPENED_BY_AGENTS: usize = 128;
const DEEPEST: u8 = 3;

impl Workspace {
    pub(super) fn open_tab(
        &mut self,
        caller: Caller,
        new: NewTab,
        worktree: Option<Worktree>,
    ) -> Result<TabId, Refusal> {
        self.check_room()?;
        let party = self.party(caller);
        let opener = party.as_ref();
        opener.map_or(Ok(()), |opener| self.check_brood(opener))?;
        let (placeholder, conversation) = if new.shell {
            let shell = self.host.shell().map_err(invalid)?;
            (shell.file_name().unwrap_or_default().to_string_lossy().into_owned(), None)
        } else {
            let agent = self.choose_agent(new.agent.as_deref())?;
            let usual = self.host.config.settings.mode_for(&agent.name);
            let mode = new.mode.unwrap_or(opener.map_or(usual, |opener| opener.mode.min(usual)));
            self.check_effort(&agent.name, new.effort.as_deref())?;
            let face = if new.terminal { Face::Terminal } else { agent.first_face() };
            let chosen = |choice: &Option<String>| choice.clone().filter(|choice| choice != "default");
            let settings = Settings {
                model: chosen(&new.model),
                effort: chosen(&new.effort),
                ..Settings::new(agent, face, mode).map_err(invalid)?
            };
            if opener.is_some_and(|opener| !settings.gated && opener.mode < Mode::Full) {
                let why = format!(
                    "VCode cannot gate {}, so it ranks as full, and only a tab at full may open it",
                    agent.label
                );
                return Err(RefusalKind::Forbidden.because(why));
            }
            (agent.label.clone(), Some(Conversation::new(settings)))
        };
        let opened_by = opener.map(|opener| opener.id);
        let depth = opener.map_or(0, |opener| opener.depth + 1);
        let (project, folder) = self.place(caller, &new)?;
        let id = self.tabs.unused_id();
        let mut tab = Tab {
            conversation,
            opened_by,
            depth,
            worktree,
            ..Tab::new(id, Some(project), &placeholder, folder)
        };
        tab.entitle(new.title.as_deref().unwrap_or_default());
        self.restrip(id, |tabs| tabs.add(tab));
        let started = if new.shell { self.start_shell(id).map_err(invalid) } else { Ok(()) };
        let prompt = new.prompt.filter(|prompt| !prompt.trim().is_empty());
        if prompt.is_some() {
            self.hold_first_line(id);
        }
        let sent =
            started.and_then(|()| prompt.map(|prompt| self.send(caller, id, prompt.into())).transpose());
        let sent = sent.map(|rest| rest.into_iter().for_each(|rest| self.complete_unasked(rest)));
        self.converse(id, Conversation::wake_for_terminal);
        self.look_at_branch(id);
        sent.map(|()| id).inspect_err(|_| self.close(id))
    }

    fn check_room(&self) -> Result<(), Refusal> {
        if self.tabs.iter().count() >= MOST_TABS {
            return Err(invalid(format!("{MOST_TABS} tabs are open, which is the most; close some first")));
        }
        Ok(())
    }

    fn check_brood(&self, opener: &Party) -> Result<(), Refusal> {
        let openers = || self.tabs.iter().filter_map(|tab| tab.opened_by);
        let limit = if opener.depth >= DEEPEST {
            format!("this tab is {DEEPEST} agents away from the user, and cannot open more; do the work here")
        } else if openers().filter(|id| *id == opener.id).count() >= MOST_OPENED_BY_ONE {
            format!("you have {MOST_OPENED_BY_ONE} tabs open, which is the most; close some, or reuse one")
        } else if openers().count() >= MOST_OPENED_BY_AGENTS {
            format!(
                "agents have {MOST_OPENED_BY_AGENTS} tabs open, which is the most; close some, or reuse one"
            )
        } else {
            return Ok(());
        };
        Err(RefusalKind::Forbidden.because(limit))
    }

    /// The agent named, else the user's usual one, else the first that is installed.
    pub(super) fn choose_agent(&self, name: Option<&str>) -> Result<&Agent, Refusal> {
        let agents = &self.host.agents;
        match name.or(self.host.config.settings.agent.as_deref()) {
            Some(name) => agents.named(name).map_err(invalid),
            None => Ok(agents.all().iter().find(|agent| agent.is_ready()).unwrap_or(&agents.all()[0])),
        }
    }

    pub(super) fn place(&mut self, caller: Caller, new: &NewTab) -> Result<(ProjectId, PathBuf), Refusal> {
        let project = new.project.as_deref().map(|name| self.projects.named(name)).transpose()?;
        let worktop = self.projects.get(Project::WORKTOP);
        let (project, folder): (_, Option<&Path>) = match (project, new.folder.as_deref(), caller) {
            (Some(project), folder, _) => (Some(project), folder),
            (None, Some(folder), _) => (None, Some(folder)),
            (None, None, Caller::Agent(id)) => (
                Some(self.tabs.get(id).and_then(Tab::project).map_or(worktop, |id| self.projects.get(id))),
                None,
            ),
            (None, None, _) => (new.here.is_none().then_some(worktop), new.here.as_deref()),
        };
        let folder =
            resolve_folder(&self.host.paths.expand(folder.unwrap_or(&project.unwrap_or(worktop).folder)))?;
        let project = project.map(|project| project.id).or_else(|| self.project_at(&folder));
        Ok((project.unwrap_or(Project::WORKTOP), folder))
    }

    /// Ends the tab's processes and keeps its conversation. The Commander is only put away.
    pub(in crate::workspace) fn close(&mut self, id: TabId) {
        let Some(tab) = self.tabs.get_mut(id) else { return };
        let is_commander = tab.is_commander();
        if !is_commander || tab.remote.is_some() {
            tab.users_terminals().for_each(|child| _ = self.terminals.end(child, &self.host.keeper));
            (tab.shell, tab.sideline) = (None, None);
        }
        if is_commander {
            self.touch(id, Urgency::Now);
            return self.rearrange(|arrangement| arrangement.commander_open = false);
        }
        self.converse(id, |conversation| {
            conversation.halt();
            conversation.restore(Transcript::default());
        });
        self.close_previews_of(id);
        self.close_watches_of(id);
        self.work.forget(id);
        self.restrip(id, |tabs| tabs.close(id));
        self.clear_worktrees_away(id);
    }

    /// Answers with what `then` gives, once the tab is open.
    pub(super) fn reopen(
        &self,
        tab: &Tab,
        then: fn(&mut Self, TabId) -> Result<Reply, Refusal>,
    ) -> Result<Carried, Refusal> {
        let id = tab.id;
        if tab.closed.is_none() {
            return Ok(Carried::Working(Box::new(move |workspace, promise| {
                let answer = then(workspace, id);
                workspace.fulfil(promise, answer);
            })));
        }
        self.check_room()?;
        let depth = tab.conversation().map_or(Depth::WHOLE, Conversation::depth);
        let load = move || {
            Carried::after_reading(
                move |store| store.transcript(id, depth),
                move |workspace, transcript| {
                    workspace.finish_reopening(id, transcript);
                    then(workspace, id)
                },
            )
        };
        Ok(match tab.worktree.clone() {
            Some(worktree) => Self::with_worktree_back(id, worktree, load),
            None => load(),
        })
    }

    fn finish_reopening(&mut self, id: TabId, transcript: Transcript) {
        self.restrip(id, |tabs| {
            _ = tabs.reopen(id).and_then(|tab| tab.conversation.as_mut()).map(|open| open.restore(transcript))
        });
        self.resume_shell(id);
        self.converse(id, Conversation::wake_for_terminal);
    }

    /// Shows a tab, and describes it.
    pub(super) fn present(&mut self, id: TabId) -> Result<Reply, Refusal> {
        self.show(&id.into())?;
        self.tab_reply(id)
    }

    /// Turns a tab to its shell or to its agent, and starts whichever it lacks.
    pub(super) fn switch(&mut self, name: &TabName) -> Result<(), Refusal> {
        let tab = self.tabs.find(name)?;
        let (id, to_shell) = (tab.id, !tab.is_shell());
        if tab.remote.is_some() {
            return Err(invalid(
                "This tab is on another box; `vcode tab new --box NAME --shell` opens a shell there.",
            ));
        }
        if tab.is_commander() {
            return Err(invalid("The Commander has no shell; a `!` line runs a command."));
        }
        if tab.conversation.is_none() {
            let (agent, here) = (self.choose_agent(None)?, self.pty(id).and_then(Pty::folder));
            let settings =
                Settings::new(agent, agent.first_face(), self.host.config.settings.mode_for(&agent.name))
                    .map_err(invalid)?;
            let tab = self.tabs.find_mut(name)?;
            (tab.conversation, tab.folder) =
                (Some(Conversation::new(settings)), here.unwrap_or(tab.folder.clone()));
            self.converse(id, Conversation::wake_for_terminal);
        } else if to_shell && tab.shell.is_none() {
            self.start_shell(id).map_err(invalid)?;
        }
        self.tabs.find_mut(name)?.shows_shell = to_shell;
        self.touch(id, Urgency::Now);
        Ok(())
    }

    pub(super) fn move_tab(&mut self, id: TabId, position: usize) {
        self.tabs
            .move_to(id, position.saturating_sub(1))
            .into_iter()
            .for_each(|moved| self.touch(moved, Urgency::Now));
    }

    /// Changes which tabs are open, and has the saved layout follow.
    pub(in crate::workspace) fn restrip(
        &mut self,
        id: TabId,
        change: impl FnOnce(&mut crate::workspace::Tabs),
    ) {
        let before = self.tabs.strips().clone();
        change(&mut self.tabs);
        self.arrangement.follow(&before, self.tabs.strips());
        self.save_arrangement();
        self.touch(id, Urgency::Now);
    }
}
