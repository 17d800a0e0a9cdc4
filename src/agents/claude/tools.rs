//! Claude's tools, as our actions and as rows of a transcript.

use std::path::Path;

use serde_json::Value;

use crate::agents::wire::{self, glob_root, list, resolve, string};
use crate::model::{Action, Reach, Replacement, TOOL_OUTPUT_BYTES, ToolCall, ToolState, text};

pub(super) const ASK_USER: &str = "AskUserQuestion";
pub(super) const LEAVE_PLAN: &str = "ExitPlanMode";

/// Tools that touch only Claude's own state. A subagent's calls each pass the gate in their turn.
const INTERNAL: &[&str] = &[
    "CronList",
    "EnterPlanMode",
    "ListAgents",
    "ReportFindings",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
];

/// The action of a hook callback, which also tells where Claude keeps this conversation's own files.
pub(super) fn hooked_action(hook: &Value, start: &Path) -> Action {
    let folder = start.join(string(&hook["cwd"]));
    let action = action(string(&hook["tool_name"]), &hook["tool_input"], &folder);
    let transcript = Path::new(string(&hook["transcript_path"]));
    let is_own = match &action {
        Action::ReadFile { path } => is_note(path, transcript) || is_saved_output(path, transcript),
        Action::WriteFile { path, .. } | Action::UpdateFile { path, .. } => is_note(path, transcript),
        _ => false,
    };
    if is_own { Action::Internal } else { action }
}

/// A plan or a memory. A transcript lies at `<settings>/projects/<project>/<session>.jsonl`.
fn is_note(path: &Path, transcript: &Path) -> bool {
    let beside = |levels: usize, name: &str| Some(transcript.ancestors().nth(levels)?.join(name));
    let folder = path.parent().map(Path::to_path_buf);
    path.extension().is_some_and(|extension| extension == "md")
        && folder.is_some()
        && [beside(1, "memory"), beside(3, "plans")].contains(&folder)
}

/// A long tool result or a background task's output, which Claude keeps in folders named after the session.
fn is_saved_output(path: &Path, transcript: &Path) -> bool {
    let Some((session, project)) = transcript.file_stem().zip(transcript.parent().and_then(Path::file_name))
    else {
        return false;
    };
    let own = |kind: &str| {
        path.parent().is_some_and(|folder| folder.ends_with(Path::new(project).join(session).join(kind)))
    };
    own("tool-results") || own("tasks")
}

pub(super) fn action(tool: &str, input: &Value, folder: &Path) -> Action {
    let field = |name: &str| string(&input[name]).to_owned();
    let path = |name: &str| resolve(folder, string(&input[name]));
    match tool {
        "Read" => Action::ReadFile { path: path("file_path") },
        "Grep" => {
            // What a glob matches is searched even if git ignores it.
            let reach = if field("glob").trim().is_empty() { Reach::Unignored } else { Reach::Everything };
            Action::Search { path: path("path"), reach }
        }
        "Glob" => {
            Action::Search { path: glob_root(&path("path"), string(&input["pattern"])), reach: Reach::Names }
        }
        "Write" => Action::WriteFile { path: path("file_path"), content: field("content") },
        "Edit" | "MultiEdit" => {
            Action::UpdateFile { path: path("file_path"), replacements: replacements(input) }
        }
        "NotebookEdit" => {
            let cell = Replacement { old: String::new(), new: field("new_source"), everywhere: false };
            Action::UpdateFile { path: path("notebook_path"), replacements: vec![cell] }
        }
        "Bash" | "Monitor" if input["command"].is_string() => {
            Action::RunCommand { command: field("command"), folder: folder.into() }
        }
        "WebFetch" => Action::FetchUrl { url: field("url") },
        LEAVE_PLAN => Action::LeavePlan {
            plan: input["plan"].as_str().unwrap_or("Claude has written no plan file.").into(),
        },
        "Agent" | "Task" if input["isolation"].is_null() => Action::Internal,
        _ if INTERNAL.contains(&tool) => Action::Internal,
        _ => Action::Other { name: tool.into(), input: format!("{input:#}") },
    }
}

fn replacements(input: &Value) -> Vec<Replacement> {
    let edits = if input["edits"].is_array() { list(&input["edits"]) } else { std::slice::from_ref(input) };
    let replacement = |edit: &Value| Replacement {
        old: string(&edit["old_string"]).into(),
        new: string(&edit["new_string"]).into(),
        everywhere: edit["replace_all"] == true,
    };
    edits.iter().map(replacement).collect()
}

pub(super) fn row(tool: &str, input: &Value, nested: bool, folder: &Path) -> ToolCall {
    let usual = wire::row(&action(tool, input, folder), folder).filter(|_| input["pattern"].is_null());
    let call = usual.unwrap_or_else(|| {
        if tool == ASK_USER {
            return wire::named_row("Ask", string(&input["questions"][0]["question"]));
        }
        wire::named_row(tool, wire::subject(input, &["pattern", "query", "skill", "description"]))
    });
    ToolCall { nested, ..call }
}

/// An edit's row as it turned out, with the file's own lines around the change.
pub(super) fn edited_row(result: &Value, nested: bool, folder: &Path) -> Option<ToolCall> {
    let hunk = |hunk: &Value| {
        let [old, removed, new, added] =
            ["oldStart", "oldLines", "newStart", "newLines"].map(|name| &hunk[name]);
        let lines = list(&hunk["lines"]).iter().map(string).filter(|line| !line.starts_with('\\'));
        lines.fold(format!("@@ -{old},{removed} +{new},{added} @@\n"), |diff, line| diff + line + "\n")
    };
    let diff: String = list(&result["structuredPatch"]).iter().map(hunk).collect();
    let paths = vec![result["filePath"].as_str().filter(|_| !diff.is_empty())?.into()];
    Some(ToolCall { nested, ..wire::row(&Action::Patch { paths, diff, deleted: Vec::new() }, folder)? })
}

/// The id of the subagent that a call has left at work in the background.
pub(super) fn background_subagent(result: &Value) -> Option<&str> {
    result["agentId"].as_str().filter(|_| result["isAsync"] == true)
}

/// How a call has ended that Claude does not count as an error.
pub(super) fn ending(result: &Value) -> ToolState {
    let is_monitor = result["taskId"].is_string() && result["timeoutMs"].is_number();
    if is_monitor || result["backgroundTaskId"].is_string() {
        ToolState::Background
    } else if result["interrupted"] == true {
        ToolState::Cut
    } else if result["returnCodeInterpretation"].is_string() {
        // It excuses the exit code 1 of `grep`, `diff`, `test` and their like.
        ToolState::Failed
    } else {
        ToolState::Done
    }
}

/// A subagent's results may come without their details, and then only Claude's words tell this.
pub(super) fn tells_of_background(output: &str) -> bool {
    let opening = output.lines().next().unwrap_or_default();
    opening.starts_with("Command ") && opening.contains("background") && opening.contains("ID: ")
}

/// The words in a result, which is a string or a list of blocks.
pub(super) fn output(content: &Value) -> String {
    let texts = list(content).iter().map(|block| &block["text"]).chain([content]).filter_map(Value::as_str);
    let kept: Vec<_> = texts.map(|part| text::abridged(part, TOOL_OUTPUT_BYTES)).collect();
    text::abridged(&kept.join("\n"), 2 * TOOL_OUTPUT_BYTES)
}
