//! Checkpoints of the files that agents change, in a store of our own that needs no git.
//!
//! All tabs share an index of what was last seen on disk, and a history of each change to it. A checkpoint is
//! only a place in that history. A tab claims the changes that appear in the windows of its edits and commands,
//! and a rewind takes back what it has claimed. Every call blocks, so it belongs on a worker thread.

mod committed;
mod compare;
mod db;
mod index;
mod ledger;
mod plan;
mod prune;
mod record;
mod restore;
mod review;
mod scan;
mod state;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anyhow::{Context, Result};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use self::db::Db;
use crate::model::TabId;

/// What an action may change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    /// Absolute, with links resolved.
    Files(Vec<PathBuf>),
    Anything,
    /// Also these files, though they be ignored or outside the folders.
    AnythingAnd(Vec<PathBuf>),
}

/// The error for a folder past the limits. The call has done all else, and edits there are still covered.
#[derive(Clone, Debug)]
pub struct Refused(String);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

#[derive(Clone, Copy)]
struct Limits {
    file_bytes: u64,
    folder_entries: u64,
    folder_bytes: u64,
    store_bytes: u64,
}

const LIMITS: Limits =
    Limits { file_bytes: 16 << 20, folder_entries: 200_000, folder_bytes: 1 << 30, store_bytes: 2 << 30 };

pub struct Checkpoints {
    store: PathBuf,
    excluded: Vec<PathBuf>,
    limits: Limits,
    connection: Mutex<Option<Connection>>,
    /// Held while waiting for the connection, so that a long scan cannot take it again ahead of others.
    turnstile: Mutex<()>,
    refused: Mutex<HashMap<PathBuf, (Instant, Refused)>>,
    /// The size that the last pruning left.
    pruned_to: AtomicU64,
}

/// One tab's checkpoints.
pub struct Timeline<'a> {
    store: &'a Checkpoints,
    tab: String,
    folders: &'a [PathBuf],
}

impl Checkpoints {
    /// Touches no disk.
    pub fn new(store: PathBuf, excluded: Vec<PathBuf>) -> Self {
        Self {
            store,
            excluded,
            limits: LIMITS,
            connection: Mutex::default(),
            turnstile: Mutex::default(),
            refused: Mutex::default(),
            pruned_to: AtomicU64::new(0),
        }
    }

    /// The first of `folders`, if there are any, is the tab's own.
    pub fn of<'a>(&'a self, tab: TabId, folders: &'a [PathBuf]) -> Timeline<'a> {
        Timeline { store: self, tab: tab.to_string(), folders }
    }

    /// Drops a tab's checkpoints. Its claims stay until they are pruned, as they warn other tabs of conflicts.
    pub fn forget(&self, tab: TabId) -> Result<()> {
        if !self.store.exists() {
            return Ok(());
        }
        self.with(|db| {
            for table in ["tabs", "points", "windows", "tracked"] {
                db.run(&format!("DELETE FROM {table} WHERE tab = ?"), [tab.to_string()])?;
            }
            db.run("UPDATE OR REPLACE claims SET tab = '' WHERE tab = ?", [tab.to_string()]).map(drop)
        })
    }

    /// Frees a quarter of the store once it is full, so that the cost is spread over many checkpoints.
    fn prune(&self) -> Result<()> {
        let limit = self.limits.store_bytes;
        self.with(|db| {
            if db.size()? > limit.max(self.pruned_to.load(Relaxed) + limit / 8) {
                db.prune(limit / 4 * 3)?;
                self.pruned_to.store(db.size()?, Relaxed);
            }
            Ok(())
        })
    }

    /// Runs `work` as one transaction.
    fn with<T>(&self, work: impl FnOnce(&Db<'_>) -> Result<T>) -> Result<T> {
        let turn = lock(&self.turnstile);
        let mut slot = lock(&self.connection);
        drop(turn);
        let connection = match &mut *slot {
            Some(connection) => connection,
            None => slot.insert(
                db::open(&self.store)
                    .with_context(|| format!("cannot open the checkpoints in {}", self.store.display()))?,
            ),
        };
        let transaction = connection.transaction()?;
        let result = work(&Db { connection: &transaction, file_bytes: self.limits.file_bytes })?;
        transaction.commit()?;
        Ok(result)
    }
}

/// A panic rolls its transaction back, so what a poisoned lock guards is still sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
