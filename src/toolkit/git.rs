//! Running the user's git.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::model::text;
use crate::sys::run::{self, Limits};

pub const MOST_BYTES: u64 = 32 << 20;
pub const LIMITS: Limits = Limits { time: Duration::from_secs(120), bytes: MOST_BYTES };
/// A server that was started from one of git's hooks has these, and they outrank the folder.
const REDIRECTIONS: [&str; 4] = ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// It acts on the repository at `folder`, asks nothing, and runs no monitor of the repository's choosing.
pub fn command(folder: &Path, args: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=", "-c", "core.quotePath=false"]).args(args);
    git.current_dir(folder).env("GIT_TERMINAL_PROMPT", "0");
    REDIRECTIONS.iter().for_each(|name| _ = git.env_remove(name));
    git
}

/// What it printed, or else why it failed.
pub fn git(folder: &Path, args: &[&str]) -> Result<String, String> {
    output(command(folder, args), args[0])
}

/// The same, of a `command` that has been adjusted.
pub fn output(command: Command, verb: &str) -> Result<String, String> {
    let folder = command.get_current_dir().map(Path::to_owned).unwrap_or_default();
    match run::run(command, &[], &LIMITS) {
        Ok(ran) if ran.succeeded() => Ok(ran.stdout),
        Ok(ran) if ran.status.is_none() => Err(format!("git {verb} took too long")),
        Ok(ran) => Err(text::one_line(ran.stderr.trim_start_matches("fatal: "), 400)),
        Err(error) if error.kind() == ErrorKind::NotFound && folder.is_dir() => {
            Err("git is not installed".into())
        }
        Err(error) => Err(format!("cannot run git in {}: {error}", folder.display())),
    }
}

pub fn root(folder: &Path) -> Result<PathBuf, String> {
    git(folder, &["rev-parse", "--show-toplevel"]).map(|root| root.trim_end_matches('\n').into())
}
