//! Claude Code: over its stream-JSON protocol, and in its own interface.

mod gate;
mod keys;
mod launch;
mod narrator;
mod offers;
mod stream;
#[cfg(test)]
mod tests;
mod tools;
mod tui;

pub(super) use self::launch::{start, start_tui};
pub(super) use self::stream::Claude;
pub(super) use self::tui::Tui;

pub(super) const PROJECT_FILES: &[&str] =
    &[".claude/settings.json", ".claude/settings.local.json", ".mcp.json"];

const COMPACTED: &str = "The conversation was compacted.";
