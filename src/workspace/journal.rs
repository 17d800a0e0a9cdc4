//! Gathers changes into commits, and holds back what the outside may see only once they are stored:
//! replies to callers and lines to agents. That order is why a crash loses and repeats nothing.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::Serialize;

use super::signals::signal_after;
use super::{Responder, Signal, Signals, Tabs, Workspace};
use crate::api::{Refusal, RefusalKind, Reply};
use crate::keeper::ChildId;
use crate::model::{Event, TOOL_OUTPUT_BYTES, TabId};
use crate::store::{Change, Durability, Job, Store, Writer};
use crate::sys::log;

pub(super) const ARRANGEMENT: &str = "arrangement";
pub(super) const PAGE_DRAFT: &str = "page_draft";
pub(super) const OFFERS: &str = "offers";
pub(super) const HISTORY: &str = "history";
pub(super) const BOXES: &str = "boxes";
pub(super) const BOX_ID: &str = "box_id";
/// How long a change may wait that nobody is waiting for.
const LEISURE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    Leisure,
    Now,
    /// It holds someone's words, and must survive a power cut too.
    Durable,
}

pub(super) enum Sequel {
    Reply(Responder, Box<Reply>),
    /// What the keeper holds for this shell may be typed.
    Shell(ChildId),
    /// Lines up to `written` may go to the tab's agent, and its lines up to `read` are stored.
    Exchange {
        tab: TabId,
        child: ChildId,
        written: u64,
        read: u64,
    },
}

pub(super) struct Journal {
    writer: Writer,
    signals: Signals,
    /// The tabs whose records changed, with their new events.
    tabs: BTreeMap<TabId, Vec<Event>>,
    facts: BTreeMap<&'static str, String>,
    others: Vec<Change>,
    /// They follow the next commit.
    reads: Vec<Job>,
    urgency: Option<Urgency>,
    timer_runs: bool,
    submitted: u64,
    committed: u64,
    /// Each with the batch that it waits for.
    sequels: VecDeque<(u64, Sequel)>,
    trouble: Option<String>,
    /// The user has heard what ending the server would lose in this trouble.
    has_warned: bool,
    /// What could not be read when the store was loaded.
    damage: Option<String>,
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("records have only string keys and UTF-8 paths")
}

impl Journal {
    pub fn new(store: Store, signals: Signals) -> Self {
        let reports = signals.clone();
        Self {
            damage: store.damage().inspect(|damage| log::note(damage)),
            has_warned: false,
            writer: Writer::start(store, move |batch, result| {
                _ = reports.send(Signal::Committed { batch, result })
            }),
            signals,
            tabs: BTreeMap::new(),
            facts: BTreeMap::new(),
            others: Vec::new(),
            reads: Vec::new(),
            urgency: None,
            timer_runs: false,
            submitted: 0,
            committed: 0,
            sequels: VecDeque::new(),
            trouble: None,
        }
    }

    pub fn urge(&mut self, urgency: Urgency) {
        self.urgency = self.urgency.max(Some(urgency));
    }

    pub fn touch(&mut self, tab: TabId, urgency: Urgency) {
        self.tabs.entry(tab).or_default();
        self.urge(urgency);
    }

    pub fn event(&mut self, tab: TabId, event: Event) {
        self.urge(Urgency::Leisure);
        let events = self.tabs.entry(tab).or_default();
        match (events.last_mut(), event) {
            (Some(Event::Said { text, .. } | Event::More { text }), Event::More { text: more }) => {
                text.push_str(&more)
            }
            (Some(Event::ToolPrinted { id, text }), Event::ToolPrinted { id: same, text: more })
                if *id == same =>
            {
                text.push_str(&more);
                // The transcript keeps only the end, so there is no use in storing a flood.
                text.drain(..text.ceil_char_boundary(text.len().saturating_sub(2 * TOOL_OUTPUT_BYTES)));
            }
            (_, event) => events.push(event),
        }
    }

    pub fn fact(&mut self, name: &'static str, value: &impl Serialize) {
        self.facts.insert(name, json(value));
        self.urge(Urgency::Leisure);
    }

    pub fn change(&mut self, change: Change) {
        self.others.push(change);
        self.urge(Urgency::Leisure);
    }

    pub fn reply_when_stored(&mut self, responder: Responder, reply: Reply) {
        self.when_stored(Sequel::Reply(responder, Box::new(reply)));
    }

    pub fn when_stored(&mut self, sequel: Sequel) {
        self.sequels.push_back((self.submitted + 1, sequel));
        self.urge(Urgency::Now);
    }

    /// Reads on the store's thread, once all changes so far are in it.
    pub fn read<T: Send + 'static>(
        &mut self,
        read: impl FnOnce(&Store) -> T + Send + 'static,
        then: impl FnOnce(&mut Workspace, T) + Send + 'static,
    ) {
        let signals = self.signals.clone();
        self.reads.push(Job::Read(Box::new(move |store| {
            let found = read(store);
            _ = signals.send(Signal::then(move |workspace| then(workspace, found)));
        })));
    }

    pub fn hurry(&mut self) {
        self.urgency = self.urgency.map(|urgency| urgency.max(Urgency::Now));
    }

    pub fn timer_rang(&mut self) {
        self.timer_runs = false;
        self.hurry();
    }

    /// Only this reaches the store, and only the loop calls it: a server that is not ready stores nothing.
    pub fn flush(&mut self, tabs: &Tabs) {
        if !self.reads.is_empty() {
            self.hurry();
        }
        self.commit(tabs);
        self.reads.drain(..).for_each(|read| self.writer.submit(read));
    }

    fn commit(&mut self, tabs: &Tabs) {
        let durability = match self.urgency {
            None => return,
            Some(Urgency::Leisure) if std::mem::replace(&mut self.timer_runs, true) => return,
            Some(Urgency::Leisure) => return drop(signal_after(&self.signals, LEISURE, Signal::CommitDue)),
            Some(Urgency::Now) => Durability::Crash,
            Some(Urgency::Durable) => Durability::PowerLoss,
        };
        self.urgency = None;
        self.submitted += 1;
        let mut changes = std::mem::take(&mut self.others);
        changes.extend(
            std::mem::take(&mut self.facts).into_iter().map(|(name, value)| Change::Fact(name, value)),
        );
        for (id, events) in std::mem::take(&mut self.tabs) {
            let Some(tab) = tabs.record(id) else { continue };
            changes.extend([Change::Tab(id, json(tab)), Change::Events(id, events)]);
            if let Some((child, written, read)) =
                tab.conversation().and_then(|conversation| conversation.progress())
            {
                self.sequels.push_back((self.submitted, Sequel::Exchange { tab: id, child, written, read }));
            }
        }
        self.writer.submit(Job::Commit { batch: self.submitted, changes, durability });
    }

    /// Returns what may now follow. After a failure callers are told, and agents wait for the retry.
    pub fn committed(&mut self, batch: u64, result: Result<(), String>) -> Vec<Sequel> {
        let due = self.sequels.partition_point(|(awaited, _)| *awaited <= batch);
        let due: Vec<_> = self.sequels.drain(..due).collect();
        self.trouble = result.err().map(|cause| format!("VCode cannot save ({cause}), and keeps trying"));
        let Some(trouble) = &self.trouble else {
            (self.committed, self.has_warned) = (batch, false);
            return due.into_iter().map(|(_, sequel)| sequel).collect();
        };
        for (awaited, sequel) in due.into_iter().rev() {
            match sequel {
                // The server ends whether or not it can save.
                Sequel::Reply(responder, reply) if matches!(*reply, Reply::Server(_)) => {
                    _ = responder.send(Ok(*reply))
                }
                Sequel::Reply(responder, _) => {
                    let pending =
                        format!("{trouble}; the request takes effect once it can, so do not repeat it");
                    _ = responder.send(Err(RefusalKind::Internal.because(pending)));
                }
                other => self.sequels.push_front((awaited, other)),
            }
        }
        Vec::new()
    }

    pub fn is_idle(&self) -> bool {
        self.urgency.is_none() && self.committed == self.submitted
    }

    /// Refuses, once, to end a server that holds changes which it cannot store.
    pub fn check_ending(&mut self) -> Result<(), Refusal> {
        match &self.trouble {
            Some(trouble) if !std::mem::replace(&mut self.has_warned, true) => Err(RefusalKind::Internal
                .because(format!("{trouble}; ending it now loses what is not saved. Ask again to do so"))),
            _ => Ok(()),
        }
    }

    pub fn damage(&self) -> Option<&str> {
        self.damage.as_deref()
    }

    pub fn trouble(&self) -> Option<&str> {
        self.trouble.as_deref()
    }
}
