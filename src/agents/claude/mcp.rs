//! Our MCP servers on Claude's command line, and what it says of any that did not start.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents::wire::{list, string};
use crate::agents::{Launch, Output, Startup};
use crate::model::{Event, text};

/// How long a server may hold up the first turn.
const STARTUP_MILLISECONDS: &str = "15000";

pub(super) fn hand_over(launch: &Launch<'_>, startup: &mut Startup) {
    if launch.mcp_servers.is_empty() {
        return;
    }
    let servers = Value::from_iter(launch.mcp_servers.iter().map(|(name, server)| {
        // Without `alwaysLoad`, Claude's own interface starts a turn before the server is up.
        (
            name,
            json!({ "command": server.command, "args": server.args, "env": server.env, "alwaysLoad": true }),
        )
    }));
    let file = launch.files.join("mcp.json");
    startup.program.args.push(format!("--mcp-config={}", file.display()));
    startup.program.set_env("MCP_CONNECT_TIMEOUT_MS", STARTUP_MILLISECONDS);
    startup.files.push((file, json!({ "mcpServers": servers }).to_string()));
}

/// The servers that have had their row, since Claude lists them all before every turn.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Faults(BTreeSet<String>);

impl Faults {
    pub fn report(&mut self, servers: &Value, out: &mut Output) {
        for server in list(servers) {
            let fault = match string(&server["status"]) {
                "failed" => "failed to start",
                // The user's own connect in the background, and so are often still pending.
                "pending" if server["source"] == "dynamic" => "has not answered yet",
                _ => continue,
            };
            let name = text::one_line(string(&server["name"]), 80);
            if self.0.insert(name.clone()) {
                out.event(Event::info(format!(
                    "The MCP server `{name}` {fault}, so Claude lacks its tools."
                )));
            }
        }
    }
}
