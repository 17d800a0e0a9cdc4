//! A name for one or more folders.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::ProjectId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// Where new tabs start.
    pub folder: PathBuf,
    #[serde(default)]
    pub other_folders: Vec<PathBuf>,
}

impl Project {
    /// The built-in project, for work that belongs to no folder.
    pub const WORKTOP: ProjectId = ProjectId::new(0);

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.folder).chain(&self.other_folders).map(PathBuf::as_path)
    }
}
