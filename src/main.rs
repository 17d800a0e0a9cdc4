//! VCode: a terminal workspace for many coding agents and their shells.
//! `docs/architecture.md` is the map of what follows.

#![cfg_attr(all(target_env = "gnu", not(test)), no_main)]

mod agents;
mod api;
mod cli;
mod client;
mod coder;
mod config;
mod doctor;
mod keeper;
mod model;
mod policy;
mod server;
#[cfg(all(target_env = "gnu", not(test)))]
mod start;
mod store;
mod sys;
mod term;
mod toolkit;
mod tty;
mod ui;
mod workspace;

use std::process::ExitCode;

use config::Paths;

/// One binary plays every part. The parts that VCode starts for itself skip the command line's parser.
fn main() -> ExitCode {
    let first = std::env::args_os().nth(1).and_then(|first| first.into_string().ok());
    first.filter(|first| first.starts_with("__")).map_or_else(cli::run, |part| play(&part))
}

/// Not inlined, or each call would touch the pages of a stack that is large enough for the server.
#[inline(never)]
fn play(part: &str) -> ExitCode {
    let played = match part {
        "__server" => Paths::from_env().map(|paths| server::run(&paths)),
        "__keeper" => Paths::from_env().and_then(keeper::run).map(|()| ExitCode::SUCCESS),
        "__warden" => keeper::warden::run().map(|()| ExitCode::SUCCESS),
        "__prelude" => Err(agents::prelude::run()),
        "__relay" => Paths::from_env().and_then(|paths| cli::boxes::relay(&paths)),
        "__coder" => Paths::from_env().and_then(coder::run),
        "__hook" => Paths::from_env().map(cli::hook::run),
        "__errand" => Paths::from_env().map(cli::errand::take_over),
        _ => return cli::run(),
    };
    played.unwrap_or_else(|error| {
        eprintln!("vcode: {error}");
        ExitCode::FAILURE
    })
}

/// Property tests try the same cases on every run, and write no files.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2027);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
