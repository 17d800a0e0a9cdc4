//! A program in a pane whose output the test writes, and whose input it reads.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use rustix::fs::OFlags;

use super::{Devbox, Terminal, patiently};

pub struct Puppet {
    tty: File,
    input: PathBuf,
}

impl Puppet {
    /// Takes the place of the shell that `terminal` has in focus.
    #[track_caller]
    pub fn in_shell(devbox: &Devbox, terminal: &Terminal) -> Self {
        let name = format!("puppet-{}", fastrand::u64(..));
        let tty = which::which("tty").unwrap();
        let script = format!("stty raw -echo; {} > {name}.tty; exec cat > {name}", tty.display());
        terminal.enter(&script);
        let mut options = File::options();
        options.write(true).custom_flags(OFlags::NOCTTY.bits().cast_signed());
        let tty = options.open(devbox.line_in(&format!("{name}.tty"))).unwrap();
        let puppet = Self { tty, input: devbox.path(&name) };
        puppet.print("\x1bc");
        terminal.loses("stty raw");
        puppet
    }

    pub fn print(&self, output: impl AsRef<[u8]>) -> &Self {
        (&self.tty).write_all(output.as_ref()).unwrap();
        self
    }

    /// Columns and rows.
    pub fn size(&self) -> (u16, u16) {
        let size = rustix::termios::tcgetwinsize(&self.tty).unwrap();
        (size.ws_col, size.ws_row)
    }

    /// Waits for all of its input so far to be this.
    #[track_caller]
    pub fn has_read(&self, expected: &str) -> &Self {
        let input = || fs::read_to_string(&self.input).unwrap_or_default();
        patiently(|| (input() == expected).then_some(()));
        assert_eq!(input(), expected);
        self
    }
}
