//! `#` notes, `/memory`, and the commands that stand for a prompt.

use std::path::PathBuf;

use super::invalid;
use crate::agents::instructions;
use crate::api::Refusal;
use crate::config::commands::CustomCommand;
use crate::model::slash::{self, Slash};
use crate::model::{Event, Project, TabId};
use crate::policy::{self, Gate, Place, memory};
use crate::workspace::Workspace;

/// The prompt that this text stands for, if it is `/init` or a custom command.
pub(super) fn expansion(text: &str, place: &Place) -> Result<Option<String>, Refusal> {
    let (name, arguments) = match (slash::parse(text), slash::split(text)) {
        (Some((Slash::Init, wishes)), _) => return Ok(Some(format!("{}\n{wishes}", instructions::INIT))),
        (None, Some(parts)) => parts,
        _ => return Ok(None),
    };
    let Some(command) = CustomCommand::named(name, &place.repository(), &place.paths).map_err(invalid)?
    else {
        return Ok(None);
    };
    match (Gate::at(place).forbids_reading(&command.path), command.expand(arguments)) {
        (Some(why), _) => Err(invalid(place.shortened(&format!("/{name} cannot be used: {why}")))),
        (None, prompt) if prompt.is_empty() => Err(invalid(format!("{} is empty", command.path.display()))),
        (None, prompt) => Ok(Some(prompt)),
    }
}

fn memory_file(name: &str, place: &Place) -> Result<PathBuf, Refusal> {
    let repository = place.repository();
    let file = match name {
        "personal" => return Ok(place.paths.memory()),
        "project" => repository.memory(),
        "local" => repository.local_memory(),
        _ => return Err(invalid("say which notes: /memory project, /memory local or /memory personal")),
    };
    policy::check_inside(&file, &repository).map(|()| file).map_err(invalid)
}

impl Workspace {
    /// Where there is no project to speak of, a note is a personal one.
    pub(super) fn add_note(&mut self, id: TabId, note: &str) -> Result<(), Refusal> {
        let tab = self.tabs.find(&id.into())?;
        let place = self.place_of(tab);
        let has_project = tab.project.is_some_and(|project| project != Project::WORKTOP);
        let file = memory_file(if has_project { "project" } else { "personal" }, &place)?;
        memory::add_note(&file, note).map_err(invalid)?;
        let noted = format!("Noted in {}: {note}", place.shortened(&file.to_string_lossy()));
        self.converse(id, |conversation| conversation.record(Event::info(noted)));
        Ok(())
    }

    pub(super) fn edit_memory(&mut self, id: TabId, name: &str) -> Result<(), Refusal> {
        let file = memory_file(name, &self.place_of(self.tabs.find(&id.into())?))?;
        self.edit_file(id, &file)
    }
}
