//! Work that is too slow for the loop. What is given to a tab's lane is done in order, one thing at a time.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};

use tokio::task::spawn_blocking;

use super::{Signal, Signals, Workspace};
use crate::model::TabId;

/// What is left to do on the loop.
pub type Rest = Box<dyn FnOnce(&mut Workspace) + Send>;
type Job = Box<dyn FnOnce() -> Rest + Send>;

pub(super) struct Workers {
    signals: Signals,
    /// For each lane that is at work, the jobs that wait.
    lanes: HashMap<TabId, VecDeque<Job>>,
}

impl Workers {
    pub fn new(signals: Signals) -> Self {
        Self { signals, lanes: HashMap::new() }
    }

    /// `then` gets `None` if `work` panicked.
    pub fn run<T: Send + 'static>(
        &mut self,
        lane: Option<TabId>,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Workspace, Option<T>) + Send + 'static,
    ) {
        let job: Job = Box::new(move || {
            let result = catch_unwind(AssertUnwindSafe(work)).ok();
            Box::new(move |workspace| then(workspace, result))
        });
        match lane.and_then(|tab| self.lanes.get_mut(&tab)) {
            Some(waiting) => waiting.push_back(job),
            None => {
                self.lanes.extend(lane.map(|tab| (tab, VecDeque::new())));
                self.start(lane, job);
            }
        }
    }

    pub fn free(&mut self, lane: TabId) {
        match self.lanes.get_mut(&lane).and_then(VecDeque::pop_front) {
            Some(next) => self.start(Some(lane), next),
            None => _ = self.lanes.remove(&lane),
        }
    }

    fn start(&self, lane: Option<TabId>, job: Job) {
        let signals = self.signals.clone();
        spawn_blocking(move || _ = signals.send(Signal::Worked(lane, job())));
    }
}
