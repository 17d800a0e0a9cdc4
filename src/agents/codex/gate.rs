//! The hooks around every tool call, which are the same in both faces. `PreToolUse` comes before each call,
//! and `PermissionRequest` follows it when Codex's own rules want a person's word as well.
//!
//! A call's row starts here too, since one that is denied, or that the sandbox refuses, shows nowhere else.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tools;
use crate::agents::wire::{list, string};
use crate::agents::{Answer, Hook, Launch, Output, Update, todos, verdicts};
use crate::model::{Action, Event, TOOL_OUTPUT_BYTES, ToolState, text};

/// What a card calls leaving the sandbox. The hook before the call is not told that it will be asked for.
const OUTSIDE_SANDBOX: &str = "the shell outside the sandbox";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Gate {
    folder: PathBuf,
    /// The names of our MCP servers.
    #[serde(default)]
    servers: Vec<String>,
    /// Those whose row is open, by Codex's id.
    calls: BTreeMap<String, Call>,
    /// By the hook's id.
    asks: BTreeMap<String, Ask>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Call {
    action: Action,
    allowed: bool,
    #[serde(default)]
    had_card: bool,
    result: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Ask {
    thread: String,
    /// `None` for a permission request, which names none.
    call: Option<String>,
}

impl Gate {
    pub fn new(launch: &Launch<'_>) -> Self {
        let servers = launch.mcp_servers.keys().cloned().collect();
        Self { folder: launch.folder.into(), servers, ..Self::default() }
    }

    /// Returns the thread that now waits for an answer, if one does.
    pub fn hook(&mut self, hook: &Hook, out: &mut Output) -> Option<String> {
        let Hook { id, payload, .. } = hook;
        let (call, action) = (self.call_of(payload), tools::action(payload, &self.folder, &self.servers));
        let has_passed = |known: &Call| known.allowed && known.action == action;
        let event = string(&payload["hook_event_name"]);
        let (call, action, insists) = match (event, &action) {
            ("PreToolUse", _) if !self.calls.get(&call).is_some_and(has_passed) => {
                let (id, row) = (call.clone(), tools::row(payload, &action, &self.folder));
                let known =
                    Call { action: action.clone(), allowed: false, had_card: false, result: String::new() };
                out.event(match self.calls.insert(id.clone(), known) {
                    Some(_) => Event::ToolChanged { id, call: row },
                    None => Event::ToolStarted { id, call: row },
                });
                (call, action, false)
            }
            ("PermissionRequest", Action::RunCommand { command, .. }) => {
                self.leaving_sandbox(command, string(&payload["tool_input"]["description"]))
            }
            ("PermissionRequest", _) if self.calls.values().any(has_passed) => {
                out.answer_hook(id, verdicts::on_request(verdicts::allow()));
                return None;
            }
            ("PermissionRequest", _) => (call, action, true),
            _ => {
                if let Some(known) = self.calls.get_mut(&call).filter(|_| event == "PostToolUse") {
                    known.result = result_text(&payload["tool_response"]);
                }
                if (event, tools::name(payload)) == ("PostToolUse", tools::PLAN)
                    && payload["agent_id"].is_null()
                {
                    out.update(todos::plan(&payload["tool_input"]["plan"]));
                }
                out.answer_hook(id, Value::Null);
                return None;
            }
        };
        let thread = payload["agent_id"].as_str().unwrap_or(string(&payload["session_id"])).to_owned();
        let held = (event == "PreToolUse").then(|| call.clone());
        self.asks.insert(id.clone(), Ask { thread: thread.clone(), call: held });
        out.update(Update::Ask { id: id.clone(), call, action, insists });
        Some(thread)
    }

    /// The call, the action and the insistence with which to ask. A rule that allows a command allows it
    /// anywhere, as it does for agents with no sandbox, whereas a card said nothing of leaving it.
    fn leaving_sandbox(&self, command: &str, why: &str) -> (String, Action, bool) {
        let runs_it = |known: &Call| {
            known.allowed
                && matches!(&known.action, Action::RunCommand { command: line, .. } if line == command)
        };
        match self.calls.iter().find(|(_, known)| runs_it(known)) {
            Some((call, known)) if !known.had_card => (call.clone(), known.action.clone(), true),
            found => {
                let input = format!("{command}\n\n{why}").trim_end().into();
                let call = found.map(|(call, _)| call.clone()).unwrap_or_default();
                (call, Action::Other { name: OUTSIDE_SANDBOX.into(), input }, false)
            }
        }
    }

    /// Returns the thread that was waiting, if the ask was the gate's.
    pub fn answer(&mut self, id: &str, answer: &Answer, out: &mut Output) -> Option<String> {
        let Ask { thread, call } = self.asks.remove(id)?;
        let refusal = if let Answer::Denied(reason) = answer { Some(reason.as_str()) } else { None };
        match (call, refusal) {
            (None, _) => out
                .answer_hook(id, verdicts::on_request(refusal.map_or_else(verdicts::allow, verdicts::deny))),
            // An explicit "allow" counts as a failure.
            (Some(call), None) => {
                self.calls.entry(call).and_modify(|known| {
                    (known.allowed, known.had_card) = (true, *answer == Answer::Approved);
                });
                out.answer_hook(id, Value::Null);
            }
            (Some(call), Some(reason)) => {
                out.answer_hook(id, verdicts::on_call("PreToolUse", "deny", reason));
                self.end_call(&call, ToolState::Failed, Some(reason), out);
            }
        }
        Some(thread)
    }

    /// Takes back the card of a hook that Codex has ended, and returns the thread that was waiting.
    pub fn withdraw(&mut self, id: &str, out: &mut Output) -> Option<String> {
        let ask = self.asks.remove(id)?;
        out.update(Update::Withdrawn(id.into()));
        Some(ask.thread)
    }

    /// A patch that is sent through the shell comes twice, the second time as a call within the first.
    pub fn call_of(&self, hook: &Value) -> String {
        let outer = hook["parent_tool_use_id"].as_str().filter(|outer| self.calls.contains_key(*outer));
        outer.unwrap_or(string(&hook["tool_use_id"])).into()
    }

    pub fn calls_under_way(&self) -> impl Iterator<Item = &String> {
        self.calls.iter().filter(|(_, known)| known.allowed).map(|(call, _)| call)
    }

    pub fn action_of(&self, call: &str) -> Option<&Action> {
        self.calls.get(call).map(|known| &known.action)
    }

    /// Without an `output`, the row gets what `PostToolUse` told.
    pub fn end_call(&mut self, call: &str, state: ToolState, output: Option<&str>, out: &mut Output) {
        let told = self.calls.remove(call).map(|known| known.result).unwrap_or_default();
        let output = output.map_or(told, |output| text::abridged(output, TOOL_OUTPUT_BYTES));
        out.event(Event::ToolEnded { id: call.into(), state, output });
    }

    /// A script can leave a call waiting behind it, which must not run once its card has gone.
    /// Returns the threads that were waiting.
    pub fn end_turn(&mut self, out: &mut Output) -> Vec<String> {
        let (open, too_late) =
            (Vec::from_iter(self.asks.keys().cloned()), Answer::Denied("The turn has ended.".into()));
        let threads = open.iter().filter_map(|id| self.answer(id, &too_late, out)).collect();
        self.calls.clear();
        threads
    }
}

/// A tool's result is plain text, or an MCP server's list of parts.
pub(super) fn result_text(result: &Value) -> String {
    let parts = list(&result["content"]).iter().map(|part| &part["text"]).chain([result]);
    let kept = parts.filter_map(Value::as_str).map(|part| text::abridged(part, TOOL_OUTPUT_BYTES));
    kept.collect::<Vec<_>>().join("\n")
}
