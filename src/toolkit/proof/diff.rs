//! All that a working tree has over its base branch.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::time::SystemTime;

use crate::model::{ProvenFile, text};
use crate::sys::files;
use crate::toolkit::git::git;

const MOST_FILES: usize = 5_000;
/// Of hunks, for one file and for all. Past them a file is only counted.
const FILE_BYTES: usize = 256 * 1024;
const ALL_BYTES: usize = 1 << 20;
pub const TOO_LARGE: &str = "Too large to show here.";
const NOT_TEXT: &str = "New, and not text.";

/// The files that differ from a commit.
pub struct Listing {
    pub fork: String,
    /// Without their hunks.
    tracked: Vec<ProvenFile>,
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
        let counted = |entry: &str| {
            let mut fields = entry.splitn(3, '\t');
            let mut count = || fields.next().map(|count| count.parse().unwrap_or(0));
            let (added, removed) = (count()?, count()?);
            Some(ProvenFile { path: fields.next()?.into(), added, removed, hunks: String::new() })
        };
        let counts = diff(root, fork, &["--numstat", "-z"])?;
        let new = git(root, &["ls-files", "--others", "--exclude-standard", "-z"])?;
        Ok(Self {
            fork: fork.into(),
            tracked: counts.split_terminator('\0').filter_map(counted).collect(),
            untracked: new.split_terminator('\0').map(String::from).collect(),
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.tracked.iter().map(|file| &file.path).chain(&self.untracked).map(String::as_str)
    }
}

fn diff(root: &Path, fork: &str, form: &[&str]) -> Result<String, String> {
    let plain = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--submodule=short"];
    git(root, &[&plain, form, &[fork, "--"]].concat())
}

pub fn with_hunks(
    root: &Path,
    listing: Listing,
    objection: &dyn Fn(&Path) -> Option<String>,
) -> Result<Vec<ProvenFile>, String> {
    let mut patches = patches(&diff(root, &listing.fork, &["--patch"])?).into_iter();
    let tracked = listing
        .tracked
        .into_iter()
        .map(|file| ProvenFile { hunks: patches.next().unwrap_or_else(|| TOO_LARGE.into()), ..file });
    let mut room = ALL_BYTES;
    let bounded = |mut file: ProvenFile| {
        match (
            objection(&root.join(&file.path)),
            room.checked_sub(file.hunks.len()).filter(|_| file.hunks.len() <= FILE_BYTES),
        ) {
            (Some(why), _) => file.hunks = format!("Not shown: {why}."),
            (None, Some(left)) => room = left,
            (None, None) => file.hunks = TOO_LARGE.into(),
        }
        file
    };
    let mut files: Vec<_> =
        tracked.chain(listing.untracked.iter().map(|path| untracked(root, path))).map(bounded).collect();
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

/// Each file's hunks, or else the headers that say what has changed.
fn patches(patch: &str) -> Vec<String> {
    let mut found: Vec<(&str, String)> = Vec::new();
    for part in patch.trim_start_matches("diff --git ").split("\ndiff --git ") {
        let (name, rest) = part.split_once('\n').unwrap_or((part, ""));
        let headers =
            || rest.lines().filter(|line| !line.starts_with("index ")).collect::<Vec<_>>().join(", ");
        let hunks = rest
            .find("\n@@")
            .map_or_else(headers, |at| format!("{}\n", rest[at + 1..].trim_end_matches('\n')));
        // A file that becomes a link comes twice.
        match found.last_mut().filter(|(earlier, _)| *earlier == name) {
            Some((_, earlier)) => earlier.push_str(&hunks),
            None => found.push((name, hunks)),
        }
    }
    found.into_iter().map(|(_, hunks)| hunks).collect()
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
    ProvenFile { path: path.into(), added, removed: 0, hunks }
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
pub fn last_change(root: &Path, changed: &[ProvenFile]) -> SystemTime {
    let tracked = git(root, &["ls-files", "-z"]).unwrap_or_default();
    let paths = tracked.split_terminator('\0').chain(changed.iter().map(|file| file.path.as_str()));
    // Notes and screenshots are written after the checks, and cannot break one.
    let is_code = |path: &&str| crate::toolkit::proof::is_code(Path::new(path));
    // A deleted file has left its time on its folder.
    let time = |path: &str| {
        root.join(path).ancestors().find_map(|each| each.symlink_metadata().ok())?.modified().ok()
    };
    paths.filter(is_code).filter_map(time).max().unwrap_or(SystemTime::UNIX_EPOCH)
}
