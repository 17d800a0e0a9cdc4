//! `vcode __prelude`, for an agent whose command line depends on something that takes a process to find
//! out. It runs in the agent's place, finds that out, and becomes the agent.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Launch, codex};
use crate::keeper::Program;

#[derive(Serialize, Deserialize)]
pub(super) enum Prelude {
    Codex(codex::Prelude),
    /// Stands in for the server that this file describes, whose secrets must be on no command line.
    McpServer(PathBuf),
}

impl Prelude {
    pub fn take_the_place_of(&self, program: &mut Program, launch: &Launch<'_>) {
        program.path = launch.vcode.into();
        program.args = self.args();
    }

    pub fn args(&self) -> Vec<String> {
        vec!["__prelude".into(), serde_json::to_string(self).unwrap_or_default()]
    }
}

/// Returns only with the reason why the agent did not start.
pub fn run() -> io::Error {
    let failure = match serde_json::from_str(&std::env::args().nth(2).unwrap_or_default()) {
        Ok(Prelude::Codex(prelude)) => prelude.run(),
        Ok(Prelude::McpServer(file)) => codex::become_server(&file),
        Err(error) => error.into(),
    };
    io::Error::other(format!("{failure:#}"))
}
