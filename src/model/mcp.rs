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
