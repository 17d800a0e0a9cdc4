//! What to type into Claude's own interface, and what its screen says about where keys would go.

use crate::agents::typist::pasted;
use crate::agents::{Author, Image};

/// Ctrl+S puts a draft aside, and Claude brings it back once the next prompt is in.
pub(super) const STASH: &str = "\x13";

/// A longer paste, or one of several lines, would reach the model wrapped in tags.
const PASTE_CHARS: usize = 500;

/// `@path` would read a file and `!` run a command, neither through the gate.
pub(super) fn defused(text: &str, author: Author) -> String {
    if author == Author::User {
        return text.into();
    }
    let mut defused = String::from(if text.trim_start().starts_with(['!', '/']) { "\\" } else { "" });
    for next in text.chars() {
        if next == '@' && !defused.ends_with(|last: char| last.is_ascii_graphic()) {
            defused.push('\\');
        }
        defused.push(next);
    }
    defused
}

pub(super) fn submitting(text: &str, images: &[Image]) -> String {
    let mentions: String = images.iter().map(|image| format!("\n@\"{}\"", image.path.display())).collect();
    // The space closes any menu of completions, and keeps a final backslash from escaping the Enter.
    let prompt = format!("{}{mentions} ", text.trim_end());
    let mut keys = String::new();
    // Claude takes a paste that ends like an image's name for a dropped file, and loses its words.
    for piece in prompt.split_inclusive(['\n', '.']) {
        let piece: Vec<_> = piece.chars().collect();
        keys.extend(piece.chunks(PASTE_CHARS).map(|part| pasted(&String::from_iter(part))));
    }
    keys + "\r"
}

/// The first line in the box for prompts. A dialog, or the box for shell commands, takes its place.
fn box_line(screen: &str) -> Option<&str> {
    let mut pairs = screen.lines().zip(screen.lines().skip(1));
    pairs.find_map(|(above, line)| line.strip_prefix('❯').filter(|_| above.starts_with('─')))
}

pub(super) fn shows_box(screen: &str) -> bool {
    box_line(screen).is_some()
}

pub(super) fn shows_draft(screen: &str) -> bool {
    box_line(screen).is_some_and(|line| !line.trim().is_empty())
}

pub(super) fn shows_dialog(screen: &str) -> bool {
    !shows_box(screen) && ["❯", "Enter to", "Esc to"].iter().any(|mark| screen.contains(mark))
}
