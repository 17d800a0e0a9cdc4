//! Codex's tools, as our actions and as rows of a transcript.

use std::path::Path;

use serde_json::Value;

use super::mcp;
use crate::agents::patch;
use crate::agents::wire::{self, resolve, string};
use crate::model::{Action, ToolCall};

pub(super) const PLAN: &str = "update_plan";
pub(super) const QUESTION: &str = "request_user_input";

/// Tools that touch only Codex's own state. A subagent's calls each pass the gate in their turn.
const INTERNAL: &[&str] = &[
    "close_agent",
    "curr_time",
    "followup_task",
    "get_goal",
    "interrupt_agent",
    "list_agent_models",
    "list_agents",
    "request_user_input_async",
    "resume_agent",
    "send_input",
    "send_message",
    "send_message_to_user_async",
    "sleep",
    "spawn_agent",
    "update_goal",
    "wait_agent",
    PLAN,
    QUESTION,
];

/// Hooks may get a built-in tool's name glued to that of its group.
const GROUPS: &[&str] = &["multi_agent_v1", "collaboration", "clock"];

pub(super) fn name(hook: &Value) -> &str {
    let name = string(&hook["tool_name"]);
    GROUPS.iter().find_map(|group| name.strip_prefix(group)).unwrap_or(name)
}

pub(super) fn action(hook: &Value, start: &Path, servers: &[String]) -> Action {
    let (input, folder) = (&hook["tool_input"], start.join(string(&hook["cwd"])));
    match (name(hook), input["command"].as_str()) {
        ("Bash", Some(command)) => match sole_patch(command) {
            Some(patch) => patch::action(patch, &folder),
            None => Action::RunCommand { command: command.into(), folder },
        },
        ("apply_patch", Some(patch)) => patch::action(patch, &folder),
        ("view_image", _) => Action::ReadFile { path: resolve(&folder, string(&input["path"])) },
        (name, _) if INTERNAL.contains(&name) => Action::Internal,
        (name, _) => {
            Action::Other { name: mcp::with_servers_name(name, servers), input: format!("{input:#}") }
        }
    }
}

/// The patch of a command that does nothing but pass it to `apply_patch`, with nothing expanded.
fn sole_patch(command: &str) -> Option<&str> {
    let (marker, rest) = command.strip_prefix("apply_patch <<'")?.split_once("'\n")?;
    let patch = rest.trim_end_matches('\n').strip_suffix(marker)?.strip_suffix('\n')?;
    let is_plain = marker.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_plain && patch.lines().all(|line| line != marker)).then_some(patch)
}

pub(super) fn row(hook: &Value, action: &Action, folder: &Path) -> ToolCall {
    let call = wire::row(action, folder).unwrap_or_else(|| {
        let (input, first_question) = (&hook["tool_input"], &hook["tool_input"]["questions"][0]);
        let subject = match first_question {
            Value::Null => wire::subject(input, &["message"]),
            question => wire::subject(question, &["question", "title"]),
        };
        let name = match (name(hook), action) {
            ("spawn_agent", _) => "Agent",
            (QUESTION | "request_user_input_async", _) => "Ask",
            (_, Action::Other { name, .. }) => name,
            (name, _) => name,
        };
        wire::named_row(name, subject)
    });
    ToolCall { nested: hook["agent_id"].is_string(), ..call }
}
