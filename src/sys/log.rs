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

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    const LOG: &str = "PANIC_LOG";

    /// The hook and standard error are the whole process's, so the test runs again in a process of its own.
    #[test]
    fn a_panic_is_logged_with_its_place_and_without_the_text_that_caused_it() {
        if let Some(log) = env::var_os(LOG) {
            start(log.into());
            let said = String::from("swordfish");
            assert!(panic::catch_unwind(|| panic!("fixed words")).is_err());
            return assert!(panic::catch_unwind(|| said.parse::<u8>().expect(&said)).is_err());
        }
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut again = Command::new(env::current_exe().unwrap());
        again.arg("a_panic_is_logged_with_its_place").env_clear().env(LOG, log.path());
        assert!(again.stderr(log.reopen().unwrap()).output().unwrap().status.success());

        let log = fs::read_to_string(log.path()).unwrap();
        let [fixed, formatted] = Vec::from_iter(log.lines())[..] else { panic!("{log}") };
        assert!(fixed.contains("Z panicked at src/sys/log.rs:") && fixed.ends_with(": fixed words"), "{log}");
        assert!(formatted.ends_with("RUST_BACKTRACE=1 shows why") && !log.contains("swordfish"), "{log}");
    }
}
