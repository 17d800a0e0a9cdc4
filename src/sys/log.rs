//! The server's log, which is its standard error. It says where things went wrong, and never what anyone said.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::SystemTime;
use std::{env, fmt, fs, panic};

const LARGEST: u64 = 1 << 20;

static FILE: OnceLock<PathBuf> = OnceLock::new();

/// Takes standard error to be this file, and logs panics there.
pub fn start(file: PathBuf) {
    _ = FILE.set(file);
    _ = rotate();
    if env::var_os("RUST_BACKTRACE").is_none_or(|wish| wish == "0") {
        panic::set_hook(Box::new(|panic| {
            // A message that was formatted may quote the text that caused it.
            let message = panic.payload().downcast_ref::<&str>().unwrap_or(&"RUST_BACKTRACE=1 shows why");
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            note(format_args!("panicked at {place}: {message}"));
        }));
    }
}

/// Unlike `eprintln!`, this does not panic when the disk is full.
pub fn note(what: impl fmt::Display) {
    _ = rotate();
    let line = format!("{} {what}\n", humantime::format_rfc3339_seconds(SystemTime::now()));
    _ = io::stderr().write_all(line.as_bytes());
}

/// The file is emptied rather than renamed, since the keeper and the wardens append to it too.
fn rotate() -> io::Result<()> {
    let Some(file) = FILE.get() else { return Ok(()) };
    if fs::metadata(file)?.len() > LARGEST {
        fs::copy(file, file.with_added_extension("1"))?;
        fs::File::create(file)?;
    }
    Ok(())
}
