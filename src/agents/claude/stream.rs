//! Claude Code over its stream-JSON protocol: prompts, turns and control requests.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::gate::Gate;
use super::launch::vendor_mode;
use super::mcp::Faults;
use super::narrator::{Narrator, is_nested};
use super::offers;
use crate::agents::wire::{self, list, string};
use crate::agents::{Author, Driver, Image, Launch, Op, Output, Update};
use crate::model::{Event, Outcome, random_hex};

const HANDSHAKE: &str = "initialize";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claude {
    gate: Gate,
    narrator: Narrator,
    mcp_faults: Faults,
    /// Our gate is in place, so prompts may go out.
    gated: bool,
    held_prompts: Vec<Value>,
    /// Prompts that Claude has not finished with. Being idle ends a turn only when there are none.
    open_prompts: BTreeSet<String>,
    running: bool,
    outcome: Option<Outcome>,
    chosen_model: Option<String>,
    running_model: String,
}

impl Driver for Claude {
    fn hear(&mut self, line: &str, out: &mut Output) {
        let Some(message) = wire::parse(line, out) else { return };
        match string(&message["type"]) {
            "stream_event" if !is_nested(&message) => self.narrator.streamed(&message, out),
            "assistant" => self.narrator.assistant(&message, self.gate.folder(), out),
            "user" => {
                for block in
                    list(&message["message"]["content"]).iter().filter(|block| block["type"] == "tool_result")
                {
                    self.gate.call_ended(string(&block["tool_use_id"]));
                    self.narrator.tool_result(&message, block, self.gate.folder(), out);
                }
            }
            "system" => self.system(&message, out),
            "result" => self.result(&message, out),
            "rate_limit_event" => offers::meters(&message["rate_limit_info"], out),
            "command_lifecycle" if matches!(string(&message["state"]), "completed" | "cancelled") => {
                self.open_prompts.remove(string(&message["command_uuid"]));
                self.end_if_idle(out);
            }
            "control_request" => self.asked(string(&message["request_id"]), &message["request"], out),
            "control_cancel_request" => self.gate.withdrawn(string(&message["request_id"]), out),
            "control_response" => self.answered(&message["response"], out),
            _ => {}
        }
    }

    fn perform(&mut self, op: Op, out: &mut Output) {
        match op {
            Op::Prompt { text, images, author } => self.prompt(&text, &images, author, out),
            Op::Compact { advice } => self.prompt(&format!("/compact {advice}"), &[], Author::User, out),
            Op::Interrupt if self.gated => {
                request(&uuid(), json!({ "subtype": "interrupt", "cancel_queued": true }), out)
            }
            Op::Interrupt => {
                self.held_prompts.clear();
                self.open_prompts.clear();
                out.update(Update::Ended(Outcome::Stopped));
            }
            Op::Answer { ask, answer } => {
                if let Some(answer) = self.gate.answer(&ask, &answer) {
                    respond(&ask, answer, out);
                }
            }
            Op::SetMode(mode) => {
                request(&uuid(), json!({ "subtype": "set_permission_mode", "mode": vendor_mode(mode) }), out)
            }
            Op::SetModel { model, effort } => {
                // Setting no model means Claude's default, which would replace one from the user's settings.
                if model != self.chosen_model {
                    request(
                        &uuid(),
                        json!({ "subtype": "set_model", "model": model.as_deref().unwrap_or("default") }),
                        out,
                    );
                    self.chosen_model = model;
                }
                request(
                    &uuid(),
                    json!({ "subtype": "apply_flag_settings", "settings": { "effortLevel": effort } }),
                    out,
                );
            }
        }
    }
}

impl Claude {
    /// Opens the conversation by registering the gate's `hooks`.
    pub(super) fn new(launch: &Launch<'_>, hooks: &Value, out: &mut Output) -> Self {
        request(HANDSHAKE, json!({ "subtype": "initialize", "hooks": hooks }), out);
        Self { gate: Gate::new(launch.folder), chosen_model: launch.model.map(Into::into), ..Self::default() }
    }

    fn prompt(&mut self, text: &str, images: &[Image], author: Author, out: &mut Output) {
        let image = |image: &Image| json!({ "type": "image", "source": { "type": "base64", "media_type": image.media_type, "data": image.base64 } });
        let content: Vec<_> =
            images.iter().map(image).chain([json!({ "type": "text", "text": text })]).collect();
        let id = uuid();
        let mut prompt =
            json!({ "type": "user", "uuid": id, "message": { "role": "user", "content": content } });
        if author == Author::Other {
            // `@path` would otherwise bring in any file, with no hook.
            prompt["client_composed"] = true.into();
        }
        self.open_prompts.insert(id);
        if self.gated { out.send(&prompt) } else { self.held_prompts.push(prompt) }
    }

    fn asked(&mut self, id: &str, request: &Value, out: &mut Output) {
        let (call, tool) = (string(&request["tool_use_id"]), string(&request["tool_name"]));
        let answer = match string(&request["subtype"]) {
            "hook_callback" => self.gate.hooked(id, &request["input"], out),
            "can_use_tool" => self.gate.requested(id, call, tool, &request["input"], out),
            unknown => {
                out.event(Event::info(format!("Claude asked for `{unknown}`, which VCode does not offer.")));
                let response = json!({ "subtype": "error", "request_id": id, "error": format!("VCode has no {unknown}") });
                return out.send(&json!({ "type": "control_response", "response": response }));
            }
        };
        if let Some(answer) = answer {
            respond(id, answer, out);
        }
    }

    fn answered(&mut self, response: &Value, out: &mut Output) {
        let answer = &response["response"];
        if response["request_id"] == HANDSHAKE {
            self.handshake(answer, out);
        } else if let Some(error) = response["error"].as_str() {
            out.event(Event::error(format!("Claude refused a change: {error}")));
        } else if let Some(model) = answer["model"].as_str() {
            self.runs_on(model, out);
        }
    }

    fn handshake(&mut self, answer: &Value, out: &mut Output) {
        self.gated = answer["hooks_applied"] == true;
        if self.gated {
            offers::handshake(answer, out);
            self.held_prompts.drain(..).for_each(|prompt| out.send(&prompt));
        } else {
            out.give_up(
                "Claude did not accept VCode's permission gate, so it got no prompt. Run `claude update`.",
            );
        }
    }

    fn runs_on(&mut self, model: &str, out: &mut Output) {
        self.running_model = model.into();
        out.update(Update::Model(model.into()));
    }

    fn system(&mut self, message: &Value, out: &mut Output) {
        match string(&message["subtype"]) {
            "init" => {
                self.runs_on(string(&message["model"]), out);
                self.mcp_faults.report(&message["mcp_servers"], out);
            }
            "session_state_changed" => {
                self.running = message["state"] != "idle";
                if self.running { out.update(Update::Began) } else { self.end_if_idle(out) }
            }
            _ => self.narrator.system(message, out),
        }
    }

    fn result(&mut self, result: &Value, out: &mut Output) {
        // A failed turn can have the subtype `success`, and a stopped one counts as an error.
        let outcome = match string(&result["terminal_reason"]) {
            reason if reason.starts_with("aborted") => Outcome::Stopped,
            _ if result["is_error"] == true => Outcome::Failed,
            _ => Outcome::Done,
        };
        if outcome == Outcome::Failed {
            self.narrator.failed(result, out);
        }
        self.narrator.turn_ended();
        offers::usage(result, &self.running_model, out);
        self.outcome = Some(outcome);
    }

    /// A result alone does not end a turn: subagents work on after it.
    fn end_if_idle(&mut self, out: &mut Output) {
        if !self.running && self.open_prompts.is_empty() {
            out.update(Update::Ended(self.outcome.take().unwrap_or(Outcome::Stopped)));
        }
    }
}

fn request(id: &str, request: Value, out: &mut Output) {
    out.send(&json!({ "type": "control_request", "request_id": id, "request": request }));
}

fn respond(id: &str, response: Value, out: &mut Output) {
    let response = json!({ "subtype": "success", "request_id": id, "response": response });
    out.send(&json!({ "type": "control_response", "response": response }));
}

fn uuid() -> String {
    let hex = random_hex::<16>();
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}
