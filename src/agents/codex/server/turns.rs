//! One turn of ours, which lasts while any thread works, a prompt waits, or a plan awaits its answer.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{AppServer, Purpose, reports};
use crate::agents::codex::launch;
use crate::agents::wire::string;
use crate::agents::{Answer, Author, Image, Output, Update};
use crate::model::{Action, Event, Mode, Outcome, slash};

pub(super) const PLAN_ASK: &str = "plan";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Work {
    Input(Vec<Value>),
    Compact,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Turn {
    id: String,
    steerable: bool,
}

/// Codex ends its turn with a plan, and leaves it to the client to ask about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Plan {
    Proposed(String),
    Asked,
}

impl AppServer {
    pub(super) fn profile(&self) -> &'static str {
        if self.unconfined { launch::NO_SANDBOX } else { launch::profile(self.mode) }
    }

    pub(super) fn prompt(&self, text: String, images: &[Image], author: Author) -> Work {
        let is_skill =
            author == Author::User && slash::split(&text).is_some_and(|(name, _)| self.skills.contains(name));
        let text = if is_skill { text.replacen('/', "$", 1) } else { text };
        let image = |image: &Image| json!({ "type": "localImage", "path": image.path.to_string_lossy() });
        Work::Input(
            [json!({ "type": "text", "text": text })].into_iter().chain(images.iter().map(image)).collect(),
        )
    }

    pub(super) fn take(&mut self, work: Work, out: &mut Output) {
        self.drop_plan(out);
        self.held.push_back(work);
        self.send_held(out);
    }

    /// Sends one at a time, since how the next must go depends on what became of the last.
    pub(super) fn send_held(&mut self, out: &mut Output) {
        let Some(thread) = self.thread.as_ref().filter(|_| !self.sending) else { return };
        let (method, params, purpose) = match (self.held.front(), self.turns.get(thread)) {
            (Some(Work::Compact), None) => {
                ("thread/compact/start", json!({ "threadId": thread }), Purpose::Start)
            }
            (Some(Work::Input(input)), None) => {
                let settings = json!({ "model": self.model, "reasoning_effort": self.effort, "developer_instructions": null });
                let manner = if self.mode == Mode::Plan { "plan" } else { "default" };
                let params = json!({
                    "threadId": thread,
                    "input": input,
                    "permissions": self.profile(),
                    "approvalPolicy": launch::approval_policy(self.mode),
                    "collaborationMode": { "mode": manner, "settings": settings },
                });
                ("turn/start", params, Purpose::Start)
            }
            (Some(work @ Work::Input(input)), Some(turn)) if turn.steerable => {
                let params = json!({ "threadId": thread, "expectedTurnId": turn.id, "input": input });
                ("turn/steer", params, Purpose::Steer(work.clone()))
            }
            _ => return,
        };
        self.held.pop_front();
        self.sending = true;
        self.peer.call(method, params, purpose, out);
    }

    pub(super) fn start_refused(&mut self, cause: &str, out: &mut Output) {
        out.event(Event::error(format!("Codex refused the message: {cause}")));
        (self.sending, self.outcome) = (false, Some(Outcome::Failed));
        self.go_on(out);
    }

    pub(super) fn steered(&mut self, refused: Option<Work>, out: &mut Output) {
        self.sending = false;
        if let Some(work) = refused.filter(|_| !self.stopping) {
            self.held.push_front(work);
            self.turns.values_mut().for_each(|turn| turn.steerable = false);
        }
        self.go_on(out);
    }

    pub(super) fn interrupt(&mut self, out: &mut Output) {
        self.stopping = true;
        self.held.clear();
        self.drop_plan(out);
        for (thread, turn) in self.turns.clone() {
            self.tell("turn/interrupt", json!({ "threadId": thread, "turnId": turn.id }), out);
        }
        self.go_on(out);
    }

    pub(super) fn turn_started(&mut self, thread: &str, id: &str, out: &mut Output) {
        self.sending &= self.thread.as_deref() != Some(thread);
        self.turns.insert(thread.into(), Turn { id: id.into(), steerable: true });
        out.update(Update::Began);
        if self.stopping { self.interrupt(out) } else { self.send_held(out) }
    }

    pub(super) fn turn_completed(&mut self, thread: &str, turn: &Value, out: &mut Output) {
        self.turns.remove(thread);
        if self.thread.as_deref() == Some(thread) {
            self.outcome = Some(match string(&turn["status"]) {
                "completed" => Outcome::Done,
                "interrupted" => Outcome::Stopped,
                _ => {
                    reports::failure(&turn["error"], out);
                    Outcome::Failed
                }
            });
        }
        self.go_on(out);
    }

    pub(super) fn plan_answered(&mut self, answer: Answer, out: &mut Output) {
        let Some(Plan::Asked) = self.plan.take() else { return };
        let words = match answer {
            Answer::Denied(reason) => format!("Do not carry out this plan. {reason}"),
            _ => {
                self.mode = self.mode.max(Mode::Ask);
                "Implement the plan.".into()
            }
        };
        self.take(self.prompt(words, &[], Author::Other), out);
    }

    fn drop_plan(&mut self, out: &mut Output) {
        if let Some(Plan::Asked) = self.plan.take() {
            out.update(Update::Withdrawn(PLAN_ASK.into()));
        }
    }

    /// Sends what is due, or ends our turn if nothing is left of it.
    fn go_on(&mut self, out: &mut Output) {
        self.send_held(out);
        if self.sending || !self.turns.is_empty() || !self.held.is_empty() {
            return;
        }
        let stopped = std::mem::take(&mut self.stopping);
        let outcome = self.outcome.take().unwrap_or(Outcome::Done);
        if let Some(Plan::Proposed(plan)) = self.plan.take().filter(|_| outcome == Outcome::Done && !stopped)
        {
            self.plan = Some(Plan::Asked);
            let action = Action::LeavePlan { plan };
            return out.update(Update::Ask {
                id: PLAN_ASK.into(),
                action,
                insists: false,
                call: String::new(),
            });
        }
        // An interrupt leaves them running.
        for process in if stopped { self.items.take_foreground() } else { Vec::new() } {
            self.tell("thread/backgroundTerminals/terminate", process, out);
        }
        self.items.end_turn(&mut self.gate, out);
        for thread in self.gate.end_turn(out) {
            self.restart_clock(&thread, out);
        }
        out.update(Update::Ended(if stopped { Outcome::Stopped } else { outcome }));
    }
}
