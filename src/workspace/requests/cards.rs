//! Answering cards, and the requests of agents that wait behind one.

use crate::api::{Decision, Refusal, RefusalKind, Request, TabName, TabRequest};
use crate::model::{CardKind, Question, TabId};
use crate::workspace::{Call, Responder, Tab, Workspace};

/// An agent's request that waits for a card in the agent's own tab.
pub(in crate::workspace) struct Held {
    tab: TabId,
    card: u64,
    call: Call,
    responder: Responder,
}

/// The card named, or else the oldest that the agent waits for. Trust is never given to a card unseen.
pub(in crate::workspace) fn open_card(tab: &Tab, wanted: Option<u64>) -> Result<(u64, &Question), Refusal> {
    let mut cards = tab.conversation().into_iter().flat_map(|conversation| conversation.cards());
    cards.find(|(id, card)| wanted.map_or(card.kind != CardKind::Trust, |wanted| wanted == *id)).ok_or_else(
        || {
            let (id, status) = (tab.id, tab.status().name());
            let why =
                format!("tab {id} has no such card: it was answered or has expired, and the tab is {status}");
            RefusalKind::NotFound.because(format!("{why}; `vcode tab read {id}` shows more"))
        },
    )
}

impl Workspace {
    pub(in crate::workspace) fn hold(&mut self, call: Call, question: Question, responder: Responder) {
        let Some(tab) = call.caller.tab() else { return };
        let mut card = 0;
        self.converse(tab, |conversation| card = conversation.raise_card(question));
        self.held.push(Held { tab, card, call, responder });
    }

    pub(super) fn decide(
        &mut self,
        name: &TabName,
        card: Option<u64>,
        decision: &Decision,
    ) -> Result<(), Refusal> {
        let tab = self.tabs.find(name)?;
        let (id, (card, question)) = (tab.id, open_card(tab, card)?);
        let misfit = match (decision, question.queries.len()) {
            (Decision::Edits, 0) if !question.offers_edits => Some("this card is not about edits".into()),
            (Decision::Deny { .. }, _) | (Decision::Once | Decision::Always | Decision::Edits, 0) => None,
            (Decision::Answer(answers), asked) if answers.len() == asked && asked > 0 => None,
            (_, 0) => Some("this card asks for approval, not for an answer".into()),
            (_, asked) => Some(format!(
                "this card needs {asked} answer(s); give each with `vcode tab approve {id} --answer TEXT`"
            )),
        };
        misfit.map_or(Ok(()), |why: String| Err(RefusalKind::Invalid.because(why)))?;
        self.converse(id, |conversation| conversation.decide(card, decision));
        let Some(held) = self.held.extract_if(.., |held| (held.tab, held.card) == (id, card)).next() else {
            return Ok(());
        };
        let permitted = Call { is_permitted: true, ..held.call };
        let Decision::Deny { reason } = decision else {
            self.serve(permitted, held.responder);
            return Ok(());
        };
        // Denying the card that stands for another tab's card denies that one too.
        if let Request::Tab(TabRequest::Approve {
            tab,
            card,
            decision: Decision::Once | Decision::Always | Decision::Edits,
        }) = permitted.request
        {
            let request = TabRequest::Approve { tab, card, decision: decision.clone() }.into();
            self.serve(Call { request, key: None, ..permitted }, self.complainer());
        }
        let why = reason.as_ref().map_or(String::new(), |reason| format!(": {reason}"));
        _ = held.responder.send(Err(RefusalKind::Forbidden.because(format!("the user denied this{why}"))));
        Ok(())
    }

    /// A held request and its card go together, whichever of them loses its point first.
    pub(super) fn drop_stale_holds(&mut self) {
        let (tabs, boxes) = (&self.tabs, &self.boxes);
        let is_open = |name: &TabName, card| {
            tabs.find(name).and_then(|tab| open_card(tab, card)).is_ok() || boxes.has_card(name, card)
        };
        let is_stale = |held: &mut Held| {
            held.responder.is_closed()
                || !is_open(&held.tab.into(), Some(held.card))
                || matches!(&held.call.request, Request::Tab(TabRequest::Approve { tab, card, .. }) if !is_open(tab, *card))
        };
        for held in self.held.extract_if(.., is_stale).collect::<Vec<_>>() {
            self.converse(held.tab, |conversation| conversation.withdraw_card(held.card));
            let why = "the card for this request was withdrawn: the turn was stopped, or the matter was settled elsewhere";
            _ = held.responder.send(Err(RefusalKind::Forbidden.because(why)));
        }
    }
}
