//! Other boxes: VCode servers that we reach through the user's own `ssh`, or that have reached us.

mod calls;
mod dialing;
mod exchange;
mod guests;
mod overviews;
mod portals;
mod roster;
mod routing;
mod ssh;
mod wire;

use std::collections::{BTreeMap, HashMap};

use tokio::task::AbortHandle;

use self::dialing::Occasion;
pub use self::dialing::welcome;
use self::wire::Outlet;
use super::{Call, Responder, Workspace};
use crate::api::link::{self, Message, Overview, Party};
use crate::api::{BoxInfo, BoxRecord, Notice, Refusal, RefusalKind, TabInfo, TabName};
use crate::model::TabId;

pub(super) struct Boxes {
    peers: Vec<Peer>,
    /// The agents of other boxes that have called, as they last described themselves.
    pub guests: HashMap<TabId, Party>,
    /// What our Commander's popup stands over, when that is on another box.
    pub screen_elsewhere: Option<String>,
    /// Something has changed that other boxes have not been told.
    pub is_behind: bool,
    calls_ever: u64,
}

#[derive(Default)]
pub(super) struct Peer {
    /// Tells this connection's news from an earlier one's.
    key: u64,
    name: String,
    /// As it last greeted us.
    id: Option<String>,
    /// `None` for one that has reached us.
    record: Option<BoxRecord>,
    outlet: Option<Outlet>,
    /// The connection, or the pause before the next attempt.
    task: Option<AbortHandle>,
    /// Ends the link unless the box says something soon.
    watchdog: Option<AbortHandle>,
    connecting: Option<Occasion>,
    failures: u32,
    trouble: Option<String>,
    /// One that has reached us shows its tabs only if we run its Commander.
    overview: Option<Overview>,
    /// It is sent our overview and notices, and may call us.
    is_admitted: bool,
    told_screen: Option<String>,
    calls: BTreeMap<u64, Pending>,
    serving: HashMap<u64, AbortHandle>,
}

/// A call of ours that has no answer yet. It is sent again if the link comes back at once.
struct Pending {
    sent: link::Call,
    origin: Call,
    was_sent: bool,
    responder: Responder,
}

impl Peer {
    fn send(&self, message: &Message) {
        self.outlet.iter().for_each(|outlet| outlet.send(message));
    }

    fn end_tasks(&mut self) {
        let own = [self.task.take(), self.watchdog.take()].into_iter().flatten();
        own.chain(self.serving.drain().map(|(_, task)| task)).for_each(|task| task.abort());
    }

    fn is_listed(&self) -> bool {
        self.record.is_some() || self.overview.is_some()
    }

    fn unreachable(&self, consequence: &str) -> Refusal {
        let why = self.trouble.as_deref().unwrap_or("it is not connected yet");
        RefusalKind::Unreachable.because(format!("box {} is down{consequence}: {why}", self.name))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.end_tasks();
    }
}

impl Boxes {
    pub fn new(records: Vec<BoxRecord>) -> Self {
        let mut boxes = Self {
            peers: Vec::new(),
            guests: HashMap::new(),
            screen_elsewhere: None,
            is_behind: false,
            calls_ever: 0,
        };
        records.into_iter().for_each(|record| _ = boxes.add(record.name.clone(), Some(record)));
        boxes
    }

    fn add(&mut self, name: String, record: Option<BoxRecord>) -> &mut Peer {
        let mut peer = Peer::default();
        (peer.key, peer.name, peer.record) = (fastrand::u64(..), name, record);
        self.peers.push_mut(peer)
    }

    fn keyed(&mut self, key: u64) -> Option<&mut Peer> {
        self.peers.iter_mut().find(|peer| peer.key == key)
    }

    fn listed(&self) -> impl Iterator<Item = &Peer> {
        self.peers.iter().filter(|peer| peer.is_listed())
    }

    pub fn named(&self, name: &str) -> Result<&Peer, Refusal> {
        let links = self.listed().filter(|peer| peer.name == name);
        links.max_by_key(|peer| peer.overview.is_some()).ok_or_else(|| {
            RefusalKind::NotFound
                .because(format!("there is no box `{name}`; `vcode box add {name} DESTINATION` adds it"))
        })
    }

    pub fn overviews(&self) -> impl Iterator<Item = &Overview> {
        self.peers.iter().filter_map(|peer| peer.overview.as_ref())
    }

    pub fn has_card(&self, address: &TabName, card: Option<u64>) -> bool {
        let mut items = self.overviews().flat_map(|overview| &overview.inbox);
        items.any(|item| item.address == *address && item.card.as_ref().map(|card| card.id) == card)
    }

    pub fn pass_on(&self, notice: &Notice) {
        self.peers
            .iter()
            .filter(|peer| peer.is_admitted)
            .for_each(|peer| peer.send(&Message::Notice(notice.clone())));
    }

    pub fn cancel_abandoned(&mut self) {
        for peer in &mut self.peers {
            let gone: Vec<_> = peer.calls.extract_if(.., |_, call| call.responder.is_closed()).collect();
            gone.into_iter().for_each(|(number, _)| peer.send(&Message::Cancel { number }));
        }
    }
}

impl Workspace {
    pub fn boxes(&self) -> Vec<BoxInfo> {
        let describe = |peer: &Peer| BoxInfo {
            name: peer.name.clone(),
            destination: peer.record.as_ref().map(|record| record.destination.clone()).unwrap_or_default(),
            is_up: peer.overview.is_some(),
            trouble: peer.trouble.clone(),
            tabs: peer.overview.as_ref().map_or(0, |overview| overview.tabs.len()),
        };
        self.boxes.listed().map(describe).collect()
    }

    pub fn remote_tabs(&self) -> impl Iterator<Item = &TabInfo> {
        self.boxes.overviews().flat_map(|overview| &overview.tabs)
    }
}
