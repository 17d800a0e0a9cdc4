//! VCode as its users meet it: the real binary, on a real PTY, in a scratch home.
//!
//! `cargo test` needs only `/bin/sh` and coreutils. The tests in [`real`] need more, which `.ci/run`
//! installs, and run with `cargo test --test vcode -- --ignored`.

mod model;
mod real;
#[expect(dead_code, unused_imports, reason = "the first test uses only part of it")]
mod rig;
