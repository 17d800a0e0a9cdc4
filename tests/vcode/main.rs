//! VCode as its users meet it: the real binary, on a real PTY, in a scratch home.
//!
//! `cargo test` needs only `/bin/sh`, coreutils, `grep` and `setsid`. The ignored tests in [`real`] need
//! more, which `.ci/run` installs, and run with `cargo test --test vcode -- --ignored`.

mod agent_faults;
mod api;
mod arranging;
mod bad_input;
mod bad_output;
mod builtin;
mod cards;
mod client;
mod commander;
mod commands;
mod composing;
mod config;
mod conversations;
mod copying;
mod doctor;
mod faults;
mod feed;
mod inbox;
mod limits;
mod login;
mod looks;
mod mcp;
mod memory;
mod model;
mod monkey;
mod other_agents;
mod panes;
mod pictures;
mod popup;
mod previews;
mod project_screen;
mod projects;
mod reading;
mod real;
mod rig;
mod rights;
mod search;
mod search_screen;
mod server;
mod shells;
mod slow_links;
mod soak;
mod solo;
mod storage;
mod strip;
mod terminal_agents;
mod terminals;
mod toolkit_screen;
mod trust;
mod watches;
