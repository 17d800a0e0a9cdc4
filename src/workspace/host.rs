//! The machine that the workspace runs on, and what its children are told about it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::{Signal, Signals, Tab};
use crate::agents::Agent;
use crate::api::env;
use crate::config::{Config, Paths};
use crate::keeper::{Link, Program};
use crate::model::random_hex;

/// Variables that describe the terminal in which the server happened to be started.
const OUTER_TERMINAL: &[&str] =
    &["TMUX", "TMUX_PANE", "STY", "ZELLIJ", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES"];

/// What the user has set up: their files, and the agents that they have installed.
pub struct Setup {
    pub config: Config,
    pub installed: Vec<&'static Agent>,
}

impl Setup {
    pub fn load(paths: &Paths) -> Self {
        Self { config: Config::load(paths), installed: Agent::installed() }
    }
}

pub struct Host {
    pub installed: Vec<&'static Agent>,
    pub paths: Paths,
    pub box_name: String,
    pub(super) box_id: String,
    pub(super) config: Config,
    pub(super) api_url: String,
    pub(super) keeper: Link,
    pub(super) signals: Signals,
}

impl Host {
    pub fn new(paths: Paths, api_port: u16, keeper: Link, signals: Signals) -> Self {
        let system = rustix::system::uname();
        let Setup { config, installed } = Setup::load(&paths);
        Self {
            config,
            installed,
            box_name: system.nodename().to_string_lossy().split('.').next().unwrap_or_default().into(),
            box_id: random_hex::<4>(),
            api_url: format!("http://127.0.0.1:{api_port}/api"),
            paths,
            keeper,
            signals,
        }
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

    /// The user's shell, for a shell tab or a `!` line. It acts with the user's rights.
    pub(super) fn shell_program(&self, tab: &Tab, args: Vec<String>) -> Result<Program, String> {
        let mut program = Program { path: self.shell()?, args, folder: tab.folder.clone(), env: Vec::new() };
        program.env.push(("TERM".into(), Some(crate::term::term_name().into())));
        self.introduce(&mut program, tab, &tab.user_token);
        Ok(program)
    }

    /// Tells a program which tab it is in, and how to reach us.
    pub(super) fn introduce(&self, program: &mut Program, tab: &Tab, token: &str) {
        let mut path = self.paths.bin().into_os_string();
        path.push(":");
        path.push(std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()));
        let values: [(&str, OsString); 5] = [
            (env::THREAD, tab.id.to_string().into()),
            (env::API, self.api_url.clone().into()),
            (env::TOKEN, token.into()),
            ("PATH", path),
            ("PWD", program.folder.clone().into()),
        ];
        program.env.extend(values.map(|(name, value)| (name.into(), Some(value))));
        program.env.extend(OUTER_TERMINAL.iter().map(|name| (name.to_string(), None)));
    }
}

pub(super) fn signal_after(signals: &Signals, delay: Duration, signal: Signal) {
    let signals = signals.clone();
    tokio::task::spawn_local(async move {
        tokio::time::sleep(delay).await;
        _ = signals.send(signal);
    });
}
