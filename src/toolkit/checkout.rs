//! What can be told of a git checkout from its files, without running git.

use std::path::{Path, PathBuf};

use crate::config::Repository;
use crate::model::text;
use crate::sys::files;

/// The checkout that holds a path.
pub fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The branch that is checked out there, unless it is the usual one.
pub fn branch_at(path: &Path) -> Option<String> {
    let git = checkout_of(path)?.join(".git");
    let linked = files::read_text(&git)
        .ok()
        .flatten()
        .map(|link| git.with_file_name(link.trim_start_matches("gitdir:").trim()));
    let head = files::read_text(&linked.unwrap_or(git).join("HEAD")).ok()??;
    let branch = head.trim().strip_prefix("ref: refs/heads/")?;
    (!matches!(branch, "main" | "master")).then(|| text::one_line(branch, 100))
}

/// The same for a file in whichever of a repository's worktrees.
pub fn identity(file: &Path) -> PathBuf {
    let in_main = |root: &Path| Some(Repository::at(root).main.join(file.strip_prefix(root).ok()?));
    checkout_of(file).and_then(in_main).unwrap_or_else(|| file.into())
}
