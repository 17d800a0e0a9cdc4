//! Callers of `tab wait`, and the moment at which each gets its answer.

use super::{Conversation, Responder, Tab, Tabs};
use crate::api::{CardInfo, Reply, Waited};
use crate::model::{Outcome, Status, TabId};

pub(super) struct Wait {
    /// The agent that waits, and those that wait for it on other boxes.
    waiters: Vec<TabId>,
    awaited: Vec<Awaited>,
    any: bool,
    through_cards: bool,
}

struct Awaited {
    tab: TabId,
    title: String,
    /// How many messages the tab had taken when the wait began. Later ones do not prolong it.
    messages: u64,
    ending: Option<(Status, String)>,
}

#[derive(Default)]
pub(super) struct Waits(Vec<(Wait, Responder)>);

impl Wait {
    pub fn new(waiters: Vec<TabId>, tabs: &[(&Tab, &Conversation)], any: bool, through_cards: bool) -> Self {
        let awaited = tabs.iter().map(|(tab, conversation)| Awaited {
            tab: tab.id,
            title: tab.title.clone(),
            messages: conversation.messages_taken(),
            ending: (!matches!(conversation.status(), Status::Working | Status::NeedsYou))
                .then(|| (conversation.status(), conversation.transcript().answer().into())),
        });
        Self { waiters, awaited: awaited.collect(), any, through_cards }
    }

    /// The tabs that have ended or need the user, once that is reason to return.
    fn answer(&self, tabs: &Tabs) -> Option<Vec<Waited>> {
        let report = |awaited: &Awaited| {
            let conversation = tabs.get(awaited.tab).and_then(Tab::conversation);
            let (status, reply, card) = match (&awaited.ending, conversation) {
                (Some((status, reply)), _) => (*status, reply.clone(), None),
                (None, None) => (Status::Stopped, "The tab was closed.".into(), None),
                (None, Some(open)) => match open.status() {
                    Status::Working => return None,
                    Status::NeedsYou if self.through_cards => return None,
                    Status::NeedsYou => {
                        let card =
                            open.card().map(|(id, question)| CardInfo { id, question: question.clone() });
                        let dialog =
                            card.is_none().then(|| "The agent shows a dialog in its own terminal.".into());
                        (Status::NeedsYou, dialog.unwrap_or_default(), card)
                    }
                    ended => (ended, open.transcript().answer().into(), None),
                },
            };
            Some(Waited {
                id: awaited.tab,
                address: awaited.tab.into(),
                title: awaited.title.clone(),
                status,
                reply,
                card,
            })
        };
        let reports: Vec<_> = self.awaited.iter().filter_map(report).collect();
        let needed = if self.any { 1 } else { self.awaited.len() };
        (reports.len() >= needed || reports.iter().any(|report| report.status == Status::NeedsYou))
            .then_some(reports)
    }
}

impl Waits {
    pub fn add(&mut self, wait: Wait, responder: Responder) {
        self.0.push((wait, responder));
    }

    /// The tabs that wait for this one, directly or through others.
    pub fn waiting_for(&self, tab: TabId) -> Vec<TabId> {
        let (mut found, mut next) = (vec![tab], 0);
        while let Some(&held) = found.get(next) {
            let is_on_it =
                |wait: &&Wait| wait.awaited.iter().any(|each| each.tab == held && each.ending.is_none());
            let live = self.0.iter().filter(|(_, responder)| !responder.is_closed()).map(|(wait, _)| wait);
            for waiter in live.filter(is_on_it).flat_map(|wait| &wait.waiters) {
                found.extend((!found.contains(waiter)).then_some(*waiter));
            }
            next += 1;
        }
        found.split_off(1)
    }

    pub fn turn_ended(&mut self, tab: TabId, answered: u64, outcome: Outcome, reply: &str) {
        for awaited in self.0.iter_mut().flat_map(|(wait, _)| &mut wait.awaited) {
            if awaited.tab == tab && awaited.messages <= answered {
                awaited.ending.get_or_insert_with(|| (outcome.into(), reply.into()));
            }
        }
    }

    pub fn answer_those_due(&mut self, tabs: &Tabs) {
        for (wait, responder) in std::mem::take(&mut self.0) {
            match wait.answer(tabs) {
                Some(reports) => _ = responder.send(Ok(Reply::Waited(reports))),
                None if responder.is_closed() => {}
                None => self.add(wait, responder),
            }
        }
    }
}
