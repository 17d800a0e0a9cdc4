//! What was last seen on disk. Looking again adds each difference to the history.
//!
//! A path without an entry is known to be absent only if its folder has been listed. Otherwise the first
//! look at it is a discovery and no change, so a file that stops being ignored does not seem new.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{Mode, OFlags};

use super::db::{Db, bytes, path_at, tree};
use super::state::{self, Stamp, State};
use super::walk::Entry;

#[derive(Clone, Copy, PartialEq)]
struct Seen {
    /// `None` where the metadata cannot vouch for the state.
    stamp: Option<Stamp>,
    state: State,
}

impl Seen {
    const ABSENT: Self = Self { stamp: None, state: State::Absent };
    const IGNORED: Self = Self { stamp: None, state: State::Ignored };
}

impl Db<'_> {
    pub fn fingerprints(&self, root: &Path) -> Result<HashMap<OsString, Option<Stamp>>> {
        let sql = "SELECT * FROM listings WHERE folder BETWEEN ?1 AND ?3 AND (folder = ?1 OR folder > ?2)";
        self.all(sql, tree(root), |row| Ok((path_at(row, 0)?.into(), row.get(1)?)))
    }

    /// Looks at one path, ignored or not. What lies behind a link is absent.
    pub fn observe(&self, path: &Path) -> Result<State> {
        let reachable =
            path.parent().is_some_and(|parent| fs::canonicalize(parent).is_ok_and(|real| real == parent));
        let old = self.seen(path)?;
        let new = if reachable { self.look(path, old)? } else { Seen::ABSENT };
        self.record(path, old, new)?;
        Ok(new.state)
    }

    /// Takes in one entry of a listing, and tells whether its stamp will show the next change.
    pub fn reconcile(&self, folder: &Path, entry: &Entry) -> Result<bool> {
        let path = folder.join(&entry.name);
        let old = self.seen(&path)?;
        // As in git, a file that is already followed stays so.
        if entry.ignored && (entry.is_folder || !old.is_some_and(|old| old.state.is_file())) {
            self.record(&path, old, Seen::IGNORED)?;
            return Ok(true);
        }
        if old.is_some_and(|old| old.stamp == Some(entry.stamp)) {
            return Ok(true);
        }
        // The listing is only a hint: another tab may have seen something newer since.
        let new = self.look(&path, old)?;
        self.record(&path, old, new)?;
        Ok(new.stamp == Some(entry.stamp))
    }

    pub fn names_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.all("SELECT name FROM entries WHERE folder = ?", [bytes(folder)], |row| path_at(row, 0))
    }

    pub fn mark_listed(&self, folder: &Path, fingerprint: Option<Stamp>) -> Result<()> {
        self.run("REPLACE INTO listings VALUES (?, ?)", (bytes(folder), fingerprint)).map(drop)
    }

    pub fn is_listed(&self, folder: &Path) -> Result<bool> {
        self.any("SELECT 1 FROM listings WHERE folder = ?", [bytes(folder)])
    }

    /// Stops following a folder's entries, except those that edits have named.
    pub fn unlist(&self, folder: &Path) -> Result<()> {
        self.run("DELETE FROM listings WHERE folder = ?", [bytes(folder)])?;
        for path in self.names_in(folder)?.iter().map(|name| folder.join(name)) {
            if !self.any("SELECT 1 FROM tracked WHERE path = ?", [bytes(&path)])? {
                self.unsee(&path)?;
            }
        }
        Ok(())
    }

    pub fn unsee(&self, path: &Path) -> Result<()> {
        self.run("DELETE FROM entries WHERE folder = ? AND name = ?", key(path)?).map(drop)
    }

    /// Whether the last look would have found it, and did not.
    pub fn is_known_absent(&self, path: &Path) -> Result<bool> {
        Ok(match (self.seen(path)?, path.parent()) {
            (Some(seen), _) => seen.state == State::Absent,
            (None, Some(folder)) => self.is_listed(folder)? || self.is_known_absent(folder)?,
            (None, None) => false,
        })
    }

    fn seen(&self, path: &Path) -> Result<Option<Seen>> {
        let sql = "SELECT stamp, state FROM entries WHERE folder = ? AND name = ?";
        self.one(sql, key(path)?, |row| Ok(Seen { stamp: row.get(0)?, state: row.get(1)? }))
    }

    fn look(&self, path: &Path, old: Option<Seen>) -> Result<Seen> {
        let metadata = match fs::symlink_metadata(path) {
            Ok(metadata) => metadata,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return Ok(Seen { stamp: None, state: State::NotKept(0) });
            }
            Err(_) => return Ok(Seen::ABSENT),
        };
        let stamp = state::stamp(&metadata);
        if let Some(old) = old.filter(|old| old.stamp == Some(stamp)) {
            return Ok(old);
        }
        let trusted = !state::is_racy(&metadata);
        let mode = state::permissions(&metadata);
        let state = if metadata.is_dir() {
            State::Folder { mode }
        } else if let Some(content) = self.read(path, &metadata) {
            State::File { mode, content: self.keep(&content)? }
        } else if let Ok(target) = fs::read_link(path) {
            State::Link { target: self.keep(bytes(&target))? }
        } else {
            State::NotKept(stamp)
        };
        Ok(Seen { stamp: trusted.then_some(stamp), state })
    }

    /// The flags matter if a link or a FIFO has taken the file's place since `metadata`.
    fn read(&self, path: &Path, metadata: &Metadata) -> Option<Vec<u8>> {
        if !metadata.is_file() || metadata.len() > self.file_bytes {
            return None;
        }
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?);
        let mut content = Vec::with_capacity(metadata.len() as usize + 1);
        file.take(self.file_bytes + 1).read_to_end(&mut content).ok()?;
        (content.len() as u64 <= self.file_bytes).then_some(content)
    }

    fn record(&self, path: &Path, old: Option<Seen>, new: Seen) -> Result<()> {
        if old == Some(new) {
            return Ok(());
        }
        let [folder, name] = key(path)?;
        let listed = self.run("UPDATE listings SET fingerprint = NULL WHERE folder = ?", [folder])? > 0;
        if listed && new == Seen::ABSENT {
            self.unsee(path)?;
        } else {
            self.run("REPLACE INTO entries VALUES (?, ?, ?, ?)", (folder, name, new.stamp, new.state))?;
        }
        match (old.map(|old| old.state).or(listed.then_some(State::Absent)), new.state) {
            (Some(State::Folder { .. }), State::Ignored) => {
                self.fingerprints(path)?.keys().try_for_each(|folder| self.unlist(folder.as_ref()))
            }
            (None | Some(State::Ignored), _) | (_, State::Ignored) => Ok(()),
            (Some(old), new) if old == new => Ok(()),
            (Some(old), new) => self.log(path, old, new),
        }
    }

    fn log(&self, path: &Path, old: State, new: State) -> Result<()> {
        let sql = "INSERT INTO history (path, old, new, noticed_ms) VALUES (?, ?, ?, ?)";
        self.run(sql, (bytes(path), old, new, state::now().as_millis() as i64))?;
        if new.is_folder() && !old.is_folder() {
            // All that turns up in a new folder is new.
            self.mark_listed(path, None)?;
        } else if old.is_folder() && !new.is_folder() {
            for child in self.names_in(path)?.iter().map(|name| path.join(name)) {
                self.record(&child, self.seen(&child)?, Seen::ABSENT)?;
            }
            self.unlist(path)?;
        }
        Ok(())
    }
}

fn key(path: &Path) -> Result<[&[u8]; 2]> {
    let parts = path.parent().zip(path.file_name());
    parts
        .map(|(folder, name)| [bytes(folder), bytes(name)])
        .with_context(|| format!("{path:?} names no file"))
}
