//! The agents that VCode knows of itself, and where they keep their settings.

use super::{Start, acp, builtin, claude, codex, copilot, gemini, opencode, terminal};

/// Where agents keep their permissions, hooks and plug-ins, in a repository or a home folder.
pub const SETTINGS_NAMES: &[&str] = &[
    ".agents",
    ".claude",
    ".claude.json",
    ".codex",
    ".copilot",
    ".cursor",
    ".devin",
    ".gemini",
    ".github/copilot",
    ".github/extensions",
    ".github/hooks",
    ".github/mcp.json",
    ".mcp.json",
    ".opencode",
    "opencode.json",
    "opencode.jsonc",
];

/// For each vendor, the files and folders from which it takes a repository's hooks, plug-ins, permissions
/// and MCP servers.
pub const PROJECT_FILES: &[&[&str]] = &[
    claude::PROJECT_FILES,
    codex::PROJECT_FILES,
    opencode::PROJECT_FILES,
    copilot::PROJECT_FILES,
    gemini::PROJECT_FILES,
];

/// One way to run an agent.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub start: Start,
    /// Every action passes our gate. If not, the tab says so and ranks as `full`.
    pub gated: bool,
}

const fn gated(start: Start) -> Option<Way> {
    Some(Way { start, gated: true })
}

pub(super) const fn ungated(start: Start) -> Option<Way> {
    Some(Way { start, gated: false })
}

#[derive(Default)]
pub(super) struct Preset {
    pub name: &'static str,
    pub label: &'static str,
    pub command: &'static str,
    pub install: &'static str,
    pub transcript: Option<Way>,
    pub terminal: Option<Way>,
}

/// In the order in which a default is looked for.
pub(super) const PRESETS: &[Preset] = &[
    Preset {
        name: "claude",
        label: "Claude",
        command: "claude",
        install: "npm install -g @anthropic-ai/claude-code",
        transcript: gated(claude::start),
        terminal: gated(claude::start_tui),
    },
    Preset {
        name: "codex",
        label: "Codex",
        command: "codex",
        install: "npm install -g @openai/codex",
        transcript: gated(codex::start),
        terminal: gated(codex::start_tui),
    },
    Preset {
        name: "opencode",
        label: "opencode",
        command: "opencode",
        install: "npm install -g opencode-ai",
        transcript: gated(opencode::start),
        terminal: gated(opencode::start_tui),
    },
    Preset {
        name: "copilot",
        label: "Copilot",
        command: "copilot",
        install: "npm install -g @github/copilot",
        transcript: gated(copilot::start),
        terminal: gated(copilot::start_tui),
    },
    Preset {
        name: "gemini",
        label: "Gemini",
        command: "gemini",
        install: "npm install -g @google/gemini-cli",
        transcript: gated(gemini::start),
        terminal: ungated(gemini::start_tui),
    },
    Preset {
        name: "cursor",
        label: "Cursor",
        command: "cursor-agent acp",
        install: "",
        transcript: ungated(acp::cursor::start),
        terminal: None,
    },
    Preset {
        name: "devin",
        label: "Devin",
        command: "devin acp",
        install: "",
        transcript: ungated(acp::start),
        terminal: None,
    },
    Preset {
        name: "muse",
        label: "Muse",
        command: "muse",
        install: "",
        transcript: None,
        terminal: ungated(terminal::start_instructed),
    },
    Preset {
        name: builtin::NAME,
        label: "VCode",
        command: "vcode",
        install: "vcode login",
        transcript: gated(builtin::start),
        terminal: None,
    },
];
