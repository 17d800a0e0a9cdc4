//! `vcode mcp`.

use std::process::ExitCode;

use super::folder_or_here;
use super::output::Output;
use crate::api::{Client, McpListing, McpRequest};
use crate::model::McpServer;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Add a server that speaks MCP on its standard input and output
    #[command(after_help = "Example: vcode mcp add github npx -- -y @modelcontextprotocol/server-github")]
    Add {
        name: String,
        command: String,
        /// Put those that start with `-` after `--`
        args: Vec<String>,
        /// A variable for the server; give it once for each
        #[arg(long, short, value_name = "NAME=VALUE", value_parser = variable)]
        env: Vec<(String, String)>,
        /// In this project's .vcode/mcp.json, for the whole team, rather than in your own
        #[arg(long)]
        project: bool,
    },
    /// List your servers and this project's
    List {
        /// Start each one, and name its tools
        #[arg(long)]
        tools: bool,
    },
    /// Remove a server: your own of that name, or else this project's
    Remove {
        name: String,
        /// Only this project's
        #[arg(long)]
        project: bool,
    },
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("it is not NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

pub(super) fn run(command: Command, client: Client, out: Output) -> anyhow::Result<ExitCode> {
    let folder = folder_or_here(None)?;
    match command {
        Command::List { tools } => {
            out.print(&client.call(McpRequest::List { folder, tools })?, McpListing::to_string)
        }
        Command::Add { name, mut command, args, env, project } => {
            // Your own servers run in every project, where a relative path would mean something else.
            if !project && command.contains('/') {
                command = std::path::absolute(&command)?.to_string_lossy().into();
            }
            let server = McpServer { command, args, env: env.into_iter().collect() };
            let added: McpListing = client.call(McpRequest::Add { folder, shared: project, name, server })?;
            out.print(&added, |added| format!("Added {added}"))
        }
        Command::Remove { name, project } => {
            out.quiet(&client.call(McpRequest::Remove { folder, shared: project, name })?)
        }
    }
}
