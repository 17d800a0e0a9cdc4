//! What a conversation is waiting to be allowed. An ask goes to the gate first, and becomes a card
//! only if the gate wants a person's word. Once allowed, it waits for its checkpoint.

use serde::{Deserialize, Serialize};

use super::{Conversation, Duty, Effect, Underway};
use crate::agents::{Answer, Op};
use crate::api::Decision;
use crate::model::{Action, Mode, Query, Question};
use crate::policy::{Asking, Footprint, Ruling, Verdict};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Ask {
    id: u64,
    pub origin: Origin,
    stage: Stage,
    footprint: Option<Footprint>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Judging,
    Card(Question),
    Guarding { by_card: bool },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Origin {
    Agent {
        id: String,
        call: String,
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

    fn card(&self) -> Option<(u64, &Question)> {
        if let Stage::Card(question) = &self.stage { Some((self.id, question)) } else { None }
    }

    fn judgement(&self, mode: Mode, is_new: bool) -> Option<Effect> {
        let Origin::Agent { action, insists, .. } = &self.origin else { return None };
        let asking = Asking { action: action.clone(), mode, insists: *insists, is_new };
        Some(Effect::Policy(Duty::Judge { ask: self.id, asking }))
    }
}

impl Conversation {
    /// The oldest card that the agent waits for.
    pub fn card(&self) -> Option<(u64, &Question)> {
        self.asks.iter().find_map(Ask::card)
    }

    pub fn shown_card(&self) -> Option<(u64, &Question)> {
        self.cards().next()
    }

    /// Those that the agent waits for, then the one that asks for trust.
    pub fn cards(&self) -> impl Iterator<Item = (u64, &Question)> {
        let trust =
            self.trust_card.iter().filter(|card| !card.is_answered).map(|card| (card.id, &card.question));
        self.asks.iter().filter_map(Ask::card).chain(trust)
    }

    fn open(&mut self, origin: Origin, stage: Stage) -> u64 {
        self.asks_ever += 1;
        self.asks.push(Ask { id: self.asks_ever, origin, stage, footprint: None });
        self.asks_ever
    }

    /// A vendor may ask twice about one call: with the same action, or with a confirmation in words of its own.
    fn has_passed(&self, origin: &Origin) -> bool {
        let Origin::Agent { call, action, insists: true, .. } = origin else { return false };
        match action {
            _ if call.is_empty() => false,
            Action::Other { name, .. } if !name.starts_with("mcp__") => self.has_let_through(call),
            _ => self.passed.contains(&Passed::new(call, action)),
        }
    }

    pub(super) fn agent_asks(&mut self, id: String, call: String, action: Action, insists: bool) {
        let origin = Origin::Agent { id, call, action, insists };
        let is_new = !self.has_passed(&origin);
        self.open(origin, Stage::Judging);
        if self.is_stopping() {
            self.refuse_all("The user stopped the turn.");
        } else {
            self.effects.extend(self.asks.last().and_then(|ask| ask.judgement(self.settings.mode, is_new)));
        }
    }

    pub(super) fn agent_wonders(&mut self, id: String, queries: Vec<Query>) {
        self.open(Origin::Question { id }, Stage::Card(Question::asking(queries)));
        if self.is_stopping() {
            self.refuse_all("The user stopped the turn.");
        }
    }

    pub(in crate::workspace) fn raise_card(&mut self, question: Question) -> u64 {
        self.open(Origin::Request, Stage::Card(question))
    }

    pub(in crate::workspace) fn withdraw_card(&mut self, card: u64) {
        self.asks.retain(|ask| ask.id != card);
    }

    /// For when the mode or the rules have changed.
    pub(super) fn judge_again(&mut self) {
        let open = self.asks.iter().filter(|ask| !matches!(ask.stage, Stage::Guarding { .. }));
        self.effects.extend(open.filter_map(|ask| ask.judgement(self.settings.mode, false)));
    }

    /// Starts again whatever a server that died had begun.
    pub(super) fn resume_asks(&mut self) {
        let mut permitted = Vec::new();
        for ask in &self.asks {
            match ask.stage {
                Stage::Guarding { by_card } => permitted.push((ask.id, by_card)),
                _ => self.effects.extend(ask.judgement(self.settings.mode, ask.card().is_none())),
            }
        }
        permitted.into_iter().for_each(|(id, by_card)| self.permit(id, by_card));
    }

    /// `None` if the gate itself failed.
    pub(in crate::workspace) fn judged(&mut self, id: u64, ruling: Option<Ruling>) {
        let is_open = |ask: &&mut Ask| ask.id == id && !matches!(ask.stage, Stage::Guarding { .. });
        let Some(ask) = self.asks.iter_mut().find(is_open) else { return };
        let Some(Ruling { verdict, account, footprint, problems }) = ruling else {
            return self.answer(id, Answer::Denied("VCode's gate failed on this action.".into()));
        };
        ask.footprint = footprint;
        match verdict {
            Verdict::Allow => self.permit(id, false),
            Verdict::Deny(reason) => self.answer(id, Answer::Denied(reason)),
            Verdict::Ask(question) => ask.stage = Stage::Card(question),
        }
        if !account.is_empty() {
            self.last_ruling = account;
        }
        self.warn(problems);
        self.effects.push(Effect::Changed);
    }

    fn permit(&mut self, id: u64, by_card: bool) {
        let Some(at) = self.asks.iter().position(|ask| ask.id == id) else { return };
        if self.has_passed(&self.asks[at].origin) {
            self.asks[at].footprint = None;
        }
        self.asks[at].stage = Stage::Guarding { by_card };
        match self.asks[at].footprint.clone() {
            Some(Footprint { label, extent: Some(extent), .. }) => {
                self.request(Duty::Guard { ask: id, label, extent })
            }
            _ => self.guarded(id, None),
        }
    }

    pub(in crate::workspace) fn guarded(&mut self, id: u64, trouble: Option<String>) {
        self.warn(trouble);
        let Some(ask) = self.asks.iter_mut().find(|ask| ask.id == id) else { return };
        let answer = if matches!(ask.stage, Stage::Guarding { by_card: true }) {
            Answer::Approved
        } else {
            Answer::Allowed
        };
        if let Origin::Agent { call, action, .. } = &ask.origin {
            self.underway.extend(ask.footprint.take().map(|footprint| Underway {
                ask: id,
                call: call.clone(),
                footprint,
            }));
            self.passed.truncate(super::REMEMBERED_CALLS);
            self.passed.push_front(Passed::new(call, action));
        }
        self.answer(id, answer);
    }

    pub(in crate::workspace) fn decide(&mut self, card: u64, decision: &Decision) {
        let Some((ask, (_, question))) =
            self.asks.iter().filter(|ask| ask.id == card).find_map(|ask| Some((ask, ask.card()?)))
        else {
            return self.decide_trust(card, matches!(decision, Decision::Once | Decision::Always));
        };
        let (rules, title) = (question.always.clone(), question.title.clone());
        let leaves_plan = matches!(ask.origin, Origin::Agent { action: Action::LeavePlan { .. }, .. });
        let label = ask.footprint.as_ref().map_or(title, |footprint| footprint.label.clone());
        match decision {
            Decision::Answer(answers) => return self.answer(card, Answer::Chosen(answers.clone())),
            Decision::Deny { reason } => {
                let why = reason.as_ref().map_or(".".into(), |reason| format!(": {reason}"));
                self.last_ruling = format!("{label}\ndenied on its card{why}");
                return self.answer(card, Answer::refusal(reason.as_deref()));
            }
            Decision::Always if !rules.is_empty() => self.request(Duty::AllowAlways(rules)),
            Decision::Once | Decision::Always | Decision::Edits => {}
        }
        self.last_ruling = format!("{label}\nallowed on its card");
        self.permit(card, true);
        if *decision == Decision::Edits {
            self.set_mode(self.mode().max(Mode::AcceptEdits));
        } else if leaves_plan {
            self.set_mode(self.mode().max(Mode::Ask));
        }
    }

    pub(super) fn refuse_all(&mut self, reason: &str) {
        while let Some(ask) = self.asks.first() {
            self.answer(ask.id, Answer::Denied(reason.into()));
        }
    }

    fn answer(&mut self, id: u64, answer: Answer) {
        let Some(at) = self.asks.iter().position(|ask| ask.id == id) else { return };
        if let (Origin::Agent { call, .. }, Answer::Denied(_)) = (&self.asks[at].origin, &answer) {
            self.denied_calls.truncate(super::REMEMBERED_CALLS);
            self.denied_calls.push_front(call.clone());
        }
        if let Origin::Agent { id, .. } | Origin::Question { id } = self.asks.remove(at).origin {
            self.perform(Op::Answer { ask: id, answer });
        }
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Passed {
    pub call: String,
    /// Stands for the action, which may hold a whole file.
    hash: String,
}

impl Passed {
    fn new(call: &str, action: &Action) -> Self {
        let hash = blake3::hash(&serde_json::to_vec(action).unwrap_or_default());
        Self { call: call.into(), hash: hash.to_hex()[..32].into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_ask_about_a_call_is_new_only_if_it_would_do_something_else() {
        let run = |command: &str| Action::RunCommand { command: command.into(), folder: "/".into() };
        let mut conversation = Conversation::default();
        conversation.agent_asks("first".into(), "call".into(), run("make"), false);
        conversation.guarded(1, None);
        let confirmation = Action::Other { name: "requestApproval".into(), input: String::new() };
        let has_passed = |action| {
            conversation.has_passed(&Origin::Agent {
                id: "second".into(),
                call: "call".into(),
                action,
                insists: true,
            })
        };
        assert_eq!([run("make"), confirmation, run("rm x")].map(has_passed), [true, true, false]);
    }
}
