//! Speaking to an MCP server ourselves.

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use rmcp::service::RunningService;
use rmcp::{ClientHandler, RoleClient, ServiceExt};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::model::{McpServer, text};

/// `npx` may have to download the server first.
const TIME_TO_START: Duration = Duration::from_secs(30);
const TIME_TO_EXIT: Duration = Duration::from_millis(500);
const KEPT_STDERR: usize = 4096;

pub type Connection = RunningService<RoleClient, Client>;

/// Our end of a connection, which the server does not outlive.
pub struct Client {
    _server: Arc<Group>,
}

impl ClientHandler for Client {}

/// A process and all that it has started.
struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        _ = self.0.map(|group| kill_process_group(group, Signal::KILL));
    }
}

/// Starts the server, and asks for its tools. It ends when the connection is dropped.
pub async fn connect(
    server: &McpServer,
    folder: &Path,
) -> Result<(Connection, Vec<rmcp::model::Tool>), String> {
    let mut command = tokio::process::Command::new(&server.command);
    command.args(&server.args).envs(&server.env).current_dir(folder).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| format!("cannot run {}: {error}", server.command))?;
    let group = Arc::new(Group(child.id().and_then(|id| Pid::from_raw(id.cast_signed()))));
    let pipes = child.stdout.take().zip(child.stdin.take()).ok_or("it has no pipes")?;
    let (keep, stderr) = watch::channel(Vec::new());
    let listening = tokio::spawn(keep_tail(child.stderr.take(), keep));
    let greet = async {
        let client = Client { _server: group.clone() };
        let connection = client.serve(pipes).await.or(Err("it does not speak MCP"))?;
        let tools = connection.list_all_tools().await.or(Err("it lists no tools"))?;
        Ok::<_, &str>((connection, tools))
    };
    let why = match timeout(TIME_TO_START, greet).await {
        Ok(Ok(greeted)) => return Ok(greeted),
        Ok(Err(why)) => failure_of(&mut child).await.unwrap_or_else(|| why.into()),
        Err(_) => format!("it said nothing in {} seconds", TIME_TO_START.as_secs()),
    };
    drop(group);
    _ = timeout(TIME_TO_EXIT, listening).await;
    let said = text::without_escapes(&String::from_utf8_lossy(&stderr.borrow())).to_string();
    Err(match said.lines().rfind(|line| !line.trim().is_empty()) {
        Some(last) => format!("{why}: {}", text::one_line(last, 300)),
        None => why,
    })
}

async fn failure_of(child: &mut Child) -> Option<String> {
    let status = timeout(TIME_TO_EXIT, child.wait()).await.ok()?.ok()?;
    Some(status.code().map_or_else(|| "it was killed".into(), |code| format!("it exited with {code}")))
}

async fn keep_tail(pipe: Option<ChildStderr>, tail: watch::Sender<Vec<u8>>) -> Option<()> {
    let (mut pipe, mut chunk) = (pipe?, Vec::with_capacity(KEPT_STDERR));
    while pipe.read_buf(&mut chunk).await.ok()? > 0 {
        tail.send_modify(|tail| {
            tail.append(&mut chunk);
            tail.drain(..tail.len().saturating_sub(KEPT_STDERR));
        });
    }
    Some(())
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
