//! What differs between agents that speak ACP. The defaults suit one that we know nothing about.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::calls;

use crate::agents::{Answer, Hook, Output, Sign, Update, rpc};
use crate::model::{Action, Outcome, ToolCall, ToolState};

/// A `call` is an ACP tool call, with all its updates so far merged in.
pub trait Vendor {
    /// A prompt sent during a turn joins it. If not, the prompt is held until the one before is answered.
    const STEERS: bool = false;
    /// Model and effort are set over ACP. If not, they are given at launch, and a change needs a new one.
    const TUNES: bool = true;
    /// MCP servers are named when a session is opened. If not, they are given at launch.
    const TAKES_SERVERS: bool = true;
    /// The method to `authenticate` with before a session is opened.
    const AUTHENTICATION: Option<&str> = None;
    /// The slash command that compacts, for an agent that does not list it.
    const COMPACT: Option<&str> = None;
    /// A slash command that reaches no model, sent once the session is open. [`Self::sift`] sees its reply.
    const PROBE: Option<&str> = None;
    /// What the user must do when the agent is not signed in.
    const SIGN_IN: &str = "Sign in with the agent's own command in a shell tab";

    /// Asked once the session is open, before any prompt. `Err` tells the user why there will be none.
    fn check_gate(&self) -> Result<(), String> {
        Ok(())
    }

    /// [`Self::PROBE`] has been answered.
    fn probed(&mut self, _out: &mut Output) {}

    /// Prompts are held until it is.
    fn is_ready(&self) -> bool {
        true
    }

    /// How the agent has come to rest, though it may not answer its prompt while a command runs in the
    /// background. The turn ends when a [`Sign`] brings this about.
    fn rest(&self) -> Option<Outcome> {
        None
    }

    /// A prompt is going out.
    fn prompting(&mut self, _session: &str) {}

    /// Whether this reason for a refusal is worth a prompt of its own, rather than going with the next.
    fn follows_up(&self, _reason: &str) -> bool {
        false
    }

    /// As [`Driver::hook`](crate::agents::Driver::hook).
    fn hook(&mut self, hook: Hook, out: &mut Output) {
        out.answer_hook(&hook.id, Value::Null);
    }

    /// As [`Driver::notice`](crate::agents::Driver::notice).
    fn notice(&mut self, _sign: Sign<'_>, _out: &mut Output) {}

    /// Takes a request that ACP does not define. It must be answered, now or later.
    fn request(&mut self, id: Value, method: &str, _params: &Value, out: &mut Output) {
        rpc::refuse(&id, method, out);
    }

    /// Takes the answer to an ask that [`Self::hook`] or [`Self::request`] has raised.
    fn answer(&mut self, _ask: &str, _answer: &Answer, _out: &mut Output) {}

    fn permission(&mut self, _call: &Value) -> Permission {
        Permission::Judge
    }

    fn action(&self, call: &Value, folder: &Path) -> Action {
        calls::action(call, folder)
    }

    /// `None` for a call that is not to be shown, or not yet.
    fn row(&self, call: &Value, folder: &Path) -> Option<ToolCall> {
        Some(calls::row(call, &self.action(call, folder), folder))
    }

    /// How a call has ended that `update` says is completed, as many agents say of any command that has run.
    fn ending(&self, _call: &Value, update: &Value) -> ToolState {
        let code = ["exitCode", "exit_code"].iter().find_map(|name| update["rawOutput"][name].as_i64());
        ToolState::of_exit(code.unwrap_or(0))
    }

    /// Takes a notification that ACP does not define.
    fn notified(&mut self, _method: &str, _params: &Value, _out: &mut Output) {}

    /// Sees each session update first, and may change it, or keep it for itself by returning `None`.
    fn sift(&mut self, update: Value, _out: &mut Output) -> Option<Value> {
        Some(update)
    }

    /// Sees the result of each prompt, and has the last word on what ACP says was its `outcome`.
    fn prompted(&mut self, result: &Value, outcome: Outcome, out: &mut Output) -> Outcome {
        report_tokens(result, out);
        outcome
    }
}

/// The input and output that the result of a prompt counts.
pub fn tokens(result: &Value) -> Option<(u64, u64)> {
    result["usage"]["inputTokens"].as_u64().zip(result["usage"]["outputTokens"].as_u64())
}

pub fn report_tokens(result: &Value, out: &mut Output) {
    out.updates.extend(tokens(result).map(|(input, output)| Update::Tokens { input, output }));
}

/// What to do with a `session/request_permission`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    /// The call has passed our gate by another way.
    Grant,
    Judge,
    /// The agent's own rules want a person's word, whatever our gate thinks.
    Insist,
}

/// An agent from the user's settings, or one that needs nothing special.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unknown {}

impl Vendor for Unknown {}
