//! ACP's tool calls, as our actions and as rows of a transcript.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::wire::{self, list, resolve, string};
use crate::model::text::unnumbered;
use crate::model::{Action, Reach, ToolCall};

/// ACP leaves the names of a tool's arguments to the agent.
const PATH_NAMES: [&str; 5] = ["path", "file_path", "filePath", "filepath", "fileName"];

/// A call that does not say enough to be judged is `Other`, which gets a card.
pub fn action(call: &Value, folder: &Path) -> Action {
    let (input, mut paths) = (&call["rawInput"], paths(call, folder));
    let text = |name: &str| input[name].as_str().map(String::from);
    let known = match string(&call["kind"]) {
        "read" if paths.len() == 1 => paths.pop().map(|path| Action::ReadFile { path }),
        "search" if paths.len() == 1 => {
            paths.pop().map(|path| Action::Search { path, reach: Reach::Everything })
        }
        "edit" | "delete" | "move" if !paths.is_empty() => {
            // Some agents send whole files, and others only the text that they replace.
            let diff = unnumbered(&hunks(call));
            // A move does not say which of its paths goes away.
            let deleted = if call["kind"] == "edit" { Vec::new() } else { paths.clone() };
            Some(Action::Patch { paths, deleted, diff })
        }
        "execute" => text("command").map(|command| {
            let folder = resolve(folder, &text("cwd").or_else(|| text("workdir")).unwrap_or_default());
            Action::RunCommand { command, folder }
        }),
        "fetch" => text("url").map(|url| Action::FetchUrl { url }),
        _ => None,
    };
    known.unwrap_or_else(|| Action::Other {
        name: call["title"].as_str().unwrap_or("A tool").into(),
        input: if input.is_null() { String::new() } else { format!("{input:#}") },
    })
}

fn paths(call: &Value, folder: &Path) -> Vec<PathBuf> {
    let located = list(&call["locations"]).iter().chain(diffs(call)).map(|place| &place["path"]);
    let named = located.chain(PATH_NAMES.iter().map(|name| &call["rawInput"][name]));
    let mut paths: Vec<_> = named.filter_map(Value::as_str).map(|path| resolve(folder, path)).collect();
    paths.sort();
    paths.dedup();
    paths
}

pub fn row(call: &Value, action: &Action, folder: &Path) -> ToolCall {
    wire::row(action, folder)
        .unwrap_or_else(|| wire::named_row(string(&call["title"]), wire::subject(&call["rawInput"], &[])))
}

/// Numbered as if the call's texts were whole files.
pub fn hunks(call: &Value) -> String {
    diffs(call).filter_map(|edit| wire::diff(string(&edit["oldText"]), string(&edit["newText"]))).collect()
}

pub(super) fn diffs(call: &Value) -> impl Iterator<Item = &Value> {
    list(&call["content"]).iter().filter(|part| part["type"] == "diff")
}

pub(super) fn output(update: &Value) -> String {
    let raw = &update["rawOutput"];
    let parts = list(&update["content"]).iter().filter_map(|part| part["content"]["text"].as_str());
    match parts.collect::<Vec<_>>() {
        parts if parts.is_empty() => [raw, &raw["message"], &raw["error"]]
            .into_iter()
            .find_map(Value::as_str)
            .unwrap_or_default()
            .into(),
        parts => parts.join("\n"),
    }
}
