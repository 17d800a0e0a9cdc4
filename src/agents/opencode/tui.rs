//! opencode in its own interface. Our plug-in tells what happens there and carries out our orders, so
//! nothing is typed, and the user's draft, dialogs and key bindings are never in the way.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::plugin::Plugin;
use crate::agents::wire::string;
use crate::agents::{Author, Driver, Hook, Image, Launch, Op, Output, Sign, Update};
use crate::model::{Event, Mode, Outcome, Sender, Voice, slash};

/// The left edge of the box for prompts.
const BOX_EDGE: char = '┃';

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tui {
    plugin: Plugin,
    is_planning: bool,
    /// Before that, the interface would miss the order to show our session.
    has_shown_box: bool,
    session: Option<String>,
    /// What the user last chose in the interface, which our prompts go along with.
    choice: Choice,
    held: VecDeque<Order>,
    /// The hook that waits for an order.
    listener: Option<String>,
    /// Orders that have gone out and are not yet finished with.
    unfinished: u32,
    is_busy: bool,
    is_stopping: bool,
    trouble: Option<Outcome>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Choice {
    agent: Option<String>,
    /// As `provider/model`.
    model: Option<String>,
    variant: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Order {
    Message { parts: Vec<Value> },
    Command { name: String, arguments: String },
    Compact,
    Abort,
}

impl Driver for Tui {
    fn perform(&mut self, op: Op, out: &mut Output) {
        match op {
            Op::Prompt { text, images, author } => self.held.push_back(Order::prompt(&text, &images, author)),
            Op::Compact { .. } => self.held.push_back(Order::Compact),
            Op::Interrupt => {
                self.held.clear();
                (self.is_stopping, self.trouble) = (true, Some(Outcome::Stopped));
                self.held.extend(self.is_busy.then_some(Order::Abort));
                self.end_if_idle(out);
            }
            Op::Answer { ask, answer } => self.plugin.answer(&ask, &answer, out),
            Op::SetMode(mode) if (mode == Mode::Plan) == self.is_planning => {}
            Op::SetMode(_) | Op::SetModel { .. } => out.update(Update::Outdated),
        }
        self.give_order(out);
    }

    fn hook(&mut self, hook: Hook, out: &mut Output) {
        if hook.event == "orders" {
            self.listener = Some(hook.id);
        } else {
            if hook.payload["nested"] != true {
                self.take_news(&hook.event, &hook.payload, out);
            }
            self.plugin.hook(hook, out);
        }
        self.give_order(out);
    }

    fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        match sign {
            Sign::HookGone(hook) => _ = self.listener.take_if(|listener| listener == hook),
            Sign::Drawn { screen, .. } if screen.contains(BOX_EDGE) => {
                self.has_shown_box = true;
                if let Err(why) = self.plugin.check_loaded() {
                    return out.give_up(why);
                }
            }
            _ => {}
        }
        self.plugin.notice(sign, out);
        self.give_order(out);
    }
}

impl Tui {
    pub(super) fn new(plugin: Plugin, launch: &Launch<'_>) -> Self {
        let is_planning = launch.mode == Mode::Plan;
        let choice = Choice {
            agent: is_planning.then(|| "plan".into()),
            model: launch.model.map(Into::into),
            variant: launch.effort.map(Into::into),
        };
        Self { plugin, is_planning, choice, session: launch.resume.map(Into::into), ..Self::default() }
    }

    fn give_order(&mut self, out: &mut Output) {
        // The first order makes the session, and the next must wait to learn its id.
        let is_ready = self.has_shown_box && (self.session.is_some() || self.unfinished == 0);
        let Some(hook) = self.listener.take_if(|_| is_ready && !self.held.is_empty()) else { return };
        let Some((verb, body)) = self.held.pop_front().map(|order| order.request(&self.choice)) else {
            return;
        };
        self.unfinished += 1;
        out.answer_hook(&hook, json!({ "session": self.session, "verb": verb, "body": body }));
    }

    fn take_news(&mut self, event: &str, facts: &Value, out: &mut Output) {
        match event {
            "message" => self.message(facts, out),
            "part" => {
                let voice = if facts["type"] == "reasoning" { Voice::Thought } else { Voice::Reply };
                let text = facts["text"].as_str().filter(|text| !text.trim().is_empty());
                if let Some(text) = text {
                    out.event(Event::Said { voice, text: text.into() });
                }
            }
            "cost" => out.updates.extend(facts["usd"].as_f64().map(|usd| Update::Cost { usd })),
            "session.status" => self.set_busy(facts["status"]["type"] != "idle", out),
            "session.error" if facts["error"]["name"] == "MessageAbortedError" => {
                self.trouble = self.is_busy.then_some(Outcome::Stopped).or(self.trouble);
            }
            "session.error" => {
                let error = &facts["error"];
                self.fail(error["data"]["message"].as_str().unwrap_or(string(&error["name"])), out);
            }
            "obeyed" => {
                self.unfinished = self.unfinished.saturating_sub(1);
                if let Some(error) = facts["error"].as_str().filter(|_| self.trouble.is_none()) {
                    self.fail(error, out);
                }
                self.end_if_idle(out);
            }
            _ => {}
        }
    }

    fn set_busy(&mut self, is_busy: bool, out: &mut Output) {
        // opencode gets over some errors, such as a context that has overflowed.
        self.trouble.take_if(|_| is_busy && !self.is_stopping);
        match (std::mem::replace(&mut self.is_busy, is_busy), is_busy) {
            (false, true) => {
                // A stop can overtake the prompt that it is meant for.
                self.held.extend(self.is_stopping.then_some(Order::Abort));
                out.update(Update::Began);
            }
            (true, false) => self.end_if_idle(out),
            _ => {}
        }
    }

    fn message(&mut self, message: &Value, out: &mut Output) {
        let session = string(&message["sessionID"]);
        if self.session.replace(session.into()).is_some_and(|before| before != session) {
            out.event(Event::info("opencode has moved to another of its sessions."));
        }
        let (provider, model) =
            (string(&message["model"]["providerID"]), string(&message["model"]["modelID"]));
        self.choice = Choice {
            agent: message["agent"].as_str().map(Into::into),
            model: Some(format!("{provider}/{model}")),
            variant: message["model"]["variant"].as_str().map(Into::into),
        };
        out.update(Update::Resumable(session.into()));
        out.updates.extend(self.choice.model.clone().map(Update::Model));
        if message["isOurs"] != true {
            out.event(Event::Message { from: Sender::User, text: string(&message["text"]).into() });
        }
    }

    fn fail(&mut self, cause: &str, out: &mut Output) {
        self.trouble = Some(Outcome::Failed);
        out.event(Event::error(cause));
    }

    fn end_if_idle(&mut self, out: &mut Output) {
        if self.is_busy || self.unfinished > 0 {
            return;
        }
        self.held.retain(|order| !matches!(order, Order::Abort));
        if self.held.is_empty() {
            self.is_stopping = false;
            self.plugin.turn_ended(out);
            out.update(Update::Ended(self.trouble.take().unwrap_or(Outcome::Done)));
        }
    }
}

impl Order {
    fn prompt(text: &str, images: &[Image], author: Author) -> Self {
        if let Some((name, arguments)) = slash::split(text).filter(|_| author == Author::User) {
            return Self::Command { name: name.into(), arguments: arguments.into() };
        }
        let file = |Image { media_type, base64, .. }: &Image| json!({ "type": "file", "mime": media_type, "url": format!("data:{media_type};base64,{base64}") });
        let parts = [json!({ "type": "text", "text": text })].into_iter().chain(images.iter().map(file));
        Self::Message { parts: parts.collect() }
    }

    /// The last word of its route in opencode's API, and what to post there.
    fn request(self, Choice { agent, model, variant }: &Choice) -> (&'static str, Value) {
        let (verb, mut body) = match self {
            Self::Message { parts } => {
                let model = model.as_ref().and_then(|model| model.split_once('/'));
                let model = model.map(|(provider, id)| json!({ "providerID": provider, "modelID": id }));
                ("message", json!({ "parts": parts, "model": model }))
            }
            Self::Command { name, arguments } => {
                ("command", json!({ "command": name, "arguments": arguments, "model": model }))
            }
            Self::Compact => return ("summarize", json!({})),
            Self::Abort => return ("abort", json!({})),
        };
        (body["agent"], body["variant"]) = (json!(agent), json!(variant));
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        (verb, body)
    }
}
