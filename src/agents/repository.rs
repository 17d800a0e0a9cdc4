//! Where a vendor finds a repository's own settings, and whether it may load them.

use std::path::Path;

use super::Launch;

/// From `folder` up to its repository's root.
pub(super) fn folders(folder: &Path) -> impl Iterator<Item = &Path> {
    let depth = folder.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    folder.ancestors().take(depth + 1)
}

/// Whether the folder holds any of these. Those in the home folder are the user's, not a repository's.
pub(super) fn holds(folder: &Path, files: &[&str]) -> bool {
    std::env::home_dir().as_deref() != Some(folder) && files.iter().any(|file| folder.join(file).exists())
}

/// Trust in a repository that has none of a vendor's `files` does not extend to what the vendor may find
/// elsewhere in it, or later.
pub(super) fn may_load(launch: &Launch<'_>, files: &[&str]) -> bool {
    let root = folders(launch.folder).last().unwrap_or(launch.folder);
    launch.is_trusted && [root, launch.folder].iter().any(|folder| holds(folder, files))
}
