//! GitHub Copilot CLI. In both faces a plug-in that we write for the launch puts its calls to our gate.

mod acp;
mod events;
mod gate;
mod launch;
mod project;
#[cfg(test)]
mod tests;
mod todos;
mod tools;
mod tui;

pub(super) use self::acp::Copilot;
pub(super) use self::launch::{start, start_tui};
pub(super) use self::tui::Tui;

/// An agent's file can name MCP servers. Copilot also reads the hooks and plug-ins of Claude Code's settings.
pub(super) const PROJECT_FILES: &[&str] = &[
    ".github/hooks",
    ".github/extensions",
    ".github/agents",
    ".github/lsp.json",
    ".github/mcp.json",
    ".mcp.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
];
