//! The project menu, what can be changed from it, and completing a folder's name.

use std::fs;
use std::path::{Path, PathBuf};

use super::View;
use super::composer::Composer;
use super::errands::Errands;
use super::overlay::{Body, Deed, Entry, Overlay, Purpose};
use crate::api::ProjectRequest;
use crate::model::{Project, ProjectId, text};
use crate::workspace::Workspace;

pub const FOLDER: &str = "The folder";

/// What was typed, and what it completes to.
pub type Folders = Errands<(String, String)>;

pub fn rows(workspace: &Workspace) -> impl Iterator<Item = Entry> {
    workspace.projects().iter().map(|project| {
        let label = format!("{} ({})", project.name, workspace.strip(project.id).len());
        let folders: Vec<_> = project.folders().map(|folder| shown(folder, workspace)).collect();
        Entry::new(label, folders.join(", "), Deed::ShowProject(project.id))
    })
}

pub fn menu(front: ProjectId, workspace: &Workspace) -> Overlay {
    let selected = workspace.projects().iter().position(|project| project.id == front);
    let new = Entry::new("New project…", "", ask_for_folder(None));
    let edit =
        (front != Project::WORKTOP).then(|| Entry::new("Edit this project…", "", Deed::Project(front)));
    Overlay::list("Projects", rows(workspace).chain([new]).chain(edit).collect(), selected.unwrap_or(0))
}

pub fn edit_menu(id: ProjectId, workspace: &Workspace) -> Overlay {
    let project = workspace.project(id);
    let rename = Deed::Ask {
        title: "The project's name",
        start: project.name.clone(),
        purpose: Purpose::NameProject(id),
    };
    let mut rows =
        vec![Entry::new("Rename…", "", rename), Entry::new("Add a folder…", "", ask_for_folder(Some(id)))];
    rows.extend(project.folders().filter(|_| !project.other_folders.is_empty()).map(|folder| {
        let request = edit(id, None, None, Some(folder.into()));
        Entry::new(format!("Take out {}", shown(folder, workspace)), "", Deed::ChangeProject(request))
    }));
    let remove = Deed::Confirm {
        title: "Remove the project",
        text: format!("Remove {} from VCode? Its files stay.", project.name),
        deed: Deed::ChangeProject(ProjectRequest::Remove { project: id.to_string() }).into(),
    };
    rows.push(Entry::new("Remove the project…", "", remove));
    Overlay::list(&format!("Project {}", project.name), rows, 0)
}

pub fn edit(
    id: ProjectId,
    name: Option<String>,
    add: Option<PathBuf>,
    remove: Option<PathBuf>,
) -> ProjectRequest {
    ProjectRequest::Edit {
        project: id.to_string(),
        name,
        add: Vec::from_iter(add),
        remove: Vec::from_iter(remove),
    }
}

fn ask_for_folder(project: Option<ProjectId>) -> Deed {
    Deed::Ask { title: FOLDER, start: "~/".into(), purpose: Purpose::Folder(project) }
}

fn shown(folder: &Path, workspace: &Workspace) -> String {
    text::from_home(folder, workspace.host().paths.user_home())
}

/// A path that is not absolute starts at home, with or without its `~`.
pub fn folder(typed: &str, home: &Path) -> PathBuf {
    home.join(Path::new(typed).strip_prefix("~").unwrap_or(Path::new(typed)))
}

/// As far as all the folders that start this way agree.
fn completed(typed: &str, home: &Path) -> Option<String> {
    let (parent, start) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let entries = fs::read_dir(folder(parent, home)).ok()?.flatten().filter(|entry| entry.path().is_dir());
    let names = entries.filter_map(|entry| Some(entry.file_name().into_string().ok()? + "/"));
    let fits = |name: &String| name.starts_with(start) && name.starts_with('.') == start.starts_with('.');
    let shared =
        |a: String, b: String| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect();
    Some(parent.to_owned() + &names.filter(fits).reduce(shared)?)
}

impl View {
    /// Says whether a folder is being asked for.
    pub(super) fn complete_folder(&mut self, workspace: &Workspace) -> bool {
        let Some(typed) = self.typed_folder().map(|typed| typed.text().to_owned()) else { return false };
        let home = workspace.host().paths.user_home().to_owned();
        self.folders.run(move || {
            let completed = completed(&typed, &home).unwrap_or_else(|| typed.clone());
            (typed, completed)
        });
        true
    }

    /// Says whether a completion has come.
    pub(super) fn collect_folder(&mut self) -> bool {
        let Some((before, completed)) = self.folders.collect().pop() else { return false };
        if let Some(typed) = self.typed_folder().filter(|typed| typed.text() == before) {
            *typed = Composer::holding(&completed);
        }
        true
    }

    fn typed_folder(&mut self) -> Option<&mut Composer> {
        match &mut self.overlay.as_mut()?.body {
            Body::Question { answer, purpose: Purpose::Folder(_) } => Some(answer),
            _ => None,
        }
    }
}
