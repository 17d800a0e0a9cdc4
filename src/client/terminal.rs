//! The user's terminal, and putting it back as it was however the client ends.

use std::io::{self, IsTerminal, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use anyhow::{Context, bail};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use rustix::fs::{Mode, OFlags, open};
use rustix::termios::ttyname;

use crate::config::{Config, Paths, Role};
use crate::tty::{self, Palette, Traits};

/// Opened anew for the server alone. Any program that shared the descriptor could make it block.
pub(super) struct Terminal(OwnedFd);

pub(super) struct TakenOver<'a>(&'a Paths);

impl Terminal {
    /// The terminal that we were started in, if VCode can be shown there.
    pub fn find() -> anyhow::Result<Self> {
        let (stdin, stdout) = (io::stdin(), io::stdout());
        if !stdin.is_terminal() || !stdout.is_terminal() {
            bail!(
                "vcode needs a terminal. Over SSH use `ssh -t`; from a script use `vcode tab`, which `vcode help tab` explains"
            );
        }
        if std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
            bail!(
                "this terminal cannot move its cursor (TERM=dumb); use another, or set TERM to what it really is"
            );
        }
        if let Some(plea) = tty::too_small(tty::size(&stdout)) {
            bail!(plea);
        }
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        ttyname(&stdout, Vec::new())
            .and_then(|name| open(name, flags, Mode::empty()))
            // After `su`, the device is someone else's.
            .or_else(|_| open("/dev/tty", flags, Mode::empty()))
            .map(Self)
            .context("cannot open the terminal")
    }

    pub fn take_over<'a>(&self, paths: &'a Paths) -> anyhow::Result<TakenOver<'a>> {
        enable_raw_mode().context("cannot put the terminal in raw mode")?;
        let taken = TakenOver(paths);
        send(tty::ENTER)?;
        Ok(taken)
    }
}

impl AsFd for Terminal {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Drop for TakenOver<'_> {
    fn drop(&mut self) {
        _ = send(tty::LEAVE);
        _ = disable_raw_mode();
        // The server does this too, unless it has died or hung, or the terminal was behind.
        if theme_colours_cursor(self.0) {
            _ = send(&tty::cursor_colour(None));
        }
    }
}

fn theme_colours_cursor(paths: &Paths) -> bool {
    let Config { theme, theme_on_light, settings, .. } = Config::load(paths);
    let depth = Traits::from_env().depth_under(settings.colors);
    [theme, theme_on_light].iter().any(|theme| Palette::new(depth, theme[Role::Text]).cursor().is_some())
}

fn send(sequence: &str) -> io::Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(sequence.as_bytes())?;
    stdout.flush()
}
