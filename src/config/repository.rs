//! Where a project's folder keeps its own files.

use std::path::{Path, PathBuf};

use crate::sys::files;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    pub root: PathBuf,
    /// The same, unless `root` is a linked worktree. Trust and personal files belong to this one.
    pub main: PathBuf,
}

impl Repository {
    pub fn at(root: &Path) -> Self {
        Self { root: root.into(), main: main_checkout(root).unwrap_or_else(|| root.into()) }
    }

    /// A worktree's own, and its repository's, which may not be committed.
    pub fn shared(&self, name: &str) -> Vec<PathBuf> {
        let mut paths = vec![self.main.join(name), self.root.join(name)];
        paths.dedup();
        paths
    }

    pub fn rules(&self) -> Vec<PathBuf> {
        [self.shared(".vcode/settings.json"), self.shared(".vcode/settings.local.json")].concat()
    }

    pub fn local_rules(&self) -> PathBuf {
        self.main.join(".vcode/settings.local.json")
    }

    pub fn mcp(&self) -> PathBuf {
        self.root.join(".vcode/mcp.json")
    }

    pub fn memory(&self) -> PathBuf {
        self.root.join("VCODE.md")
    }

    pub fn local_memory(&self) -> PathBuf {
        self.main.join("VCODE.local.md")
    }

    pub(super) fn commands(&self) -> PathBuf {
        self.root.join(".vcode/commands")
    }

    /// Whether a path with its links resolved is still inside.
    pub fn holds(&self, real: &Path) -> bool {
        real.starts_with(&self.root) || real.starts_with(&self.main)
    }
}

/// Any folder can claim to be a worktree, so the repository must name it too.
fn main_checkout(root: &Path) -> Option<PathBuf> {
    let pointer = |file: &Path| {
        let text = files::read_text(file).ok()??;
        file.parent()?.join(text.trim_start_matches("gitdir:").trim()).canonicalize().ok()
    };
    let own = root.join(".git");
    let record = pointer(&own)?;
    let git = record.parent()?.parent().filter(|git| git.ends_with(".git"))?;
    (pointer(&record.join("gitdir"))? == own).then(|| git.parent().map(Into::into))?
}
