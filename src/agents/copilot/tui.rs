//! Copilot in its own interface. Hooks gate it, and `extension.mjs` follows it and passes it our prompts,
//! so nothing is typed where the user's draft or a dialog could be.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::events;
use super::gate::{self, Gate};
use crate::agents::wire::{list, string};
use crate::agents::{Author, Driver, Hook, Image, Launch, Op, Output, Sign, Update};
use crate::model::{Event, Mode, Outcome, Sender, slash};

/// Copilot may be still for twice this long, with no dialog to answer, before the extension must have joined.
const TIME_TO_JOIN: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tui {
    gate: Gate,
    folder: PathBuf,
    /// Known once the extension has joined and has shown the gate to be loaded.
    session: Option<String>,
    is_planning: bool,
    orders: Vec<Value>,
    /// The hook by which the extension waits for orders.
    listener: Option<String>,
    /// The text of our prompts and commands that Copilot has yet to take.
    untaken: Vec<String>,
    is_working: bool,
    is_stopping: bool,
    has_failed: bool,
    shows_dialog: bool,
    /// The session is one that we have just ended another process of.
    is_taking_over: bool,
    is_overdue: bool,
    commands: BTreeSet<String>,
}

impl Driver for Tui {
    fn perform(&mut self, op: Op, out: &mut Output) {
        match op {
            Op::Prompt { text, author: Author::User, .. } if slash::split(&text).is_some() => {
                self.submit("command", text, &[]);
            }
            Op::Prompt { text, images, .. } => self.submit("prompt", text, &images),
            Op::Compact { advice } => self.submit("compact", advice, &[]),
            Op::Interrupt => self.interrupt(out),
            Op::Answer { ask, answer } => self.gate.answer(&ask, &answer, out),
            Op::SetMode(mode) if (mode == Mode::Plan) == self.is_planning => {}
            Op::SetMode(mode) => {
                self.is_planning = mode == Mode::Plan;
                self.orders.push(self.mode_order());
            }
            Op::SetModel { .. } => out.update(Update::Outdated),
        }
        self.hand_over_orders(out);
    }

    fn hook(&mut self, hook: Hook, out: &mut Output) {
        match hook.event.as_str() {
            "joined" => self.joined(&hook.payload, out),
            "events" => list(&hook.payload).iter().for_each(|event| self.watch(event, out)),
            "orders" => {
                self.listener.replace(hook.id).inspect(|earlier| out.answer_hook(earlier, Value::Null));
                return self.hand_over_orders(out);
            }
            _ => return self.gate.hook(hook, out),
        }
        out.answer_hook(&hook.id, Value::Null);
    }

    fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        match sign {
            Sign::HookGone(id) => {
                self.listener.take_if(|listener| listener == id);
                self.gate.withdraw(id, out);
            }
            Sign::Drawn { screen, .. } => self.drawn(screen, out),
            Sign::Alarm if self.session.is_none() && !self.shows_dialog => {
                if !std::mem::replace(&mut self.is_overdue, true) {
                    // This may have been a new server's alarm, which comes at any time.
                    return out.set_alarm(TIME_TO_JOIN);
                }
                out.give_up("Copilot did not load VCode's extension, so it was ended. Run `copilot update`.");
            }
            Sign::Alarm => self.gate.alarm(out),
            _ => {}
        }
    }
}

impl Tui {
    pub(super) fn new(launch: &Launch<'_>) -> Self {
        Self {
            gate: Gate::new(launch),
            folder: launch.folder.into(),
            is_planning: launch.mode == Mode::Plan,
            is_taking_over: launch.resume.is_some(),
            ..Self::default()
        }
    }

    fn submit(&mut self, kind: &str, text: String, images: &[Image]) {
        let attach = |image: &Image| json!({ "type": "file", "path": image.path.to_string_lossy() });
        self.orders.push(
            json!({ "kind": kind, "text": text, "attachments": Vec::from_iter(images.iter().map(attach)) }),
        );
        self.untaken.push(text);
    }

    fn mode_order(&self) -> Value {
        json!({ "kind": "mode", "mode": if self.is_planning { "plan" } else { "interactive" } })
    }

    fn hand_over_orders(&mut self, out: &mut Output) {
        if let Some(listener) = self.listener.take_if(|_| self.session.is_some() && !self.orders.is_empty()) {
            out.answer_hook(&listener, std::mem::take(&mut self.orders).into());
        }
    }

    fn interrupt(&mut self, out: &mut Output) {
        let withdrawn = self.orders.extract_if(.., |order| order["text"].is_string()).count();
        if self.is_working || self.untaken.len() > withdrawn {
            self.is_stopping = true;
            self.orders.push(json!({ "kind": "abort" }));
        } else {
            self.end(Outcome::Stopped, out);
        }
    }

    /// The extension joins again whenever the interface moves to another session.
    fn joined(&mut self, news: &Value, out: &mut Output) {
        if !gate::is_loaded(string(&news["report"]), out) {
            return;
        }
        let session = string(&news["session"]);
        if self.session.replace(session.into()).is_some_and(|earlier| earlier != session) {
            out.event(Event::Cleared);
        }
        out.updates.extend(news["model"].as_str().map(|model| Update::Model(model.into())));
        self.orders.insert(0, self.mode_order());
        self.set_dialog(false, out);
    }

    fn drawn(&mut self, screen: &str, out: &mut Output) {
        let is_starting = self.session.is_none();
        if is_starting && screen.contains("Resume anyway") && std::mem::take(&mut self.is_taking_over) {
            return out.type_keys("\r");
        }
        if is_starting {
            self.is_overdue = false;
            out.set_alarm(TIME_TO_JOIN);
        }
        let shows_dialog = screen.lines().rev().take(6).any(|line| line.starts_with('╰'));
        self.set_dialog(shows_dialog && (is_starting || self.is_working), out);
    }

    fn set_dialog(&mut self, shows_dialog: bool, out: &mut Output) {
        if std::mem::replace(&mut self.shows_dialog, shows_dialog) != shows_dialog {
            out.update(Update::Dialog(shows_dialog));
        }
    }

    fn watch(&mut self, event: &Value, out: &mut Output) {
        events::record(event, &self.folder, &mut self.commands, out);
        let data = &event["data"];
        let running =
            |kind: &'static str| list(&event["tasks"]).iter().filter(move |task| task["type"] == kind);
        if event["tasks"].is_array() {
            out.update(Update::Background(
                running("shell").map(|task| string(&task["description"]).into()).collect(),
            ));
        }
        match string(&event["type"]) {
            "tool.execution_start" => {
                self.gate.row_started(string(&data["toolCallId"]), &data["arguments"], out)
            }
            "tool.execution_complete" => self.gate.row_ended(string(&data["toolCallId"])),
            _ if event["agentId"].is_string() => {}
            "user.message" => {
                let text = string(&data["content"]);
                // One with a source is Copilot's own, such as the news that a shell has ended.
                if !self.take(text) && data["source"].as_str().is_none_or(|source| source == "user") {
                    out.event(Event::Message { from: Sender::User, text: text.into() });
                }
                out.updates.extend(self.session.clone().map(Update::Resumable));
                self.begin(out);
            }
            "assistant.turn_start" => self.begin(out),
            "session.error" if self.is_working => self.has_failed = true,
            "session.error" => self.end(Outcome::Failed, out),
            "assistant.idle" | "session.idle" if self.is_working && data["aborted"] == true => {
                self.end(Outcome::Stopped, out);
            }
            // The session is not idle while a shell runs in the background, which is no work of the turn.
            "assistant.idle" | "session.idle" if self.is_working && running("agent").next().is_none() => {
                self.is_working = false;
                self.end_if_done(out);
            }
            "vcode.obeyed" => self.obeyed(data, out),
            _ => {}
        }
    }

    fn obeyed(&mut self, order: &Value, out: &mut Output) {
        let error = order["error"].as_str();
        out.updates.extend(error.map(|error| Update::Event(Event::error(error))));
        match string(&order["kind"]) {
            "abort" if self.is_stopping && !self.is_working => self.end(Outcome::Stopped, out),
            "prompt" if error.is_none() => {}
            "prompt" | "command" | "compact" if self.take(string(&order["text"])) => {
                self.has_failed |= error.is_some();
                self.end_if_done(out);
            }
            _ => {}
        }
    }

    /// Says whether the text was ours.
    fn take(&mut self, text: &str) -> bool {
        let at = self.untaken.iter().position(|ours| ours.trim() == text.trim());
        at.map(|at| self.untaken.remove(at)).is_some()
    }

    fn begin(&mut self, out: &mut Output) {
        self.is_working = true;
        out.update(Update::Began);
    }

    fn end_if_done(&mut self, out: &mut Output) {
        match (self.is_working, self.has_failed) {
            (false, true) => self.end(Outcome::Failed, out),
            (false, false) if self.untaken.is_empty() => self.end(Outcome::Done, out),
            _ => {}
        }
    }

    fn end(&mut self, outcome: Outcome, out: &mut Output) {
        (self.is_working, self.is_stopping, self.has_failed, self.shows_dialog) = Default::default();
        self.untaken.clear();
        self.commands.clear();
        self.gate.refuse_all(out);
        out.update(Update::Ended(outcome));
    }
}
