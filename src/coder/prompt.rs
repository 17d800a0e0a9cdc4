//! What the model is told before the conversation. It stays the same all along, so that it can be cached.

use std::path::Path;

use genai::chat::{ChatMessage, ChatRole};

use crate::model::text;
use crate::sys::files;

const MANNER: &str = include_str!("prompt.md");
const NOTES_BYTES: usize = 32 * 1024;
pub const SUBAGENT: &str = "You are a subagent. Another agent has given you the task below, and sees only your last message: make that a complete report.";
pub const PLANNING: &str = "[Plan mode is on. Change nothing: study the task with tools that only read, then call present_plan with your plan.]";
pub const NOT_PLANNING: &str = "[Plan mode is off.]";

/// Whether the model was last told that plan mode is on.
pub fn is_planning(messages: &[ChatMessage]) -> bool {
    let told = messages.iter().filter(|message| message.role == ChatRole::User);
    let mut texts = told.filter_map(|message| message.content.first_text());
    texts.rfind(|text| [PLANNING, NOT_PLANNING].contains(text)) == Some(PLANNING)
}

pub fn system(folder: &Path, instructions: &str) -> String {
    let today = &humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string()[..10];
    let setting = format!("You are in {}, on {}. Today is {today}.", folder.display(), std::env::consts::OS);
    format!("{MANNER}\n{setting}\n\n{}{instructions}", agents_notes(folder))
}

/// Each `AGENTS.md` from the repository's root down to the folder.
fn agents_notes(folder: &Path) -> String {
    let root = folder.ancestors().find(|each| each.join(".git").exists()).unwrap_or(folder);
    let read = |each: &Path| {
        // A link could lead to a file that the gate would not give out.
        let real = each
            .join("AGENTS.md")
            .canonicalize()
            .ok()
            .filter(|real| real.starts_with(root) && real.extension().is_some_and(|kind| kind == "md"))?;
        let notes = text::abridged(files::read_text(&real).ok()??.trim(), NOTES_BYTES);
        Some(format!("<notes file={:?}>\n{notes}\n</notes>\n\n", each.join("AGENTS.md")))
    };
    let mut notes: Vec<_> =
        folder.ancestors().take_while(|each| each.starts_with(root)).filter_map(read).collect();
    notes.reverse();
    notes.concat()
}
