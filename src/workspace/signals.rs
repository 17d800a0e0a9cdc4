//! How threads, timers and children reach the loop.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::{JoinHandle, spawn_local};

use super::Workspace;
use super::conversation::Alarm;
use super::workers::Rest;
use crate::keeper::{ChildId, News};
use crate::model::TabId;
use crate::term::Hold;

pub type Signals = mpsc::UnboundedSender<Signal>;

/// News from the workspace's own threads, timers and children, to be passed to [`Workspace::receive`].
pub enum Signal {
    Child(ChildId, News),
    /// A job is done, in that lane.
    Worked(Option<TabId>, Rest),
    Alarm(TabId, Alarm),
    /// The tab's agent has been idle for long enough to sleep.
    Drowsy(TabId),
    /// A terminal has had output since it was last looked at.
    Stirred(ChildId),
    /// A terminal has held output back for as long as it should.
    Overdue(ChildId, Hold),
    CommitDue,
    Committed {
        batch: u64,
        result: Result<(), String>,
    },
    /// A caller has hung up before its answer.
    Abandoned,
    /// Only wakes the loop.
    Nudge,
}

impl Signal {
    /// Has this done on the loop.
    pub(super) fn then(rest: impl FnOnce(&mut Workspace) + Send + 'static) -> Self {
        Self::Worked(None, Box::new(rest))
    }
}

pub(super) fn signal_after(signals: &Signals, delay: Duration, signal: Signal) -> JoinHandle<()> {
    let signals = signals.clone();
    spawn_local(async move {
        tokio::time::sleep(delay).await;
        _ = signals.send(signal);
    })
}
