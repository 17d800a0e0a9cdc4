//! Copilot over ACP.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::gate::{self, Gate};
use super::{todos, tools};
use crate::agents::acp::{Permission, Vendor, tokens};
use crate::agents::wire::{list, string};
use crate::agents::{Answer, Hook, Launch, Output, Sign, Update, repository, todos::plan};
use crate::model::{Event, Outcome, ToolCall, ToolState};

/// How soon after it has stopped Copilot answers its prompt, unless it waits for a command.
const TIME_TO_ANSWER: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Copilot {
    gate: Gate,
    is_trusted: bool,
    /// The reply to the probe, while it comes in.
    report: String,
    is_ready: bool,
    /// The running calls of subagents, whose words would pass for the reply.
    subagents: BTreeSet<String>,
    /// Requests that have failed since the model last answered.
    failures: u32,
    has_failed: bool,
    phase: Phase,
    unanswered: u32,
    /// Counts those in the background too.
    working_subagents: u32,
    /// Copilot counts the input and output of all turns together.
    tokens: (u64, u64),
    session: String,
    /// The main agent's running calls that may write its to-dos.
    todo_calls: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Working,
    Stopped,
    Resting,
}

impl Vendor for Copilot {
    const TUNES: bool = false;
    const TAKES_SERVERS: bool = false;
    const COMPACT: Option<&str> = Some("compact");
    const PROBE: Option<&str> = Some("/env");
    const SIGN_IN: &str = "Run `copilot login` in a shell tab";

    /// In a folder that Copilot itself trusts, it loads the hooks of the repository's settings. They first run
    /// with the first prompt.
    fn probed(&mut self, out: &mut Output) {
        let report = std::mem::take(&mut self.report);
        if !gate::is_loaded(&report, out) {
            return;
        }
        match gate::repository_hooks(&report).filter(|_| !self.is_trusted) {
            None => self.is_ready = true,
            Some(source) => out.give_up(repository::refusal("Copilot", &format!("the hooks in {source}"))),
        }
    }

    fn is_ready(&self) -> bool {
        self.is_ready
    }

    fn rest(&self) -> Option<Outcome> {
        (self.phase == Phase::Resting).then_some(if self.has_failed {
            Outcome::Failed
        } else {
            Outcome::Done
        })
    }

    fn prompting(&mut self, session: &str) {
        self.session = session.into();
        (self.phase, self.has_failed) = (Phase::Working, false);
        self.unanswered += 1;
    }

    fn hook(&mut self, hook: Hook, out: &mut Output) {
        match hook.event.as_str() {
            "subagentStart" => self.working_subagents += 1,
            "subagentStop" => self.working_subagents = self.working_subagents.saturating_sub(1),
            // The end of a command in the background wakes it.
            "userPromptSubmitted" if self.phase != Phase::Working => {
                self.phase = Phase::Working;
                out.update(Update::Began);
            }
            "errorOccurred" if hook.payload["errorContext"] == "model_call" => {
                self.request_failed(string(&hook.payload["error"]["message"]), out);
            }
            // This ends each turn, whose result says `end_turn` however it went.
            "sessionEnd" => {
                self.has_failed = hook.payload["reason"] == "error";
                if self.working_subagents == 0 {
                    self.phase = Phase::Stopped;
                    out.set_alarm(TIME_TO_ANSWER);
                }
            }
            _ => {}
        }
        self.gate.hook(hook, out);
    }

    fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        match (sign, self.phase) {
            (Sign::HookGone(id), _) => self.gate.withdraw(id, out),
            (Sign::Alarm, Phase::Stopped) => {
                self.gate.alarm(out);
                self.phase = Phase::Resting;
                let waited_for = (self.unanswered > 0).then(|| "A command that Copilot waits for".into());
                out.update(Update::Background(waited_for.into_iter().collect()));
            }
            (Sign::Alarm, _) => self.gate.alarm(out),
            _ => {}
        }
    }

    fn answer(&mut self, ask: &str, answer: &Answer, out: &mut Output) {
        self.gate.answer(ask, answer, out);
    }

    /// What a hook's word does not settle, such as leaving Copilot's sandbox.
    fn permission(&mut self, _call: &Value) -> Permission {
        Permission::Insist
    }

    /// ACP does not name the tool, but its arguments tell.
    fn row(&self, call: &Value, folder: &Path) -> Option<ToolCall> {
        let input = &call["rawInput"];
        let tool = match string(&call["kind"]) {
            "execute" if input["command"].is_string() => "bash",
            "read" if input["path"].is_string() => "view",
            "edit" if input["file_text"].is_string() => "create",
            "edit" if input["old_str"].is_string() => "edit",
            "fetch" if input["url"].is_string() => "web_fetch",
            _ if is_subagent(call) => "task",
            _ => string(&call["title"]),
        };
        Some(ToolCall { nested: is_nested(call), ..tools::row(tool, input, folder) })
    }

    fn ending(&self, call: &Value, update: &Value) -> ToolState {
        let shell = list(&update["rawOutput"]["contents"]).iter().find(|part| part["exitCode"].is_number());
        let is_command = call["kind"] == "execute" && call["rawInput"]["command"].is_string();
        tools::ending(is_command, shell.unwrap_or(&Value::Null))
    }

    fn sift(&mut self, mut update: Value, out: &mut Output) -> Option<Value> {
        let (call, text) = (string(&update["toolCallId"]).to_owned(), string(&update["content"]["text"]));
        match string(&update["sessionUpdate"]) {
            "agent_message_chunk" if !self.is_ready => {
                self.report += text;
                return None;
            }
            "agent_message_chunk" if self.take_notice(text, out) => return None,
            "agent_message_chunk" | "agent_thought_chunk" if !self.subagents.is_empty() => return None,
            "agent_message_chunk" | "agent_thought_chunk" => self.failures = 0,
            // It opens with an empty one, which would erase a plan from `v-code todo`.
            "plan" if list(&update["entries"]).is_empty() => return None,
            "tool_call" => {
                if !is_nested(&update) && todos::are_written_by(&update["rawInput"]) {
                    self.todo_calls.insert(call.clone());
                }
                self.failures = 0;
                self.gate.row_started(&call, &update["rawInput"], out);
                self.subagents.extend(is_subagent(&update).then_some(call));
            }
            "tool_call_update" if matches!(string(&update["status"]), "completed" | "failed") => {
                self.subagents.remove(&call);
                self.gate.row_ended(&call);
                if self.todo_calls.remove(&call) && update["status"] == "completed" {
                    out.updates.extend(todos::read(&self.session).as_ref().map(plan));
                }
                for pointer in ["/content/0/content/text", "/rawOutput/message"] {
                    if let Some(Value::String(result)) = update.pointer_mut(pointer) {
                        *result = tools::output(result);
                    }
                }
            }
            _ => {}
        }
        Some(update)
    }

    fn prompted(&mut self, result: &Value, outcome: Outcome, out: &mut Output) -> Outcome {
        if let Some(total) = tokens(result) {
            let before = std::mem::replace(&mut self.tokens, total);
            let (input, output) = (total.0.saturating_sub(before.0), total.1.saturating_sub(before.1));
            out.update(Update::Tokens { input, output });
        }
        self.unanswered = self.unanswered.saturating_sub(1);
        if self.unanswered == 0 {
            self.gate.refuse_all(out);
            self.subagents.clear();
            self.todo_calls.clear();
            (self.failures, self.working_subagents) = (0, 0);
        }
        if self.has_failed && self.unanswered == 0 { Outcome::Failed } else { outcome }
    }
}

impl Copilot {
    pub(super) const WATCHED: &[&str] =
        &["userPromptSubmitted", "subagentStart", "subagentStop", "errorOccurred", "sessionEnd"];

    pub(super) fn new(launch: &Launch<'_>) -> Self {
        Self { gate: Gate::new(launch), is_trusted: launch.is_trusted, ..Self::default() }
    }

    /// Copilot's notices come as chunks of the reply. Says whether this was one.
    fn take_notice(&mut self, chunk: &str, out: &mut Output) -> bool {
        match chunk.split_once(": ").filter(|(_, words)| !words.is_empty()) {
            Some(("Error", words)) => out.event(Event::error(words)),
            Some(("Failed to run /compact", _)) => {
                self.has_failed = true;
                out.event(Event::error(chunk));
            }
            // These have rows of ours: a retry, a stop, and the path of a new file.
            Some(("Info", words))
                if words.ends_with("Retrying...")
                    || words == "Operation cancelled by user"
                    || words.starts_with('/') => {}
            Some(("Info" | "Warning", words)) => out.event(Event::info(words)),
            _ => return false,
        }
        true
    }

    /// Only a second failure shows that Copilot is retrying, which for some causes it does in silence.
    fn request_failed(&mut self, message: &str, out: &mut Output) {
        self.failures += 1;
        if self.failures > 1 {
            let body: Value = serde_json::from_str(message).unwrap_or_default();
            let cause = body["message"].as_str().unwrap_or(message);
            out.update(Update::Retrying(format!("The request has failed {} times: {cause}", self.failures)));
        }
    }
}

fn is_nested(call: &Value) -> bool {
    call["_meta"]["github.com/copilot"]["agentId"].is_string()
}

fn is_subagent(call: &Value) -> bool {
    call["rawInput"]["agent_type"].is_string()
}
