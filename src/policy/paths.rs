//! Where a path really leads, and what kind of place that is.

use std::cell::OnceCell;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::Place;
use super::hooks::Hook;

/// As many as Linux follows.
const MAX_LINKS: u32 = 40;

/// Files and folders that hold our own permissions, or code that runs without being asked for.
const POWERFUL_NAMES: &[&str] = &[
    ".vcode",
    ".git",
    ".gitconfig",
    ".githooks",
    ".husky",
    ".vscode",
    ".envrc",
    ".profile",
    ".bash_profile",
    ".bashrc",
    ".zprofile",
    ".zshenv",
    ".zshrc",
    // Makes its folder a bare repository, whose `config` a free `git log` would then obey.
    "HEAD",
];

/// How an action uses a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Something in a command's text looks like its name.
    Guess,
    /// It is an argument, to an end that we cannot tell.
    Mention,
    /// One file's content, or one folder's names.
    Read,
    /// The names of everything under it.
    List,
    /// The content of everything under it.
    Search,
    /// The same, but for what git ignores.
    SearchUnignored,
    Edit,
    Delete,
}

pub type Touch = (Access, PathBuf);

/// A tab's places, resolved once for each decision.
pub struct Scope<'a> {
    folders: Vec<PathBuf>,
    private: Vec<PathBuf>,
    /// What the user's hooks run, and VCode's home wherever that is.
    powerful: Vec<PathBuf>,
    linked_power: OnceCell<Vec<PathBuf>>,
    home: &'a Path,
    agents_settings: &'a [&'a str],
}

impl<'a> Scope<'a> {
    pub fn of(place: &'a Place, hooks: &[Hook]) -> Self {
        let resolve_all = |paths: &[PathBuf]| paths.iter().filter_map(|path| resolve(path)).collect();
        let (paths, home) = (&place.paths, place.paths.user_home());
        let scripts = hooks.iter().flat_map(|hook| hook.scripts(&place.root, home));
        let own = [paths.rules(), paths.mcp(), paths.config(), paths.bin()];
        Self {
            folders: resolve_all(&place.folders),
            // Writing in a mailbox is speaking as its tab.
            private: resolve_all(&[&paths.private()[..], &[paths.mailboxes()]].concat()),
            powerful: resolve_all(&scripts.chain(own).collect::<Vec<_>>()),
            linked_power: OnceCell::new(),
            home,
            agents_settings: place.agents_settings,
        }
    }

    pub fn contains(&self, real: &Path) -> bool {
        self.folders.iter().any(|folder| real.starts_with(folder))
    }

    pub fn is_private(&self, real: &Path) -> bool {
        self.private.iter().any(|private| real.starts_with(private))
    }

    pub fn private_within(&self, real: &Path) -> Option<PathBuf> {
        self.private.iter().find(|private| private.starts_with(real)).cloned()
    }

    pub fn grants_power(&self, path: &Path) -> bool {
        // Names above the project do not count: a worktree may well live under `.claude/`.
        let holding = self.folders.iter().filter(|folder| path.starts_with(folder));
        let above = holding.map(|folder| folder.iter().count().saturating_sub(1)).min().unwrap_or(0);
        // Case is ignored because macOS ignores it.
        let inside =
            PathBuf::from(path.iter().skip(above).collect::<PathBuf>().as_os_str().to_ascii_lowercase());
        let is_named = |part: &Path| self.powerful().any(|name| part.ends_with(name.to_ascii_lowercase()));
        inside.ancestors().any(is_named)
            || self.powerful.iter().any(|file| path.starts_with(file))
            || self.linked_power().iter().any(|target| path.starts_with(target))
    }

    fn powerful(&self) -> impl Iterator<Item = &str> {
        POWERFUL_NAMES.iter().chain(self.agents_settings).copied()
    }

    /// The targets of those powerful names at the top of the project that are links.
    fn linked_power(&self) -> &[PathBuf] {
        self.linked_power.get_or_init(|| {
            let paths = self.folders.iter().flat_map(|folder| self.powerful().map(|name| folder.join(name)));
            paths.filter(|path| path.is_symlink()).filter_map(|link| resolve(&link)).collect()
        })
    }

    /// Names the place that a path leads to, so that a link cannot disguise it.
    pub fn label(&self, path: &Path) -> String {
        let real = resolve(path).unwrap_or_else(|| path.into());
        let under = |root: &Path| real.strip_prefix(root).ok().filter(|rest| !rest.as_os_str().is_empty());
        match (self.folders.first().and_then(|folder| under(folder)), under(self.home)) {
            (Some(rest), _) => rest.display().to_string(),
            (None, Some(rest)) => format!("~/{}", rest.display()),
            (None, None) => real.display().to_string(),
        }
    }
}

/// Without `..`, and with no link followed.
pub fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = tidy.pop(),
            _ => tidy.push(component),
        }
    }
    tidy
}

/// Follows links and `..` as the kernel would, and also through what does not exist yet.
pub fn resolve(path: &Path) -> Option<PathBuf> {
    path.is_absolute().then(|| resolve_in(Path::new(""), path))?
}

/// The same from a folder that is already resolved.
pub fn resolve_in(real: &Path, rest: &Path) -> Option<PathBuf> {
    follow(real.into(), rest, &mut { MAX_LINKS })
}

fn follow(mut real: PathBuf, rest: &Path, links_left: &mut u32) -> Option<PathBuf> {
    for component in rest.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            Component::RootDir | Component::Prefix(_) => real.push(component),
            Component::Normal(name) => {
                real.push(name);
                let Ok(target) = fs::read_link(&real) else { continue };
                // Links such as `/proc/self/cwd` lead somewhere else for the agent than for us.
                if real.starts_with("/proc") {
                    return None;
                }
                *links_left = links_left.checked_sub(1)?;
                real.pop();
                real = follow(real, &target, links_left)?;
            }
        }
    }
    Some(real)
}
