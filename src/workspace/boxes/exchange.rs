//! What passes over a link: calls each way, and each box's overview.

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::task::spawn_local;

use super::{Peer, Pending};
use crate::api::link::{self, Message, Overview};
use crate::api::{FeedRequest, RefusalKind, Reply, Request, TabName, TabRequest};
use crate::model::random_hex;
use crate::workspace::{Call, Caller, Responder, Signal, Workspace};

impl Peer {
    pub(super) fn send_pending(&mut self) {
        let Some(outlet) = &self.outlet else { return };
        for pending in self.calls.values_mut() {
            outlet.send(&Message::Call(pending.sent.clone().into()));
            pending.was_sent = true;
        }
    }

    pub(super) fn fail_pending(&mut self) {
        for Pending { sent, was_sent, responder, .. } in std::mem::take(&mut self.calls).into_values() {
            let consequence = match (sent.request.only_reads(), was_sent) {
                (true, _) => "",
                (false, false) => ", so nothing was sent",
                (false, true) => ", and may or may not have carried this out, so look before you repeat it",
            };
            _ = responder.send(Err(self.unreachable(consequence)));
        }
    }
}

/// Has a box's reply name its tabs as we do.
fn from_box(name: &str, mut reply: Value) -> Value {
    let entries = match &mut reply {
        Value::Array(entries) => &mut entries[..],
        lone => std::slice::from_mut(lone),
    };
    for entry in entries {
        if let Some(Value::String(address)) = entry.get_mut("address") {
            *address = format!("{name}:{address}");
        }
        entry.get_mut("box").into_iter().for_each(|its_own| *its_own = name.into());
    }
    reply
}

impl Workspace {
    /// The call's tabs are named as that box knows them.
    pub(super) fn forward(&mut self, box_name: &str, origin: Call, responder: Responder) {
        self.boxes.calls_ever += 1;
        let sent = link::Call {
            number: self.boxes.calls_ever,
            key: origin.key.clone().unwrap_or_else(random_hex::<16>),
            party: self.party(origin.caller),
            is_permitted: origin.is_permitted,
            request: origin.request.clone(),
        };
        let key = match self.boxes.named(box_name) {
            Ok(peer) => peer.key,
            Err(refusal) => return drop(responder.send(Err(refusal))),
        };
        if let Some(peer) = self.boxes.keyed(key) {
            peer.send(&Message::Call(sent.clone().into()));
            peer.calls
                .insert(sent.number, Pending { sent, origin, was_sent: peer.outlet.is_some(), responder });
        }
        self.dial(key);
    }

    pub(super) fn hear_box(&mut self, key: u64, message: Message) {
        let Some(peer) = self.boxes.keyed(key) else { return };
        let name = peer.name.clone();
        match message {
            Message::Call(call) => self.serve_guest(key, *call),
            Message::Cancel { number } => {
                peer.serving.remove(&number).inspect(|task| task.abort());
                self.changes.overview = true;
            }
            Message::Answer { number, result } => {
                if let Some(Pending { responder, .. }) = peer.calls.remove(&number) {
                    _ = responder.send(result.map(|reply| Reply::Json(from_box(&name, reply))));
                }
            }
            Message::NeedsCard { number, question, mut request } => {
                let Some(Pending { origin, responder, .. }) = peer.calls.remove(&number) else { return };
                request.tabs_named().iter_mut().for_each(|tab| *tab = tab.on(&name));
                if let Request::Tab(TabRequest::New(new)) = &mut *request {
                    new.box_name = Some(name.clone());
                }
                let question =
                    crate::model::Question { title: format!("On {name}: {}", question.title), ..*question };
                self.hold(Call { request: *request, ..origin }, question, responder);
            }
            Message::Overview(mut overview) => {
                let Overview { tabs, commander, inbox } = &mut *overview;
                let tabs = tabs.iter_mut().chain(commander).map(|tab| (&mut tab.address, &mut tab.box_name));
                for (address, box_name) in
                    tabs.chain(inbox.iter_mut().map(|item| (&mut item.address, &mut item.box_name)))
                {
                    (*address, *box_name) = (address.on(&name), name.clone());
                }
                peer.overview = Some(*overview);
                self.mirror_portals();
            }
            // The box that has reached us has the user, and tells them its own news.
            Message::Notice(_) if peer.record.is_none() => {}
            Message::Notice(notice) => self
                .changes
                .notices
                .push(crate::model::Notice { address: notice.address.on(&name), ..notice }),
            Message::Screen(line) => {
                let (_, rest) = line.split_once(" (").unwrap_or_default();
                self.boxes.screen_elsewhere =
                    peer.record.is_none().then(|| format!("[screen: box {name} ({rest}"));
            }
        }
    }

    fn serve_guest(
        &mut self,
        key: u64,
        link::Call { number, key: once, party, is_permitted, request }: link::Call,
    ) {
        let ((responder, answer), signals) = (oneshot::channel(), self.host.signals.clone());
        let Some(peer) = self.boxes.keyed(key) else { return };
        let relay = async move {
            let Ok(result): Result<Result<Reply, _>, _> = answer.await else { return };
            let answer = Message::Answer { number, result: result.map(|reply| json!(reply)) };
            _ = signals.send(Signal::then(move |workspace| workspace.answer_guest(key, number, &answer)));
        };
        peer.serving.insert(number, spawn_local(relay).abort_handle());
        if peer.record.is_some() && !peer.is_admitted {
            let why = "a box can drive the one that added it only while it runs that one's Commander";
            return drop(responder.send(Err(RefusalKind::Forbidden.because(why))));
        }
        if let Request::Feed(FeedRequest::Read { .. }) = request {
            return drop(responder.send(Ok(Reply::Feed(self.feed.clone().into()))));
        }
        let (box_name, caller) = (
            Some(peer.name.clone()),
            party.as_ref().map_or(Caller::User(None), |party| Caller::Agent(party.id)),
        );
        self.boxes.guests.extend(party.map(|party| (party.id, link::Party { box_name, ..party })));
        if let Some((call, question, _)) =
            self.serve_here(Call { caller, request, key: Some(once), is_permitted }, responder)
        {
            let (question, request) = (question.into(), call.request.into());
            self.answer_guest(key, number, &Message::NeedsCard { number, question, request });
        }
    }

    fn answer_guest(&mut self, key: u64, number: u64, answer: &Message) {
        self.boxes.is_behind = true;
        self.update_boxes();
        if let Some(peer) = self.boxes.keyed(key) {
            peer.serving.remove(&number);
            peer.send(answer);
        }
    }

    /// Tells each box that may know how things stand here.
    pub(in crate::workspace) fn update_boxes(&mut self) {
        let workstation = self.workstation().map(str::to_owned);
        let screen = (workstation.is_some() && self.arrangement.commander_open).then(|| self.screen_line());
        for peer in &mut self.boxes.peers {
            let is_workstation = peer.record.is_some() && workstation.as_ref() == Some(&peer.name);
            let was_admitted =
                std::mem::replace(&mut peer.is_admitted, peer.record.is_none() || is_workstation);
            if let Some(outlet) = peer.outlet.as_ref().filter(|_| was_admitted && !peer.is_admitted) {
                outlet.send_overview(&Message::Overview(Box::default()));
            }
            if is_workstation && std::mem::replace(&mut peer.told_screen, screen.clone()) != screen {
                screen.iter().for_each(|line| peer.send(&Message::Screen(line.clone())));
            }
        }
        let is_behind = std::mem::take(&mut self.boxes.is_behind);
        let mut outlets = self
            .boxes
            .peers
            .iter()
            .filter(|peer| peer.is_admitted)
            .filter_map(|peer| peer.outlet.as_ref())
            .peekable();
        if is_behind && outlets.peek().is_some() {
            let commander = self.tabs.commander().map(|tab| self.tab_info(tab));
            let overview = Message::Overview(
                Overview { tabs: self.own_tabs(), commander, inbox: self.own_inbox() }.into(),
            );
            outlets.for_each(|outlet| outlet.send_overview(&overview));
        }
    }

    /// The tab that an address on another box means, as that box last described it.
    pub(super) fn remote_tab(&self, address: &TabName) -> Option<&crate::api::TabInfo> {
        let (box_name, name) = address.parts()?;
        let overview = self.boxes.named(box_name).ok()?.overview.as_ref()?;
        let is_it = |tab: &&crate::api::TabInfo| {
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
