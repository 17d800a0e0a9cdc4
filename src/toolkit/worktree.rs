//! A git worktree of a tab's own, and clearing it away once nothing in it can be lost.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::git::{self, git};
use crate::config::Repository;
use crate::sys::files;

const FOLDER: &str = "worktrees";
/// What is ignored may still be work, as `.env` is. These never are.
const MADE_BY_TOOLS: &[&str] =
    &["node_modules", "target", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".venv"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Worktree {
    pub repository: PathBuf,
    pub path: PathBuf,
    pub branch: String,
}

impl Worktree {
    /// On a new branch from what `folder` has checked out, named after `words`. Asked again with the same
    /// `key`, as after a crash, it finds the one that it has made.
    pub fn add(folder: &Path, words: &str, key: &str) -> Result<Self, String> {
        let root = git::root(folder).map_err(|why| format!("a worktree needs a git repository: {why}"))?;
        let start = git(&root, &["rev-parse", "--verify", "HEAD"])
            .map_err(|_| "a worktree needs a first commit to start from")?;
        let words = words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(4);
        let words = words.map(|word| word[..word.len().min(12)].to_ascii_lowercase());
        let name =
            words.chain([blake3::hash(key.as_bytes()).to_hex()[..6].into()]).collect::<Vec<_>>().join("-");
        let repository = Repository::at(&root).main;
        let worktree =
            Self { path: repository.join(FOLDER).join(&name), branch: format!("vcode/{name}"), repository };
        if worktree.path.join(".git").exists() {
            return Ok(worktree);
        }
        worktree.hide()?;
        worktree.check_out(start.trim()).map(|()| worktree)
    }

    /// Keeps the folder out of git without changing a file of the repository's.
    fn hide(&self) -> Result<(), String> {
        if git(&self.repository, &["check-ignore", "--quiet", &format!("{FOLDER}/any")]).is_ok() {
            return Ok(());
        }
        let exclude = self
            .repository
            .join(git(&self.repository, &["rev-parse", "--git-path", "info/exclude"])?.trim_end());
        std::fs::create_dir_all(exclude.parent().unwrap_or(&exclude))
            .and_then(|()| std::fs::File::options().create(true).append(true).open(&exclude))
            .and_then(|mut file| writeln!(file, "\n/{FOLDER}/"))
            .map_err(|error| format!("cannot write {}: {error}", exclude.display()))
    }

    fn check_out(&self, start: &str) -> Result<(), String> {
        git(
            &self.repository,
            &["worktree", "add", "--quiet", "-b", &self.branch, &self.path.to_string_lossy(), start],
        )?;
        let metadata = git(&self.path, &["rev-parse", "--absolute-git-dir"])?;
        // Some file systems have no modes, and a worktree is of use there too.
        _ = files::private_folder(metadata.trim_end().as_ref());
        _ = files::private_folder(&self.path);
        Ok(())
    }

    /// For a tab that is reopened after its folder has gone. Its branch may have stayed, with work on it.
    pub fn bring_back(&self) -> Result<(), String> {
        if self.path.exists() {
            return Ok(());
        }
        let path = self.path.to_string_lossy();
        // Git still lists a folder that was deleted by hand.
        _ = git(&self.repository, &["worktree", "remove", &path]);
        match git(&self.repository, &["rev-parse", "--verify", &format!("refs/heads/{}", self.branch)]) {
            Ok(_) => git(&self.repository, &["worktree", "add", "--quiet", &path, &self.branch]).map(drop),
            Err(_) => self.check_out("HEAD"),
        }
    }

    /// Fails with the reason to keep it.
    pub fn clear_away(&self) -> Result<(), String> {
        let own = format!("refs/heads/{}", self.branch);
        if !self.path.exists() {
            // Git refuses if the worktree has only been moved.
            if self.is_merged(&own) == Ok(true) {
                _ = git(&self.repository, &["branch", "-D", &self.branch]);
            }
            return Ok(());
        }
        let is_leftover = |entry: &str| {
            entry.strip_prefix("!! ").is_some_and(|path| {
                Path::new(path).iter().any(|part| MADE_BY_TOOLS.iter().any(|known| part == *known))
            })
        };
        let status = git(
            &self.path,
            &["status", "--porcelain", "-z", "--untracked-files=normal", "--ignored=matching"],
        )?;
        if let Some(entry) = status.split_terminator('\0').find(|entry| !is_leftover(entry)) {
            return Err(format!("{} is not committed", entry.get(3..).unwrap_or(entry)));
        }
        // Neither `status` nor `worktree remove` looks at a file that git was told to take as unchanged.
        let index = git(&self.path, &["ls-files", "-v", "-z"])?;
        let mut unwatched = index.split_terminator('\0').filter(|entry| !entry.starts_with('H'));
        if let Some(file) =
            unwatched.find_map(|entry| entry.get(2..).filter(|file| self.path.join(file).exists()))
        {
            return Err(format!("git is set to overlook changes to {file}"));
        }
        if !git(&self.path, &["symbolic-ref", "HEAD"]).is_ok_and(|head| head.trim() == own) {
            return Err("it is no longer on its own branch".into());
        }
        let tip = git(&self.path, &["rev-parse", "HEAD"])?;
        if !self.is_merged(tip.trim())? {
            return Err(format!("{} has commits that are not merged", self.branch));
        }
        // Only the worktree's own log leads to what was committed on a detached HEAD and then left.
        let moves = git(&self.path, &["reflog", "--format=%gs"])?;
        let left =
            moves.lines().filter_map(|line| line.strip_prefix("checkout: moving from ")?.split(' ').next());
        for commit in
            left.filter(|name| name.len() >= 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
        {
            if !git(&self.path, &["rev-list", "-1", commit, "--not", "--branches", "--tags", "--remotes"])?
                .is_empty()
            {
                return Err(format!("commit {} is on no branch", &commit[..10]));
            }
        }
        git(&self.repository, &["worktree", "remove", &self.path.to_string_lossy()])?;
        git(&self.repository, &["update-ref", "-d", &own, tip.trim()]).map(drop)
    }

    fn is_merged(&self, commit: &str) -> Result<bool, String> {
        let holders = git(
            &self.repository,
            &["for-each-ref", "--contains", commit, "--format=%(refname)", "refs/heads"],
        )?;
        // Another tab's branch may be cleared away at this very moment.
        Ok(holders.lines().any(|holder| !holder.starts_with("refs/heads/vcode/")))
    }
}
