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
        let env = self.env.iter().map(|(name, value)| {
            format!("{name}={}", if steers(name) { Self::quoted(value) } else { "…".into() })
        });
        let words = [&self.command].into_iter().chain(&self.args).map(|word| Self::quoted(word));
        env.chain(words).collect::<Vec<_>>().join(" ")
    }

    /// One word of a command line, in quotes if a reader could not tell where it ends.
    pub fn quoted(word: &str) -> String {
        let is_plain = |c: char| c.is_alphanumeric() || "@%+=:,./_-".contains(c);
        let needs_quotes = word.is_empty() || !word.chars().all(is_plain);
        shlex::try_quote(word).ok().filter(|_| needs_quotes).map_or_else(|| word.into(), Into::into)
    }
}
