//! Brings the index of a whole folder up to date.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::db::bytes;
use super::state::State;
use super::walk::{self, Listing};
use super::{Checkpoints, Refused, lock};

/// How long a folder that was past the limits is refused without another look.
const REFUSAL: Duration = Duration::from_secs(600);
/// Entries to a transaction. Other tabs get their turn in between.
const BATCH: usize = 256;

impl Checkpoints {
    pub(super) fn scan(&self, root: &Path) -> Result<()> {
        // Before as well as after, so that pruning spares a scan that is under way.
        let mark_used =
            || self.with(|db| db.run("REPLACE INTO roots VALUES (?, unixepoch())", [bytes(root)]));
        mark_used()?;
        self.walk(root)?.iter().try_for_each(|listing| self.take_in(listing))?;
        mark_used().map(drop)
    }

    /// Not for the middle of a turn, where all that changed during the refusal would pass for a command's work.
    pub(super) fn expire_refusals(&self) {
        lock(&self.refused).retain(|_, (at, _)| at.elapsed() < REFUSAL);
    }

    fn walk(&self, root: &Path) -> Result<Vec<Listing>> {
        if let Some((_, reason)) = lock(&self.refused).get(root) {
            bail!(reason.clone());
        }
        let known = self.with(|db| db.fingerprints(root))?;
        walk::changed(root, &known, &self.excluded(), self.limits).or_else(|cause| {
            let reason =
                Refused(format!("checkpoints cover only edits in {}, not commands: {cause}", root.display()));
            lock(&self.refused).insert(root.into(), (Instant::now(), reason.clone()));
            bail!(reason)
        })
    }

    fn take_in(&self, Listing { folder, entries, fingerprint }: &Listing) -> Result<()> {
        let Some(entries) = entries else { return self.with(|db| db.unlist(folder)) };
        let mut settled = true;
        for batch in entries.chunks(BATCH) {
            self.with(|db| {
                batch.iter().try_for_each(|entry| db.reconcile(folder, entry).map(|ok| settled &= ok))
            })?;
        }
        let present: HashSet<_> = entries.iter().map(|entry| entry.name.as_os_str()).collect();
        self.with(|db| {
            for name in db.names_in(folder)?.iter().filter(|name| !present.contains(name.as_os_str())) {
                settled &= db.observe(&folder.join(name))? == State::Absent;
            }
            db.mark_listed(folder, settled.then_some(*fingerprint))
        })
    }

    pub(super) fn excluded(&self) -> Vec<PathBuf> {
        self.excluded.iter().chain([&self.store]).map(|path| real(path)).collect()
    }
}

/// The path with its links resolved, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((parent, name)) => real(parent).join(name),
        None => path.into(),
    })
}
