//! Claude Code in its own interface, followed and gated through its hooks.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::gate::Gate;
use super::{keys, tools};
use crate::agents::typist::{Courtesy, Typist};
use crate::agents::wire::{list, string};
use crate::agents::{Answer, Driver, Hook, Launch, Op, Output, Sign, Update};
use crate::model::{Event, Mode, Outcome, ToolState, Voice};

pub(super) const WATCHED_EVENTS: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
    "Stop",
    "StopFailure",
    "Interrupt",
];
/// How long Claude may show its box before its first hook proves that the gate is in place.
const FIRST_HOOK: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tui {
    gate: Gate,
    typist: Typist,
    is_gated: bool,
    is_planning: bool,
    shows_box: bool,
    shows_dialog: bool,
    /// The digest of each running call, since a permission request does not name its call.
    calls: BTreeMap<String, u64>,
    /// The call of each permission hook that waits. Claude shows its own dialog meanwhile.
    requests: BTreeMap<String, String>,
    /// The call of each subagent in the background, whose row runs for as long.
    subagents: BTreeMap<String, String>,
}

impl Driver for Tui {
    fn perform(&mut self, op: Op, out: &mut Output) {
        match op {
            Op::Prompt { text, images, author } => {
                let text = keys::defused(&text, author);
                self.typist.submit(&text, keys::submitting(&text, &images), out);
            }
            Op::Compact { advice } => {
                let text = format!("/compact {advice}");
                self.typist.submit(&text, keys::submitting(&text, &[]), out);
            }
            Op::Interrupt => {
                self.typist.interrupt(keys::ESCAPE, out);
                // Escape leaves subagents at work.
                if !self.subagents.is_empty() {
                    out.update(Update::Spent);
                }
            }
            Op::Answer { ask, answer } => self.answer(&ask, &answer, out),
            Op::SetMode(mode) if (mode == Mode::Plan) == self.is_planning => {}
            // Its own commands for these would save the choice in the user's settings.
            Op::SetMode(_) | Op::SetModel { .. } => out.update(Update::Outdated),
        }
    }

    fn hook(&mut self, Hook { id, payload, .. }: Hook, out: &mut Output) {
        let answer = match string(&payload["hook_event_name"]) {
            "PreToolUse" => {
                self.call_started(&payload, out);
                self.gate.hooked(&id, &payload, out)
            }
            "PreSkillShellCommand" => self.gate.hooked(&id, &payload, out),
            "PermissionRequest" => self.requested(&id, &payload, out).map(permission),
            event => {
                self.watch(event, &payload, out);
                Some(Value::Null)
            }
        };
        answer.into_iter().for_each(|answer| out.answer_hook(&id, answer));
        self.update_listening(out);
    }

    fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        match sign {
            Sign::HookGone(id) => {
                self.requests.remove(id);
                self.gate.withdrawn(id, out);
            }
            Sign::Drawn { screen, .. } if !screen.trim().is_empty() => self.drawn(screen, out),
            Sign::Alarm if !self.is_gated && self.shows_box => {
                out.event(Event::error(
                    "Claude did not run VCode's hooks, so it was ended. A managed setting may forbid them.",
                ));
                return out.update(Update::Spent);
            }
            _ => {}
        }
        self.typist.notice(sign, out);
        self.update_listening(out);
    }
}

impl Tui {
    pub(super) fn new(launch: &Launch<'_>) -> Self {
        Self {
            gate: Gate::new(launch.folder),
            typist: Typist::new(Courtesy::Shelve { before: keys::STASH.into(), after: String::new() }),
            is_planning: launch.mode == Mode::Plan,
            ..Self::default()
        }
    }

    fn drawn(&mut self, screen: &str, out: &mut Output) {
        let showed_box = std::mem::replace(&mut self.shows_box, keys::shows_box(screen));
        if self.shows_box && !showed_box {
            // The user has answered Claude's dialog, of which no hook tells.
            self.withdraw_requests(|_| true, out);
            if !self.is_gated {
                out.set_alarm(FIRST_HOOK);
            }
        }
        // Enter also picks a completion or answers a dialog, so the user's keys do not tell all.
        if keys::shows_draft(screen) {
            self.typist.set_draft(true);
        }
        let is_in_the_way = !self.is_gated || self.typist.is_holding();
        let shows_dialog = is_in_the_way && keys::shows_dialog(screen);
        if std::mem::replace(&mut self.shows_dialog, shows_dialog) != shows_dialog {
            out.update(Update::Dialog(shows_dialog));
        }
    }

    /// An Enter that we typed into a dialog would answer it.
    fn update_listening(&mut self, out: &mut Output) {
        let may_ask = !self.requests.is_empty() || self.gate.is_asking();
        self.typist.set_listening(self.is_gated && self.shows_box && !may_ask, out);
    }

    fn watch(&mut self, event: &str, hook: &Value, out: &mut Output) {
        let last_words = string(&hook["last_assistant_message"]);
        match event {
            "SessionStart" => {
                self.is_gated = true;
                hook["model"].as_str().into_iter().for_each(|model| out.update(Update::Model(model.into())));
                match string(&hook["source"]) {
                    "clear" => out.event(Event::Cleared),
                    "resume" => out.update(resumable(hook)),
                    _ => {}
                }
            }
            "UserPromptSubmit" => match string(&hook["prompt"]) {
                note if note.starts_with("<task-notification>") => self.typist.began(out),
                prompt => self.typist.confirmed(prompt, out),
            },
            "PostToolUse" => self.call_returned(hook, out),
            "SubagentStop" => {
                if let Some(call) = self.subagents.remove(string(&hook["agent_id"])) {
                    self.call_ended(
                        &call,
                        ToolState::Done,
                        tools::output(&hook["last_assistant_message"]),
                        out,
                    );
                }
            }
            "PostToolUseFailure" => {
                self.call_ended(
                    string(&hook["tool_use_id"]),
                    ToolState::Failed,
                    tools::output(&hook["error"]),
                    out,
                );
            }
            "PreCompact" if hook["trigger"] == "manual" => self.typist.assume_confirmed(out),
            "PostCompact" => {
                out.event(Event::info(super::COMPACTED));
                if hook["trigger"] == "manual" {
                    self.end(Outcome::Done, out);
                }
            }
            "Stop" => {
                out.update(resumable(hook));
                if !last_words.is_empty() {
                    out.event(Event::Said { voice: Voice::Reply, text: last_words.into() });
                }
                let (subagents, shells): (Vec<_>, _) =
                    list(&hook["background_tasks"]).iter().partition(|task| task["type"] == "subagent");
                out.update(Update::Background(
                    shells.iter().map(|task| string(&task["description"]).into()).collect(),
                ));
                // Each of them wakes Claude when it ends, and so another `Stop` follows.
                if subagents.is_empty() {
                    self.end(Outcome::Done, out);
                }
            }
            "StopFailure" => {
                out.event(Event::error(if last_words.is_empty() {
                    string(&hook["error"])
                } else {
                    last_words
                }));
                self.end(Outcome::Failed, out);
            }
            "Interrupt" => {
                // A prompt that has had no answer yet goes back into the box.
                self.typist.set_draft(true);
                self.end(Outcome::Stopped, out);
            }
            _ => {}
        }
    }

    fn call_started(&mut self, hook: &Value, out: &mut Output) {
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

    fn call_returned(&mut self, hook: &Value, out: &mut Output) {
        let (id, result) = (string(&hook["tool_use_id"]), &hook["tool_response"]);
        if let Some(subagent) = tools::background_subagent(result) {
            self.subagents.insert(subagent.into(), id.into());
            return;
        }
        if let Some(call) = tools::edited_row(result, hook["agent_id"].is_string(), self.gate.folder()) {
            out.event(Event::ToolChanged { id: id.into(), call });
        }
        let parts =
            [result, &result["stdout"], &result["stderr"], &result["content"], &result["file"]["content"]];
        self.call_ended(id, ToolState::Done, parts.map(tools::output).join("\n").trim().into(), out);
    }

    fn call_ended(&mut self, id: &str, state: ToolState, output: String, out: &mut Output) {
        self.calls.remove(id);
        self.gate.call_ended(id);
        self.withdraw_requests(|call| call == id, out);
        out.event(Event::ToolEnded { id: id.into(), state, output });
    }

    fn requested(&mut self, id: &str, hook: &Value, out: &mut Output) -> Option<Value> {
        let wanted = digest(hook);
        let call = self.calls.iter().find(|(_, digest)| **digest == wanted).map_or("", |(call, _)| call);
        let answer = self.gate.requested(id, call, string(&hook["tool_name"]), &hook["tool_input"], out);
        if answer.is_none() {
            self.requests.insert(id.into(), call.into());
        }
        answer
    }

    fn withdraw_requests(&mut self, is_over: impl Fn(&str) -> bool, out: &mut Output) {
        for (id, _) in self.requests.extract_if(.., |_, call| is_over(call)) {
            self.gate.withdrawn(&id, out);
            out.answer_hook(&id, Value::Null);
        }
    }

    fn answer(&mut self, id: &str, answer: &Answer, out: &mut Output) {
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
            out.answer_hook(id, if request.is_some() { permission(answer) } else { answer });
        }
    }

    fn end(&mut self, outcome: Outcome, out: &mut Output) {
        self.withdraw_requests(|_| true, out);
        std::mem::take(&mut self.calls).keys().for_each(|call| self.gate.call_ended(call));
        self.typist.ended(outcome, out);
    }
}

/// Until the model has answered once, there may be nothing on disk to resume.
fn resumable(hook: &Value) -> Update {
    Update::Resumable(string(&hook["session_id"]).into())
}

fn permission(decision: Value) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } })
}

fn digest(hook: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&hook["tool_name"], &hook["tool_input"]).hash(&mut hasher);
    hasher.finish()
}
