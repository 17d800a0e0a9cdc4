//! Works out what a rewind has to do, and what stands in its way.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::db::Db;
use super::ledger::Revision;
use super::state::State;
use crate::model::Obstacle;

/// For a folder that has to be there, and whose mode was never seen.
const FOLDER: State = State::Folder { mode: 0o755 };

#[derive(Clone, Copy)]
pub struct Step {
    pub from: State,
    pub to: State,
    pub obstacle: Option<Obstacle>,
}

impl Step {
    fn new(from: State, to: State, obstacle: Option<Obstacle>) -> Self {
        let lost = [from, to].iter().any(|state| matches!(state, State::NotKept(_)));
        Self { from, to, obstacle: if lost { Some(Obstacle::NotKept) } else { obstacle } }
    }
}

/// In order, a folder comes just before all that is in it.
pub struct Plan(pub BTreeMap<PathBuf, Step>);

impl Plan {
    /// The way back to `seq`, where `conflict` is what another's change amounts to.
    pub fn new(db: &Db<'_>, tab: &str, seq: i64, conflict: Option<Obstacle>) -> Result<Self> {
        let mut plan = Self(BTreeMap::new());
        for (path, revisions) in db.revisions(tab, seq)? {
            let (from, to) = (db.observe(&path)?, revisions[0].old);
            if from != to {
                plan.0.insert(path, Step::new(from, to, conflict.filter(|_| !is_own_work(&revisions, from))));
            }
        }
        let paths: Vec<_> = plan.0.keys().cloned().collect();
        paths.iter().rev().try_for_each(|path| plan.empty_folder(db, path, conflict))?;
        paths.iter().try_for_each(|path| plan.provide_parents(db, path, conflict))?;
        Ok(plan)
    }

    /// The steps that are free to be taken.
    pub fn clear(&self) -> impl DoubleEndedIterator<Item = (&PathBuf, &Step)> {
        self.0.iter().filter(|(_, step)| step.obstacle.is_none())
    }

    /// Whether the path is a folder whose fate is told by the steps inside it.
    pub fn is_implied(&self, path: &Path, step: &Step) -> bool {
        let comes_or_goes = step.from.is_folder() != step.to.is_folder();
        let mut later = self.0.range::<Path, _>((Bound::Excluded(path), Bound::Unbounded));
        comes_or_goes
            && !(step.from.is_file() || step.to.is_file())
            && later.next().is_some_and(|(next, _)| next.starts_with(path))
    }

    /// A folder can go only once it is empty. It stays for the sake of others' files, unless a file needs its place.
    fn empty_folder(&mut self, db: &Db<'_>, folder: &Path, conflict: Option<Obstacle>) -> Result<()> {
        let Some(&step) = self.0.get(folder).filter(|step| step.from.is_folder() && !step.to.is_folder())
        else {
            return Ok(());
        };
        if step.to != State::Absent {
            self.evict(db, folder, conflict)?;
        } else if children(folder).any(|child| self.0.get(&child).is_none_or(|step| step.obstacle.is_some()))
        {
            self.0.remove(folder);
        }
        Ok(())
    }

    /// Plans the removal of all that is in a folder, which inherits the worst obstacle.
    fn evict(&mut self, db: &Db<'_>, folder: &Path, conflict: Option<Obstacle>) -> Result<()> {
        let mut worst = None;
        for child in children(folder) {
            let from = db.observe(&child)?;
            self.0.entry(child.clone()).or_insert(Step::new(from, State::Absent, conflict));
            if from.is_folder() {
                self.evict(db, &child, conflict)?;
            }
            worst = worst.max(self.0[&child].obstacle);
        }
        self.obstruct(folder, worst);
        Ok(())
    }

    /// Whatever is restored needs real folders above it.
    fn provide_parents(&mut self, db: &Db<'_>, path: &Path, conflict: Option<Obstacle>) -> Result<()> {
        let Some(&step) = self.0.get(path).filter(|step| step.to != State::Absent) else { return Ok(()) };
        let is_real =
            |folder: &Path| folder.is_dir() && fs::canonicalize(folder).is_ok_and(|real| real == folder);
        let mut missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !is_real(folder)).collect();
        let mut worst = None;
        while let Some(folder) = missing.pop() {
            if !self.0.get(folder).is_some_and(|step| step.to.is_folder()) {
                let from = db.observe(folder)?;
                let in_the_way = conflict.filter(|_| from != State::Absent);
                self.0
                    .insert(folder.into(), Step::new(from, FOLDER, worst.max(step.obstacle).max(in_the_way)));
            }
            worst = worst.max(self.0[folder].obstacle);
        }
        self.obstruct(path, worst);
        Ok(())
    }

    fn obstruct(&mut self, path: &Path, obstacle: Option<Obstacle>) {
        if let Some(step) = self.0.get_mut(path) {
            step.obstacle = step.obstacle.max(obstacle);
        }
    }
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|child| child.path())
}

/// Whether the tab left the path as it is `now`, and got there from the first state without anyone's help.
fn is_own_work(revisions: &[Revision], now: State) -> bool {
    let mut reached = HashSet::from([revisions[0].old]);
    let mut last = None;
    for revision in revisions.iter().filter(|revision| revision.own && !revision.others) {
        if reached.contains(&revision.old) {
            reached.insert(revision.new);
        }
        last = Some(revision.new);
    }
    last == Some(now) && reached.contains(&now)
}
