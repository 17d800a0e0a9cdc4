//! The older parts of transcripts, which are read from the store for whoever needs them and let go afterwards.

use std::collections::{BTreeMap, HashSet};

use super::Workspace;
use crate::api::{Refusal, RefusalKind};
use crate::model::{Depth, TabId, Transcript, WINDOW};
use crate::store::Store;
use crate::sys::memory;

#[derive(Default)]
pub(super) struct Past {
    /// For each tab, the oldest item that any client needs.
    needs: BTreeMap<TabId, usize>,
    /// The tabs that are being read for clients. One that could not be stays here until its need changes.
    asked: HashSet<TabId>,
    /// A tab for each read under way. It sheds nothing meanwhile, or what comes might not meet what is held.
    reading: Vec<TabId>,
}

impl Workspace {
    /// Holds each of these transcripts from that item on, and the others only by their ends.
    pub fn hold_transcripts(&mut self, wanted: impl Iterator<Item = (TabId, usize)>) {
        let mut needs = BTreeMap::new();
        for (id, item) in wanted {
            needs.entry(id).and_modify(|oldest: &mut usize| *oldest = item.min(*oldest)).or_insert(item);
        }
        for (id, before) in std::mem::replace(&mut self.past.needs, needs.clone()) {
            if needs.get(&id).is_none_or(|item| *item > before) {
                self.past.asked.remove(&id);
                self.shed(id);
            }
        }
        for (id, item) in needs {
            if !self.holds(id, Depth::to_item(item)) && self.past.asked.insert(id) {
                self.recall(id, Depth::to_item(item), move |workspace, recalled| {
                    workspace.changes.overview = true;
                    match recalled {
                        Ok(()) => _ = workspace.past.asked.remove(&id),
                        Err(refusal) => workspace.changes.complaints.push(refusal.message),
                    }
                });
            }
        }
    }

    fn transcript(&self, id: TabId) -> Option<&Transcript> {
        Some(self.conversation(id)?.transcript())
    }

    pub(super) fn holds(&self, id: TabId, depth: Depth) -> bool {
        self.transcript(id).is_none_or(|transcript| transcript.holds(depth))
    }

    /// Does `then` while the tab's transcript is held that far back.
    pub(super) fn recall(
        &mut self,
        id: TabId,
        depth: Depth,
        then: impl FnOnce(&mut Self, Result<(), Refusal>) + Send + 'static,
    ) {
        let generation = self.transcript(id).map(Transcript::generation);
        let read = move |store: &Store| store.transcript(id, depth);
        self.past.reading.push(id);
        self.journal.read(read, move |workspace, older| {
            let taken = older.and_then(|older| match workspace.conversation_mut(id) {
                Some(open) if Some(open.generation()) == generation => {
                    anyhow::ensure!(open.take_in(older), "not all of it has been saved yet");
                    Ok(())
                }
                // It has been closed or cleared meanwhile, and has no past any more.
                _ => Ok(()),
            });
            let fault = |error| format!("cannot read the older part of tab {id}: {error:#}");
            then(workspace, taken.map_err(|error| RefusalKind::Internal.because(fault(error))));
            workspace.past.reading.extract_if(.., |tab| *tab == id).next();
            workspace.shed(id);
        });
    }

    /// Lets go of what nobody needs, unless the store could not give it back.
    pub(super) fn shed(&mut self, id: TabId) {
        if self.journal.trouble().is_some() || self.past.reading.contains(&id) {
            return;
        }
        let needed = self.past.needs.get(&id).copied().unwrap_or(usize::MAX);
        let items = self.conversation_mut(id).map(|open| open.shed(needed)).unwrap_or_default();
        if items.len() > WINDOW {
            self.workers.run(None, || memory::give_back(items), |_, _| {});
        }
    }
}
