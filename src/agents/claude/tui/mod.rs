//! Claude Code in its own interface, followed and gated through its hooks.

mod calls;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::gate::Gate;
use super::tasks::Tasks;
use super::{keys, tools};
use crate::agents::typist::{Courtesy, ESCAPE, Typist};
use crate::agents::wire::{list, string};
use crate::agents::{Driver, Hook, Launch, Op, Output, Sign, Update};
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
    /// The dialog keeps Claude from starting, or from taking our prompt.
    is_blocked: bool,
    /// The digest of each running call, since a permission request does not name its call.
    calls: BTreeMap<String, u64>,
    /// The call of each permission hook that waits. Claude shows its own dialog meanwhile.
    requests: BTreeMap<String, String>,
    /// The call of each subagent in the background, whose row runs for as long.
    subagents: BTreeMap<String, String>,
    tasks: Tasks,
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
                self.typist.interrupt(ESCAPE, out);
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
        self.update_listening(out);
    }

    fn hook(&mut self, Hook { id, payload, .. }: Hook, out: &mut Output) {
        let answer = match string(&payload["hook_event_name"]) {
            "PreToolUse" => {
                self.call_started(&payload, out);
                self.gate.hooked(&id, &payload, out)
            }
            "PreSkillShellCommand" => self.gate.hooked(&id, &payload, out),
            "PermissionRequest" => self.requested(&id, &payload, out),
            event => {
                self.watch(event, &payload, out);
                Some(Value::Null)
            }
        };
        if let Some(answer) = answer {
            out.answer_hook(&id, answer);
        }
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
                return out.give_up(
                    "Claude did not run VCode's hooks, so it was ended. A managed setting may forbid them.",
                );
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
        // The dialog of a permission request has a card.
        self.shows_dialog = keys::shows_dialog(screen) && self.requests.is_empty();
    }

    /// An Enter that we typed into a dialog would answer it.
    fn update_listening(&mut self, out: &mut Output) {
        let may_ask = !self.requests.is_empty() || self.gate.is_asking();
        self.typist.set_listening(self.is_gated && self.shows_box && !may_ask, out);
        let is_kept_waiting = !self.is_gated || (self.typist.is_holding() && !self.typist.is_working());
        let is_blocked = self.shows_dialog && is_kept_waiting;
        // Said again and again, since the end of each turn makes the conversation forget it.
        if std::mem::replace(&mut self.is_blocked, is_blocked) || is_blocked {
            out.update(Update::Dialog(is_blocked));
        }
    }

    fn watch(&mut self, event: &str, hook: &Value, out: &mut Output) {
        let last_words = string(&hook["last_assistant_message"]);
        match event {
            "SessionStart" => {
                self.is_gated = true;
                if let Some(model) = hook["model"].as_str() {
                    out.update(Update::Model(model.into()));
                }
                match string(&hook["source"]) {
                    "clear" => {
                        self.tasks = Tasks::default();
                        out.event(Event::Cleared);
                    }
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
                out.compacted();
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
