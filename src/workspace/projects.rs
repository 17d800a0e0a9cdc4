//! The projects, and which one a folder belongs to.

use std::path::{Path, PathBuf};

use super::journal::Journal;
use crate::api::{Refusal, RefusalKind};
use crate::config::{Paths, Repository};
use crate::model::{Project, ProjectId, text};
use crate::store::Change;

pub(super) struct Projects {
    /// Worktop comes first.
    all: Vec<Project>,
    user_home: PathBuf,
}

impl Projects {
    pub fn new(stored: Vec<Project>, paths: &Paths) -> Self {
        let resolved = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let folder = resolved(&paths.worktop());
        let worktop =
            Project { id: Project::WORKTOP, name: "Worktop".into(), folder, other_folders: Vec::new() };
        Self { all: std::iter::once(worktop).chain(stored).collect(), user_home: resolved(paths.user_home()) }
    }

    pub fn all(&self) -> &[Project] {
        &self.all
    }

    pub fn get(&self, id: ProjectId) -> &Project {
        self.all.iter().find(|project| project.id == id).unwrap_or(&self.all[0])
    }

    pub fn named(&self, name: &str) -> Result<&Project, Refusal> {
        let is_named = |project: &&Project| {
            project.name.to_lowercase() == name.to_lowercase() || name.parse() == Ok(project.id)
        };
        self.all.iter().find(is_named).ok_or_else(|| {
            let known: Vec<_> = self.all.iter().map(|project| project.name.as_str()).collect();
            let known = known.join(", ");
            RefusalKind::NotFound.because(format!("there is no project `{name}`; there are: {known}"))
        })
    }

    pub fn is_too_broad(&self, folder: &Path) -> bool {
        folder == self.user_home || folder.parent().is_none()
    }

    /// The project that holds a resolved folder, or else the root that a new one would have.
    fn locate<'a>(&self, folder: &'a Path) -> Result<ProjectId, &'a Path> {
        // A repository or project above the home folder would otherwise take in all of it.
        for candidate in folder.ancestors().take_while(|candidate| !self.is_too_broad(candidate)) {
            if let Some(project) =
                self.all.iter().find(|project| project.folders().any(|own| own == candidate))
            {
                return Ok(project.id);
            }
            if candidate.join(".git").exists() {
                // A worktree belongs with its repository.
                let main = Repository::at(candidate).main;
                let project = self.all.iter().find(|project| project.folders().any(|own| own == main));
                return project.map(|project| project.id).ok_or(candidate);
            }
        }
        Err(folder)
    }

    /// The folder whose files hold the policy for this one: a project's, or a repository's root.
    pub fn root_of<'a>(&'a self, folder: &'a Path) -> &'a Path {
        let is_root = |candidate: &&Path| {
            self.all.iter().flat_map(Project::folders).any(|own| own == *candidate)
                || candidate.join(".git").exists()
        };
        let fallback = if self.is_too_broad(folder) { &self.all[0].folder } else { folder };
        folder
            .ancestors()
            .take_while(|candidate| !self.is_too_broad(candidate))
            .find(is_root)
            .unwrap_or(fallback)
    }

    pub fn holding(&self, folder: &Path) -> Option<ProjectId> {
        self.locate(folder).ok()
    }

    pub fn at(&mut self, folder: &Path, journal: &mut Journal) -> Option<ProjectId> {
        let root = match self.locate(folder) {
            Ok(id) => return Some(id),
            Err(root) if self.is_too_broad(root) => return None,
            Err(root) => root,
        };
        let project = Project {
            id: ProjectId::random(),
            name: self.unused_name(root),
            folder: root.into(),
            other_folders: Vec::new(),
        };
        let id = project.id;
        self.put(project, journal);
        Some(id)
    }

    /// Adds it, or takes the place of the one with its id.
    pub fn put(&mut self, project: Project, journal: &mut Journal) {
        journal.change(Change::Project(project.clone()));
        match self.all.iter_mut().find(|known| known.id == project.id) {
            Some(known) => *known = project,
            None => self.all.push(project),
        }
    }

    pub fn remove(&mut self, id: ProjectId, journal: &mut Journal) {
        journal.change(Change::ProjectRemoved(id));
        self.all.retain(|project| project.id != id);
    }

    /// The folder's name, with as many of its parents' as it takes to tell it from the others.
    pub fn unused_name(&self, root: &Path) -> String {
        let tails = root.ancestors().skip(1).filter_map(|above| root.strip_prefix(above).ok());
        let mut names = tails.map(|tail| text::bare(&tail.to_string_lossy()));
        names.find(|name| self.named(name).is_err()).unwrap_or_else(|| root.display().to_string())
    }
}

/// The folder with its links resolved, or why it cannot be worked in.
pub(super) fn resolve_folder(folder: &Path) -> Result<PathBuf, Refusal> {
    let problem = match folder.canonicalize() {
        _ if folder.is_relative() => "is not a full path".into(),
        Ok(resolved) if resolved.to_str().is_none() => "has a name that is not UTF-8; rename it".into(),
        Ok(resolved) if resolved.is_dir() => return Ok(resolved),
        Ok(_) => "is a file; name its folder".into(),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            "does not exist; create it, or name another".into()
        }
        Err(error) => format!("cannot be opened: {error}"),
    };
    Err(RefusalKind::Invalid.because(format!("the folder {} {problem}", folder.display())))
}
