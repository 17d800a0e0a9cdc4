//! Copilot's tools, as our actions and as rows of a transcript. Which it offers depends on the model.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::patch;
use crate::agents::wire::{self, glob_root, list, resolve, string};
use crate::model::{Action, Reach, Replacement, TOOL_OUTPUT_BYTES, ToolCall, ToolState, text};

/// Tools that touch only Copilot's own state. A subagent's calls each pass the gate in their turn.
const INTERNAL: &[&str] = &[
    "ask_user",
    "fetch_copilot_cli_documentation",
    "get_context_remaining",
    "list_agents",
    "list_bash",
    "read_agent",
    "read_bash",
    "report_intent",
    "skill",
    "stop_bash",
    "task",
    "task_complete",
    "update_todo",
    "write_agent",
];
/// The words by which a query on the session's own database could reach another file.
const SQL_ESCAPES: [&str; 3] = ["attach", "vacuum", "load_extension"];

/// All that a call does, each part of which must be allowed.
pub(super) fn hooked_actions(hook: &Value) -> Vec<Action> {
    let (tool, input, folder) =
        (string(&hook["toolName"]), &hook["toolArgs"], Path::new(string(&hook["cwd"])));
    if matches!(tool, "grep" | "rg" | "glob") {
        return searches(tool, input, folder);
    }
    let plan = Path::new("session-state").join(string(&hook["sessionId"])).join("plan.md");
    let action = action(tool, input, folder);
    let is_own = match &action {
        Action::ReadFile { path } | Action::WriteFile { path, .. } | Action::UpdateFile { path, .. } => {
            path.ends_with(&plan)
        }
        Action::Patch { paths, .. } => matches!(&paths[..], [path] if path.ends_with(&plan)),
        _ => false,
    };
    vec![if is_own { Action::Internal } else { action }]
}

fn searches(tool: &str, input: &Value, folder: &Path) -> Vec<Action> {
    let places = list(&input["paths"]).iter().chain([&input["paths"], &input["path"]]);
    let mut roots: Vec<_> = places.filter_map(Value::as_str).map(|path| resolve(folder, path)).collect();
    if roots.is_empty() {
        roots.push(folder.into());
    }
    let pattern = input["pattern"].as_str().filter(|_| tool == "glob");
    let reach = match tool {
        "glob" => Reach::Names,
        // To ripgrep, a glob outranks `.gitignore`.
        _ if input["glob"].is_null() => Reach::Unignored,
        _ => Reach::Everything,
    };
    let search = |root: PathBuf| Action::Search {
        path: pattern.map(|pattern| glob_root(&root, pattern)).unwrap_or(root),
        reach,
    };
    roots.into_iter().map(search).collect()
}

fn action(tool: &str, input: &Value, folder: &Path) -> Action {
    let field = |name: &str| string(&input[name]).to_owned();
    let path = resolve(folder, string(&input["path"]));
    match tool {
        "view" => Action::ReadFile { path },
        "create" => Action::WriteFile { path, content: field("file_text") },
        "edit" => {
            let edit = Replacement { old: field("old_str"), new: field("new_str"), everywhere: false };
            Action::UpdateFile { path, replacements: vec![edit] }
        }
        "apply_patch" if input.is_string() => patch::action(string(input), folder),
        "bash" if input["command"].is_string() => {
            Action::RunCommand { command: field("command"), folder: folder.into() }
        }
        "web_fetch" => Action::FetchUrl { url: field("url") },
        "exit_plan_mode" => Action::LeavePlan { plan: field("summary") },
        "sql" if !SQL_ESCAPES.iter().any(|word| field("query").to_lowercase().contains(word)) => {
            Action::Internal
        }
        _ if INTERNAL.contains(&tool) => Action::Internal,
        _ => Action::Other { name: tool.into(), input: format!("{input:#}") },
    }
}

pub(super) fn row(tool: &str, input: &Value, folder: &Path) -> ToolCall {
    if let Some(pattern) = input["pattern"].as_str() {
        return wire::named_row("Search", pattern);
    }
    wire::row(&action(tool, input, folder), folder)
        .unwrap_or_else(|| wire::named_row(tool, wire::subject(input, &["description"])))
}

/// To Copilot, a command has succeeded once it has started. `shell` tells of one that has exited.
pub(super) fn ending(is_command: bool, shell: &Value) -> ToolState {
    match shell["exitCode"].as_i64() {
        None if !is_command => ToolState::Done,
        code => code.map_or(ToolState::Background, ToolState::of_exit),
    }
}

/// A tool's result, less what is there for the model's sake.
pub(super) fn output(result: &str) -> String {
    let result = result.strip_prefix("Denied by preToolUse hook: ").unwrap_or(result);
    let last_line = result.rsplit_once("<shellId: ").filter(|(_, rest)| rest.ends_with(" with exit code 0>"));
    text::abridged(last_line.map_or(result, |(printed, _)| printed), TOOL_OUTPUT_BYTES)
}
