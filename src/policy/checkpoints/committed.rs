//! Finds the files that git tracks although its ignore rules match them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::sys::run::{self, Limits};
use crate::toolkit::checkout::checkout_of;
use crate::toolkit::git;

const LIMITS: Limits = Limits { time: Duration::from_secs(2), bytes: 1 << 20 };
/// Each is looked at by itself around every command.
const MOST: usize = 1000;

/// There are none without git, or without a repository.
pub fn despite_ignore_rules(root: &Path) -> Vec<PathBuf> {
    if checkout_of(root).is_none() {
        return Vec::new();
    }
    let list = git::command(root, &["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
    let listed = run::run(list, &[], &LIMITS).map(|ran| ran.stdout).unwrap_or_default();
    listed.split_terminator('\0').take(MOST).map(|name| root.join(name)).collect()
}
