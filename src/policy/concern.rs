//! The reasons why an action may not be free. An action with none is allowed in every mode.

use std::path::{Path, PathBuf};

use super::paths::{Access, Scope, resolve};
use super::shell;
use crate::model::{Action, Grant};

#[derive(Debug, PartialEq, Eq)]
pub enum Concern {
    Private(PathBuf),
    SearchReachesPrivate(PathBuf),
    ListingReachesPrivate,
    ReadOutside(PathBuf),
    /// A read whose target cannot be told, as through a loop of links.
    ReadUnknown,
    EditInside,
    EditOutside,
    /// An edit to settings or hooks, through which an agent could raise its own rights.
    EditOfPower,
    /// A command that is not known to be harmless.
    Run,
    Fetch {
        host: Option<String>,
    },
    Tool(String),
    LeavePlan,
}

impl Concern {
    pub fn all_in(action: &Action, scope: &Scope) -> Vec<Self> {
        let touching = |access, path: &Path| Vec::from_iter(Self::of_path(access, path, scope));
        match action {
            Action::ReadFile { path } => touching(Access::Read, path),
            Action::Search { path, .. } => touching(Access::Search, path),
            Action::WriteFile { path, .. } | Action::UpdateFile { path, .. } => touching(Access::Edit, path),
            // A patch that names no file is one that we could not read.
            Action::Patch { paths, .. } if paths.is_empty() => vec![Self::EditOutside],
            Action::Patch { paths, .. } => {
                let mut concerns: Vec<_> =
                    paths.iter().flat_map(|path| touching(Access::Edit, path)).collect();
                concerns.dedup();
                concerns
            }
            Action::RunCommand { command, folder } => {
                let commands = shell::commands(command, folder, scope.home());
                let runs = commands.iter().any(|command| !command.harmless).then_some(Self::Run);
                let touches = commands.iter().flat_map(|command| &command.touches);
                touches.filter_map(|(access, path)| Self::of_path(*access, path, scope)).chain(runs).collect()
            }
            Action::FetchUrl { url } => {
                let file = url.strip_prefix("file://").map(|path| touching(Access::Read, Path::new(path)));
                file.into_iter().flatten().chain([Self::Fetch { host: host(url) }]).collect()
            }
            Action::LeavePlan { .. } => vec![Self::LeavePlan],
            Action::Internal => Vec::new(),
            Action::Other { name, .. } => vec![Self::Tool(name.clone())],
        }
    }

    fn of_path(access: Access, path: &Path, scope: &Scope) -> Option<Self> {
        match (access, resolve(path)) {
            (_, Some(real)) if scope.is_private(&real) => Some(Self::Private(real)),
            (Access::Mention, _) => None,
            (Access::Edit, Some(real)) if scope.grants_power(&real) || scope.grants_power(path) => {
                Some(Self::EditOfPower)
            }
            (Access::Edit, Some(real)) if scope.contains(&real) => Some(Self::EditInside),
            (Access::Edit, _) => Some(Self::EditOutside),
            (Access::Search, Some(real)) if scope.holds_private(&real) => {
                Some(Self::SearchReachesPrivate(real))
            }
            (Access::List, Some(real)) if scope.holds_private(&real) => Some(Self::ListingReachesPrivate),
            (_, Some(real)) => (!scope.contains(&real)).then_some(Self::ReadOutside(real)),
            (_, None) => Some(Self::ReadUnknown),
        }
    }

    /// Whether even a grant for the exact command leaves this open.
    pub fn always_asks(&self) -> bool {
        matches!(
            self,
            Self::Private(_)
                | Self::SearchReachesPrivate(_)
                | Self::ListingReachesPrivate
                | Self::EditOfPower
        )
    }

    /// The narrowest grant that settles this.
    pub fn grant(&self) -> Option<Grant> {
        match self {
            Self::ReadOutside(path) => Some(Grant::Read(path.clone())),
            Self::EditInside => Some(Grant::Edits),
            Self::Fetch { host } => host.clone().map(Grant::Host),
            Self::Tool(name) => Some(Grant::Tool(name.clone())),
            _ => None,
        }
    }

    pub fn is_settled_by(&self, grant: &Grant) -> bool {
        match (self, grant) {
            (Self::ReadOutside(path), Grant::Read(root)) => path.starts_with(root),
            _ => self.grant().as_ref() == Some(grant),
        }
    }
}

/// The host and port of a web address, unless it is spelled in a way that URL parsers disagree on.
fn host(url: &str) -> Option<String> {
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))?;
    let host = rest.split(['/', '?', '#']).next()?;
    let plain = !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:[]".contains(c));
    plain.then(|| host.to_ascii_lowercase())
}
