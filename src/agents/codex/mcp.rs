//! Our MCP servers in Codex's settings, and their names in its hooks.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::launch::flag;
use crate::agents::prelude::Prelude;
use crate::agents::{Launch, Startup};
use crate::model::McpServer;

/// How long a server may take to start, and so hold up the first turn.
const STARTUP_SECONDS: u64 = 20;

pub(super) fn flags(launch: &Launch<'_>, startup: &mut Startup) -> Vec<[String; 2]> {
    let describe = |(name, server): (&String, &McpServer)| {
        let (mut command, mut args) = (server.command.clone(), server.args.clone());
        // Any user can read a flag, and Codex's commands would inherit a variable.
        if !server.env.is_empty() {
            let file = launch.files.join(format!("mcp-{name}.json"));
            startup.files.push((file.clone(), json!(server).to_string()));
            (command, args) = (launch.vcode.to_string_lossy().into(), Prelude::McpServer(file).args());
        }
        let settings = json!({
            "command": command,
            "args": args,
            "enabled": true,
            "startup_timeout_sec": STARTUP_SECONDS,
            // The gate has had its say by then.
            "default_tools_approval_mode": "approve",
        });
        flag(&format!("mcp_servers.{name}"), settings)
    };
    let mut flags: Vec<_> = launch.mcp_servers.iter().map(describe).collect();
    if !flags.is_empty() {
        flags.push(flag("mcp_optional_startup_grace_ms", STARTUP_SECONDS * 1000));
    }
    flags
}

/// Becomes the server that `file` describes. Returns only if it cannot.
pub(in crate::agents) fn become_server(file: &Path) -> anyhow::Error {
    let read = || anyhow::Ok(serde_json::from_slice::<McpServer>(&std::fs::read(file)?)?);
    match read() {
        Ok(server) => Command::new(server.command).args(server.args).envs(server.env).exec().into(),
        Err(error) => error,
    }
}

/// Codex spells `-` as `_`. Only the server's part can be put right, since no hook tells a tool's own name.
pub(super) fn with_servers_name(tool: &str, servers: &[String]) -> String {
    let restored = |server: &String| {
        let rest = tool.strip_prefix(&format!("mcp__{}__", server.replace('-', "_")))?;
        Some(format!("mcp__{server}__{rest}"))
    };
    servers.iter().find_map(restored).unwrap_or_else(|| tool.into())
}
