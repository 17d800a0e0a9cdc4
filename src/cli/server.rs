//! `vcode server`.

use std::process::ExitCode;

use anyhow::bail;

use super::output::{Output, table};
use crate::api::{self, CallError, Client, ServerInfo, ServerRequest};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Say whether the server runs; exit 1 if it does not
    Status,
    /// End the server with every shell and agent; tabs come back at the next start
    Stop,
    /// Replace the server with one of this version; shells and agents run on
    Restart,
}

pub(super) fn run(command: Command, client: Client, out: Output) -> anyhow::Result<ExitCode> {
    match command {
        Command::Status if !client.is_sandboxed() && api::connect(client.paths())?.is_none() => {
            bail!("no server is running; `vcode` starts one")
        }
        Command::Status => out.print(&client.call(ServerRequest::Status {})?, describe),
        Command::Restart => out.print(&restart(client)?, describe),
        Command::Stop => stop(&client, out),
    }
}

fn restart(client: Client) -> anyhow::Result<ServerInfo> {
    // A new version gets longer to start than a running one gets to answer.
    let client = client.patient();
    let paths = client.paths();
    if api::connect(paths)?.is_none() {
        return client.call(ServerRequest::Status {});
    }
    let is_stuck = api::check_alive(paths).is_err();
    api::propose_upgrade(paths);
    if is_stuck {
        api::kill_server(paths)?;
    } else if let Some(socket) = api::connect(paths)? {
        match client.call_on::<ServerInfo>(socket, &ServerRequest::Restart {}.into()) {
            Err(error) if is_unanswered(&error) => {}
            restarted => _ = restarted.inspect_err(|_| _ = std::fs::remove_file(paths.upgrade()))?,
        }
    }
    let next = client.call(ServerRequest::Status {})?;
    api::check_upgraded(paths).map(|()| next)
}

fn stop(client: &Client, out: Output) -> anyhow::Result<ExitCode> {
    if api::check_alive(client.paths()).is_err() {
        api::kill_server(client.paths())?;
    }
    let Some(socket) = api::connect(client.paths())? else {
        return out.print(&serde_json::json!({}), |_| "no server is running".into());
    };
    let stopped = match client.call_on(socket, &ServerRequest::Stop {}.into()) {
        Err(error) if is_unanswered(&error) => client.call(ServerRequest::Stop {}),
        stopped => stopped,
    }?;
    api::await_stop(client.paths())?;
    out.quiet(&stopped)
}

/// The server died just then, and the keeper has started another.
fn is_unanswered(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(CallError::Unanswered))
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
