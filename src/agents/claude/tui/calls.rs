//! Tool calls in Claude's own interface: their rows, and the hooks that wait for our word on them.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::{Tui, resumable};
use crate::agents::claude::tools;
use crate::agents::wire::string;
use crate::agents::{Answer, Output, verdicts};
use crate::model::{Event, ToolState};

impl Tui {
    pub(super) fn call_started(&mut self, hook: &Value, out: &mut Output) {
        let id = string(&hook["tool_use_id"]);
        let nested = hook["agent_id"].is_string();
        let call = tools::row(string(&hook["tool_name"]), &hook["tool_input"], nested, self.gate.folder());
        self.calls.insert(id.into(), digest(hook));
        out.update(resumable(hook));
        if !nested {
            self.typist.began(out);
        }
        out.event(Event::ToolStarted { id: id.into(), call });
    }

    pub(super) fn call_returned(&mut self, hook: &Value, out: &mut Output) {
        let (id, result) = (string(&hook["tool_use_id"]), &hook["tool_response"]);
        if let Some(subagent) = tools::background_subagent(result) {
            self.subagents.insert(subagent.into(), id.into());
            return;
        }
        if let Some(call) = tools::edited_row(result, hook["agent_id"].is_string(), self.gate.folder()) {
            out.event(Event::ToolChanged { id: id.into(), call });
        }
        if hook["agent_id"].is_null() {
            self.tasks.called(string(&hook["tool_name"]), &hook["tool_input"], result, out);
        }
        let parts =
            [result, &result["stdout"], &result["stderr"], &result["content"], &result["file"]["content"]];
        self.call_ended(id, tools::ending(result), parts.map(tools::output).join("\n").trim().into(), out);
    }

    pub(super) fn call_ended(&mut self, id: &str, state: ToolState, output: String, out: &mut Output) {
        self.calls.remove(id);
        self.gate.call_ended(id);
        self.withdraw_requests(|call| call == id, out);
        out.event(Event::ToolEnded { id: id.into(), state, output });
    }

    pub(super) fn requested(&mut self, id: &str, hook: &Value, out: &mut Output) -> Option<Value> {
        let wanted = digest(hook);
        let call = self.calls.iter().find(|(_, digest)| **digest == wanted).map_or("", |(call, _)| call);
        let answer = self.gate.requested(id, call, string(&hook["tool_name"]), &hook["tool_input"], out);
        if answer.is_none() {
            self.requests.insert(id.into(), call.into());
        }
        answer.map(verdicts::on_request)
    }

    pub(super) fn withdraw_requests(&mut self, is_over: impl Fn(&str) -> bool, out: &mut Output) {
        for (id, _) in self.requests.extract_if(.., |_, call| is_over(call)) {
            self.gate.withdrawn(&id, out);
            out.answer_hook(&id, Value::Null);
        }
    }

    pub(super) fn answer(&mut self, id: &str, answer: &Answer, out: &mut Output) {
        let request = self.requests.remove(id);
        let call = request.clone().or(self.gate.call_of(id).map(Into::into));
        match (answer, call) {
            // No hook follows a refusal.
            (Answer::Denied(reason), Some(call)) => {
                self.call_ended(&call, ToolState::Failed, reason.clone(), out)
            }
            _ => self.is_planning &= !self.gate.is_about_plan(id),
        }
        if let Some(answer) = self.gate.answer(id, answer) {
            out.answer_hook(id, if request.is_some() { verdicts::on_request(answer) } else { answer });
        }
    }
}

fn digest(hook: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&hook["tool_name"], &hook["tool_input"]).hash(&mut hasher);
    hasher.finish()
}
