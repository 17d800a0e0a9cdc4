//! Gemini's tool calls, as our actions and as rows. It sends no arguments, only what it would show a person.

use std::path::{Component, Path};

use serde_json::{Value, json};

use crate::agents::acp::calls;
use crate::agents::wire::{self, string};
use crate::model::{Action, Reach, ToolCall};

/// Tools that touch only Gemini's own state.
const INTERNAL: &[&str] =
    &["get_internal_docs", "list_background_processes", "read_background_output", "update_topic"];
const SEARCHES: &[&str] = &["glob", "grep_search", "list_directory"];

/// Ends the note on such a command.
const BACKGROUND: &str = " [background]";

/// A call's id begins with its tool.
fn tool(call: &Value) -> &str {
    string(&call["toolCallId"]).split_once("__").map_or("", |(tool, _)| tool)
}

/// Some tools never ask, such as those that read Gemini's own manual and skills.
pub(super) fn must_ask(call: &Value) -> bool {
    let kinds = ["read", "search", "edit", "execute", "fetch"];
    (kinds.contains(&string(&call["kind"])) || tool(call).starts_with("mcp_"))
        && !INTERNAL.contains(&tool(call))
}

/// Restores the arguments that a new call's words give away.
pub(super) fn add_input(call: &mut Value) {
    let title = string(&call["title"]);
    call["rawInput"] = match tool(call) {
        "run_shell_command" => {
            let note = string(&call["content"][0]["content"]["text"]);
            let input = shell_folder(note).map(
                |folder| json!({ "command": title, "cwd": folder, "background": note.ends_with(BACKGROUND) }),
            );
            // It would pass for the command's output.
            call["content"] = Value::Null;
            input.into()
        }
        "web_fetch" => title.strip_prefix("Fetching content from: ").map(|url| json!({ "url": url })).into(),
        _ => return,
    };
}

pub(super) fn is_command(call: &Value) -> bool {
    tool(call) == "run_shell_command"
}

/// The 2.x models get the first. The setting `experimental.taskTracker` gives any model the others.
pub(super) fn keeps_todos(call: &Value) -> bool {
    tool(call) == "write_todos" || tool(call).starts_with("tracker_")
}

/// Splits the report of a command that has ended into what it printed and its exit code.
pub(super) fn take_exit_code(update: &mut Value) {
    let Some(Value::String(report)) = update.pointer_mut("/content/0/content/text") else { return };
    let Some(mut printed) = report.strip_prefix("Output: ") else { return };
    let mut take_last = |label: &str| {
        let (rest, line) = printed.rsplit_once('\n')?;
        let number = line.strip_prefix(label)?;
        printed = rest;
        Some(number.parse::<i64>().unwrap_or(-1))
    };
    take_last("Process Group PGID: ");
    take_last("Background PIDs: ");
    let (signal, code) = (take_last("Signal: "), take_last("Exit Code: "));
    *report = if printed == "(empty)" { String::new() } else { printed.into() };
    update["rawOutput"] = json!({ "exitCode": code.or(signal).unwrap_or(0) });
}

/// Reads `[in FOLDER] (DESCRIPTION)`. The model words both, so where one ends must be beyond doubt.
fn shell_folder(note: &str) -> Option<&str> {
    if note.starts_with("[current working directory ") {
        return Some("");
    }
    let note = note.strip_suffix(BACKGROUND).unwrap_or(note);
    let (folder, rest) = note.strip_prefix("[in ")?.split_once(']')?;
    (!rest.contains(']')).then_some(folder)
}

pub(super) fn action(call: &Value, plan: Option<&str>, folder: &Path) -> Action {
    let (title, edit) = (string(&call["title"]), &call["content"][0]);
    let mcp = &call["_meta"]["gemini-cli"]["mcp"];
    match tool(call) {
        _ if mcp.is_object() => Action::Other {
            name: format!("mcp__{}__{}", string(&mcp["server_name"]), string(&mcp["tool_name"])),
            input: json!({ "description": title, "details": edit["content"]["text"] }).to_string(),
        },
        _ if written_plan(call).is_some() => Action::Internal,
        "write_file" if edit["type"] == "diff" => Action::WriteFile {
            path: folder.join(string(&edit["path"])),
            content: string(&edit["newText"]).into(),
        },
        "exit_plan_mode" => Action::LeavePlan { plan: plan.unwrap_or(title).into() },
        // Their titles shorten the path. Gemini itself keeps them inside the project's folders.
        "grep_search" => Action::Search { path: folder.into(), reach: Reach::Everything },
        tool if SEARCHES.contains(&tool) => Action::Search { path: folder.into(), reach: Reach::Names },
        tool if INTERNAL.contains(&tool) || keeps_todos(call) => Action::Internal,
        tool => match calls::action(call, folder) {
            Action::Other { .. } if !tool.is_empty() => {
                Action::Other { name: tool.into(), input: title.into() }
            }
            // It sends whole files, so the line numbers hold.
            Action::Patch { paths, deleted, .. } => {
                Action::Patch { paths, deleted, diff: calls::hunks(call) }
            }
            action => action,
        },
    }
}

/// The text of an edit to `~/.gemini/tmp/PROJECT/SESSION/plans/NAME.md`.
pub(super) fn written_plan(call: &Value) -> Option<&str> {
    let edit = &call["content"][0];
    let path = Path::new(edit["path"].as_str()?);
    let is_plan = path.extension()? == "md"
        && path.parent()?.ends_with("plans")
        && path.ancestors().nth(4)?.ends_with(".gemini/tmp")
        && path.components().all(|part| part != Component::ParentDir);
    edit["newText"].as_str().filter(|_| is_plan)
}

pub(super) fn row(call: &Value, action: &Action, folder: &Path) -> Option<ToolCall> {
    let title = string(&call["title"]);
    match tool(call) {
        "update_topic" => None,
        tool if SEARCHES.contains(&tool) => Some(wire::named_row("Search", title)),
        tool => wire::row(action, folder).or_else(|| Some(wire::named_row(tool, title))),
    }
}
