//! GitHub Copilot CLI. In both faces a plug-in that we write for the launch puts its calls to our gate.

mod acp;
mod events;
mod gate;
mod launch;
#[cfg(test)]
mod tests;
mod tools;
mod tui;

pub(super) use self::acp::Copilot;
pub(super) use self::launch::{start, start_tui};
pub(super) use self::tui::Tui;

pub(super) const PROJECT_FILES: &[&str] =
    &[".github/hooks", ".github/extensions", ".github/mcp.json", ".github/copilot"];
