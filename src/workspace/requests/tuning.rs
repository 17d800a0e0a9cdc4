//! Changing how a tab's agent runs: its model, its face, or the agent itself.

use std::collections::BTreeSet;

use super::invalid;
use crate::api::{Refusal, TabName};
use crate::model::{Face, Status, TabId};
use crate::workspace::Workspace;
use crate::workspace::conversation::Settings;

impl Workspace {
    /// What is `None` stays as it is.
    pub(super) fn set_model(
        &mut self,
        name: &TabName,
        model: Option<String>,
        effort: Option<String>,
    ) -> Result<(), Refusal> {
        let (tab, conversation) = self.agent_tab(name)?;
        self.check_effort(conversation.agent(), effort.as_deref())?;
        let chosen = |new: Option<String>, old: Option<&str>| {
            new.or(old.map(Into::into)).filter(|choice| choice != "default")
        };
        let (model, effort) =
            (chosen(model, conversation.chosen_model()), chosen(effort, conversation.effort()));
        self.converse(tab.id, |conversation| conversation.set_model(model, effort));
        Ok(())
    }

    /// Until an agent has listed its efforts, any word is passed on.
    pub(super) fn check_effort(&self, agent: &str, effort: Option<&str>) -> Result<(), Refusal> {
        let models = self.offers(agent).into_iter().flat_map(|offers| &offers.models);
        let known: BTreeSet<_> = models.flat_map(|model| &model.efforts).map(String::as_str).collect();
        match effort.filter(|effort| *effort != "default" && !known.is_empty() && !known.contains(effort)) {
            Some(effort) => {
                let known = Vec::from_iter(known).join(", ");
                Err(invalid(format!("{agent} has no effort `{effort}`; choose from: {known}")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn set_face(&mut self, name: &TabName, face: Face) -> Result<(), Refusal> {
        let (tab, conversation) = self.agent_tab(name)?;
        if tab.is_commander() {
            return Err(invalid("the Commander has only its transcript"));
        }
        let gated = self
            .host
            .agents
            .named(conversation.agent())
            .and_then(|agent| agent.is_gated(face))
            .map_err(invalid)?;
        self.converse(tab.id, |conversation| conversation.set_face(face, gated));
        Ok(())
    }

    pub(super) fn hand_off(&mut self, id: TabId, agent: &str) -> Result<(), Refusal> {
        let (tab, conversation) = self.agent_tab(&id.into())?;
        let agent = self.host.agents.named(agent).map_err(invalid)?;
        let is_same = agent.name == conversation.agent();
        if is_same && conversation.status() != Status::Failed {
            return Err(invalid(format!("{} has this conversation already", agent.label)));
        }
        let face = if tab.is_commander() { Face::Transcript } else { agent.first_face() };
        let settings = if is_same {
            conversation.settings().clone()
        } else {
            Settings::new(agent, face, conversation.mode()).map_err(invalid)?
        };
        if tab.is_commander() {
            super::commander::check_fit(agent).map_err(invalid)?;
        }
        self.converse(id, |conversation| conversation.hand_off(settings));
        Ok(())
    }
}
