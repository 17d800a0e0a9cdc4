//! All that a working tree has over its base branch.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use super::renames::ScratchIndex;
use super::tracked;
use crate::model::{Fate, ProvenFile, text};
use crate::sys::files;
use crate::toolkit::git::{self, git};

const MOST_FILES: usize = 5_000;
/// Of hunks, for one file and for all. Past them a file is only counted.
const FILE_BYTES: usize = 256 * 1024;
const ALL_BYTES: usize = 1 << 20;
pub const TOO_LARGE: &str = "Too large to show here.";
const NOT_TEXT: &str = "New, and not text.";

/// The files that differ from a commit.
pub struct Listing {
    pub fork: String,
    /// A renamed file is here by both names, as it is before it is added.
    tracked: Vec<String>,
    untracked: Vec<String>,
}

impl Listing {
    pub fn from_merge_base(root: &Path, base: &str) -> Result<Self, String> {
        let fork = git(root, &["merge-base", "--end-of-options", base, "HEAD"])
            .map_err(|_| no_such_base(root, base))?;
        let listing = Self::since(root, fork.trim())?;
        if listing.paths().count() > MOST_FILES {
            return Err(format!(
                "over {MOST_FILES} files differ from {base}; name a closer --base, or add what is generated to .gitignore"
            ));
        }
        Ok(listing)
    }

    pub fn since(root: &Path, fork: &str) -> Result<Self, String> {
        let path = |entry: &str| entry.splitn(3, '\t').nth(2).map(String::from);
        let counts = git::output(diff(root, fork, &["--numstat", "-z", "--no-renames"]), "diff")?;
        let new = git(root, &["ls-files", "--others", "--exclude-standard", "-z"])?;
        Ok(Self {
            fork: fork.into(),
            tracked: counts.split_terminator('\0').filter_map(path).collect(),
            untracked: new.split_terminator('\0').map(String::from).collect(),
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.tracked.iter().chain(&self.untracked).map(String::as_str)
    }

    /// `None` if no new file can be a deleted one that has moved.
    fn index_for_renames(&self, root: &Path) -> Option<ScratchIndex> {
        self.tracked.iter().find(|path| root.join(path).symlink_metadata().is_err())?;
        let tracked: HashSet<_> = self.tracked.iter().collect();
        ScratchIndex::with(root, self.untracked.iter().filter(|path| !tracked.contains(path)))
    }
}

fn diff(root: &Path, fork: &str, form: &[&str]) -> Command {
    let plain = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--submodule=short"];
    git::command(root, &[&plain, form, &[fork, "--"]].concat())
}

pub fn with_hunks(
    root: &Path,
    listing: Listing,
    objection: &dyn Fn(&Path) -> Option<String>,
) -> Result<Vec<ProvenFile>, String> {
    let (mut command, index) = (diff(root, &listing.fork, &tracked::FORM), listing.index_for_renames(root));
    index.iter().for_each(|index| index.lend_to(&mut command));
    let tracked = tracked::files(&git::output(command, "diff")?);
    let present = tracked.iter().filter(|file| file.fate != Fate::Deleted);
    let present: HashSet<_> = present.map(|file| file.path.clone()).collect();
    let new =
        listing.untracked.iter().filter(|path| !present.contains(*path)).map(|path| untracked(root, path));
    let mut room = ALL_BYTES;
    let bounded = |mut file: ProvenFile| {
        let objection = file.names().find_map(|name| objection(&root.join(name)));
        match (objection, room.checked_sub(file.hunks.len()).filter(|_| file.hunks.len() <= FILE_BYTES)) {
            (Some(why), _) => file.hunks = format!("Not shown: {why}."),
            (None, Some(left)) => room = left,
            (None, None) => file.hunks = TOO_LARGE.into(),
        }
        file
    };
    let mut files: Vec<_> = tracked.into_iter().chain(new).map(bounded).collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

fn no_such_base(root: &Path, base: &str) -> String {
    let list = [
        "for-each-ref",
        "--count=10",
        "--sort=-committerdate",
        "--format=%(refname:short)",
        "refs/heads",
        "refs/remotes",
    ];
    match git(root, &list).unwrap_or_default().lines().collect::<Vec<_>>()[..] {
        [] => "this repository has no commit to compare with; list your checks in your reply".into(),
        ref known => format!(
            "`{}` is no branch that this work started from; use --base with one of: {}",
            text::one_line(base, 100),
            known.join(", ")
        ),
    }
}

fn untracked(root: &Path, path: &str) -> ProvenFile {
    let file = root.join(path);
    let (added, hunks) = match (file.read_link(), file.is_file().then(|| files::read_text(&file))) {
        (Ok(target), _) => (0, format!("A new link to {}.", target.display())),
        (_, Some(Ok(Some(text)))) if !text.contains('\0') => {
            let count = text.lines().count();
            (
                count,
                text.lines()
                    .fold(format!("@@ -0,0 +1,{count} @@\n"), |hunks, line| hunks + "+" + line + "\n"),
            )
        }
        (_, Some(Err(_))) => match count_lines(&file) {
            Ok(Some(count)) => (count, TOO_LARGE.into()),
            Ok(None) => (0, NOT_TEXT.into()),
            Err(error) => (0, format!("New, and it cannot be read: {}.", error.kind())),
        },
        _ => (0, NOT_TEXT.into()),
    };
    let is_binary = hunks == NOT_TEXT && file.is_file();
    ProvenFile { path: path.into(), added, hunks, fate: Fate::New, is_binary, ..ProvenFile::default() }
}

/// Holds little of the file at a time. `None` if it is not text.
fn count_lines(file: &Path) -> io::Result<Option<usize>> {
    let (mut reader, mut breaks, mut is_mid_line) = (BufReader::new(File::open(file)?), 0, false);
    while let part @ [.., last] = reader.fill_buf()? {
        if part.contains(&0) {
            return Ok(None);
        }
        breaks += part.iter().filter(|byte| **byte == b'\n').count();
        is_mid_line = *last != b'\n';
        let length = part.len();
        reader.consume(length);
    }
    Ok(Some(breaks + usize::from(is_mid_line)))
}

/// When the code last changed. A file that was changed and changed back is in no diff, so all count.
pub fn last_change(
    root: &Path,
    changed: &[ProvenFile],
    gone_by: &dyn Fn(&Path) -> Option<SystemTime>,
) -> SystemTime {
    let tracked = git(root, &["ls-files", "-z"]).unwrap_or_default();
    let paths = tracked.split_terminator('\0').chain(changed.iter().flat_map(ProvenFile::names));
    // Notes and screenshots are written after the checks, and cannot break one.
    let is_code = |path: &&str| crate::toolkit::proof::is_code(Path::new(path));
    let modified = |path: &Path| path.symlink_metadata().ok()?.modified().ok();
    // A deleted file has left its time on its folder, but so has whatever came or went there since.
    let deleted = |path: &Path| path.ancestors().find_map(modified).into_iter().chain(gone_by(path)).min();
    let time = |path: &str| Some(root.join(path)).and_then(|path| modified(&path).or_else(|| deleted(&path)));
    paths.filter(is_code).filter_map(time).max().unwrap_or(SystemTime::UNIX_EPOCH)
}
