//! Chooses the `TERM` that programs in a pane are given.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const PREFERRED: &str = "tmux-256color";
const FALLBACK: &str = "screen-256color";
const SYSTEM_DATABASES: [&str; 5] = [
    "/etc/terminfo",
    "/lib/terminfo",
    "/usr/share/terminfo",
    "/usr/lib/terminfo",
    "/usr/local/share/terminfo",
];

/// `tmux-256color`, or `screen-256color` where that terminfo entry is missing.
pub fn term_name() -> &'static str {
    static INSTALLED: LazyLock<bool> = LazyLock::new(|| databases().iter().any(|path| has_preferred(path)));
    if *INSTALLED { PREFERRED } else { FALLBACK }
}

/// The folders that curses searches.
fn databases() -> Vec<PathBuf> {
    let mut databases = Vec::from(SYSTEM_DATABASES.map(PathBuf::from));
    databases.extend(env::var_os("TERMINFO").map(PathBuf::from));
    databases.extend(env::home_dir().map(|home| home.join(".terminfo")));
    databases.extend(env::var_os("TERMINFO_DIRS").iter().flat_map(env::split_paths));
    databases
}

/// An entry is filed under its first letter, which macOS writes in hexadecimal.
fn has_preferred(database: &Path) -> bool {
    ["t", "74"].iter().any(|letter| database.join(letter).join(PREFERRED).is_file())
}
