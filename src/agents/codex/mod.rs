//! Codex, through `codex app-server` or in its own interface. Hooks are the gate in both.

mod checks;
mod gate;
mod instructions;
mod launch;
mod mcp;
mod server;
#[cfg(test)]
mod tests;
mod tools;
mod tui;

pub(super) use self::mcp::become_server;
pub(super) use self::server::{AppServer, start};
pub(super) use self::tui::{Prelude, Tui, start as start_tui};

/// A subagent's role is a layer of settings, and `hooks` is where hooks' scripts usually lie.
pub(super) const PROJECT_FILES: &[&str] =
    &[".codex/agents", ".codex/config.toml", ".codex/hooks", ".codex/hooks.json", ".codex/rules"];
