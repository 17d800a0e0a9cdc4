//! Where a vendor finds a repository's own settings, and whether it may load them.

use std::fs;
use std::path::{Path, PathBuf};

use super::Launch;

/// How many folders up its repository's root is.
fn depth(folder: &Path) -> Option<usize> {
    folder.ancestors().position(|folder| folder.join(".git").exists())
}

/// From `folder` up to its repository's root.
pub(super) fn folders(folder: &Path) -> impl Iterator<Item = &Path> {
    folder.ancestors().take(depth(folder).unwrap_or(0) + 1)
}

fn root(folder: &Path) -> &Path {
    folders(folder).last().unwrap_or(folder)
}

/// The notes of this name, from `folder` upward. They pass no gate, so a link counts only if it leads to
/// other Markdown in the repository.
pub fn notes(folder: &Path, name: &str) -> Vec<PathBuf> {
    let root = root(folder);
    let is_notes = |real: PathBuf| {
        real.is_file() && real.starts_with(root) && real.extension().is_some_and(|kind| kind == "md")
    };
    folders(folder)
        .map(|folder| folder.join(name))
        .filter(|file| file.canonicalize().is_ok_and(is_notes))
        .collect()
}

/// Whether the folder holds any of these. Those in the home folder are the user's, not a repository's.
pub(super) fn holds(folder: &Path, files: &[&str]) -> bool {
    std::env::home_dir().as_deref() != Some(folder) && files.iter().any(|file| folder.join(file).exists())
}

/// Trust in a repository that has none of a vendor's `files` does not extend to what the vendor may find
/// elsewhere in it, or later.
pub(super) fn may_load(launch: &Launch<'_>, files: &[&str]) -> bool {
    let root = root(launch.folder);
    launch.is_trusted && [root, launch.folder].iter().any(|folder| holds(folder, files))
}

/// The files and filled folders at these `paths`, for a vendor that looks in each folder up to the
/// repository's root or, with no repository, up to `/`.
pub(super) fn find<'a>(folder: &'a Path, paths: &'a [&str]) -> impl Iterator<Item = PathBuf> {
    (folder.ancestors().take(depth(folder).map_or(usize::MAX, |depth| depth + 1)))
        .filter(|folder| holds(folder, paths))
        .flat_map(|folder| paths.iter().map(|path| folder.join(path)))
        .filter(|path| path.is_file() || fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some()))
}

/// As [`may_load`], for such a vendor: trust covers the root and the tab's folder, and no other.
pub(super) fn may_load_all(launch: &Launch<'_>, files: &[&str]) -> bool {
    let root = root(launch.folder);
    let is_covered = |found: PathBuf| {
        files.iter().any(|file| [root.join(file), launch.folder.join(file)].contains(&found))
    };
    may_load(launch, files) && find(launch.folder, files).all(is_covered)
}

/// Whether a JSON file may have a key that begins with one of `keys`, which can also be spelled with escapes.
pub(super) fn may_set(file: &Path, keys: &[&str]) -> bool {
    let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
    text.contains("\\u00") || keys.iter().any(|key| text.contains(&format!("\"{key}")))
}

pub(super) fn refusal(agent: &str, source: &str) -> String {
    format!(
        "{agent} would run this repository's own code, and cannot be told to leave it out: {source}\n\
         Run `vcode project trust` if you trust it, or use another agent here."
    )
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn notes_that_are_a_link_count_only_if_they_are_the_repositorys_markdown() {
        let scratch = tempfile::tempdir().unwrap();
        let site = scratch.path().canonicalize().unwrap().join("site");
        fs::create_dir_all(site.join(".git")).unwrap();
        for (target, count) in [("README.md", 1), (".env", 0), ("../diary.md", 0)] {
            fs::write(site.join(target), "").unwrap();
            symlink(target, site.join("AGENTS.md")).unwrap();
            assert_eq!(notes(&site, "AGENTS.md").len(), count, "{target}");
            fs::remove_file(site.join("AGENTS.md")).unwrap();
        }
    }
}
