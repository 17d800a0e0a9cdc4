//! A scratch home with a git folder in it, and an environment that leads nowhere else.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs, thread};

use serde_json::Value;
use tempfile::TempDir;

use super::{Process, Ran, Running, Tab, Terminal, Text, Words, found};
use crate::model::ScriptedModel;

/// `PATH` holds links to these alone, so that no agent of the developer's is ever found.
const TOOLS: &[&str] = &["cat", "env", "ls", "mkdir", "rm", "seq", "sh", "sleep", "stty", "touch"];

/// An agent, and how to point it at the scripted model.
pub struct Agent {
    /// What `--agent` takes.
    pub name: &'static str,
    pub install: fn(&mut Devbox),
}

/// A script that misbehaves on demand, and needs no model.
pub const FAKE: Agent = Agent {
    name: "claude",
    install: |devbox| {
        devbox.link("claude", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vcode/rig/fake_claude.sh"))
    },
};

pub struct Devbox {
    pub model: ScriptedModel,
    env: BTreeMap<&'static str, OsString>,
    root: PathBuf,
    _scratch: TempDir,
}

/// A file whose appearance lets a scripted turn go on: `%% await {latch}`.
pub struct Latch(PathBuf);

impl Devbox {
    /// One with no agent. Commands start in `~/site`, which is a git folder.
    pub fn new() -> Self {
        Self::within(std::env::temp_dir())
    }

    pub fn within(parent: impl AsRef<Path>) -> Self {
        let scratch = TempDir::with_prefix_in("vcode-", parent).unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let env = BTreeMap::from([
            ("HOME", root.join("home").into()),
            ("PATH", root.join("bin").into()),
            ("TMPDIR", root.join("tmp").into()),
            ("VCODE_HOME", root.join("home/.vcode").into()),
            ("SHELL", "/bin/sh".into()),
            ("PS1", "sh> ".into()),
            ("TERM", "xterm-256color".into()),
            ("COLORTERM", "truecolor".into()),
            ("LANG", "C.UTF-8".into()),
        ]);
        for folder in ["bin", "tmp", "home/site/.git/objects", "home/site/.git/refs"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        let devbox = Self { model: ScriptedModel::start(), env, root, _scratch: scratch };
        devbox.write(".git/HEAD", "ref: refs/heads/main\n");
        devbox.link("vcode", env!("CARGO_BIN_EXE_vcode"));
        devbox.add_tools(TOOLS);
        devbox
    }

    pub fn with(agent: &Agent) -> Self {
        let mut devbox = Self::new();
        (agent.install)(&mut devbox);
        devbox
    }

    /// Puts the machine's own programs of these names on `PATH`.
    pub fn add_tools(&self, names: &[&str]) {
        for name in names.iter().filter(|name| !self.root.join("bin").join(name).exists()) {
            let tool = which::which(name).unwrap_or_else(|_| panic!("this test needs {name}; see .ci/run"));
            self.link(name, tool);
        }
    }

    pub fn link(&self, name: &str, program: impl AsRef<Path>) {
        symlink(program, self.root.join("bin").join(name)).unwrap();
    }

    /// Runs a shell line as the user, and returns what it printed.
    #[track_caller]
    pub fn sh(&self, line: &str) -> String {
        Running::start(&mut self.command(["sh", "-c", line])).finish().ok()
    }

    /// Commits all that `~/site` holds, on `main`.
    pub fn commit_all(&self) {
        self.add_tools(&["git"]);
        self.write("~/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        self.sh("git add -A && git commit -q --allow-empty -m Start");
    }

    /// Puts a shell script on `PATH`.
    pub fn install(&self, name: &str, script: &str) {
        // Another thread's child could inherit a file that we write, and make it too busy to run.
        let write = r#"/bin/rm -f "$0" && printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
        let mut sh = Command::new("/bin/sh");
        assert!(
            sh.args(["-c", write])
                .arg(self.root.join("bin").join(name))
                .arg(script)
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn set_env(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.env.insert(name, value.into());
    }

    pub fn unset_env(&mut self, name: &str) {
        self.env.remove(name);
    }

    pub fn env(&self) -> impl Iterator<Item = String> {
        self.env.iter().map(|(name, value)| format!("{name}={}", value.display()))
    }

    /// Paths are taken from `~/site`, unless they start with `~/`.
    pub fn path(&self, path: &str) -> PathBuf {
        match path.strip_prefix("~/") {
            Some(path) => self.root.join("home").join(path),
            None => self.root.join("home/site").join(path),
        }
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.path(path)).ok()
    }

    /// Waits for a shell to write a line to this file.
    #[track_caller]
    pub fn line_in(&self, path: &str) -> String {
        found(path, || Some(self.read(path)?.strip_suffix('\n')?.to_owned()))
    }

    #[track_caller]
    pub fn process_in(&self, pid_file: &str) -> Process {
        Process::new(self.line_in(pid_file).parse().unwrap())
    }

    pub fn latch(&self, name: &str) -> Latch {
        Latch(self.root.join("tmp").join(name))
    }

    /// The one place where the tests make a command, so that none inherits the developer's variables.
    pub fn command(&self, line: impl Words) -> Command {
        let words = line.words();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env_clear().envs(&self.env).current_dir(self.path(""));
        command
    }

    /// Starts `vcode` with no terminal.
    pub fn start(&self, args: impl Words) -> Running {
        Running::start(self.command("vcode").args(args.words()))
    }

    #[track_caller]
    pub fn vcode(&self, args: impl Words) -> Ran {
        self.start(args).finish()
    }

    #[track_caller]
    pub fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.vcode(format!("{args} --json")).ok()).unwrap()
    }

    /// Runs a program in a new terminal.
    pub fn terminal(&self, line: impl Words) -> Terminal<'_> {
        Terminal::open(self.command(line), Terminal::USUAL_SIZE)
    }

    /// Runs `vcode` in a new terminal, and waits for its screen.
    #[track_caller]
    pub fn attach(&self, args: &str) -> Terminal<'_> {
        let terminal = self.terminal(format!("vcode {args}"));
        terminal.sees("◆ VCode");
        terminal
    }

    #[track_caller]
    pub fn new_tab(&self, args: &str) -> Tab<'_> {
        self.tab(&self.vcode(format!("tab new {args}")).ok())
    }

    pub fn tab(&self, name: &str) -> Tab<'_> {
        Tab::new(self, name)
    }

    /// In the order of the strip.
    pub fn titles(&self) -> Vec<String> {
        let tabs = self.json("tab list");
        tabs.as_array().unwrap().iter().map(|tab| tab["title"].as_str().unwrap().into()).collect()
    }

    pub fn server(&self) -> Process {
        Process::new(self.json("server status")["pid"].as_i64().unwrap())
    }

    pub fn keeper(&self) -> Process {
        Process::new(self.json("server status")["keeper_pid"].as_i64().unwrap())
    }

    /// The one agent that runs: a warden's only child, once any orphans have ended.
    pub fn agent(&self) -> Process {
        let keeper = self.keeper();
        let agents = || Vec::from_iter(keeper.children().into_iter().flat_map(Process::children));
        found("exactly one agent", || <[_; 1]>::try_from(agents()).ok())[0]
    }

    /// The whole of the newest request to the model that holds this text.
    #[track_caller]
    pub fn model_heard(&self, text: &str) -> String {
        // A request for a title quotes the prompt too, and is known by the form that it demands.
        let is_turn =
            |body: &Value| ["text", "output_config"].iter().all(|field| body[field]["format"].is_null());
        let turns = || self.model.requests().into_iter().filter(is_turn);
        let newest = || turns().map(|body| body.to_string()).rfind(|body| body.contains(text));
        found(&format!("the model to hear {text:?}"), newest)
    }
}

impl Drop for Devbox {
    fn drop(&mut self) {
        let stopped = self.start("server stop").try_finish();
        Process::kill_all_installed_in(&self.root);
        let log = Path::new(&self.env["VCODE_HOME"]).join("state/server.log");
        let log = fs::read_to_string(log).unwrap_or_default();
        if thread::panicking() {
            return eprintln!("--- server log\n{log}");
        }
        // The server survives its panics, so they could otherwise go unseen.
        log.lacks("panicked");
        stopped.expect("the server did not stop").ok();
    }
}

impl Latch {
    pub fn open(&self) {
        fs::write(&self.0, "").unwrap();
    }
}

impl fmt::Display for Latch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(f)
    }
}
