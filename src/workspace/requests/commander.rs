//! Making the Commander, and telling it what the user sees.

use super::invalid;
use crate::agents::Agent;
use crate::api::{Refusal, TabName};
use crate::model::{Face, TabId, text};
use crate::workspace::conversation::Settings;
use crate::workspace::projects::resolve_folder;
use crate::workspace::{Conversation, Tab, Workspace};

pub(in crate::workspace) const COMMANDER_TITLE: &str = "Agent Commander";

/// It drives other tabs, so it needs an agent that our gate can hold back.
pub(super) fn check_fit(agent: &Agent) -> Result<(), String> {
    (agent.is_gated(Face::Transcript) == Ok(true))
        .then_some(())
        .ok_or_else(|| format!("VCode cannot gate {}, and the Commander drives every tab", agent.label))
}

impl Workspace {
    /// What the popup shows: this box's Commander, or a portal to the workstation's.
    pub fn commander(&self) -> Option<&Tab> {
        match self.workstation() {
            Some(name) => self.tabs.portal_to(&TabName::commander().on(name)),
            None => self.tabs.commander(),
        }
    }

    /// The box that runs the Commander, if it is not this one.
    pub(in crate::workspace) fn workstation(&self) -> Option<&str> {
        self.config().settings.commander.workstation.as_deref().filter(|name| *name != self.host.box_name)
    }

    /// This box's Commander, made now if there is none.
    pub fn own_commander(&mut self) -> Result<TabId, Refusal> {
        if let Some(commander) = self.tabs.commander() {
            return Ok(commander.id);
        }
        let (conversation, id) =
            (Some(Conversation::new(self.commanders_settings()?)), self.tabs.unused_id());
        let tab = Tab::new(id, None, COMMANDER_TITLE, resolve_folder(&self.host.paths.commander())?);
        self.restrip(id, |tabs| tabs.add(Tab { conversation, untitled: false, ..tab }));
        Ok(id)
    }

    /// The agent that the user chose, or else the first that will do, at its defaults.
    pub(super) fn commanders_settings(&self) -> Result<Settings, Refusal> {
        let (users, agents) = (&self.host.config.settings, &self.host.agents);
        let wanted = [&users.commander.agent, &users.agent]
            .into_iter()
            .flatten()
            .filter_map(|name| agents.named(name).ok());
        let is_fit = |agent: &&Agent| check_fit(agent).is_ok() && agent.is_ready();
        let agent = wanted.chain(agents.all()).find(is_fit).unwrap_or(&agents.all()[0]);
        let settings = Settings::new(agent, Face::Transcript, users.mode_for(&agent.name))
            .map_err(|why| invalid(format!("The Commander needs an agent. {why}")))?;
        let is_chosen =
            users.commander.agent.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(&agent.name));
        let chosen = |choice: &Option<String>| {
            choice.clone().filter(|choice| is_chosen && !matches!(&**choice, "auto" | "default"))
        };
        Ok(Settings {
            model: chosen(&users.commander.model),
            effort: chosen(&users.commander.effort),
            ..settings
        })
    }

    pub(super) fn show_commander(&mut self) -> Result<TabId, Refusal> {
        let id = match self.workstation() {
            Some(name) => self.open_portal(&TabName::commander().on(name))?,
            None => self.own_commander()?,
        };
        self.show(&id.into()).map(|()| id)
    }

    /// Names what the Commander's popup stands over.
    pub(in crate::workspace) fn screen_line(&self) -> String {
        let shown = self.arrangement.shown().into_iter().filter_map(|id| self.tabs.get(id));
        let tabs: Vec<_> =
            shown.map(|tab| format!("{} {}", tab.address(), text::quoted(&tab.title))).collect();
        let form = if self.arrangement.narrow { "tab" } else { "panes" };
        let tabs = if tabs.is_empty() { String::new() } else { format!(" · {form} {}", tabs.join(", ")) };
        let project = text::bare(&self.projects.get(self.arrangement.front).name);
        format!("[screen: box {} ({}){tabs} · project {project}]", self.host.box_name, self.host.box_id)
    }
}
