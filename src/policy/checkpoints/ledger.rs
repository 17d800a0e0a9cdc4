//! A tab's records: its checkpoints, its open windows, and which changes in the history are its own.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::db::{Db, bytes, path_at};
use super::state::{self, State};
use crate::model::CheckpointKind;

/// The id of the window in which a rewind writes.
pub const REWIND: i64 = i64::MIN;
const LABEL_CHARS: usize = 200;

/// A place in the history.
#[derive(Clone, Copy)]
pub struct Moment {
    pub seq: i64,
    pub at: i64,
}

pub struct Point {
    pub number: u32,
    pub kind: CheckpointKind,
    pub label: String,
    pub moment: Moment,
    pub turn: u32,
}

/// The time in which an edit, a command or a rewind runs.
pub struct Window {
    pub id: i64,
    /// `None` once it has its checkpoint.
    pub label: Option<String>,
    pub opened: Moment,
    /// `None` if it may change anything.
    pub paths: Option<BTreeSet<PathBuf>>,
}

pub struct Revision {
    pub seq: i64,
    pub old: State,
    pub new: State,
    pub own: bool,
    /// Another tab claims it: if it is also `own`, their commands overlapped.
    pub others: bool,
    pub turn: Option<u32>,
}

pub type Revisions = BTreeMap<PathBuf, Vec<Revision>>;

impl Db<'_> {
    pub fn moment(&self) -> Result<Moment> {
        let seq = self.number("SELECT seq FROM sqlite_sequence WHERE name = 'history'", [])?;
        Ok(Moment { seq, at: state::now().as_secs().cast_signed() })
    }

    pub fn turns(&self, tab: &str) -> Result<u32> {
        Ok(self.number("SELECT turns FROM tabs WHERE tab = ?", [tab])?.try_into()?)
    }

    pub fn add_point(&self, tab: &str, kind: CheckpointKind, label: &str, moment: Moment) -> Result<u32> {
        self.run("INSERT OR IGNORE INTO tabs (tab) VALUES (?)", [tab])?;
        let count = "UPDATE tabs SET points = points + 1, turns = turns + ? WHERE tab = ? RETURNING points";
        let number = self.number(count, (kind == CheckpointKind::Turn, tab))?;
        let label: String = label.chars().take(LABEL_CHARS).collect();
        let row =
            (tab, number, serde_json::to_string(&kind)?, label, moment.at, moment.seq, self.turns(tab)?);
        self.run("INSERT INTO points VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
        Ok(number.try_into()?)
    }

    pub fn points(&self, tab: &str) -> Result<Vec<Point>> {
        let sql = "SELECT number, kind, label, seq, at, turn FROM points WHERE tab = ? ORDER BY number";
        self.all(sql, [tab], |row| {
            Ok(Point {
                number: row.get(0)?,
                kind: serde_json::from_str(row.get_ref(1)?.as_str()?).unwrap_or(CheckpointKind::Step),
                label: row.get(2)?,
                moment: Moment { seq: row.get(3)?, at: row.get(4)? },
                turn: row.get(5)?,
            })
        })
    }

    pub fn point(&self, tab: &str, number: u32) -> Result<Point> {
        let points = self.points(tab)?;
        let range = points.first().zip(points.last()).map(|(first, last)| (first.number, last.number));
        match (points.into_iter().find(|point| point.number == number), range) {
            (Some(point), _) => Ok(point),
            (None, Some((first, last))) => {
                bail!("there is no checkpoint {number}; they run from {first} to {last}")
            }
            (None, None) => bail!("there is no checkpoint {number}; this tab has none"),
        }
    }

    /// A window that is opened twice keeps its first start.
    pub fn open_window(&self, tab: &str, Window { id, label, opened, paths }: &Window) -> Result<()> {
        let paths = paths.as_ref().map(|paths| paths.iter().map(bytes).collect::<Vec<_>>().join(&0));
        let row = (tab, id, label, opened.at, opened.seq, paths);
        self.run("INSERT OR IGNORE INTO windows VALUES (?, ?, ?, ?, ?, ?)", row).map(drop)
    }

    pub fn close_window(&self, tab: &str, id: i64) -> Result<()> {
        self.run("DELETE FROM windows WHERE tab = ? AND id = ?", (tab, id)).map(drop)
    }

    pub fn windows(&self, tab: &str) -> Result<Vec<Window>> {
        self.select_windows("SELECT id, label, seq, at, paths FROM windows WHERE tab = ? ORDER BY rowid", tab)
    }

    pub fn windows_of_others(&self, tab: &str) -> Result<Vec<Window>> {
        self.select_windows("SELECT id, label, seq, at, paths FROM windows WHERE tab != ?", tab)
    }

    fn select_windows(&self, sql: &str, tab: &str) -> Result<Vec<Window>> {
        let split = |joined: &[u8]| {
            let paths = joined.split(|byte| *byte == 0).filter(|path| !path.is_empty());
            paths.map(|path| OsStr::from_bytes(path).into()).collect()
        };
        self.all(sql, [tab], |row| {
            Ok(Window {
                id: row.get(0)?,
                label: row.get(1)?,
                opened: Moment { seq: row.get(2)?, at: row.get(3)? },
                paths: row.get_ref(4)?.as_blob_or_null()?.map(split),
            })
        })
    }

    pub fn tracked(&self, tab: &str) -> Result<BTreeSet<PathBuf>> {
        self.all("SELECT path FROM tracked WHERE tab = ?", [tab], |row| path_at(row, 0))
    }

    /// Gives the tab what has changed in its window so far, and the window a checkpoint if anything has.
    pub fn claim(&self, tab: &str, window: &Window, roots: &[PathBuf]) -> Result<()> {
        let sql =
            "SELECT seq, path, EXISTS (SELECT 1 FROM claims WHERE seq = history.seq AND named AND tab != ?)
                   FROM history WHERE seq > ?";
        let changes: Vec<(i64, PathBuf, bool)> =
            self.all(sql, (tab, window.opened.seq), |row| Ok((row.get(0)?, path_at(row, 1)?, row.get(2)?)))?;
        let (others, tracked) = (self.windows_of_others(tab)?, self.tracked(tab)?);
        let turn = (window.id != REWIND).then_some(self.turns(tab)?);
        let mut changed = false;
        for (seq, path, named_by_others) in changes {
            let names = |window: &Window| {
                window.opened.seq < seq && window.paths.as_ref().is_some_and(|paths| paths.contains(&path))
            };
            let in_reach = || tracked.contains(&path) || roots.iter().any(|root| path.starts_with(root));
            let named = window.paths.is_some();
            let own = if named {
                names(window)
            } else {
                in_reach() && !named_by_others && !others.iter().any(names)
            };
            if own {
                let sql = "INSERT INTO claims VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET named = named OR ?3";
                self.run(sql, (tab, seq, named, turn))?;
                changed = true;
            }
        }
        if let Some(label) = window.label.as_ref().filter(|_| changed) {
            self.add_point(tab, CheckpointKind::Step, label, window.opened)?;
            self.run("UPDATE windows SET label = NULL WHERE tab = ? AND id = ?", (tab, window.id))?;
        }
        Ok(())
    }

    /// All that has happened after `seq` to the paths that the tab has changed after it, oldest first.
    pub fn revisions(&self, tab: &str, seq: i64) -> Result<Revisions> {
        let sql = "SELECT path, history.seq, old, new, own.tab IS NOT NULL, own.turn,
                       EXISTS (SELECT 1 FROM claims WHERE seq = history.seq AND tab != ?1)
                   FROM history LEFT JOIN claims own ON own.tab = ?1 AND own.seq = history.seq
                   WHERE history.seq > ?2
                       AND path IN (SELECT path FROM claims JOIN history USING (seq) WHERE tab = ?1 AND seq > ?2)
                   ORDER BY history.seq";
        let mut revisions = Revisions::new();
        self.all::<(), ()>(sql, (tab, seq), |row| {
            revisions.entry(path_at(row, 0)?).or_default().push(Revision {
                seq: row.get(1)?,
                old: row.get(2)?,
                new: row.get(3)?,
                own: row.get(4)?,
                turn: row.get(5)?,
                others: row.get(6)?,
            });
            Ok(())
        })?;
        Ok(revisions)
    }
}
