//! Our calls to other boxes, from sending to the answer.

use std::time::Duration;

use serde_json::Value;

use super::dialing::{Loss, Occasion};
use super::{Peer, Pending};
use crate::api::link::{self, Message, Pins};
use crate::api::{Refusal, RefusalKind, Reply, Request, TabName, TabRequest};
use crate::model::{Question, TabId, random_hex, text};
use crate::workspace::signals::signal_after;
use crate::workspace::{Call, Caller, Responder, Signal, Workspace};

/// `ssh` notices a silent network, but not a server that hangs behind a live one.
const TIME_TO_ACKNOWLEDGE: Duration = Duration::from_secs(15);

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

/// Our own request, addressed to what that box has taken it to mean. The box chooses nothing else.
fn pinned(mut request: Request, box_name: &str, Pins { tabs, card }: Pins) -> Option<Request> {
    let names = request.tabs_named();
    if names.len() != tabs.len() {
        return None;
    }
    for (name, id) in names.iter_mut().zip(tabs) {
        *name = TabName::from(id).on(box_name);
    }
    match &mut request {
        Request::Tab(TabRequest::New(new)) => new.box_name = Some(box_name.into()),
        Request::Tab(TabRequest::Approve { card: meant, .. }) => *meant = card,
        _ => {}
    }
    Some(request)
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
        let Some(peer) = self.boxes.keyed(key) else { return };
        let was_sent = peer.outlet.is_some();
        peer.send(&Message::Call(sent.clone().into()));
        peer.calls.insert(sent.number, Pending { sent, origin, was_sent, responder });
        if was_sent && peer.watchdog.is_none() {
            let silent = Loss::Broken("its server does not answer".into());
            let give_up = Signal::then(move |workspace| workspace.unlinked(key, silent));
            peer.watchdog =
                Some(signal_after(&self.host.signals, TIME_TO_ACKNOWLEDGE, give_up).abort_handle());
        }
        self.dial(key, Occasion::Command);
    }

    /// Our agents whose waits for that tab are under way, and the tabs that wait for them.
    pub(super) fn waiting_abroad_for(&self, tab: TabId) -> Vec<TabId> {
        let waiters = |(box_name, Pending { sent, responder, .. }): (&str, &Pending)| {
            let (Request::Tab(TabRequest::Wait(wait)), Some(party)) = (&sent.request, &sent.party) else {
                return None;
            };
            let is_it = |name: &TabName| self.remote_tab(&name.on(box_name)).is_some_and(|far| far.id == tab);
            (!responder.is_closed() && wait.tabs.iter().any(is_it))
                .then(|| [&[party.id][..], &party.awaited_by].concat())
        };
        let calls =
            self.boxes.peers.iter().flat_map(|peer| peer.calls.values().map(|call| (&*peer.name, call)));
        calls.filter_map(waiters).flatten().collect()
    }

    pub(super) fn hear_answer(&mut self, key: u64, number: u64, result: Result<Value, Refusal>) {
        let Some(peer) = self.boxes.keyed(key) else { return };
        let Some(Pending { responder, .. }) = peer.calls.remove(&number) else { return };
        _ = responder.send(match result {
            Ok(reply) => Ok(Reply::Json(from_box(&peer.name, reply))),
            Err(refusal) => Err(Refusal { message: text::printable(&refusal.message).into(), ..refusal }),
        });
    }

    /// Only the card's words are that box's: it offers no rule to keep, and stands for our own request.
    pub(super) fn hold_for_box(&mut self, key: u64, number: u64, theirs: Question, pins: Pins) {
        let Some(peer) = self.boxes.keyed(key) else { return };
        let Some(Pending { origin, responder, .. }) = peer.calls.remove(&number) else { return };
        let (name, may_ask) = (&peer.name, matches!(origin.caller, Caller::Agent(_)) && !origin.is_permitted);
        let Some(request) = pinned(origin.request, name, pins).filter(|_| may_ask) else {
            let why = format!("box {name} asks for a card that does not fit this request");
            return drop(responder.send(Err(RefusalKind::Invalid.because(why))));
        };
        let title = format!("On {name}: {}", theirs.title);
        let question = Question { remark: theirs.remark, ..Question::new(title, theirs.detail) };
        self.hold(Call { request, ..origin }, question, responder);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_from_another_box_stands_only_for_our_own_request_to_that_box() {
        let stop = |tab: &str| Request::from(TabRequest::Stop { tab: tab.to_owned().into() });
        let held = |tabs| serde_json::json!(pinned(stop("There"), "far", Pins { tabs, card: None }));
        assert_eq!(held(vec![TabId::new(0x7f3a_1c2d)]), serde_json::json!(stop("far:7f3a1c2d")));
        assert_eq!(held(Vec::new()), Value::Null);
    }
}
