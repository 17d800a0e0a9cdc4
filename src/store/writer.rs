//! The thread that owns the store, so that the event loop never waits for the disk.

use std::collections::HashSet;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::{Change, Durability, Store, explain};

/// How long to wait before trying a failed commit again.
const RETRY: Duration = Duration::from_secs(1);

pub enum Job {
    /// Batches are numbered in rising order.
    Commit { batch: u64, changes: Vec<Change>, durability: Durability },
    /// Runs after every earlier commit has been tried.
    Read(Box<dyn FnOnce(&Store) + Send>),
}

pub struct Writer {
    jobs: Sender<Job>,
}

impl Writer {
    /// `report` hears the newest batch of each commit, and how it went. Changes that could not be
    /// stored are kept and tried again, so a full disk loses nothing while the server lives.
    pub fn start(store: Store, report: impl Fn(u64, Result<(), String>) + Send + 'static) -> Self {
        let (jobs, inbox) = mpsc::channel();
        thread::spawn(move || work(store, &inbox, report));
        Self { jobs }
    }

    pub fn submit(&self, job: Job) {
        _ = self.jobs.send(job);
    }
}

fn work(mut store: Store, inbox: &Receiver<Job>, report: impl Fn(u64, Result<(), String>)) {
    let (mut pending, mut needed, mut newest) = (Vec::new(), Durability::Crash, None);
    loop {
        let first = match newest {
            Some(_) => inbox.recv_timeout(RETRY),
            None => inbox.recv().map_err(RecvTimeoutError::from),
        };
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return;
        }
        let mut reads = Vec::new();
        for job in first.into_iter().chain(inbox.try_iter()) {
            match job {
                Job::Commit { batch, changes, durability } => {
                    pending.extend(changes);
                    (needed, newest) = (needed.max(durability), Some(batch));
                }
                Job::Read(read) => reads.push(read),
            }
        }
        if let Some(batch) = newest {
            let result = store.commit(&pending, needed).map_err(|error| explain(error).to_string());
            if result.is_ok() {
                (pending, needed, newest) = (Vec::new(), Durability::Crash, None);
            } else {
                drop_overtaken(&mut pending);
            }
            report(batch, result);
        }
        reads.into_iter().for_each(|read| read(&store));
    }
}

/// Keeps only the newest of each record, or all of its versions would pile up while the disk is full.
fn drop_overtaken(changes: &mut Vec<Change>) {
    let (mut tabs, mut facts) = (HashSet::new(), HashSet::new());
    changes.reverse();
    changes.retain(|change| match change {
        Change::Tab(id, _) => tabs.insert(*id),
        Change::Fact(name, _) => facts.insert(*name),
        Change::Events(_, events) => !events.is_empty(),
        _ => true,
    });
    changes.reverse();
}
