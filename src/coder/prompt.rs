//! What the model is told before the conversation. It stays the same all along, so that it can be cached.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use genai::chat::{ChatMessage, ChatRole};

use crate::agents::repository;
use crate::model::text;
use crate::policy::{Gate, Place};
use crate::sys::files;

const MANNER: &str = include_str!("prompt.md");
const NOTES_BYTES: usize = 32 * 1024;
pub const SUBAGENT: &str = "You are a subagent. Another agent has given you the task below, and sees only your last message: make that a complete report.";
pub const PLANNING: &str = "[Plan mode is on. Change nothing: study the task with tools that only read, then call present_plan with your plan.]";
pub const SUBAGENT_PLANNING: &str =
    "[Plan mode is on. Change nothing: study the task with tools that only read, then report.]";
pub const NOT_PLANNING: &str = "[Plan mode is off.]";

/// The words that told the model that plan mode is on, unless it has since been told otherwise.
pub fn planning_notice(messages: &[ChatMessage]) -> Option<&'static str> {
    let told = messages.iter().rev().filter(|message| message.role == ChatRole::User);
    let notice =
        |text| [PLANNING, SUBAGENT_PLANNING, NOT_PLANNING].into_iter().find(|notice| *notice == text);
    told.filter_map(|message| message.content.first_text())
        .find_map(notice)
        .filter(|notice| *notice != NOT_PLANNING)
}

pub fn system(folder: &Path, place: &Place, instructions: &str) -> String {
    let today = &humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string()[..10];
    let setting = format!("You are in {}, on {}. Today is {today}.", folder.display(), std::env::consts::OS);
    format!("{MANNER}\n{setting}\n\n{}{instructions}", agents_notes(folder, place))
}

/// Each `AGENTS.md` from the repository's root down to the folder.
fn agents_notes(folder: &Path, place: &Place) -> String {
    let gate = LazyCell::new(|| Gate::at(place));
    let read = |file: PathBuf| {
        let notes = text::abridged(files::read_text(&file).ok()??.trim(), NOTES_BYTES);
        Some(format!("<notes file={file:?}>\n{notes}\n</notes>\n\n"))
    };
    let files = repository::notes(folder, "AGENTS.md").into_iter().rev();
    files.filter(|file| gate.forbids_reading(file).is_none()).filter_map(read).collect()
}
