//! Speaking to an MCP server ourselves.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};

use crate::model::McpServer;

/// `npx` may have to download the server first.
const TIME_TO_START: Duration = Duration::from_secs(30);

pub type Connection = RunningService<RoleClient, ()>;

/// Starts the server, and asks for its tools. It ends when the connection is dropped.
pub async fn connect(
    server: &McpServer,
    folder: &Path,
) -> Result<(Connection, Vec<rmcp::model::Tool>), String> {
    let mut command = tokio::process::Command::new(&server.command);
    command.args(&server.args).envs(&server.env).current_dir(folder).kill_on_drop(true);
    let (child, _) =
        (TokioChildProcess::builder(command).stderr(Stdio::null()).process_tree_cleanup(true).spawn())
            .map_err(|error| format!("cannot run {}: {error}", server.command))?;
    let greet = async {
        let connection = ().serve(child).await.map_err(|error| format!("it did not start: {error}"))?;
        let tools =
            connection.list_all_tools().await.map_err(|error| format!("it lists no tools: {error}"))?;
        Ok((connection, tools))
    };
    let overdue = |_| format!("it said nothing in {} seconds", TIME_TO_START.as_secs());
    tokio::time::timeout(TIME_TO_START, greet).await.map_err(overdue)?
}

/// Blocks.
pub fn tool_names(server: &McpServer, folder: &Path) -> Result<Vec<String>, String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| error.to_string())?.block_on(async {
        let (connection, tools) = connect(server, folder).await?;
        _ = connection.cancel().await;
        Ok(tools.into_iter().map(|tool| tool.name.into()).collect())
    })
}
