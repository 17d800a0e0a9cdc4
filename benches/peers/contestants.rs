//! The programs that are compared, and how each is told to do the same things.

use std::path::{Path, PathBuf};

use anyhow::Context;

pub const SHELL: &str = "/bin/bash";
pub const BARE: &str = "bare PTY";
pub const TMUX: &str = "tmux";
pub const VCODE: &str = "VCode";

pub trait Contestant {
    fn name(&self) -> &'static str;
    fn program(&self) -> &Path;
    /// The arguments that start it with one shell.
    fn start(&self) -> &'static [&'static str];
    /// A file in the home folder, and its text.
    fn config(&self) -> Option<(&'static str, &'static str)> {
        None
    }
    fn multiplexer(&self) -> Option<&'static Multiplexer>;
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

/// Everyone who is installed, in the order of the table's columns.
pub fn find() -> anyhow::Result<Vec<Box<dyn Contestant>>> {
    let tmux = which::which_global("tmux")
        .context("the targets are multiples of tmux's figures; install tmux and put it on PATH")?;
    let mut all: Vec<Box<dyn Contestant>> = vec![Box::new(Bare), Box::new(Tmux(tmux))];
    if let Ok(zellij) = which::which_global("zellij") {
        all.push(Box::new(Zellij(zellij)));
    }
    all.push(Box::new(VCode));
    Ok(all)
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
    fn config(&self) -> Option<(&'static str, &'static str)> {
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

    fn config(&self) -> Option<(&'static str, &'static str)> {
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
}

struct VCode;

impl Contestant for VCode {
    fn name(&self) -> &'static str {
        VCODE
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
}
