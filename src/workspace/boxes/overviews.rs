//! How things stand on each box: telling others ours, and keeping theirs.

use super::Peer;
use super::dialing::Loss;
use crate::api::link::{Message, Overview};
use crate::api::{TabInfo, TabName};
use crate::workspace::Workspace;

impl Workspace {
    /// Tells each box that may know how things stand here.
    pub(in crate::workspace) fn update_boxes(&mut self) {
        let workstation = self.workstation().map(str::to_owned);
        let screen = (workstation.is_some() && self.arrangement.commander_open).then(|| self.screen_line());
        for peer in &mut self.boxes.peers {
            let is_workstation = peer.record.is_some() && workstation.as_ref() == Some(&peer.name);
            let was_admitted =
                std::mem::replace(&mut peer.is_admitted, peer.record.is_none() || is_workstation);
            if let Some(outlet) = peer.outlet.as_ref().filter(|_| was_admitted && !peer.is_admitted) {
                outlet.send_overview(&Message::Withdrawn);
            }
            if is_workstation && std::mem::replace(&mut peer.told_screen, screen.clone()) != screen {
                screen.iter().for_each(|line| peer.send(&Message::Screen(line.clone())));
            }
        }
        let is_behind = std::mem::take(&mut self.boxes.is_behind);
        let admitted = self.boxes.peers.iter().filter(|peer| is_behind && peer.is_admitted);
        let outlets: Vec<_> = admitted.filter_map(|peer| peer.outlet.as_ref()).collect();
        if !outlets.is_empty() {
            let commander = self.tabs.commander().map(|tab| self.tab_info(tab));
            let overview = Overview { tabs: self.own_tabs(), commander, inbox: self.own_inbox() };
            let message = Message::Overview(overview.into());
            outlets.iter().for_each(|outlet| outlet.send_overview(&message));
        }
    }

    /// A box is shown once: by our own link to it, or else by its newest link to us.
    pub(super) fn hear_overview(&mut self, key: u64, overview: Overview) {
        let Some(peer) = self.boxes.keyed(key) else { return };
        let (id, is_ours) = (peer.id.clone(), peer.record.is_some());
        peer.overview = Some(overview);
        let shows_it = |peer: &Peer| peer.id == id && peer.overview.is_some();
        if self.boxes.peers.iter().any(|peer| shows_it(peer) && peer.record.is_some()) {
            let theirs = self.boxes.peers.iter_mut().filter(|peer| shows_it(peer) && peer.record.is_none());
            theirs.for_each(|peer| peer.overview = None);
        } else if !is_ours
            && let Some(dead) = self.boxes.peers.iter().find(|peer| shows_it(peer) && peer.key != key)
        {
            self.unlinked(dead.key, Loss::Cut("it has connected again".into()));
        }
        self.mirror_portals();
    }

    /// The tab that an address on another box means, as that box last described it.
    pub(super) fn remote_tab(&self, address: &TabName) -> Option<&TabInfo> {
        let (box_name, name) = address.parts()?;
        let overview = self.boxes.named(box_name).ok()?.overview.as_ref()?;
        let is_it = |tab: &&TabInfo| {
            tab.title.eq_ignore_ascii_case(&name.0)
                || (!name.0.is_empty() && tab.id.to_string().starts_with(&name.0))
        };
        let mut fitting = overview.tabs.iter().chain(&overview.commander).filter(is_it);
        if name.is_commander() {
            overview.commander.as_ref()
        } else {
            fitting.next().filter(|_| fitting.next().is_none())
        }
    }
}
