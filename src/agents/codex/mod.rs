//! Codex, through `codex app-server` or in its own interface. Hooks are the gate in both.

mod checks;
mod gate;
mod launch;
mod server;
#[cfg(test)]
mod tests;
mod tools;
mod tui;

pub(super) use self::server::{AppServer, start};
pub(super) use self::tui::{Prelude, Tui, start as start_tui};

pub(super) const PROJECT_FILES: &[&str] = &[".codex"];

const COMPACTED: &str = "The conversation was compacted.";
