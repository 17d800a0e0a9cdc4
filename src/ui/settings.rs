//! The settings screen, and the values that it offers.

use super::overlay::{Deed, Entry, Overlay, Purpose};
use crate::config::{SETTINGS, Setting};
use crate::model::{Face, ModelOffer, text};
use crate::workspace::Workspace;

const UNSET: &str = "(not set)";

pub(super) fn settings_menu(selected: &str, workspace: &Workspace) -> Overlay {
    let row = |setting: &'static Setting| {
        let value = text::one_line(&(setting.show)(&workspace.config().settings), 60);
        let value = if value.is_empty() { UNSET } else { &value };
        Entry::new(format!("{}: {value}", setting.name), setting.meaning, Deed::Setting(setting))
    };
    let selected = SETTINGS.iter().position(|setting| setting.name == selected);
    Overlay::list("Settings", SETTINGS.iter().map(row).collect(), selected.unwrap_or(0))
}

pub(super) fn setting_menu(setting: &'static Setting, workspace: &Workspace) -> Overlay {
    let (name, current) = (setting.name, (setting.show)(&workspace.config().settings));
    let (fixed, found) = (setting.choices(&workspace.host().paths), found(name, workspace));
    if fixed.is_empty() && found.is_empty() {
        return Overlay::question(setting.meaning, &current, Purpose::Set(name));
    }
    let is_open_ended = fixed.is_empty();
    let choices: Vec<_> = fixed.into_iter().chain(found).chain(is_open_ended.then(String::new)).collect();
    let selected = choices.iter().position(|choice| *choice == current);
    let row = |value: String| {
        Entry::new(
            if value.is_empty() { UNSET } else { &value },
            "",
            Deed::Set { name, value: value.clone() },
        )
    };
    let other = Deed::Ask { title: setting.meaning, start: current, purpose: Purpose::Set(name) };
    let rows = choices.into_iter().map(row).chain(is_open_ended.then(|| Entry::new("Other…", "", other)));
    Overlay::list(setting.meaning, rows.collect(), selected.unwrap_or(0))
}

/// The values that depend on what is installed and linked.
fn found(name: &str, workspace: &Workspace) -> Vec<String> {
    let (host, settings) = (workspace.host(), &workspace.config().settings);
    let gated = || {
        host.agents
            .installed()
            .filter(|agent| agent.is_gated(Face::Transcript) == Ok(true))
            .map(|agent| agent.name.clone())
    };
    let models = || -> &[ModelOffer] {
        let agent = settings.commander.agent.clone().or(settings.agent.clone()).or_else(|| gated().next());
        agent.and_then(|agent| workspace.offers(&agent)).map_or(&[], |offers| &offers.models)
    };
    match name {
        "agent" => host.agents.installed().map(|agent| agent.name.clone()).collect(),
        "commander_workstation" => {
            let others = workspace.boxes().into_iter().filter(|linked| !linked.destination.is_empty());
            [host.box_name.clone()].into_iter().chain(others.map(|linked| linked.name)).collect()
        }
        "commander_agent" => gated().collect(),
        "commander_model" => models().iter().map(|model| model.id.clone()).collect(),
        "commander_effort" => {
            let chosen = models().iter().find(|model| Some(&model.id) == settings.commander.model.as_ref());
            chosen.or(models().first()).map(|model| model.efforts.clone()).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}
