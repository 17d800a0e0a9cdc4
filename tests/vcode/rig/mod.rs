//! What the tests stand on. A [`Devbox`] is a scratch home with a server of its own, reached through
//! a [`Terminal`] or the command line. When a test fails, each of them prints what it knows.

pub mod builtin;
pub mod calls;
mod devbox;
pub mod issuer;
pub mod keys;
mod process;
mod puppet;
mod tab;
mod terminal;

use std::thread;
use std::time::{Duration, Instant};

pub use self::devbox::{Agent, Devbox, FAKE};
pub use self::process::{Footprint, Process, Ran, Running, Words};
pub use self::puppet::Puppet;
pub use self::tab::Tab;
pub use self::terminal::Terminal;

/// Only a failing test waits this long, so it is sized for a machine under heavy load.
const PATIENCE: Duration = Duration::from_secs(40);

/// Waits for `probe` to find something.
#[track_caller]
pub fn found<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    let Some(found) = patiently(probe) else { panic!("gave up waiting for {what}") };
    found
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    found(what, || holds().then_some(()));
}

/// `None` if `probe` never finds anything.
pub fn patiently<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match probe() {
            None if start.elapsed() < PATIENCE => {}
            outcome => return outcome,
        }
        // Backing off leaves the processor to whatever is being waited for.
        thread::sleep((start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
}

/// Assertions on text that show the text when they fail.
pub trait Text: AsRef<str> {
    #[track_caller]
    fn has(&self, part: &str) -> &Self {
        assert!(self.as_ref().contains(part), "{part:?} is missing from:\n{}", self.as_ref());
        self
    }

    #[track_caller]
    fn lacks(&self, part: &str) -> &Self {
        assert!(!self.as_ref().contains(part), "{part:?} should not be in:\n{}", self.as_ref());
        self
    }
}

impl Text for String {}
