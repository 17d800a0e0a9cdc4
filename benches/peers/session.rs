//! One contestant, freshly started in a scratch home, and what a user can do with it.

use std::ffi::OsStr;
use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use portable_pty::CommandBuilder;
use tempfile::TempDir;

use crate::contestants::{Contestant, Multiplexer, SHELL};
use crate::processes::{self, Processes};
use crate::terminal::Terminal;

/// Narrow characters that nothing else prints. Each is used once, so that no redraw passes for news.
const MARKERS: RangeInclusive<char> = '\u{1402}'..='\u{166c}';
const PROMPT: char = '\u{1401}';
const PATIENCE: Duration = Duration::from_secs(60);
/// An echo that takes longer counts as endless.
pub const LONGEST_ECHO: Duration = Duration::from_secs(10);
/// Keys that come closer together can pass for a paste.
const BETWEEN_KEYS: Duration = Duration::from_millis(50);
const NEW_PANE: Duration = Duration::from_millis(300);
const PROJECT: &str = "project";

pub struct Session<'a> {
    contestant: &'a dyn Contestant,
    pub terminal: Terminal,
    /// From the start of the program to its shell's first prompt.
    pub start_up: Duration,
    markers: RangeInclusive<char>,
    home: TempDir,
}

impl<'a> Session<'a> {
    pub fn start(contestant: &'a dyn Contestant) -> anyhow::Result<Self> {
        let home = tempfile::tempdir()?;
        fs::create_dir(home.path().join(PROJECT))?;
        let prompt = format!("PS1='{PROMPT} '\n");
        let profiles = [".bashrc", ".bash_profile"].map(|name| (name, prompt.as_str()));
        for (name, text) in profiles.into_iter().chain(contestant.config()) {
            let path = home.path().join(name);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, text)?;
        }
        let terminal = open(contestant.program(), contestant.start(), home.path())?;
        let mut session = Self { contestant, terminal, start_up: Duration::ZERO, markers: MARKERS, home };
        session.expect(PROMPT)?;
        session.start_up = session.terminal.opened.elapsed();
        session.terminal.await_quiet()?;
        Ok(session)
    }

    pub fn is_bare(&self) -> bool {
        self.contestant.multiplexer().is_none()
    }

    pub fn processes(&self) -> anyhow::Result<Processes> {
        Ok(Processes::of(self.contestant.program())?)
    }

    pub fn press(&mut self, keys: fn(&Multiplexer) -> &[&str]) -> anyhow::Result<()> {
        keys(self.multiplexer()?).iter().try_for_each(|key| self.type_in(key))
    }

    pub fn type_in(&mut self, text: &str) -> anyhow::Result<()> {
        self.terminal.send(text)?;
        self.terminal.watch(BETWEEN_KEYS)
    }

    /// Opens a tab or a pane, and waits for its shell.
    pub fn open_shell(&mut self, keys: fn(&Multiplexer) -> &[&str]) -> anyhow::Result<()> {
        self.press(keys)?;
        // What is typed before the pane exists may be lost, and a prompt may be an old one redrawn.
        self.terminal.watch(NEW_PANE)?;
        self.terminal.await_quiet()
    }

    /// Runs a command in the shell. Returns the time from Enter to its end, and the marker left there.
    pub fn run(&mut self, command: &str) -> anyhow::Result<(Duration, char)> {
        let marker = self.marker()?;
        self.type_in(&format!("{command}; printf '\\u{:x}\\n'", u32::from(marker)))?;
        let entered = Instant::now();
        self.terminal.send("\r")?;
        self.expect(marker)?;
        Ok((entered.elapsed(), marker))
    }

    /// Types one key at the prompt, and times its echo.
    pub fn echo(&mut self) -> anyhow::Result<Option<Duration>> {
        let (key, pressed) = (self.marker()?, Instant::now());
        self.terminal.send(&key.to_string())?;
        Ok(self.terminal.sees(key, LONGEST_ECHO)?.then(|| pressed.elapsed()))
    }

    /// Detaches, and times a new client until it has drawn `marker`.
    pub fn reattach(&mut self, marker: char) -> anyhow::Result<Duration> {
        self.press(|keys| keys.detach)?;
        self.terminal.await_quiet()?;
        self.terminal = open(self.contestant.program(), self.multiplexer()?.attach, self.home.path())?;
        self.expect(marker)?;
        let took = self.terminal.opened.elapsed();
        self.terminal.await_quiet()?;
        Ok(took)
    }

    pub fn list_tabs(&mut self) -> anyhow::Result<Duration> {
        let mut command = Command::new(self.contestant.program());
        command.args(self.multiplexer()?.list_tabs).env_clear().envs(environment(self.home.path()));
        let called = Instant::now();
        let output = command.output()?;
        let took = called.elapsed();
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self.terminal.watch(Duration::from_millis(2))?;
        Ok(took)
    }

    fn multiplexer(&self) -> anyhow::Result<&'static Multiplexer> {
        self.contestant.multiplexer().context("it has no tabs")
    }

    fn marker(&mut self) -> anyhow::Result<char> {
        self.markers.next().context("the markers have run out")
    }

    fn expect(&mut self, marker: char) -> anyhow::Result<()> {
        ensure!(self.terminal.sees(marker, PATIENCE)?, "nothing showed in {PATIENCE:?}");
        Ok(())
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        processes::end_all();
    }
}

fn open(program: &Path, args: &[&str], home: &Path) -> anyhow::Result<Terminal> {
    let mut command = CommandBuilder::new(program);
    command.args(args);
    command.cwd(home.join(PROJECT));
    command.env_clear();
    environment(home).for_each(|(name, value)| command.env(name, value));
    Terminal::open(command)
}

/// All that a contestant inherits. Its state and its socket are in the scratch home.
fn environment(home: &Path) -> impl Iterator<Item = (&str, &OsStr)> {
    let fixed =
        [("PATH", "/usr/bin:/bin"), ("SHELL", SHELL), ("TERM", "xterm-256color"), ("LANG", "C.UTF-8")];
    let folders = ["HOME", "TMPDIR", "TMUX_TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, home.as_os_str()));
    fixed.map(|(name, value)| (name, OsStr::new(value))).into_iter().chain(folders)
}
