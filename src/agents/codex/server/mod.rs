//! `codex app-server`, over JSON-RPC: one thread of ours, and those of its subagents.

mod handshake;
mod items;
mod reports;
mod requests;
mod turns;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::handshake::Step;
pub(in crate::agents) use self::handshake::start;
use self::items::Items;
use self::requests::Requests;
use self::turns::{Plan, Turn, Work};
use super::gate::Gate;
use super::launch;
use crate::agents::rpc::{Incoming, Peer};
use crate::agents::wire::string;
use crate::agents::{Driver, Hook, Op, Output, Sign, Update};
use crate::model::{Event, Mode, Outcome};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AppServer {
    peer: Peer<Purpose>,
    /// The parameters that will open the thread.
    opening: Value,
    loads_project: bool,
    /// Known once the thread is open with our gate in it, and work may go out.
    thread: Option<String>,
    mode: Mode,
    model: String,
    effort: Option<String>,
    /// The sandbox cannot start on this machine.
    unconfined: bool,
    skills: BTreeSet<String>,
    held: VecDeque<Work>,
    /// Work has gone out, and Codex has not yet said what became of it.
    sending: bool,
    stopping: bool,
    /// The running turn of each thread that has one.
    turns: BTreeMap<String, Turn>,
    outcome: Option<Outcome>,
    plan: Option<Plan>,
    /// The running total in the last report of tokens, which Codex may repeat.
    tokens: u64,
    gate: Gate,
    items: Items,
    requests: Requests,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Purpose {
    Handshake(Step),
    Models,
    Skills,
    Limits,
    Start,
    /// Holds the work, which needs a turn of its own if this one cannot take it.
    Steer(Work),
    Nothing,
}

impl Driver for AppServer {
    fn perform(&mut self, op: Op, out: &mut Output) {
        match op {
            Op::Prompt { text, images, author } => self.take(self.prompt(text, &images, author), out),
            Op::Compact { .. } => self.take(Work::Compact, out),
            Op::Interrupt => self.interrupt(out),
            Op::Answer { ask, answer } if ask == turns::PLAN_ASK => self.plan_answered(answer, out),
            Op::Answer { ask, answer } => match self.gate.answer(&ask, &answer, out) {
                Some(thread) => self.restart_clock(&thread, out),
                None => self.requests.answer(&ask, answer, out),
            },
            Op::SetMode(mode) => {
                if launch::may_search(std::mem::replace(&mut self.mode, mode)) != launch::may_search(mode) {
                    out.update(Update::Outdated);
                }
            }
            Op::SetModel { model: Some(model), effort } if self.thread.is_some() => {
                out.update(Update::Model(model.clone()));
                (self.model, self.effort) = (model, effort);
            }
            Op::SetModel { .. } => out.update(Update::Outdated),
        }
    }

    fn hear(&mut self, line: &str, out: &mut Output) {
        match self.peer.receive(line, out) {
            Some(Incoming::Reply { purpose, result }) => self.replied(purpose, result, out),
            Some(Incoming::Request { id, method, params }) => self.requests.asked(id, &method, &params, out),
            Some(Incoming::Notification { method, params }) => self.notified(&method, &params, out),
            None => {}
        }
    }

    fn hook(&mut self, hook: Hook, out: &mut Output) {
        // Unless its clock is stopped, a script that waits for a card returns to the model after 30 s.
        if let Some(thread) = self.gate.hook(&hook, out) {
            self.tell("thread/increment_elicitation", json!({ "threadId": thread }), out);
        }
    }

    fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        if let Sign::HookGone(id) = sign
            && let Some(thread) = self.gate.withdraw(id, out)
        {
            self.restart_clock(&thread, out);
        }
    }
}

impl AppServer {
    /// A call whose answer does not matter.
    fn tell(&mut self, method: &str, params: Value, out: &mut Output) {
        self.peer.call(method, params, Purpose::Nothing, out);
    }

    fn restart_clock(&mut self, thread: &str, out: &mut Output) {
        self.tell("thread/decrement_elicitation", json!({ "threadId": thread }), out);
    }

    fn replied(&mut self, purpose: Purpose, result: Result<Value, Value>, out: &mut Output) {
        match (purpose, result) {
            (Purpose::Handshake(step), result) => self.shake(step, result, out),
            (Purpose::Models, Ok(list)) => out.update(Update::Models(reports::models(&list))),
            (Purpose::Limits, Ok(limits)) => reports::limits(&limits, out),
            (Purpose::Skills, Ok(list)) => {
                let skills = reports::skills(&list);
                self.skills = skills.iter().map(|skill| skill.name.clone()).collect();
                out.update(Update::Commands(skills));
            }
            (Purpose::Start, Err(error)) => self.start_refused(string(&error["message"]), out),
            (Purpose::Steer(work), result) => self.steered(result.is_err().then_some(work), out),
            _ => {}
        }
    }

    fn notified(&mut self, method: &str, params: &Value, out: &mut Output) {
        let thread = string(&params["threadId"]);
        let is_ours = self.thread.as_deref() == Some(thread);
        match method {
            "turn/started" => self.turn_started(thread, string(&params["turn"]["id"]), out),
            "turn/completed" => self.turn_completed(thread, &params["turn"], out),
            "item/completed" if is_ours && params["item"]["type"] == "userMessage" => {
                // Until it has a message, there is nothing on disk to resume.
                out.update(Update::Resumable(thread.into()));
            }
            "item/completed" if is_ours && params["item"]["type"] == "plan" => {
                self.plan = Some(Plan::Proposed(string(&params["item"]["text"]).into()));
                self.items.hear(method, params, is_ours, &mut self.gate, out);
            }
            // A resumed thread reports its last turn's again.
            "thread/tokenUsage/updated" => {
                let total = params["tokenUsage"]["total"]["totalTokens"].as_u64().unwrap_or_default();
                if std::mem::replace(&mut self.tokens, total) != total && self.turns.contains_key(thread) {
                    reports::tokens(&params["tokenUsage"], is_ours, out);
                }
            }
            "account/rateLimits/updated" => reports::limits(params, out),
            "model/rerouted" if is_ours => out.update(Update::Model(string(&params["toModel"]).into())),
            "error" if params["willRetry"] == true => {
                out.update(Update::Retrying(reports::cause(&params["error"])))
            }
            "mcpServer/startupStatus/updated" if params["status"] == "failed" => {
                out.event(Event::info(string(&params["error"])))
            }
            "serverRequest/resolved" => self.requests.resolved(&params["requestId"], out),
            _ => self.items.hear(method, params, is_ours, &mut self.gate, out),
        }
    }
}
