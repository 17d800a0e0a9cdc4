//! The agents that VCode can run. A driver turns its vendor's wire into [`Update`]s and our [`Op`]s
//! into its wire. Drivers touch no pipe, and nothing outside this module names a vendor.

mod acp;
pub mod builtin;
mod catalog;
pub mod checkup;
mod claude;
mod codex;
mod copilot;
mod driver;
mod gemini;
pub mod instructions;
pub mod mcp_client;
mod mcp_scripts;
mod opencode;
mod patch;
pub mod prelude;
mod presets;
mod record;
pub mod repository;
mod rpc;
mod terminal;
mod todos;
mod typist;
mod verdicts;
pub mod wire;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::catalog::{Agent, Catalog};
pub use self::driver::{Answer, Author, Driver, Hook, Image, Op, Output, Sign, Update};
pub use self::presets::{PROJECT_FILES, SETTINGS_NAMES};
use crate::keeper::Program;
use crate::model::{McpServers, Mode};

/// How long a vendor is told to wait for our hook, and so how long a card may stay open.
pub const HOOK_SECONDS: u64 = 86_400;

/// How one run of an agent begins.
pub struct Launch<'a> {
    pub folder: &'a Path,
    /// The project's folder that holds it, and whose rules apply.
    pub root: &'a Path,
    pub project_folders: &'a [PathBuf],
    pub instructions: String,
    pub model: Option<&'a str>,
    pub effort: Option<&'a str>,
    pub mode: Mode,
    pub mcp_servers: &'a McpServers,
    /// The user trusts all of the repository's [`PROJECT_FILES`], so the agent may load its own.
    pub is_trusted: bool,
    /// The vendor's id of the conversation to resume.
    pub resume: Option<&'a str>,
    /// It must start no turn by itself, and its commands may wait for hours.
    pub is_commander: bool,
    /// This program, whose `__hook` command passes a vendor's hook to [`Driver::hook`].
    pub vcode: &'a Path,
    /// A private folder for this tab's [`Startup::files`].
    pub files: &'a Path,
    /// The folder of [`Startup::needs_mailbox`].
    pub mailbox: &'a Path,
    /// The folder for pictures, which its commands must be able to write.
    pub shots: &'a Path,
    /// `VCODE_HOME`, for agents that may keep it from their commands.
    pub home: &'a Path,
}

impl Launch<'_> {
    /// The shell line that passes a vendor's hook to [`Driver::hook`].
    fn hook_command(&self) -> String {
        format!("{} __hook", wire::quoted(&self.vcode.to_string_lossy()))
    }
}

#[cfg(test)]
impl Launch<'_> {
    pub fn sample() -> Self {
        let files = Path::new("/files");
        Self {
            folder: Path::new("/p"),
            root: Path::new("/p"),
            project_folders: &[],
            instructions: String::new(),
            model: None,
            effort: None,
            mode: Mode::Ask,
            mcp_servers: const { &McpServers::new() },
            is_trusted: false,
            resume: None,
            is_commander: false,
            vcode: Path::new("/bin/v-code"),
            files,
            mailbox: files,
            shots: files,
            home: files,
        }
    }
}

/// What a driver wants done to start its agent.
#[derive(Debug, Default)]
pub struct Startup {
    /// It comes with the agent's command, folder and VCode's variables, for the driver to add to.
    pub program: Program,
    /// Written before it starts.
    pub files: Vec<(PathBuf, String)>,
    /// Its commands cannot open sockets, so `v-code` goes through a folder that its sandbox lets it write.
    pub needs_mailbox: bool,
    pub output: Output,
    /// Why the agent must not be started at all.
    pub refusal: Option<String>,
}

type Start = fn(&Launch<'_>, &mut Startup) -> Session;

/// A driver's state for one process. It is stored with the events, so a new server picks it up.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Session {
    Claude(Box<claude::Claude>),
    Opencode(Box<acp::Acp<opencode::Opencode>>),
    OpencodeTui(Box<opencode::Tui>),
    Copilot(Box<acp::Acp<copilot::Copilot>>),
    CopilotTui(Box<copilot::Tui>),
    Gemini(Box<acp::Acp<gemini::Gemini>>),
    GeminiTui(Box<gemini::Tui>),
    Cursor(Box<acp::Acp<acp::cursor::Cursor>>),
    Acp(Box<acp::Acp<acp::Unknown>>),
    ClaudeTui(Box<claude::Tui>),
    Codex(Box<codex::AppServer>),
    CodexTui(Box<codex::Tui>),
    Terminal(Box<terminal::Plain>),
    Builtin(Box<builtin::Builtin>),
}

impl Session {
    pub fn driver(&mut self) -> &mut dyn Driver {
        match self {
            Self::Claude(driver) => &mut **driver,
            Self::Opencode(driver) => &mut **driver,
            Self::OpencodeTui(driver) => &mut **driver,
            Self::Copilot(driver) => &mut **driver,
            Self::CopilotTui(driver) => &mut **driver,
            Self::Gemini(driver) => &mut **driver,
            Self::GeminiTui(driver) => &mut **driver,
            Self::Cursor(driver) => &mut **driver,
            Self::Acp(driver) => &mut **driver,
            Self::ClaudeTui(driver) => &mut **driver,
            Self::Codex(driver) => &mut **driver,
            Self::CodexTui(driver) => &mut **driver,
            Self::Terminal(driver) => &mut **driver,
            Self::Builtin(driver) => &mut **driver,
        }
    }
}
