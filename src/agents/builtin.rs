//! Our own agent, `crate::coder`. Its wire is our vocabulary, a line of JSON for each operation and update.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Driver, Launch, Op, Output, Session, Startup, Update, wire};
use crate::model::{McpServers, Mode};

pub const NAME: &str = "vcode";

/// What it is started with, in a private file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Setup {
    pub root: PathBuf,
    pub project_folders: Vec<PathBuf>,
    pub instructions: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Mode,
    pub resume: Option<String>,
    pub is_commander: bool,
    pub mcp_servers: McpServers,
    /// For its commands' output.
    pub scratch: PathBuf,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Builtin {
    prompts: u64,
}

/// An update, and how many prompts had been taken when it was sent.
#[derive(Serialize, Deserialize)]
pub struct Line(pub u64, pub Update);

pub(super) fn start(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    let setup = Setup {
        root: launch.root.into(),
        project_folders: launch.project_folders.into(),
        instructions: launch.instructions.clone(),
        model: launch.model.map(Into::into),
        effort: launch.effort.map(Into::into),
        mode: launch.mode,
        resume: launch.resume.map(Into::into),
        is_commander: launch.is_commander,
        mcp_servers: launch.mcp_servers.clone(),
        scratch: launch.files.join("output"),
    };
    let file = launch.files.join("setup.json");
    (startup.program.path, startup.program.args) =
        (launch.vcode.into(), vec!["__coder".into(), file.to_string_lossy().into()]);
    startup.files.push((file, json!(setup).to_string()));
    Session::Builtin(Box::default())
}

impl Driver for Builtin {
    fn perform(&mut self, op: Op, out: &mut Output) {
        self.prompts += u64::from(matches!(op, Op::Prompt { .. } | Op::Compact { .. }));
        out.send(&json!(op));
    }

    fn hear(&mut self, line: &str, out: &mut Output) {
        match serde_json::from_str(line) {
            // A steering message has crossed the end of the turn, and will have an end of its own.
            Ok(Line(taken, Update::Ended(_))) if taken < self.prompts => {}
            Ok(Line(_, update)) => out.update(update),
            Err(_) => _ = wire::parse(line, out),
        }
    }
}
