//! One policy for every agent: the gate, rules, trust, hooks, memory and checkpoints.
//! All of it reads the file system, so it belongs on a worker thread.

mod allowance;
mod card;
pub mod checkpoints;
mod concern;
mod denial;
mod diff;
mod gate;
mod hooks;
pub mod memory;
mod passage;
mod paths;
mod report;
mod rules;
mod shell;
mod steps;
mod survey;
#[cfg(test)]
mod tests;
mod trust;
mod vendors;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use self::gate::{Gate, Verdict};
pub use self::passage::{Asking, Footprint, Ruling};
pub use self::paths::resolve;
use self::rules::Rulebook;
pub use self::rules::allow_always;
pub use self::survey::{ListedServer, Survey};
pub use self::trust::{Claim, Trust};
use crate::config::{Paths, Repository};

/// Where a tab works.
#[derive(Clone, Debug)]
pub struct Place {
    pub paths: Paths,
    /// The project's folder that holds the tab's own.
    pub root: PathBuf,
    /// The folders that it works in freely. The first is its own, and titles show paths relative to it.
    pub folders: Vec<PathBuf>,
    /// The names under which agents keep their permissions and hooks.
    pub agents_settings: &'static [&'static str],
    /// Those of them that a repository needs trust for.
    pub vendors_files: &'static [&'static [&'static str]],
    /// What every hook is told about the tab, and the variables that it gets.
    pub about: serde_json::Value,
    pub env: Vec<(String, OsString)>,
}

impl Place {
    pub fn repository(&self) -> Repository {
        Repository::at(&self.root)
    }

    fn rulebook(&self) -> Rulebook {
        Rulebook::load(&self.repository(), &self.folders, &self.paths, &Trust::load(&self.paths))
    }
}

#[cfg(test)]
impl Place {
    /// The project `site` in this home folder.
    pub fn sample(home: &Path) -> Self {
        Self {
            paths: Paths::at(home.join(".vcode"), home.into()),
            root: home.join("site"),
            folders: vec![home.join("site")],
            agents_settings: crate::agents::SETTINGS_NAMES,
            vendors_files: crate::agents::PROJECT_FILES,
            about: serde_json::json!({}),
            env: Vec::new(),
        }
    }
}

/// A repository could make a link of a file that we write, and so have us write anywhere.
pub fn check_inside(file: &Path, repository: &Repository) -> Result<(), String> {
    paths::resolve(file)
        .is_some_and(|real| repository.holds(&real))
        .then_some(())
        .ok_or_else(|| format!("{} leads out of the repository, so it is not written", file.display()))
}
