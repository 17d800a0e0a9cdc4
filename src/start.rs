//! The entry point with glibc, in place of Rust's. So that it can name a stack overflow, that one reads
//! `/proc/self/maps` and maps a second stack, which is a tenth of a call. The rest of what it does is done here.

use std::ffi::c_int;
use std::panic::catch_unwind;
use std::process::{self, ExitCode};

use rustix::fs::{Mode, OFlags, open};
use rustix::io::fcntl_getfd;
use rustix::stdio::{stderr, stdin, stdout};

const PANICKED: u8 = 101;

// SAFETY: under `no_main` nothing else has this name.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: it installs no handler, and no other thread runs yet.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    // No file may take the number of a closed stream, and with it what is printed.
    for _ in [stdin(), stdout(), stderr()].into_iter().filter(|stream| fcntl_getfd(stream).is_err()) {
        std::mem::forget(open("/dev/null", OFlags::RDWR, Mode::empty()));
    }
    let code = catch_unwind(crate::main).unwrap_or(PANICKED.into());
    process::exit((0..=u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap_or(PANICKED).into())
}
