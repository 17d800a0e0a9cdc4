//! Claude Code: over its stream-JSON protocol, and in its own interface.

mod gate;
mod keys;
mod launch;
mod mcp;
mod narrator;
mod offers;
mod stream;
mod tasks;
#[cfg(test)]
mod tests;
mod tools;
mod tui;

pub(super) use self::launch::{start, start_tui};
pub(super) use self::stream::Claude;
pub(super) use self::tui::Tui;

/// The front matter of a subagent, a command or a skill can hold hooks, and a skill can be a plug-in.
pub(super) const PROJECT_FILES: &[&str] = &[
    ".claude/agents",
    ".claude/commands",
    ".claude/hooks",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/skills",
    ".mcp.json",
];
