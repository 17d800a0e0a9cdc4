//! What a conversation is waiting to be allowed. An ask goes to the gate first, and becomes a card
//! only if the gate wants a person's word.

use serde::{Deserialize, Serialize};

use super::{Conversation, Effect};
use crate::agents::{Answer, Op};
use crate::api::Decision;
use crate::model::{Action, Grant, Mode, Query, Question};
use crate::policy::Verdict;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Ask {
    id: u64,
    pub origin: Origin,
    /// `None` while the gate is judging.
    question: Option<Question>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Origin {
    Agent {
        id: String,
        action: Action,
        insists: bool,
    },
    /// The agent wants answers, which the gate has no say in.
    Question {
        id: String,
    },
    /// A request to the API, which the workspace holds.
    Request,
}

impl Ask {
    pub fn is_agents(&self, wanted: &str) -> bool {
        matches!(&self.origin, Origin::Agent { id, .. } | Origin::Question { id } if id == wanted)
    }
}

impl Conversation {
    /// The oldest open card.
    pub fn card(&self) -> Option<(u64, &Question)> {
        self.cards().next()
    }

    pub fn cards(&self) -> impl Iterator<Item = (u64, &Question)> {
        self.asks.iter().filter_map(|ask| Some((ask.id, ask.question.as_ref()?)))
    }

    fn open(&mut self, origin: Origin, question: Option<Question>) -> u64 {
        self.asks_ever += 1;
        self.asks.push(Ask { id: self.asks_ever, origin, question });
        self.asks_ever
    }

    pub(super) fn agent_asks(&mut self, id: String, action: Action, insists: bool) {
        let ask = self.open(Origin::Agent { id, action: action.clone(), insists }, None);
        if self.is_stopping() {
            self.refuse_all("The user stopped the turn.");
        } else {
            self.effects.push(Effect::Judge { ask, action, insists });
        }
    }

    pub(super) fn agent_wonders(&mut self, id: String, queries: Vec<Query>) {
        self.open(Origin::Question { id }, Some(Question::asking(queries)));
        if self.is_stopping() {
            self.refuse_all("The user stopped the turn.");
        }
    }

    pub(in crate::workspace) fn raise_card(&mut self, question: Question) -> u64 {
        self.open(Origin::Request, Some(question))
    }

    pub(in crate::workspace) fn withdraw_card(&mut self, card: u64) {
        self.asks.retain(|ask| ask.id != card);
    }

    /// For when the mode or the grants have changed, or a server died while judging.
    pub(super) fn judge_again(&mut self) {
        self.effects.extend(self.asks.iter().filter_map(|ask| match &ask.origin {
            Origin::Agent { action, insists, .. } => {
                Some(Effect::Judge { ask: ask.id, action: action.clone(), insists: *insists })
            }
            Origin::Question { .. } | Origin::Request => None,
        }));
    }

    pub(in crate::workspace) fn judged(&mut self, id: u64, verdict: Verdict) {
        match verdict {
            Verdict::Allow => self.answer(id, Answer::Allowed),
            Verdict::Deny(reason) => self.answer(id, Answer::Denied(reason)),
            Verdict::Ask(question) => {
                if let Some(ask) = self.asks.iter_mut().find(|ask| ask.id == id) {
                    ask.question = Some(question);
                }
            }
        }
    }

    pub(in crate::workspace) fn decide(&mut self, card: u64, decision: &Decision) {
        let Some(ask) = self.asks.iter().find(|ask| ask.id == card) else { return };
        let grant = ask.question.as_ref().and_then(|question| question.always.clone());
        let leaves_plan = matches!(ask.origin, Origin::Agent { action: Action::LeavePlan { .. }, .. });
        if let Decision::Deny { reason } = decision {
            let why = reason.as_ref().map_or(".".into(), |reason| format!(": {reason}"));
            return self.answer(card, Answer::Denied(format!("The user denied this{why}")));
        }
        if let Decision::Answer(answers) = decision {
            return self.answer(card, Answer::Chosen(answers.clone()));
        }
        self.answer(card, Answer::Approved);
        if leaves_plan {
            self.set_mode(self.mode().max(Mode::Ask));
        }
        match grant.filter(|_| *decision == Decision::Always) {
            Some(Grant::Edits) => self.set_mode(self.mode().max(Mode::AcceptEdits)),
            Some(grant) => {
                self.grants.push(grant);
                self.judge_again();
            }
            None => {}
        }
    }

    pub(super) fn refuse_all(&mut self, reason: &str) {
        while let Some(ask) = self.asks.first() {
            self.answer(ask.id, Answer::Denied(reason.into()));
        }
    }

    fn answer(&mut self, id: u64, answer: Answer) {
        let Some(at) = self.asks.iter().position(|ask| ask.id == id) else { return };
        if let Origin::Agent { id, .. } | Origin::Question { id } = self.asks.remove(at).origin {
            self.perform(Op::Answer { ask: id, answer });
        }
    }
}
