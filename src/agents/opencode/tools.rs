//! opencode's tools, as our actions and as rows of a transcript.

use std::path::Path;

use serde_json::Value;

use crate::agents::patch;
use crate::agents::wire::{self, glob_root, string};
use crate::model::{Action, Reach, Replacement, ToolCall, ToolState};

/// Tools that touch only opencode's own state. A subagent's calls each pass the gate in their turn.
const INTERNAL: &[&str] = &["invalid", "question", "skill", "task", "todoread", "todowrite"];

pub(super) fn action(tool: &str, args: &Value, folder: &Path) -> Action {
    let field = |name: &str| string(&args[name]).to_owned();
    // opencode takes a path as it stands: `~` is a name like any other.
    let path = |name: &str| folder.join(string(&args[name])).components().collect();
    match tool {
        "read" => Action::ReadFile { path: path("filePath") },
        // To ripgrep, a glob outranks `.gitignore`.
        "grep" if field("include").is_empty() => {
            Action::Search { path: path("path"), reach: Reach::Unignored }
        }
        "grep" => Action::Search { path: path("path"), reach: Reach::Everything },
        "list" => Action::Search { path: path("path"), reach: Reach::Names },
        "glob" => {
            Action::Search { path: glob_root(&path("path"), string(&args["pattern"])), reach: Reach::Names }
        }
        "write" => Action::WriteFile { path: path("filePath"), content: field("content") },
        "edit" => {
            let everywhere = args["replaceAll"] == true;
            let edit = Replacement { old: field("oldString"), new: field("newString"), everywhere };
            Action::UpdateFile { path: path("filePath"), replacements: vec![edit] }
        }
        "apply_patch" => patch::action(string(&args["patchText"]), folder),
        "bash" => Action::RunCommand { command: field("command"), folder: path("workdir") },
        "webfetch" => Action::FetchUrl { url: field("url") },
        _ if INTERNAL.contains(&tool) => Action::Internal,
        _ => Action::Other { name: tool.into(), input: format!("{args:#}") },
    }
}

pub(super) fn row(tool: &str, args: &Value, folder: &Path) -> ToolCall {
    let named = |name, field: &str| wire::named_row(name, string(&args[field]));
    match tool {
        "grep" | "glob" => named("Search", "pattern"),
        "task" => named("Agent", "description"),
        "question" => wire::named_row("Question", string(&args["questions"][0]["question"])),
        _ => wire::row(&action(tool, args, folder), folder)
            .unwrap_or_else(|| wire::named_row(tool, wire::subject(args, &[]))),
    }
}

/// opencode calls a command completed whatever its exit code, and also when its time has run out.
pub(super) fn ending(tool: &str, metadata: &Value) -> ToolState {
    if tool == "bash" {
        metadata["exit"].as_i64().map_or(ToolState::Cut, ToolState::of_exit)
    } else {
        ToolState::Done
    }
}
