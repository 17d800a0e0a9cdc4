//! An MCP server, as `mcp.json` describes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// By name. A name is made of letters, digits, `-` and single `_`s.
pub type McpServers = BTreeMap<String, McpServer>;

/// A program that speaks MCP on its standard input and output. It runs in the tab's folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct McpServer {
    pub command: String,
    #[serde(default)]
    pub args: Vec<String>,
    /// Often holds secrets.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

impl McpServer {
    /// For people to read. Of its variables, only those that can make it run something else show their values.
    pub fn command_line(&self) -> String {
        let steers =
            |name: &str| ["PATH", "OPTIONS", "LD_", "PRELOAD", "_ENV"].iter().any(|sign| name.contains(sign));
        let env =
            self.env.iter().map(|(name, value)| format!("{name}={}", if steers(name) { value } else { "…" }));
        env.chain([self.command.clone()]).chain(self.args.iter().cloned()).collect::<Vec<_>>().join(" ")
    }
}
