//! The session events of Copilot's own interface, as rows of a transcript.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::tools;
use crate::agents::wire::string;
use crate::agents::{Output, Update, todos};
use crate::model::{Event, ToolCall, ToolState, Voice};

/// `commands` holds the ids of the running calls that are commands.
pub(super) fn record(event: &Value, folder: &Path, commands: &mut BTreeSet<String>, out: &mut Output) {
    let (data, nested) = (&event["data"], event["agentId"].is_string());
    let (id, words) = (string(&data["toolCallId"]).to_owned(), string(&data["content"]));
    let count = |name: &str| data[name].as_u64().unwrap_or_default();
    match string(&event["type"]) {
        "tool.execution_start" => {
            commands.extend((data["toolName"] == "bash").then(|| id.clone()));
            let call =
                ToolCall { nested, ..tools::row(string(&data["toolName"]), &data["arguments"], folder) };
            out.event(Event::ToolStarted { id, call });
        }
        "tool.shell_output" => {
            out.event(Event::ToolPrinted { id, text: tools::output(string(&data["text"])) })
        }
        "tool.execution_complete" => {
            let ending = tools::ending(commands.remove(&id), &data["shellExecution"]);
            let (state, result) = match data["success"] == true {
                true => (ending, &data["result"]["content"]),
                false => (ToolState::Failed, &data["error"]["message"]),
            };
            out.event(Event::ToolEnded { id, state, output: tools::output(string(result)) });
        }
        "assistant.usage" => {
            out.update(Update::Tokens { input: count("inputTokens"), output: count("outputTokens") });
        }
        _ if nested => {}
        // A message holds its thinking too, and comes first.
        "assistant.message" => {
            let blocks = [(Voice::Thought, string(&data["reasoningText"])), (Voice::Reply, words)];
            for (voice, text) in blocks.into_iter().filter(|(_, text)| !text.trim().is_empty()) {
                out.event(Event::Said { voice, text: text.into() });
            }
        }
        "session.todos_changed" if event["todos"].is_array() => out.update(todos::plan(&event["todos"])),
        "session.usage_info" => {
            out.update(Update::Context { tokens: count("currentTokens") });
            out.update(Update::ContextWindow { tokens: count("tokenLimit") });
        }
        "session.model_change" => out.update(Update::Model(string(&data["newModel"]).into())),
        "session.compaction_complete" if data["success"] == true => {
            out.compacted();
        }
        "session.info" if data["infoType"] == "model_retry" => {
            out.update(Update::Retrying(string(&data["message"]).into()));
        }
        "session.error" => out.event(Event::error(string(&data["message"]))),
        _ => {}
    }
}
