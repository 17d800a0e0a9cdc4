//! What the user lets a repository do. Each hook, allow rule, MCP server and vendor's file is trusted as it
//! stands, so a changed one needs trust again and leaves the others in force.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::hooks::Hook;
use super::vendors;
use crate::config::{Paths, Repository};
use crate::model::McpServer;
use crate::sys::files;

/// More than this in a vendor's folder is told apart by names, sizes and times alone.
const MOST_HASHED_BYTES: u64 = 32 << 20;
const MOST_FILES: usize = 20_000;

/// Two tabs must not lose each other's changes, to this file or to a repository's.
static WRITING: Mutex<()> = Mutex::new(());

/// Something of a repository's that takes effect only with the user's trust.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub words: String,
    fingerprint: String,
}

impl Claim {
    fn new(words: String, more: &[u8]) -> Self {
        let fingerprint = blake3::Hasher::new().update(words.as_bytes()).update(&[0]).update(more).finalize();
        Self { words, fingerprint: fingerprint.to_hex()[..32].into() }
    }

    pub fn to_allow(rule: &str) -> Self {
        Self::new(format!("allow {rule}"), &[])
    }

    pub fn of_hook(hook: &Hook) -> Self {
        Self::new(format!("hook {hook}"), &[])
    }

    pub fn of_server(name: &str, server: &McpServer) -> Self {
        let exact = serde_json::to_vec(server).unwrap_or_default();
        Self::new(format!("MCP server {name}: {}", server.command_line()), &exact)
    }

    /// `None` if there is no such file or folder.
    pub fn of_vendors_file(root: &Path, path: &Path) -> Option<Self> {
        path.symlink_metadata().ok()?;
        let (mut content, mut room, mut commands) = (blake3::Hasher::new(), MOST_HASHED_BYTES, Vec::new());
        let mut walk = ignore::WalkBuilder::new(path);
        walk.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp);
        for entry in walk.build().take(MOST_FILES).flatten() {
            let Some(metadata) = entry.metadata().ok().filter(|metadata| metadata.is_file()) else {
                continue;
            };
            let (length, bytes) = match room.checked_sub(metadata.len()) {
                Some(left) => {
                    room = left;
                    commands.extend(vendors::commands_in(entry.path()));
                    let bytes = vendors::substance_of(entry.path(), metadata.len());
                    (bytes.len() as u64, bytes)
                }
                None => (metadata.len(), format!("{:?}", metadata.modified().ok()).into()),
            };
            let name = entry.path().strip_prefix(path).unwrap_or(entry.path());
            content.update(format!("{name:?} {length}\n").as_bytes()).update(&bytes);
        }
        let name = path.strip_prefix(root).unwrap_or(path).display();
        let mut claim = Self::new(format!("agents' own settings in {name}"), content.finalize().as_bytes());
        claim.words += &vendors::summary(&commands);
        Some(claim)
    }
}

/// The fingerprints that are trusted, by repository. A damaged record trusts nothing.
#[derive(Default, Serialize, Deserialize)]
pub struct Trust(BTreeMap<PathBuf, BTreeSet<String>>);

impl Trust {
    pub fn load(paths: &Paths) -> Self {
        let stored = std::fs::read(paths.trust()).unwrap_or_default();
        serde_json::from_slice(&stored).unwrap_or_default()
    }

    pub fn covers(&self, repository: &Repository, claim: &Claim) -> bool {
        self.0.get(&repository.main).is_some_and(|trusted| trusted.contains(&claim.fingerprint))
    }

    /// Trusts the claims, once `write` has put them in the repository.
    pub fn extend(
        paths: &Paths,
        repository: &Repository,
        claims: &[Claim],
        write: impl FnOnce() -> Result<(), String>,
    ) -> Result<(), String> {
        Self::change(paths, |trust| {
            let fingerprints = claims.iter().map(|claim| claim.fingerprint.clone());
            write().map(|()| trust.0.entry(repository.main.clone()).or_default().extend(fingerprints))
        })
    }

    pub fn revoke(paths: &Paths, repository: &Repository) -> Result<(), String> {
        Self::change(paths, |trust| {
            trust.0.remove(&repository.main);
            Ok(())
        })
    }

    fn change(paths: &Paths, change: impl FnOnce(&mut Self) -> Result<(), String>) -> Result<(), String> {
        let _alone = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
        let mut trust = Self::load(paths);
        change(&mut trust)?;
        serde_json::to_string(&trust)
            .map_err(Into::into)
            .and_then(|text| files::replace(&paths.trust(), &text, 0o600))
            .map_err(|error| format!("cannot write {}: {error}", paths.trust().display()))
    }
}
