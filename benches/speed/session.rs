//! One contestant, freshly started in a scratch home, and what a user can do with it.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, ensure};
use portable_pty::CommandBuilder;
use tempfile::TempDir;

use crate::agent;
use crate::contestants::{Contestant, Load, Multiplexer, SHELL};
use crate::processes::{self, Processes};
use crate::terminal::Terminal;
use crate::trial::ms;

/// Narrow characters that nothing else prints. Each is used once, so that no redraw passes for news.
const MARKERS: RangeInclusive<char> = '\u{1403}'..='\u{166c}';
const FIRST_PROMPT: char = '\u{1402}';
const PATIENCE: Duration = Duration::from_secs(30);
/// An echo that takes longer counts as endless.
pub const LONGEST_ECHO: Duration = Duration::from_secs(10);
/// Keys that come closer together can pass for a paste.
const BETWEEN_KEYS: Duration = Duration::from_millis(50);
pub const BETWEEN_CALLS: Duration = Duration::from_millis(2);
const PROJECT: &str = "project";

pub struct Session<'a> {
    contestant: &'a dyn Contestant,
    pub terminal: Terminal,
    /// From the start of the program to its shell's first prompt.
    start_up: Duration,
    markers: RangeInclusive<char>,
    home: TempDir,
}

impl<'a> Session<'a> {
    pub fn start(contestant: &'a dyn Contestant) -> anyhow::Result<Self> {
        let home = tempfile::tempdir()?;
        fs::create_dir(home.path().join(PROJECT))?;
        set_prompt(home.path(), FIRST_PROMPT)?;
        if let Some((name, text)) = contestant.config() {
            let path = home.path().join(name);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, text)?;
        }
        let terminal = open(contestant.program(), contestant.start(), home.path())?;
        let mut session = Self { contestant, terminal, start_up: Duration::ZERO, markers: MARKERS, home };
        session.expect(FIRST_PROMPT)?;
        session.start_up = session.terminal.opened.elapsed();
        session.terminal.await_quiet()?;
        Ok(session)
    }

    /// Ends it, and times a new one to its first prompt.
    pub fn start_afresh(&mut self) -> anyhow::Result<Duration> {
        processes::end_all();
        Ok(Self::start(self.contestant)?.start_up)
    }

    /// The one of two sizes that this contestant is to bear.
    pub fn load(&self, light: usize, heavy: usize) -> usize {
        if self.contestant.load() == Load::Heavy { heavy } else { light }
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
        // A prompt of its own, since an old one may be drawn again.
        let prompt = self.marker()?;
        set_prompt(self.home.path(), prompt)?;
        let (last, first) = keys(self.multiplexer()?).split_last().context("it has no such key")?;
        first.iter().try_for_each(|key| self.type_in(key))?;
        self.terminal.send(last)?;
        self.expect(prompt).context("opening a shell")?;
        self.terminal.await_quiet()
    }

    /// Runs a command in the shell. Returns the time from Enter to its end, and the marker left there.
    pub fn run(&mut self, command: &str) -> anyhow::Result<(Duration, char)> {
        let marker = self.marker()?;
        self.type_in(&format!("{command}; printf '\\u{:x}\\n'", u32::from(marker)))?;
        let entered = Instant::now();
        self.terminal.send("\r")?;
        self.expect(marker).with_context(|| format!("running `{command}`"))?;
        Ok((entered.elapsed(), marker))
    }

    /// Times from `act` until `marker` is drawn, and lets the drawing end.
    pub fn time(
        &mut self,
        marker: char,
        act: impl FnOnce(&mut Terminal) -> anyhow::Result<()>,
    ) -> anyhow::Result<Duration> {
        let began = Instant::now();
        act(&mut self.terminal)?;
        self.expect(marker)?;
        let took = began.elapsed();
        self.terminal.await_quiet()?;
        Ok(took)
    }

    /// Times each key's echo in ms. The intervals are uneven, so as not to fall in step with anybody's frames.
    pub fn echoes(&mut self, keys: usize) -> anyhow::Result<Vec<f64>> {
        let (mut random, mut times) = (fastrand::Rng::with_seed(1), vec![f64::INFINITY; keys]);
        for time in &mut times {
            let (key, pressed) = (self.marker()?, Instant::now());
            self.terminal.send(&key.to_string())?;
            if !self.terminal.sees(key, LONGEST_ECHO)? {
                break;
            }
            *time = ms(pressed.elapsed());
            self.terminal.watch(Duration::from_micros(random.u64(10_000..30_000)))?;
        }
        Ok(times)
    }

    /// Detaches, and times a new client until it has drawn `marker`.
    pub fn reattach(&mut self, marker: char) -> anyhow::Result<Duration> {
        self.press(|keys| keys.detach)?;
        self.terminal.await_quiet()?;
        self.terminal = open(self.contestant.program(), self.multiplexer()?.attach, self.home.path())?;
        self.expect(marker).context("attaching")?;
        let took = self.terminal.opened.elapsed();
        self.terminal.await_quiet()?;
        Ok(took)
    }

    pub fn list_tabs(&mut self) -> anyhow::Result<Duration> {
        self.time_call(self.multiplexer()?.list_tabs)
    }

    pub fn calls_from_a_tab(&self) -> anyhow::Result<[String; 3]> {
        let list =
            format!("'{}' {}", self.contestant.program().display(), self.multiplexer()?.list_tabs.join(" "));
        Ok(self
            .contestant
            .calls_from_a_tab()
            .map_or(["true".into(), list.clone(), list], |own| own.map(Into::into)))
    }

    pub fn time_call(&mut self, args: &[&str]) -> anyhow::Result<Duration> {
        let called = Instant::now();
        self.output(args)?;
        let took = called.elapsed();
        self.terminal.watch(BETWEEN_CALLS)?;
        Ok(took)
    }

    /// Runs the contestant's program from outside, and returns what it printed.
    pub fn call(&mut self, args: &[&str]) -> anyhow::Result<String> {
        let printed = self.output(args)?;
        self.terminal.watch(BETWEEN_CALLS)?;
        Ok(String::from_utf8_lossy(&printed).trim().into())
    }

    fn output(&self, args: &[&str]) -> anyhow::Result<Vec<u8>> {
        let mut command = Command::new(self.contestant.program());
        command.args(args).current_dir(self.home.path().join(PROJECT));
        let output = command.env_clear().envs(environment(self.home.path())).output()?;
        ensure!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(output.stdout)
    }

    pub fn agents_report(&mut self) -> anyhow::Result<String> {
        let (path, began) = (self.home.path().join(agent::REPORT), Instant::now());
        while !path.exists() && began.elapsed() < PATIENCE {
            self.terminal.watch(BETWEEN_KEYS)?;
        }
        let report = fs::read_to_string(&path).context("the agent made no report")?;
        fs::remove_file(path)?;
        Ok(report)
    }

    fn multiplexer(&self) -> anyhow::Result<&'static Multiplexer> {
        self.contestant.multiplexer().context("it has no tabs")
    }

    pub fn marker(&mut self) -> anyhow::Result<char> {
        self.markers.next().context("the markers have run out")
    }

    pub fn expect(&mut self, marker: char) -> anyhow::Result<()> {
        ensure!(self.terminal.sees(marker, PATIENCE)?, "nothing showed in {PATIENCE:?}");
        Ok(())
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        processes::end_all();
    }
}

/// For the shells that start from now on.
fn set_prompt(home: &Path, prompt: char) -> io::Result<()> {
    [".bashrc", ".bash_profile"]
        .iter()
        .try_for_each(|name| fs::write(home.join(name), format!("PS1='{prompt} '\n")))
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
