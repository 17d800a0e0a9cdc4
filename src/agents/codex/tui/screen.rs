//! What to type into Codex's interface, and what its screen says about where keys would go.

use crate::agents::typist::pasted;
use crate::agents::{Author, Image};

/// What the title is made of, as `tui.terminal_title` takes it.
pub(super) const TITLE: [&str; 2] = ["activity", "status"];

/// `!` would run a command, `/` change a setting, and a bare path attach an image, none through the gate.
pub(super) fn defused(text: String, author: Author) -> String {
    let is_live = text.trim_start().starts_with(['!', '/']) || !text.trim().contains(char::is_whitespace);
    if is_live && author == Author::Other { format!("> {text}") } else { text }
}

pub(super) fn submitting(text: &str, images: &[Image]) -> String {
    let images: String = images.iter().map(|image| pasted(&image.path.to_string_lossy())).collect();
    // Without the space, a final `$word` opens a menu that takes the Enter.
    format!("{images}{}\r", pasted(&format!("{text} ")))
}

pub(super) fn is_ready(title: &str) -> bool {
    title.ends_with("Ready")
}

/// Whether the box for prompts is there, rather than a dialog or the box for shell commands.
pub(super) fn shows_box(title: &str, screen: &str) -> bool {
    let is_up = !title.is_empty() && !title.ends_with("Starting");
    is_up && !shows_dialog(title, screen) && screen.lines().any(|line| line.starts_with('›'))
}

/// A dialog takes the box's place at the bottom, and marks one of its numbered choices.
pub(super) fn shows_dialog(title: &str, screen: &str) -> bool {
    let marked = screen.lines().rev().find_map(|line| line.trim_start().strip_prefix(['›', '>']));
    let choice = marked.and_then(|line| line.trim_start().split_once(". "));
    title.contains("Action Required") || choice.is_some_and(|(number, _)| number.parse::<u8>().is_ok())
}

/// The complaint that is the last thing above the box, if one is.
pub(super) fn last_error(screen: &str) -> Option<String> {
    let (above_box, _) = screen.rsplit_once("\n›")?;
    let (_, error) = above_box.rsplit_once("\n■").filter(|(_, rest)| !rest.contains("\n›"))?;
    let lines = error.lines().map(str::trim).take_while(|line| !line.is_empty() && !line.starts_with('─'));
    Some(lines.collect::<Vec<_>>().join(" "))
}
