//! Gemini's to-dos. Over ACP it never sends them, but its record of the session has each list as it would be shown.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::agents::wire::{list, string};
use crate::agents::{Update, record, todos};
use crate::sys::files;

/// The list as this call left it.
pub(super) fn after(call: &str, session: &str, folder: &Path) -> Option<Update> {
    let listed = |message: &Value| {
        let call = list(&message["toolCalls"]).iter().find(|each| each["id"] == call)?;
        let item = |item: &Value| json!({ "content": item["description"], "status": item["status"] });
        Some(todos::plan(&call["resultDisplay"]["todos"].as_array()?.iter().map(item).collect()))
    };
    let end = format!("-{}.jsonl", session.get(..8)?);
    let records = chats(folder)?.read_dir().ok()?.flatten();
    records
        .filter(|file| file.file_name().to_string_lossy().ends_with(&end))
        .find_map(|file| record::about(call, &file.path(), listed))
}

fn chats(folder: &Path) -> Option<PathBuf> {
    let home = std::env::var_os("GEMINI_CLI_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let settings = home.or_else(std::env::home_dir)?.join(".gemini");
    let known: Value =
        serde_json::from_str(&files::read_text(&settings.join("projects.json")).ok()??).ok()?;
    Some(settings.join("tmp").join(string(&known["projects"][folder.to_str()?])).join("chats"))
}
