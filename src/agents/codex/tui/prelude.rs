//! What runs on the PTY before Codex's interface, and then becomes it. The interface runs no hook until
//! its first prompt and cannot be asked anything, so an app-server with the same flags is asked instead.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents::Output;
use crate::agents::codex::{checks, launch};
use crate::agents::rpc::{Incoming, Peer};

#[derive(Serialize, Deserialize)]
pub struct Prelude {
    pub(super) program: PathBuf,
    /// The rest of the user's command for Codex.
    pub(super) leading: Vec<String>,
    pub(super) flags: Vec<String>,
    /// The subcommand and options of the interface alone.
    pub(super) interface: Vec<String>,
    /// A file, since quoting it once more could take it past the limit for an argument.
    pub(super) instructions: PathBuf,
    pub(super) loads_project: bool,
}

impl Prelude {
    /// Returns only if Codex must not or cannot run.
    pub fn run(self) -> anyhow::Error {
        match self.findings() {
            Ok(found) => self.codex().args(&self.interface).args(&self.flags).args(found).exec().into(),
            Err(error) => error,
        }
    }

    fn codex(&self) -> Command {
        let mut codex = Command::new(&self.program);
        codex.args(&self.leading);
        codex
    }

    /// The flags that trust our hooks, give the instructions, and do without a sandbox that cannot start.
    fn findings(&self) -> anyhow::Result<Vec<String>> {
        let mut server = self.codex();
        server
            .arg("app-server")
            .args(&self.flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut server = server.spawn().context("cannot start Codex")?;
        let (mut input, output) =
            server.stdin.take().zip(server.stdout.take()).context("Codex has no pipes")?;
        let (mut peer, mut lines) = (Peer::default(), BufReader::new(output).lines().map_while(Result::ok));
        let mut call = |method: &str, params: Value| {
            let mut out = Output::default();
            peer.call(method, params, (), &mut out);
            writeln!(input, "{}", out.lines.concat()).ok()?;
            lines.find_map(|line| match peer.receive(&line, &mut out)? {
                Incoming::Reply { result, .. } => Some(result),
                _ => None,
            })
        };
        let answers = call("initialize", checks::hello())
            .and_then(|_| call("hooks/list", json!({})).zip(call("command/exec", checks::sandbox_probe())));
        drop(input);
        let complaint = server.wait_with_output()?.stderr;
        let (listed, probed) = answers.with_context(|| String::from_utf8_lossy(&complaint).into_owned())?;

        let trust = checks::trust_in_hooks(listed, self.loads_project).map_err(|why| anyhow!(why))?;
        let unconfined =
            checks::sandbox_fault(&probed).map(|_| launch::flag("default_permissions", launch::NO_SANDBOX));
        let instructions =
            std::fs::read_to_string(&self.instructions).context("cannot read the instructions")?;
        let flags =
            [launch::flag("hooks.state", trust), launch::flag("developer_instructions", instructions)];
        Ok(flags.into_iter().chain(unconfined).flatten().collect())
    }
}
