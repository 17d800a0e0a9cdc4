//! `vcode server`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::bail;

use super::output::{Output, table};
use crate::api::{self, CallError, Client, ServerInfo, ServerRequest};

/// A server that takes this long to say how it stands never will.
const STUCK: Duration = Duration::from_secs(10);

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Say whether the server runs; exit 1 if it does not
    Status,
    /// End the server with every shell and agent; tabs come back at the next start
    Stop,
    /// Replace the server; shells and agents run on
    Restart,
}

pub(super) fn run(command: Command, client: Client, out: Output) -> anyhow::Result<ExitCode> {
    let status = || out.print(&client.call(ServerRequest::Status {})?, describe);
    if matches!(command, Command::Status) && client.is_sandboxed() {
        return status();
    }
    match (probe(&client)?, &command) {
        (Some(Ok(info)), Command::Status) => return out.print(&info, describe),
        (Some(Err(error)), _) if matches!(error.downcast_ref(), Some(CallError::TimedOut)) => {
            if matches!(command, Command::Status) {
                bail!("the server does not answer; `vcode server restart` replaces it, and your tabs run on");
            }
            api::kill_server(client.paths())?;
            if matches!(command, Command::Restart) {
                return status();
            }
        }
        _ => {}
    }
    match (command, api::connect(client.paths())?) {
        (Command::Status, None) => bail!("no server is running; `vcode` starts one"),
        (Command::Status, Some(_)) | (Command::Restart, None) => status(),
        (Command::Restart, Some(socket)) => {
            client.call_on::<ServerInfo>(socket, &ServerRequest::Restart {}.into())?;
            status()
        }
        (Command::Stop, None) => out.print(&serde_json::json!({}), |_| "no server is running".into()),
        (Command::Stop, Some(socket)) => {
            let stopped = match client.call_on(socket, &ServerRequest::Stop {}.into()) {
                // It died just then, and the keeper has started another.
                Err(error) if matches!(error.downcast_ref(), Some(CallError::Unanswered)) => {
                    client.call(ServerRequest::Stop {})
                }
                stopped => stopped,
            }?;
            api::await_stop(client.paths())?;
            out.quiet(&stopped)
        }
    }
}

/// `None` if no server runs.
fn probe(client: &Client) -> anyhow::Result<Option<anyhow::Result<ServerInfo>>> {
    let impatient = Client::new(client.paths().clone()).within(Some(STUCK));
    Ok(api::connect(client.paths())?
        .map(|socket| impatient.call_on(socket, &ServerRequest::Status {}.into())))
}

fn describe(server: &ServerInfo) -> String {
    let facts = [
        ("pid", server.pid.to_string()),
        ("version", server.version.clone()),
        ("home", server.home.display().to_string()),
        ("api", server.api.clone()),
        ("tabs", server.tabs.to_string()),
    ];
    let problems = server.problems.iter().map(|problem| ("problem", problem.clone()));
    table(&facts.into_iter().chain(problems).map(|(name, value)| [name.into(), value]).collect::<Vec<_>>())
}
