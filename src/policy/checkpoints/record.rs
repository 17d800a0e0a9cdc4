//! Follows a tab's turns, edits and commands as they happen.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::db::{Db, bytes};
use super::ledger::Window;
use super::scan::real;
use super::{Extent, Refused, Timeline, committed};
use crate::model::{CheckpointKind, Span};

impl Timeline<'_> {
    /// The turn gets its checkpoint even if a folder is refused, since its edits are still covered.
    pub fn turn_begins(&self, label: &str) -> Result<()> {
        let closed = self.close(|_| true);
        self.store.expire_refusals();
        let ignored: Vec<_> =
            self.roots().iter().flat_map(|root| committed::despite_ignore_rules(root)).collect();
        let scanned = self.scan().and(self.follow(&ignored));
        self.store.with(|db| db.add_point(&self.tab, CheckpointKind::Turn, label, db.moment()?))?;
        self.store.prune().and(closed).and(scanned)
    }

    /// Opens a window: what changes within `extent` until `after` is the tab's own.
    pub fn before(&self, window: u64, label: &str, extent: &Extent) -> Result<()> {
        let (paths, scanned) = match extent {
            Extent::Files(files) => (Some(self.with_missing_parents(files)), Ok(())),
            Extent::Anything => (None, self.scan()),
            Extent::AnythingAnd(files) => (None, self.scan().and(self.follow(files))),
        };
        self.store.with(|db| {
            paths.iter().flatten().try_for_each(|path| self.track(db, path))?;
            let window =
                Window { id: window.cast_signed(), label: Some(label.into()), opened: db.moment()?, paths };
            db.open_window(&self.tab, &window)
        })?;
        scanned
    }

    /// Does nothing if the window is not open.
    pub fn after(&self, window: u64) -> Result<()> {
        self.close(|open| open.id == window.cast_signed()).and(self.store.prune())
    }

    /// Closes the windows that are still open, and returns the files that the turn changed.
    pub fn turn_ends(&self) -> Result<Vec<PathBuf>> {
        self.close(|_| true)?;
        self.store.with(|db| {
            let turn = db.turns(&self.tab)?;
            Ok(self.net_changes(db, Span::Turn(turn))?.into_iter().map(|(path, ..)| path).collect())
        })
    }

    pub(super) fn close(&self, which: impl Fn(&Window) -> bool) -> Result<()> {
        self.settle(&which, &which)
    }

    /// Claims what has changed in the `chosen` windows, and closes those of them that are `done`.
    pub(super) fn settle(
        &self,
        chosen: impl Fn(&Window) -> bool,
        done: impl Fn(&Window) -> bool,
    ) -> Result<()> {
        let mut windows = self.store.with(|db| db.windows(&self.tab))?;
        windows.retain(chosen);
        let scanned = if windows.iter().any(|window| window.paths.is_none()) { self.scan() } else { Ok(()) };
        let roots = self.roots();
        self.store.with(|db| {
            for window in &windows {
                window.paths.iter().flatten().try_for_each(|path| db.observe(path).map(drop))?;
                db.claim(&self.tab, window, &roots)?;
                if done(window) {
                    db.close_window(&self.tab, window.id)?;
                }
            }
            Ok(())
        })?;
        // A refusal is told by `before` and `turn_begins`, and must not stand in the way of a rewind.
        scanned.or_else(|error| if error.is::<Refused>() { Ok(()) } else { Err(error) })
    }

    /// Looks at all that a command could change. One folder's refusal does not keep it from the others.
    fn scan(&self) -> Result<()> {
        self.store
            .with(|db| db.tracked(&self.tab)?.iter().try_for_each(|path| db.observe(path).map(drop)))?;
        self.roots().iter().map(|root| self.store.scan(root)).fold(Ok(()), Result::and)
    }

    fn roots(&self) -> Vec<PathBuf> {
        self.folders.iter().map(|folder| real(folder)).collect()
    }

    /// An edit also makes the folders that its files need.
    fn with_missing_parents(&self, files: &[PathBuf]) -> BTreeSet<PathBuf> {
        let excluded = self.store.excluded();
        let files = files.iter().filter(|file| !excluded.iter().any(|folder| file.starts_with(folder)));
        let paths =
            files.flat_map(|file| file.ancestors().take_while(|path| !path.is_dir() || path.is_symlink()));
        paths
            .filter(|path| path.is_absolute() && path.file_name().is_some() && !bytes(path).contains(&0))
            .map(Into::into)
            .collect()
    }

    /// From now on the tab's commands are followed in these files too.
    fn follow(&self, files: &[PathBuf]) -> Result<()> {
        let paths = self.with_missing_parents(files);
        self.store.with(|db| paths.iter().try_for_each(|path| self.track(db, path)))
    }

    fn track(&self, db: &Db<'_>, path: &Path) -> Result<()> {
        let is_new = db.run("INSERT OR IGNORE INTO tracked VALUES (?, ?)", (&self.tab, bytes(path)))? > 0;
        // Where no scan reaches, another tab's last look may be long past, and is not this tab's starting point.
        if is_new
            && !db.is_listed(path.parent().unwrap_or(path))?
            && db.windows_of_others(&self.tab)?.is_empty()
        {
            db.unsee(path)?;
        }
        db.observe(path).map(drop)
    }
}
