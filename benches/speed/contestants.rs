//! The programs that are compared, and how each is told to do the same things.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use serde_json::json;

use crate::agent;

pub const SHELL: &str = "/bin/bash";
pub const BARE: &str = "bare PTY";
const TMUX: &str = "tmux";
const LIGHT: &str = "light";

pub trait Contestant {
    fn name(&self) -> &'static str;
    fn program(&self) -> &Path;
    /// The arguments that start it with one shell.
    fn start(&self) -> &'static [&'static str];
    /// A file in the home folder, and its text.
    fn config(&self) -> Option<(&'static str, &str)> {
        None
    }
    fn multiplexer(&self) -> Option<&'static Multiplexer>;
    /// Lines that make a plan, list the tabs and move the plan on. One that keeps no plan lists its tabs twice.
    fn calls_from_a_tab(&self) -> Option<[&'static str; 3]> {
        None
    }
    fn load(&self) -> Load {
        Load::Light
    }
    /// If not, one round of it is enough.
    fn bears_on_targets(&self) -> bool {
        true
    }
    fn heading(&self) -> String {
        let output = Command::new(self.program()).arg("-V").env_clear().output();
        let said = output.map(|output| output.stdout).unwrap_or_default();
        format!(
            "{} {}",
            self.name(),
            String::from_utf8_lossy(&said).split_whitespace().last().unwrap_or_default()
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    Light,
    Heavy,
}

/// What a bare shell cannot do: first as arguments, then as keys.
pub struct Multiplexer {
    pub attach: &'static [&'static str],
    pub list_tabs: &'static [&'static str],
    pub new_tab: &'static [&'static str],
    pub split: &'static [&'static str],
    pub other_pane: &'static [&'static str],
    pub detach: &'static [&'static str],
}

/// The columns of a table. The last is the one that is judged.
pub struct Field {
    pub contestants: Vec<Box<dyn Contestant>>,
    /// The contestant of whose figures the targets are multiples.
    pub yardstick: &'static str,
}

impl Field {
    /// Everyone who is installed.
    pub fn peers() -> anyhow::Result<Self> {
        let tmux = which::which_global("tmux")
            .context("the targets are multiples of tmux's figures; install tmux and put it on PATH")?;
        let mut contestants: Vec<Box<dyn Contestant>> = vec![Box::new(Bare), Box::new(Tmux(tmux))];
        if let Ok(zellij) = which::which_global("zellij") {
            contestants.push(Box::new(Zellij(zellij)));
        }
        contestants.push(Box::new(VCode));
        Ok(Self { contestants, yardstick: TMUX })
    }

    pub fn loads() -> anyhow::Result<Self> {
        let command = json!([std::env::current_exe()?.to_string_lossy(), agent::FLAG]);
        let config = format!("[agents.claude]\ncommand = {command}\n");
        let loaded = |load| Box::new(Loaded { load, config: config.clone() }) as _;
        Ok(Self { contestants: vec![loaded(Load::Light), loaded(Load::Heavy)], yardstick: LIGHT })
    }
}

struct Bare;

impl Contestant for Bare {
    fn name(&self) -> &'static str {
        BARE
    }

    fn program(&self) -> &Path {
        Path::new(SHELL)
    }

    fn start(&self) -> &'static [&'static str] {
        &[]
    }

    fn multiplexer(&self) -> Option<&'static Multiplexer> {
        None
    }

    fn heading(&self) -> String {
        self.name().into()
    }
}

struct Tmux(PathBuf);

const TMUX_CONTROLS: Multiplexer = Multiplexer {
    attach: &["attach"],
    list_tabs: &["list-windows"],
    new_tab: &["\x02", "c"],
    split: &["\x02", "%"],
    other_pane: &["\x02", "o"],
    detach: &["\x02", "d"],
};

impl Contestant for Tmux {
    fn name(&self) -> &'static str {
        TMUX
    }

    fn program(&self) -> &Path {
        &self.0
    }

    /// Left to itself it would start a login shell, which is slower than the others'.
    fn start(&self) -> &'static [&'static str] {
        &["new-session", SHELL, "-i"]
    }

    /// As much history as VCode keeps by default.
    fn config(&self) -> Option<(&'static str, &str)> {
        Some((".tmux.conf", "set -g history-limit 50000\n"))
    }

    fn multiplexer(&self) -> Option<&'static Multiplexer> {
        Some(&TMUX_CONTROLS)
    }
}

struct Zellij(PathBuf);

impl Contestant for Zellij {
    fn name(&self) -> &'static str {
        "zellij"
    }

    fn program(&self) -> &Path {
        &self.0
    }

    fn start(&self) -> &'static [&'static str] {
        &["--session", "bench"]
    }

    fn config(&self) -> Option<(&'static str, &str)> {
        let text = "show_startup_tips false\nshow_release_notes false\nscroll_buffer_size 50000\n";
        Some((".config/zellij/config.kdl", text))
    }

    fn multiplexer(&self) -> Option<&'static Multiplexer> {
        Some(&Multiplexer {
            attach: &["attach", "bench"],
            list_tabs: &["--session", "bench", "action", "query-tab-names"],
            new_tab: &["\x14", "n"],
            split: &["\x10", "r"],
            other_pane: &["\x1bh"],
            detach: &["\x0f", "d"],
        })
    }

    fn bears_on_targets(&self) -> bool {
        false
    }
}

struct VCode;

impl Contestant for VCode {
    fn name(&self) -> &'static str {
        "VCode"
    }

    fn program(&self) -> &Path {
        Path::new(env!("CARGO_BIN_EXE_vcode"))
    }

    fn start(&self) -> &'static [&'static str] {
        &["--shell"]
    }

    fn multiplexer(&self) -> Option<&'static Multiplexer> {
        Some(&Multiplexer { attach: &[], list_tabs: &["tab", "list"], ..TMUX_CONTROLS })
    }

    fn calls_from_a_tab(&self) -> Option<[&'static str; 3]> {
        Some(["v-code todo add 'Step '{1..100}", "v-code tab list", "v-code todo next --note 'It went well'"])
    }
}

/// VCode, with this benchmark for its agent.
struct Loaded {
    load: Load,
    config: String,
}

impl Contestant for Loaded {
    fn name(&self) -> &'static str {
        if self.load == Load::Light { LIGHT } else { "heavy" }
    }

    fn program(&self) -> &Path {
        VCode.program()
    }

    fn start(&self) -> &'static [&'static str] {
        VCode.start()
    }

    fn config(&self) -> Option<(&'static str, &str)> {
        Some((".vcode/config.toml", &self.config))
    }

    fn multiplexer(&self) -> Option<&'static Multiplexer> {
        VCode.multiplexer()
    }

    fn load(&self) -> Load {
        self.load
    }

    fn heading(&self) -> String {
        self.name().into()
    }
}
