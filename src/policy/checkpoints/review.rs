//! Lists a tab's checkpoints, shows its changes, and takes them back.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Result, bail, ensure};

use super::compare::Comparer;
use super::db::{Db, bytes};
use super::ledger::{Point, REWIND, Window};
use super::plan::Plan;
use super::scan::real;
use super::state::State;
use super::{Timeline, restore};
use crate::model::{Change, Checkpoint, CheckpointKind, FileChange, FileDiff, Obstacle, Rewind, Span};

impl Timeline<'_> {
    /// A time by which a file had gone, if it has been seen to be.
    pub fn gone_by(&self, path: &Path) -> Result<Option<SystemTime>> {
        // With no history, it had gone before the tab's oldest checkpoint.
        let sql = "SELECT coalesce((SELECT max(noticed_ms) FROM history WHERE path = ?),
                                   (SELECT min(at) * 1000 FROM points WHERE tab = ?))";
        let ms = self.store.with(|db| {
            if db.is_known_absent(path)? { db.number(sql, (bytes(path), &self.tab)) } else { Ok(0) }
        })?;
        Ok((ms > 0).then(|| UNIX_EPOCH + Duration::from_millis(ms.unsigned_abs())))
    }

    pub fn list(&self) -> Result<Vec<Checkpoint>> {
        self.catch_up()?;
        let (mut points, revisions) =
            self.store.with(|db| Ok((db.points(&self.tab)?, db.revisions(&self.tab, 0)?)))?;
        // Going back in time, each revision may add its file to those that differ from now, or take it away.
        let mut shifts = Vec::new();
        for revisions in revisions.values() {
            let (now, mut own, mut counted) = (revisions[revisions.len() - 1].new, false, false);
            for revision in revisions.iter().rev() {
                own |= revision.own;
                let counts = own && differ_as_files(revision.old, now);
                shifts.push((revision.seq, isize::from(counts) - isize::from(counted)));
                counted = counts;
            }
        }
        shifts.sort_unstable();
        points.sort_by_key(|point| Reverse(point.moment.seq));
        let (mut list, mut files) = (Vec::new(), 0_usize);
        for Point { number, kind, label, moment, .. } in points {
            while let Some((_, shift)) = shifts.pop_if(|(seq, _)| *seq > moment.seq) {
                files = files.saturating_add_signed(shift);
            }
            list.push(Checkpoint { number, kind, label, at: moment.at.cast_unsigned(), files });
        }
        list.sort_by_key(|checkpoint| checkpoint.number);
        Ok(list)
    }

    pub fn preview(&self, to: u32) -> Result<Rewind> {
        self.catch_up()?;
        let (point, plan) = self.store.with(|db| self.plan(db, to, Some(Obstacle::ChangedSince)))?;
        Ok(self.describe(point, &plan, None))
    }

    /// Conflicts are left alone and keep their obstacle, unless `overwrite`.
    pub fn rewind(&self, to: u32, overwrite: bool) -> Result<Rewind> {
        self.catch_up()?;
        // The way back is committed before the first file is touched.
        let (point, plan, undo) = self.store.with(|db| {
            let (point, plan) = self.plan(db, to, (!overwrite).then_some(Obstacle::ChangedSince))?;
            if plan.clear().next().is_none() {
                return Ok((point, plan, None));
            }
            let (opened, paths) = (db.moment()?, plan.clear().map(|(path, _)| path.clone()).collect());
            db.open_window(&self.tab, &Window { id: REWIND, label: None, opened, paths: Some(paths) })?;
            let undo =
                db.add_point(&self.tab, CheckpointKind::Rewind, &format!("before rewind to {to}"), opened)?;
            Ok((point, plan, Some(undo)))
        })?;
        let Some(undo) = undo else { return Ok(self.describe(point, &plan, None)) };
        let failures = self.store.with(|db| Ok(restore::apply(db, &plan)))?;
        self.close(|window| window.id == REWIND)?;
        match failures.as_slice() {
            [] => Ok(self.describe(point, &plan, Some(undo))),
            [first, rest @ ..] => {
                let more = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
                bail!("could not restore {first}{more}. The rest is rewound; checkpoint {undo} undoes that")
            }
        }
    }

    pub fn diff(&self, span: Span) -> Result<Vec<FileDiff>> {
        self.catch_up()?;
        let changes = self.store.with(|db| {
            if let Span::Turn(turn) = span {
                let turns = db.turns(&self.tab)?;
                ensure!((1..=turns).contains(&turn), "there is no turn {turn}; this tab has had {turns}");
                let begins = |point: &Point| point.kind == CheckpointKind::Turn && point.turn == turn;
                ensure!(
                    db.points(&self.tab)?.iter().any(begins),
                    "the checkpoints of turn {turn} have been pruned"
                );
            }
            self.net_changes(db, span)
        })?;
        let (mut comparer, home) = (Comparer::new(self.store), self.home());
        let diff = |(path, old, new): (PathBuf, _, _)| FileDiff {
            path: shown(&path, &home),
            hunks: comparer.hunks(old, new),
        };
        Ok(changes.into_iter().map(diff).collect())
    }

    /// Each file that the tab changed in the span, as it found it and as it left it.
    pub(super) fn net_changes(&self, db: &Db<'_>, span: Span) -> Result<Vec<(PathBuf, State, State)>> {
        let turn = match span {
            Span::LastTurn => Some(db.turns(&self.tab)?),
            Span::Turn(turn) => Some(turn),
            Span::Tab => None,
        };
        let start = db.number("SELECT min(seq) FROM points WHERE tab = ? AND turn = ?", (&self.tab, turn))?;
        let changes = db.revisions(&self.tab, start)?.into_iter().filter_map(|(path, mut revisions)| {
            revisions.retain(|revision| revision.own && (turn.is_none() || revision.turn == turn));
            Some((path, revisions.first()?.old, revisions.last()?.new))
        });
        Ok(changes.filter(|(_, old, new)| differ_as_files(*old, *new)).collect())
    }

    /// Takes in what running actions have done so far, and a rewind that a crash cut short.
    fn catch_up(&self) -> Result<()> {
        self.settle(|_| true, |window| window.id == REWIND)
    }

    fn plan(&self, db: &Db<'_>, to: u32, conflict: Option<Obstacle>) -> Result<(Point, Plan)> {
        let point = db.point(&self.tab, to)?;
        let plan = Plan::new(db, &self.tab, point.moment.seq, conflict)?;
        Ok((point, plan))
    }

    /// Counting lines is slow, so a rewind does it last, and not while its plan goes stale.
    fn describe(&self, point: Point, plan: &Plan, undo: Option<u32>) -> Rewind {
        let (comparer, home, mut files) = (Comparer::new(self.store), self.home(), Vec::new());
        for (path, step) in plan.0.iter().filter(|(path, step)| !plan.is_implied(path, step)) {
            let change = match (step.from, step.to) {
                (_, State::Absent) => Change::Delete,
                (State::Absent, _) => Change::Recreate,
                _ => Change::Restore,
            };
            let path = shown(path, &home) + if differ_as_files(step.from, step.to) { "" } else { "/" };
            let (added, removed) = comparer.count(step.from, step.to);
            let detail = comparer.detail(step.from, step.to).unwrap_or_default();
            files.push(FileChange { path, change, added, removed, detail, obstacle: step.obstacle });
        }
        Rewind { to: point.number, kind: point.kind, label: point.label, files, undo }
    }

    fn home(&self) -> PathBuf {
        self.folders.first().map(|folder| real(folder)).unwrap_or_default()
    }
}

fn differ_as_files(old: State, new: State) -> bool {
    old != new && (old.is_file() || new.is_file())
}

fn shown(path: &Path, home: &Path) -> String {
    let relative = path.strip_prefix(home).ok().filter(|rest| !rest.as_os_str().is_empty());
    relative.unwrap_or(path).to_string_lossy().into()
}
