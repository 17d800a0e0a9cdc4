//! Listing and changing projects.

use std::path::{Path, PathBuf};

use super::{Carried, invalid};
use crate::api::{ProjectInfo, ProjectRequest, Refusal, Reply};
use crate::model::{Project, ProjectId, text};
use crate::workspace::projects::resolve_folder;
use crate::workspace::{Urgency, Workspace};

const MOST_FOLDERS: usize = 32;

impl Workspace {
    pub(super) fn project_request(&mut self, request: ProjectRequest) -> Result<Carried, Refusal> {
        let changed = match request {
            ProjectRequest::Trust { folder } => return self.trust(&folder, true),
            ProjectRequest::Distrust { folder } => return self.trust(&folder, false),
            ProjectRequest::List { .. } => self.projects.all().iter().map(|project| project.id).collect(),
            ProjectRequest::Add { name, folders } => {
                vec![self.shape_project(ProjectId::random(), name, Vec::new(), &folders)?]
            }
            ProjectRequest::Edit { project, name, add, remove } => {
                let project = self.changeable(&project)?;
                let mut kept: Vec<_> = project.folders().map(PathBuf::from).collect();
                for folder in remove.iter().map(|folder| self.host.paths.expand(folder)) {
                    let folder = folder.canonicalize().unwrap_or(folder);
                    if kept.extract_if(.., |own| *own == folder).count() == 0 {
                        return Err(invalid(format!(
                            "{} is not a folder of {}",
                            folder.display(),
                            project.name
                        )));
                    }
                }
                vec![self.shape_project(project.id, name.or(Some(project.name.clone())), kept, &add)?]
            }
            ProjectRequest::Remove { project } => {
                return self.remove_project(&project).map(|()| Carried::DONE);
            }
        };
        let describe = |id| {
            let project = self.projects.get(id);
            let folders = project.folders().map(Into::into).collect();
            ProjectInfo { id, name: project.name.clone(), folders, tabs: self.strip(id).len() }
        };
        Ok(Carried::Done(Reply::Projects(changed.into_iter().map(describe).collect())))
    }

    fn changeable(&self, name: &str) -> Result<&Project, Refusal> {
        let project = self.projects.named(name)?;
        (project.id != Project::WORKTOP)
            .then_some(project)
            .ok_or_else(|| invalid("Worktop is built in, and stays as it is"))
    }

    fn shape_project(
        &mut self,
        id: ProjectId,
        name: Option<String>,
        mut folders: Vec<PathBuf>,
        more: &[PathBuf],
    ) -> Result<ProjectId, Refusal> {
        for folder in more {
            let folder = self.projects_folder(folder)?;
            folders.extend((!folders.contains(&folder)).then_some(folder));
        }
        if !(1..=MOST_FOLDERS).contains(&folders.len()) {
            return Err(invalid(format!("a project has from 1 to {MOST_FOLDERS} folders")));
        }
        let folder = folders.remove(0);
        let others = || self.projects.all().iter().filter(|other| other.id != id);
        if let Some(other) = others().find(|other| other.folder == folder && other.other_folders == folders) {
            return Err(invalid(format!(
                "that is the project {} already; `vcode project edit` changes it",
                other.name
            )));
        }
        let name = name.map_or_else(|| self.projects.unused_name(&folder), |name| text::bare(&name));
        if name.is_empty() || self.projects.named(&name).is_ok_and(|other| other.id != id) {
            return Err(invalid(format!("a project needs a name of its own, and `{name}` is not one")));
        }
        self.projects.put(Project { id, name, folder, other_folders: folders }, &mut self.journal);
        self.changes.overview = true;
        Ok(id)
    }

    fn projects_folder(&self, folder: &Path) -> Result<PathBuf, Refusal> {
        let folder = resolve_folder(&self.host.paths.expand(folder))?;
        if self.projects.is_too_broad(&folder) || self.host.paths.user_home().starts_with(&folder) {
            return Err(invalid(format!(
                "{} is too broad for a project: agents would read all of it freely",
                folder.display()
            )));
        }
        Ok(folder)
    }

    /// Its closed tabs move to Worktop.
    fn remove_project(&mut self, name: &str) -> Result<(), Refusal> {
        let Project { id, name, .. } = self.changeable(name)?.clone();
        if !self.strip(id).is_empty() {
            return Err(invalid(format!(
                "{name} has {} open; close them first",
                text::counted(self.strip(id).len(), "tab")
            )));
        }
        let orphans: Vec<_> =
            self.tabs.closed().filter(|tab| tab.project == Some(id)).map(|tab| tab.id).collect();
        for orphan in orphans {
            self.tabs.record_mut(orphan).into_iter().for_each(|tab| tab.project = Some(Project::WORKTOP));
            self.touch(orphan, Urgency::Now);
        }
        self.projects.remove(id, &mut self.journal);
        if self.arrangement.front == id {
            self.rearrange(|arrangement| arrangement.front = Project::WORKTOP);
        }
        self.changes.overview = true;
        Ok(())
    }
}
