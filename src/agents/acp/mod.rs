//! Any agent that speaks the Agent Client Protocol. What differs between them is a [`Vendor`].

pub(super) mod calls;
pub(super) mod cursor;
mod opening;
mod permissions;
mod stream;
#[cfg(test)]
pub(super) mod tests;
mod tuning;
mod turn;
mod vendor;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::permissions::Permissions;
use self::stream::Stream;
use self::tuning::{Setting, Tuning};
use self::turn::Turn;
pub(super) use self::vendor::{Permission, Unknown, Vendor, report_tokens, tokens};
use super::rpc::{self, Incoming, Peer};
use super::wire::string;
use super::{Answer, Author, Driver, Hook, Launch, Op, Output, Session, Sign, Startup, Update};
use crate::model::{Event, Outcome, text};

const AUTHENTICATION_REQUIRED: i32 = -32_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Acp<V> {
    vendor: V,
    peer: Peer<Purpose>,
    folder: PathBuf,
    #[serde(default)]
    mcp_servers: Vec<Value>,
    /// The session to resume, and then the one that is open.
    session: Option<String>,
    /// The method that opens it, which depends on what the agent can do.
    opener: String,
    /// Until then, updates replay what the transcript has already.
    is_open: bool,
    /// For a new session, if they are not given at launch.
    instructions: Option<String>,
    /// They differ from those of the last launch, so a resumed session gets them too.
    #[serde(default)]
    has_news: bool,
    compact_command: Option<String>,
    tuning: Tuning,
    turn: Turn,
    stream: Stream,
    permissions: Permissions,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Purpose {
    Initialize,
    Authenticate,
    Open,
    Probe,
    Tune(Setting),
    Prompt,
}

pub(super) fn start(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    Session::Acp(Box::new(
        Acp::start(Unknown {}, launch, startup).instructed_in_first_message(launch, startup),
    ))
}

impl<V: Vendor> Acp<V> {
    fn replied(&mut self, purpose: Purpose, result: Result<Value, Value>, out: &mut Output) {
        match (purpose, result) {
            (Purpose::Initialize, Ok(result)) => self.initialized(&result["agentCapabilities"], out),
            (Purpose::Authenticate, Ok(_)) => self.open(out),
            (Purpose::Open, _) if self.is_open => {}
            (Purpose::Open, Ok(result)) => self.opened(&result, out),
            (Purpose::Probe, Ok(_)) => self.vendor.probed(out),
            (Purpose::Tune(setting), result) => self.tuning.replied(setting, result, out),
            (Purpose::Prompt, Ok(result)) => {
                let outcome = self.vendor.prompted(&result, turn::outcome(&result, out), out);
                self.prompt_ended(outcome, out);
            }
            (_, Err(error)) if error["code"] == AUTHENTICATION_REQUIRED => {
                let (cause, remedy) = (complaint(&error), V::SIGN_IN);
                out.give_up(format!("{cause}\n{remedy}, then send the message again."));
            }
            (Purpose::Prompt, Err(error)) => {
                out.event(Event::error(complaint(&error)));
                self.prompt_ended(Outcome::Failed, out);
            }
            (Purpose::Open, Err(error)) if self.session.is_some() => {
                out.update(Update::Unresumable(complaint(&error)))
            }
            (_, Err(error)) => out.give_up(format!("The agent could not start: {}", complaint(&error))),
        }
        self.advance(out);
    }

    /// Sends whatever is due: settings one at a time, since each can change what the next may be, and
    /// then prompts.
    fn advance(&mut self, out: &mut Output) {
        let Some(session) = self.session.as_deref().filter(|_| self.is_open && self.vendor.is_ready()) else {
            return;
        };
        if let Some((setting, method, mut params)) = self.tuning.next_call(out) {
            params["sessionId"] = session.into();
            self.peer.call(method, params, Purpose::Tune(setting), out);
        }
        while self.tuning.is_settled()
            && (V::STEERS || !self.turn.is_running() || self.vendor.rest().is_some())
            && let Some(prompt) = self.turn.next_prompt(out)
        {
            let params = json!({ "sessionId": session, "prompt": prompt });
            self.peer.call("session/prompt", params, Purpose::Prompt, out);
            self.vendor.prompting(session);
            // Some agents store nothing of a session until it has had a prompt.
            out.update(Update::Resumable(session.into()));
            self.stream.break_prose();
        }
    }

    fn prompt_ended(&mut self, outcome: Outcome, out: &mut Output) {
        if let Some(outcome) = self.turn.prompt_ended(outcome) {
            self.permissions.cancel(out);
            self.stream = Stream::default();
            out.update(Update::Ended(outcome));
        }
    }

    fn updated(&mut self, update: Value, out: &mut Output) {
        match string(&update["sessionUpdate"]) {
            "available_commands_update" => {
                let commands = stream::commands(&update);
                let compacts = commands.iter().find(|offer| matches!(&*offer.name, "compact" | "compress"));
                if let Some(offer) = compacts {
                    self.compact_command = Some(offer.name.clone());
                }
                out.update(Update::Commands(commands));
            }
            _ if !self.is_open => {}
            "config_option_update" | "current_mode_update" => self.tuning.learn(&update, out),
            _ => {
                let Some(update) = self.vendor.sift(update, out) else { return self.stream.break_prose() };
                self.stream.take(update, &self.vendor, &self.folder, out);
            }
        }
    }

    fn permission_requested(&mut self, id: Value, params: &Value, out: &mut Output) {
        let row = |call: &Value| self.vendor.row(call, &self.folder);
        let call = self.stream.asked_about(&params["toolCall"], row, out);
        let (permission, action) = (self.vendor.permission(&call), self.vendor.action(&call, &self.folder));
        self.permissions.requested(id, params, permission, action, out);
        if self.turn.is_stopping() {
            self.permissions.cancel(out);
        }
    }

    fn permission_answered(&mut self, ask: &str, answer: &Answer, out: &mut Output) {
        let Some(note) = self.permissions.answer(ask, answer, out) else { return };
        if matches!(answer, Answer::Denied(reason) if self.vendor.follows_up(reason)) {
            self.turn.hold(&note, &[], Author::Other);
        } else {
            self.turn.preface.push(note);
        }
    }

    fn compact(&mut self, advice: &str, out: &mut Output) {
        let Some(command) = &self.compact_command else {
            out.event(Event::error("This agent has offered no command that compacts its conversation."));
            if !self.turn.is_running() {
                out.update(Update::Ended(Outcome::Failed));
            }
            return;
        };
        self.turn.hold(format!("/{command} {advice}").trim_end(), &[], Author::User);
    }

    fn interrupt(&mut self, out: &mut Output) {
        self.turn.stop();
        if self.turn.is_running() {
            rpc::notify("session/cancel", json!({ "sessionId": self.session }), out);
            self.permissions.cancel(out);
        } else {
            out.update(Update::Ended(Outcome::Stopped));
            // That withdraws any question that the vendor waits on.
            if self.is_open && !self.vendor.is_ready() {
                out.update(Update::Spent);
            }
        }
    }
}

impl<V: Vendor> Driver for Acp<V> {
    fn perform(&mut self, op: Op, out: &mut Output) {
        match op {
            Op::Prompt { text, images, author } => self.turn.hold(&text, &images, author),
            Op::Compact { advice } => self.compact(&advice, out),
            Op::Interrupt => self.interrupt(out),
            Op::Answer { ask, answer } if self.permissions.is_open(&ask) => {
                self.permission_answered(&ask, &answer, out);
            }
            Op::Answer { ask, answer } => self.vendor.answer(&ask, &answer, out),
            Op::SetMode(mode) => self.tuning.want_mode(mode),
            Op::SetModel { model, effort } if V::TUNES && self.tuning.can_reach(&model, &effort) => {
                self.tuning.want_model(model, effort);
            }
            Op::SetModel { .. } => out.update(Update::Outdated),
        }
        self.advance(out);
    }

    fn hear(&mut self, line: &str, out: &mut Output) {
        match self.peer.receive(line, out) {
            Some(Incoming::Reply { purpose, result }) => self.replied(purpose, result, out),
            Some(Incoming::Request { id, method, params }) if method == "session/request_permission" => {
                self.permission_requested(id, &params, out);
            }
            Some(Incoming::Request { id, method, params }) => self.vendor.request(id, &method, &params, out),
            Some(Incoming::Notification { method, mut params }) if method == "session/update" => {
                self.updated(params.get_mut("update").map(Value::take).unwrap_or_default(), out);
            }
            Some(Incoming::Notification { method, params }) => self.vendor.notified(&method, &params, out),
            None => {}
        }
    }

    fn hook(&mut self, hook: Hook, out: &mut Output) {
        self.vendor.hook(hook, out);
    }

    fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        if matches!(sign, Sign::Alarm) {
            self.open_without_servers(out);
        }
        let was_working = self.vendor.rest().is_none();
        self.vendor.notice(sign, out);
        self.advance(out);
        if let Some(outcome) = self.vendor.rest().filter(|_| was_working && self.tuning.is_settled()) {
            self.stream.break_prose();
            out.update(Update::Ended(outcome));
        }
    }
}

/// A JSON-RPC error in words. The cause is often in its `data`, under a message that says nothing.
fn complaint(error: &Value) -> String {
    let (message, data) = (string(&error["message"]), &error["data"]);
    let detail = [data, &data["details"], &data["message"]].into_iter().find_map(Value::as_str);
    let words = match detail.filter(|detail| !message.contains(detail)) {
        Some(detail) => format!("{message}: {detail}"),
        None if message.is_empty() => error.to_string(),
        None => message.into(),
    };
    text::abridged(words.strip_prefix("Internal error: ").unwrap_or(&words), 2_000)
}
