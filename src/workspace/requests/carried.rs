//! What becomes of a request that has been carried out, or begun.

use super::Promise;
use crate::agents::Hook;
use crate::api::{Refusal, RefusalKind, Reply};
use crate::model::{Depth, TabId};
use crate::store::Store;
use crate::workspace::waits::Wait;
use crate::workspace::{Responder, Workspace};

/// What is left to do, given the means to answer.
type Remainder<Answer> = Box<dyn FnOnce(&mut Workspace, Answer)>;

pub(in crate::workspace) enum Carried {
    Done(Reply),
    Waiting(Wait),
    Hooking(TabId, Hook),
    /// It changes something here, and fulfils the promise when it has.
    Working(Remainder<Promise>),
    /// It depends on other boxes, which keep their own receipts, and sees to the answer itself.
    Later(Remainder<Responder>),
}

impl Carried {
    pub const DONE: Self = Self::Done(Reply::Done {});

    /// Answers with what `finish` makes of the result of `work`, which is done off the loop.
    pub fn after<T: Send + 'static>(
        lane: Option<TabId>,
        work: impl FnOnce() -> T + Send + 'static,
        finish: impl FnOnce(&mut Workspace, T) -> Result<Reply, Refusal> + Send + 'static,
    ) -> Self {
        Self::Working(Box::new(move |workspace, promise| {
            workspace.workers.run(lane, work, move |workspace, result| {
                let fault = || {
                    RefusalKind::Internal.because("VCode failed at this; state/server.log has the details")
                };
                let answer = result.ok_or_else(fault).and_then(|result| finish(workspace, result));
                workspace.fulfil(promise, answer);
            })
        }))
    }

    /// Carries on with `rest` while the tab's transcript is held that far back, which mostly it is already.
    pub fn with_past(
        workspace: &mut Workspace,
        (id, depth): (TabId, Depth),
        rest: impl FnOnce(&mut Workspace) -> Result<Reply, Refusal> + Send + 'static,
    ) -> Result<Self, Refusal> {
        if workspace.holds(id, depth) {
            return rest(workspace).map(Self::Done);
        }
        Ok(Self::Working(Box::new(move |workspace, promise| {
            workspace.recall(id, depth, move |workspace, recalled| {
                match recalled.and_then(|()| rest(workspace)) {
                    // It has changed nothing, so a full disk is no reason to keep it back.
                    Ok(reading @ Reply::Reading(_)) => _ = promise.responder.send(Ok(reading)),
                    answer => workspace.fulfil(promise, answer),
                }
            })
        })))
    }

    /// Like [`Self::after`], for work on the store.
    pub fn after_reading<T: Send + 'static>(
        read: impl FnOnce(&Store) -> anyhow::Result<T> + Send + 'static,
        finish: impl FnOnce(&mut Workspace, T) -> Result<Reply, Refusal> + Send + 'static,
    ) -> Self {
        Self::Working(Box::new(move |workspace, promise| {
            workspace.journal.read(read, move |workspace, found| {
                let fault =
                    |error| RefusalKind::Internal.because(format!("cannot read what is stored: {error:#}"));
                let answer = found.map_err(fault).and_then(|found| finish(workspace, found));
                workspace.fulfil(promise, answer);
            })
        }))
    }
}
