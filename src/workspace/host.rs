//! The machine that the workspace runs on, and what its children are told about it.

use std::path::PathBuf;
use std::time::Instant;

use super::{Signals, Tab};
use crate::agents::Catalog;
use crate::api::env;
use crate::config::{Config, Credentials, Paths, Provider};
use crate::keeper::{Link, Program};
use crate::model::{Face, random_hex};
use crate::sys::binary::Binary;

pub(super) const OUTDATED: &str =
    "A new VCode is installed. `vcode server restart` loads it, and your tabs run on.";

/// Variables that describe the terminal in which the server happened to be started.
const OUTER_TERMINAL: &[&str] =
    &["TMUX", "TMUX_PANE", "STY", "ZELLIJ", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES"];

/// What the user has set up: their files, and the agents that they have installed.
pub struct Setup {
    pub config: Config,
    pub agents: Catalog,
    pub(super) read_at: Instant,
}

impl Setup {
    pub fn load(paths: &Paths) -> Self {
        let read_at = Instant::now();
        let mut config = Config::load(paths);
        let has_provider =
            !Provider::ready(&config.settings, &Credentials::load(paths).unwrap_or_default()).is_empty();
        Self {
            agents: Catalog::new(&config.settings.agents, &mut config.problems)
                .with_builtin_found(has_provider),
            config,
            read_at,
        }
    }
}

pub struct Host {
    pub agents: Catalog,
    pub paths: Paths,
    pub binary: Binary,
    /// Another binary has been installed in the place of the one that runs.
    pub is_outdated: bool,
    pub box_name: String,
    pub(super) box_id: String,
    pub(super) config: Config,
    pub(super) config_read_at: Instant,
    pub(super) api_url: String,
    pub(super) keeper: Link,
    pub(super) signals: Signals,
}

impl Host {
    pub fn new(paths: Paths, binary: Binary, api_port: u16, keeper: Link, signals: Signals) -> Self {
        let system = rustix::system::uname();
        let Setup { config, agents, read_at } = Setup::load(&paths);
        Self {
            config,
            agents,
            box_name: system.nodename().to_string_lossy().split('.').next().unwrap_or_default().into(),
            binary,
            config_read_at: read_at,
            is_outdated: false,
            box_id: random_hex::<4>(),
            api_url: format!("http://127.0.0.1:{api_port}/api"),
            paths,
            keeper,
            signals,
        }
    }

    /// None is installed or named in the settings, and our own has no provider.
    pub fn has_no_agent(&self) -> bool {
        self.agents.installed().next().is_none() && self.config.settings.agent.is_none()
    }

    pub(super) fn shell(&self) -> Result<PathBuf, String> {
        let from_env = || std::env::var_os("SHELL").filter(|shell| !shell.is_empty()).map(PathBuf::from);
        let shell = self.config.settings.shell.clone().or_else(from_env).unwrap_or_else(|| "/bin/sh".into());
        which::which_global(&shell).map_err(|_| {
            format!(
                "cannot run the shell {}; set `shell` in {}",
                shell.display(),
                self.paths.config().display()
            )
        })
    }

    /// All but the command of a shell, a `!` line or an editor, which act with the user's rights.
    pub(super) fn users_program(&self, tab: &Tab) -> Program {
        self.program(tab, &tab.user_token, Face::Terminal)
    }

    /// All but the command of the tab's agent.
    pub(super) fn agent_program(&self, tab: &Tab, face: Face) -> Program {
        self.program(tab, &tab.agent_token, face)
    }

    /// Tells a program which tab it is in, and how to reach us.
    fn program(&self, tab: &Tab, token: &str, face: Face) -> Program {
        let mut program = Program { folder: tab.folder.clone(), ..Program::default() };
        let mut path = self.paths.bin().into_os_string();
        path.push(":");
        path.push(std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()));
        program.set_env("PATH", path);
        program.set_env("SSH_AUTH_SOCK", self.paths.ssh_agent());
        program.set_env("PWD", &tab.folder);
        for (name, value) in
            [(env::THREAD, tab.id.to_string().as_str()), (env::API, &self.api_url), (env::TOKEN, token)]
        {
            program.set_env(name, value);
            // The names that skills written for VCode's forerunner read.
            program.set_env(&name.replace("VCODE", "PORTAL"), value);
        }
        if face == Face::Terminal {
            program.set_env("TERM", crate::term::term_name());
        }
        program.env.extend(OUTER_TERMINAL.iter().map(|name| (name.to_string(), None)));
        program
    }
}
