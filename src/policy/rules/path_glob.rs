//! A rule's glob, read as a set of paths.

use std::path::{Path, PathBuf};

use super::rule::{Effect, literal};
use crate::policy::paths::{resolve_in, tidied};

#[derive(Clone, Debug)]
pub struct PathGlob {
    /// The glob's leading names, which hold no wildcard.
    base: PathBuf,
    rest: String,
    /// The project's folder, whose own name and parents' no rule is about.
    root: PathBuf,
}

impl PathGlob {
    /// Each thing that the glob may mean. `root` and `home` have their links resolved.
    pub fn readings(glob: &str, effect: Effect, root: &Path, home: &Path) -> Result<Vec<Self>, String> {
        // `app/[id]/` is as likely a folder's name as a choice of letters.
        let as_names = (glob.contains('[') && !glob.contains('\\')).then(|| literal(glob, "[]"));
        fast_glob::validate(as_names.as_deref().unwrap_or(glob)).map_err(|error| error.to_string())?;
        let as_written = Some(glob).filter(|glob| fast_glob::validate(glob).is_ok());
        let mut readings = Vec::new();
        for glob in as_written.into_iter().chain(as_names.as_deref()) {
            let (start, glob) = anchored(glob, effect, root, home);
            let (plain, rest) = split_at_wildcard(&glob);
            let base = tidied(&start.join(plain));
            // A link may make a denied folder known by two names, but must not widen an allowed one.
            let linked = (effect == Effect::Deny).then(|| resolve_in(start, plain.as_ref())).flatten();
            let bases = linked.filter(|real| *real != base).into_iter().chain([base]);
            readings.extend(bases.map(|base| Self { base, rest: rest.into(), root: root.into() }));
        }
        Ok(readings)
    }

    /// Whether it matches this very path, as opposed to a folder above it. Paths here are all tidied.
    pub fn names(&self, path: &Path) -> bool {
        self.below_base(path).is_some_and(|rest| self.rest.is_empty() || self.fits(rest))
    }

    /// Whether it matches this path or a folder above it.
    pub fn covers(&self, path: &Path) -> bool {
        let Some(rest) = self.below_base(path) else { return false };
        self.rest.is_empty() || rest.ancestors().any(|part| self.fits(part))
    }

    /// Whether it could match this path or anything under it.
    pub fn reaches_into(&self, path: &Path) -> bool {
        path.starts_with(&self.base) || self.base.starts_with(path)
    }

    /// Most rules are about other paths, which their bytes tell far sooner than their parts.
    fn below_base<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let is_near =
            path.as_os_str().as_encoded_bytes().starts_with(self.base.as_os_str().as_encoded_bytes());
        is_near.then(|| path.strip_prefix(&self.base).ok())?
    }

    fn fits(&self, part: &Path) -> bool {
        let is_above_project = || self.rest.starts_with("**/") && self.root.starts_with(self.base.join(part));
        !part.as_os_str().is_empty()
            && fast_glob::glob_match(&self.rest, part.as_os_str().as_encoded_bytes())
            && !is_above_project()
    }
}

/// The folder that a glob starts from, and the glob from there.
fn anchored<'a>(glob: &str, effect: Effect, root: &'a Path, home: &'a Path) -> (&'a Path, String) {
    let top = Path::new("/");
    // What is denied by name is denied outside the project too.
    let anywhere = if effect == Effect::Deny { top } else { root };
    let head = glob.strip_suffix("/**").or(glob.strip_suffix('/')).unwrap_or(glob);
    match glob.split_once('/') {
        None if glob == "~" => (home, String::new()),
        None => (anywhere, format!("**/{glob}")),
        Some(("~", _)) => (home, head[1..].trim_start_matches('/').into()),
        Some(("", _)) => (top, head.trim_start_matches('/').into()),
        Some(_) if head.starts_with("**/") => (anywhere, head.into()),
        Some(_) => (root, head.into()),
    }
}

fn split_at_wildcard(glob: &str) -> (&str, &str) {
    let Some(wildcard) = glob.find(['*', '?', '[', '{', '\\']) else { return (glob, "") };
    glob.split_at(glob[..wildcard].rfind('/').map_or(0, |slash| slash + 1))
}
