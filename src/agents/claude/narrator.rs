//! Turns the messages of Claude's stream into rows of the transcript.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tasks::{self, Tasks};
use super::{offers, tools};
use crate::agents::wire::{list, string};
use crate::agents::{Output, Update};
use crate::model::{Event, ToolState, Voice, text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Narrator {
    /// The message whose blocks arrive as deltas, and so must not be shown again when whole.
    streamed_message: String,
    block_begun: bool,
    /// Messages that a compaction has kept, some of which Claude sends again.
    kept_messages: BTreeSet<String>,
    /// Calls whose subagent works on in the background. Their rows run for as long.
    subagents: BTreeSet<String>,
    /// The turn's error has had its row already.
    has_complained: bool,
    tasks: Tasks,
    /// The tool and input of each running call that may change them, since a result names neither.
    task_calls: BTreeMap<String, (String, Value)>,
}

impl Narrator {
    pub fn streamed(&mut self, message: &Value, out: &mut Output) {
        let event = &message["event"];
        let (voice, text) = match (string(&event["type"]), string(&event["delta"]["type"])) {
            ("message_start", _) => {
                self.streamed_message = string(&event["message"]["id"]).into();
                // Until the model has answered once, there may be nothing on disk to resume.
                out.update(Update::Resumable(string(&message["session_id"]).into()));
                return out
                    .update(Update::Context { tokens: offers::input_tokens(&event["message"]["usage"]) });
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

    pub fn assistant(&mut self, message: &Value, folder: &Path, out: &mut Output) {
        if self.kept_messages.contains(string(&message["uuid"])) {
            return;
        }
        let nested = is_nested(message);
        let unseen = !nested && message["message"]["id"] != *self.streamed_message;
        for block in list(&message["message"]["content"]) {
            let said = |voice, field: &str| Event::Said { voice, text: string(&block[field]).into() };
            match string(&block["type"]) {
                "tool_use" => {
                    let (id, tool, input) = (string(&block["id"]), string(&block["name"]), &block["input"]);
                    if !nested && tasks::TOOLS.contains(&tool) {
                        self.task_calls.insert(id.into(), (tool.into(), input.clone()));
                    }
                    out.event(Event::ToolStarted {
                        id: id.into(),
                        call: tools::row(tool, input, nested, folder),
                    });
                }
                "text" if unseen && message["error"].is_string() => {
                    self.complain(message, string(&block["text"]), out)
                }
                "text" if unseen => out.event(said(Voice::Reply, "text")),
                "thinking" if unseen && block["thinking"] != "" => {
                    out.event(said(Voice::Thought, "thinking"))
                }
                _ => {}
            }
        }
    }

    fn complain(&mut self, message: &Value, text: &str, out: &mut Output) {
        self.has_complained = true;
        if message["error"] != "authentication_failed" {
            return out.event(Event::error(text));
        }
        let cause = if message["api_error"] == "no_credential" {
            "Claude is not signed in.".into()
        } else {
            format!("Claude's sign-in was refused: {text}")
        };
        // It has read its credentials already, and would not notice new ones.
        out.give_up(format!("{cause}\nRun `claude auth login` in a shell tab, then send the message again."));
    }

    pub fn tool_result(&mut self, message: &Value, block: &Value, folder: &Path, out: &mut Output) {
        let (id, details) = (string(&block["tool_use_id"]), &message["tool_use_result"]);
        if tools::background_subagent(details).is_some() {
            self.subagents.insert(id.into());
            return;
        }
        if let Some(call) = tools::edited_row(details, is_nested(message), folder) {
            out.event(Event::ToolChanged { id: id.into(), call });
        }
        let output = tools::output(&block["content"]);
        let (state, output) = match block["is_error"] == true {
            true => (ToolState::Failed, without_hook_preamble(&output).into()),
            false if details.is_null() && tools::tells_of_background(&output) => {
                (ToolState::Background, output)
            }
            false => (tools::ending(details), output),
        };
        if let Some((tool, input)) = self.task_calls.remove(id).filter(|_| state == ToolState::Done) {
            self.tasks.called(&tool, &input, details, out);
        }
        out.event(Event::ToolEnded { id: id.into(), state, output });
    }

    pub fn system(&mut self, message: &Value, out: &mut Output) {
        let call = string(&message["tool_use_id"]);
        match string(&message["subtype"]) {
            "task_progress" => {
                let text = text::one_line(string(&message["description"]), 200) + "\n";
                out.event(Event::ToolPrinted { id: call.into(), text });
            }
            "task_notification" if self.subagents.remove(call) => {
                let state = match string(&message["status"]) {
                    "completed" => ToolState::Done,
                    "stopped" => ToolState::Cut,
                    _ => ToolState::Failed,
                };
                out.event(Event::ToolEnded {
                    id: call.into(),
                    state,
                    output: tools::output(&message["summary"]),
                });
            }
            "background_tasks_changed" => {
                // A subagent has its row, and keeps the tab working.
                let shells = list(&message["tasks"]).iter().filter(|task| task["task_type"] != "local_agent");
                out.update(Update::Background(
                    shells.map(|task| string(&task["description"]).into()).collect(),
                ));
            }
            "compact_boundary" => {
                let facts = &message["compact_metadata"];
                self.kept_messages =
                    list(&facts["preserved_messages"]["uuids"]).iter().map(|id| string(id).into()).collect();
                out.compacted();
                if let Some(tokens) = facts["post_tokens"].as_u64() {
                    out.update(Update::Context { tokens });
                }
            }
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

    /// Gives the cause of a failed `result`, unless that has been done.
    pub fn failed(&self, result: &Value, out: &mut Output) {
        if !self.has_complained {
            let causes: Vec<_> =
                list(&result["errors"]).iter().chain([&result["result"]]).map(string).collect();
            out.update(match causes.join("\n").trim() {
                cause if cause.contains("No conversation found") => Update::Unresumable(cause.into()),
                cause => Update::Event(Event::error(cause)),
            });
        }
    }

    pub fn turn_ended(&mut self) {
        self.has_complained = false;
        self.kept_messages.clear();
        self.task_calls.clear();
    }
}

pub(super) fn is_nested(message: &Value) -> bool {
    !message["parent_tool_use_id"].is_null()
}

/// Claude reports our refusal as a hook's error, which to the user it is not.
fn without_hook_preamble(result: &str) -> &str {
    result
        .strip_prefix("PreToolUse:")
        .and_then(|rest| rest.split_once(" hook error: "))
        .map_or(result, |(_, why)| why)
}
