//! Claude's tools, as our actions and as rows of a transcript.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::{list, string};
use crate::model::{Action, LineChange, Replacement, ToolCall, text};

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
const SUBJECT_BYTES: usize = 4_000;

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
        "Grep" => Action::Search { path: path("path") },
        "Glob" => Action::Search { path: glob_root(&path("path"), string(&input["pattern"])) },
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
        "ExitPlanMode" => Action::LeavePlan { plan: field("plan") },
        "Agent" | "Task" if input["isolation"].is_null() => Action::Internal,
        _ if INTERNAL.contains(&tool) => Action::Internal,
        _ => Action::Other { name: tool.into(), input: format!("{input:#}") },
    }
}

/// Reads a path as Claude will: trimmed, and with `~` for the home folder.
fn resolve(folder: &Path, path: &str) -> PathBuf {
    let path = Path::new(path.trim());
    match path.strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => folder.join(path),
    }
}

/// The folder that holds all that a pattern can match.
fn glob_root(base: &Path, pattern: &str) -> PathBuf {
    let is_literal =
        |part: &Component<'_>| !part.as_os_str().to_string_lossy().contains(['*', '?', '[', '{']);
    if pattern.contains("..") || pattern.contains("{/") || pattern.contains(",/") {
        return "/".into();
    }
    let literal: PathBuf = Path::new(pattern).components().take_while(is_literal).collect();
    resolve(base, &literal.to_string_lossy())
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

pub(super) fn summary(tool: &str, input: &Value, nested: bool, folder: &Path) -> ToolCall {
    let telling =
        ["file_path", "notebook_path", "command", "pattern", "url", "query", "skill", "description"];
    let subject = match telling.iter().find_map(|name| Some((name, input[name].as_str()?))) {
        Some((name, path)) if name.ends_with("_path") => {
            Path::new(path).strip_prefix(folder).map_or(path.into(), |inside| inside.display().to_string())
        }
        Some((_, subject)) => subject.into(),
        None => input
            .as_object()
            .into_iter()
            .flatten()
            .find_map(|(_, value)| value.as_str())
            .unwrap_or_default()
            .into(),
    };
    let change = match action(tool, input, folder) {
        Action::WriteFile { content, .. } => Some(LineChange { added: content.lines().count(), removed: 0 }),
        Action::UpdateFile { replacements, .. } => Some(line_change(&replacements)),
        _ => None,
    };
    let name = match tool {
        "Bash" => "Run",
        "ExitPlanMode" => "Plan",
        other => other,
    };
    ToolCall { name: name.into(), subject: text::abridged(&subject, SUBJECT_BYTES), change, nested }
}

fn line_change(replacements: &[Replacement]) -> LineChange {
    let mut change = LineChange { added: 0, removed: 0 };
    for Replacement { old, new, .. } in replacements {
        let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
        for line in
            TextDiff::configure().timeout(Duration::from_millis(2)).diff_slices(&old, &new).iter_all_changes()
        {
            change.added += usize::from(line.tag() == ChangeTag::Insert);
            change.removed += usize::from(line.tag() == ChangeTag::Delete);
        }
    }
    change
}
