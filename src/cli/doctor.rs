//! `vcode doctor`.

use std::process::ExitCode;

use super::output::Output;
use crate::api::{self, Client, ServerInfo, ServerRequest};
use crate::doctor::{self, Finding};

pub(super) fn run(client: &Client, out: Output) -> anyhow::Result<ExitCode> {
    let status = || -> anyhow::Result<Option<ServerInfo>> {
        let is_running = client.is_sandboxed() || api::connect(client.paths())?.is_some();
        is_running.then(|| client.call(ServerRequest::Status {})).transpose()
    };
    let ours = env!("CARGO_PKG_VERSION");
    let mut findings = match status() {
        Ok(server) => doctor::examine(client.paths(), Some(ours), server.as_ref()),
        Err(error) => {
            let mut findings = doctor::examine(client.paths(), Some(ours), None);
            findings[0] =
                Finding::problem("version", format!("{ours}; the server does not answer: {error:#}"))
                    .mended_by("vcode server restart");
            findings
        }
    };
    findings.push(doctor::terminal(|name| std::env::var(name).unwrap_or_default()));
    out.print(&findings, |findings| doctor::report(findings))?;
    Ok(if findings.iter().any(Finding::is_problem) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
