//! Serving the calls of other boxes.

use serde_json::json;
use tokio::sync::oneshot;
use tokio::task::spawn_local;

use crate::api::link::{self, Message, Party, Pins};
use crate::api::{FeedRequest, RefusalKind, Reply, Request, TabRequest};
use crate::workspace::{Call, Caller, Signal, Workspace};

fn pins(mut request: Request) -> Pins {
    let tabs = request.tabs_named().iter().filter_map(|name| name.0.parse().ok()).collect();
    let card = if let Request::Tab(TabRequest::Approve { card, .. }) = request { card } else { None };
    Pins { tabs, card }
}

impl Workspace {
    pub(super) fn serve_guest(&mut self, key: u64, call: link::Call) {
        let link::Call { number, key: once, party, is_permitted, request } = call;
        let ((responder, answer), signals) = (oneshot::channel(), self.host.signals.clone());
        let Some(peer) = self.boxes.keyed(key) else { return };
        let relay = async move {
            let Ok(result): Result<Result<Reply, _>, _> = answer.await else { return };
            let answer = Message::Answer { number, result: result.map(|reply| json!(reply)) };
            _ = signals.send(Signal::then(move |workspace| workspace.answer_guest(key, number, &answer)));
        };
        peer.send(&Message::Heard);
        peer.serving.insert(number, spawn_local(relay).abort_handle()).inspect(|earlier| earlier.abort());
        if peer.record.is_some() && !peer.is_admitted {
            let why = "a box can drive the one that added it only while it runs that one's Commander";
            return drop(responder.send(Err(RefusalKind::Forbidden.because(why))));
        }
        if let Request::Feed(FeedRequest::Read { .. }) = request {
            return drop(responder.send(Ok(Reply::Feed(self.feed.clone().into()))));
        }
        let caller = party.as_ref().map_or(Caller::User(None), |party| Caller::Agent(party.id));
        let box_name = Some(peer.name.clone());
        if let Some(mut party) = party {
            // Two waits may cross on the link, each sent before its box knew of the other.
            party.awaited_by.extend(self.waiting_abroad_for(party.id));
            self.boxes.guests.insert(party.id, Party { box_name, ..party });
        }
        let call = Call { caller, request, key: Some(once), is_permitted };
        if let Some((call, question, _)) = self.serve_here(call, responder) {
            let (question, pins) = (question.into(), pins(call.request));
            self.answer_guest(key, number, &Message::NeedsCard { number, question, pins });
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
}
