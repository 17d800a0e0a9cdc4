//! Claude Code, over its stream-JSON protocol.

mod gate;
mod keys;
mod launch;
#[cfg(test)]
mod tests;
mod tools;
mod tui;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::gate::Gate;
pub(super) use self::launch::{start, start_tui};
pub(super) use self::tui::Tui;
use super::wire::{self, list, string};
use super::{Author, Driver, Op, Output, Update};
use crate::model::{Event, Outcome, ToolState, Voice, random_hex};

const HANDSHAKE: &str = "initialize";
const COMPACTED: &str = "The conversation was compacted.";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claude {
    /// Our gate is in place, so prompts may go out.
    gated: bool,
    held_prompts: Vec<Value>,
    /// Prompts that Claude has not finished with. Being idle ends a turn only when there are none.
    open_prompts: BTreeSet<String>,
    running: bool,
    outcome: Option<Outcome>,
    /// The turn's error has had its row already.
    complained: bool,
    /// The message whose blocks arrive as deltas, and so must not be shown again when whole.
    streamed_message: String,
    block_begun: bool,
    gate: Gate,
}

fn request(id: &str, request: Value) -> Value {
    json!({ "type": "control_request", "request_id": id, "request": request })
}

fn uuid() -> String {
    let hex = random_hex::<16>();
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}

impl Driver for Claude {
    fn hear(&mut self, line: &str, out: &mut Output) {
        let Some(message) = wire::parse(line, out) else { return };
        match string(&message["type"]) {
            "stream_event" if message["parent_tool_use_id"].is_null() => self.streamed(&message, out),
            "assistant" => self.assistant(&message, out),
            "user" => {
                list(&message["message"]["content"]).iter().for_each(|block| self.tool_result(block, out))
            }
            "system" => self.system(&message, out),
            "result" => self.result(&message, out),
            "command_lifecycle" if matches!(string(&message["state"]), "completed" | "cancelled") => {
                self.open_prompts.remove(string(&message["command_uuid"]));
                self.end_if_idle(out);
            }
            "control_request" => self.asked(&message, out),
            "control_cancel_request" => self.gate.withdrawn(string(&message["request_id"]), out),
            "control_response" if message["response"]["request_id"] == HANDSHAKE => {
                self.handshake(&message, out)
            }
            _ => {}
        }
    }

    fn perform(&mut self, op: Op, out: &mut Output) {
        match op {
            Op::Compact { advice } => {
                let text = format!("/compact {advice}");
                self.perform(Op::Prompt { text, images: Vec::new(), author: Author::User }, out);
            }
            Op::SetModel { .. } => out.update(Update::Outdated),
            Op::Prompt { text, author, .. } => {
                let id = uuid();
                let message = json!({ "role": "user", "content": [{ "type": "text", "text": text }] });
                let mut prompt = json!({ "type": "user", "uuid": id, "message": message });
                if author == Author::Other {
                    prompt["client_composed"] = true.into();
                }
                self.open_prompts.insert(id);
                if self.gated { out.send(&prompt) } else { self.held_prompts.push(prompt) }
            }
            Op::Interrupt if self.gated => {
                out.send(&request(&uuid(), json!({ "subtype": "interrupt", "cancel_queued": true })));
            }
            Op::Interrupt => {
                self.held_prompts.clear();
                self.open_prompts.clear();
                out.update(Update::Ended(Outcome::Stopped));
            }
            Op::Answer { ask, answer } => {
                self.gate.answer(&ask, &answer).into_iter().for_each(|answer| respond(&ask, answer, out))
            }
            Op::SetMode(mode) => {
                let change = json!({ "subtype": "set_permission_mode", "mode": launch::vendor_mode(mode) });
                out.send(&request(&uuid(), change));
            }
        }
    }
}

impl Claude {
    fn asked(&mut self, message: &Value, out: &mut Output) {
        let (id, request) = (string(&message["request_id"]), &message["request"]);
        let (call, tool, input) =
            (string(&request["tool_use_id"]), string(&request["tool_name"]), &request["input"]);
        let answer = match string(&request["subtype"]) {
            "hook_callback" => self.gate.hooked(id, input, out),
            "can_use_tool" => self.gate.requested(id, call, tool, input, out),
            unknown => {
                let response = json!({ "subtype": "error", "request_id": id, "error": format!("VCode has no {unknown}") });
                return out.send(&json!({ "type": "control_response", "response": response }));
            }
        };
        answer.into_iter().for_each(|answer| respond(id, answer, out));
    }

    fn handshake(&mut self, message: &Value, out: &mut Output) {
        self.gated = message["response"]["response"]["hooks_applied"] == true;
        if self.gated {
            self.held_prompts.drain(..).for_each(|prompt| out.send(&prompt));
        } else {
            out.event(Event::error(
                "Claude did not accept VCode's permission gate, so it got no prompt. Run `claude update`.",
            ));
            out.update(Update::Spent);
        }
    }

    fn streamed(&mut self, message: &Value, out: &mut Output) {
        let event = &message["event"];
        let (voice, text) = match (string(&event["type"]), string(&event["delta"]["type"])) {
            ("message_start", _) => {
                self.streamed_message = string(&event["message"]["id"]).into();
                // Until the model has answered once, there may be nothing on disk to resume.
                out.update(Update::Resumable(string(&message["session_id"]).into()));
                let usage = &event["message"]["usage"];
                let parts = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
                return out.update(Update::Context {
                    tokens: parts.iter().filter_map(|part| usage[part].as_u64()).sum(),
                });
            }
            ("content_block_start", _) => return self.block_begun = false,
            (_, "text_delta") => (Voice::Reply, string(&event["delta"]["text"]).to_owned()),
            (_, "thinking_delta") => (Voice::Thought, string(&event["delta"]["thinking"]).to_owned()),
            _ => return,
        };
        if !text.is_empty() {
            let begun = std::mem::replace(&mut self.block_begun, true);
            out.event(if begun { Event::More { text } } else { Event::Said { voice, text } });
        }
    }

    fn assistant(&mut self, message: &Value, out: &mut Output) {
        let nested = !message["parent_tool_use_id"].is_null();
        let unseen = !nested && message["message"]["id"] != *self.streamed_message;
        for block in list(&message["message"]["content"]) {
            match string(&block["type"]) {
                "tool_use" => {
                    let call =
                        tools::row(string(&block["name"]), &block["input"], nested, self.gate.folder());
                    out.event(Event::ToolStarted { id: string(&block["id"]).into(), call });
                }
                "text" if unseen && message["error"].is_string() => {
                    self.complain(message, string(&block["text"]), out)
                }
                "text" if unseen => {
                    out.event(Event::Said { voice: Voice::Reply, text: string(&block["text"]).into() })
                }
                _ => {}
            }
        }
    }

    fn complain(&mut self, message: &Value, text: &str, out: &mut Output) {
        self.complained = true;
        if message["error"] != "authentication_failed" {
            return out.event(Event::error(text));
        }
        let cause = if message["api_error"] == "no_credential" {
            "Claude is not signed in.".into()
        } else {
            format!("Claude's sign-in was refused: {text}")
        };
        out.event(Event::error(format!(
            "{cause}\nRun `claude auth login` in a shell tab, then send the message again."
        )));
        // It has read its credentials already, and would not notice new ones.
        out.update(Update::Spent);
    }

    fn tool_result(&mut self, block: &Value, out: &mut Output) {
        if block["type"] != "tool_result" {
            return;
        }
        let output = tools::output(&block["content"]);
        let id = string(&block["tool_use_id"]);
        let (state, output) = match block["is_error"] == true {
            true => (ToolState::Failed, without_hook_preamble(&output).into()),
            false => (ToolState::Done, output),
        };
        self.gate.call_ended(id);
        out.event(Event::ToolEnded { id: id.into(), state, output });
    }

    fn system(&mut self, message: &Value, out: &mut Output) {
        match string(&message["subtype"]) {
            "init" => out.update(Update::Model(string(&message["model"]).into())),
            "session_state_changed" => {
                self.running = message["state"] != "idle";
                if self.running { out.update(Update::Began) } else { self.end_if_idle(out) }
            }
            "background_tasks_changed" => out.update(Update::Background(
                list(&message["tasks"]).iter().map(|task| string(&task["description"]).into()).collect(),
            )),
            "compact_boundary" => out.event(Event::info(COMPACTED)),
            "api_retry" => {
                let cause = message["error_status"]
                    .as_u64()
                    .map_or("no connection".into(), |code| format!("HTTP {code}"));
                let (attempt, most) = (&message["attempt"], &message["max_retries"]);
                out.update(Update::Retrying(format!(
                    "The request failed ({cause}); retry {attempt} of {most}"
                )));
            }
            _ => {}
        }
    }

    fn result(&mut self, message: &Value, out: &mut Output) {
        // A failed turn can have the subtype `success`, and a stopped one counts as an error.
        let outcome = match string(&message["terminal_reason"]) {
            reason if reason.starts_with("aborted") => Outcome::Stopped,
            _ if message["is_error"] == true => Outcome::Failed,
            _ => Outcome::Done,
        };
        if outcome == Outcome::Failed && !self.complained {
            let causes: Vec<_> =
                list(&message["errors"]).iter().chain([&message["result"]]).map(string).collect();
            let cause = causes.join("\n");
            let way_on =
                if cause.contains("No conversation found") { "\n/clear starts a new one." } else { "" };
            out.event(Event::error(format!("{}{way_on}", cause.trim())));
        }
        if let Some(usd) = message["total_cost_usd"].as_f64().filter(|usd| *usd > 0.0) {
            out.update(Update::Cost { usd });
        }
        (self.outcome, self.complained) = (Some(outcome), false);
    }

    /// A result alone does not end a turn: subagents work on after it.
    fn end_if_idle(&mut self, out: &mut Output) {
        if !self.running && self.open_prompts.is_empty() {
            out.update(Update::Ended(self.outcome.take().unwrap_or(Outcome::Stopped)));
        }
    }
}

fn respond(id: &str, response: Value, out: &mut Output) {
    let response = json!({ "subtype": "success", "request_id": id, "response": response });
    out.send(&json!({ "type": "control_response", "response": response }));
}

/// Claude reports our refusal as a hook's error, which to the user it is not.
fn without_hook_preamble(result: &str) -> &str {
    result
        .strip_prefix("PreToolUse:")
        .and_then(|rest| rest.split_once(" hook error: "))
        .map_or(result, |(_, why)| why)
}
