//! MCP servers, each started by a private script. That keeps their secrets out of the agent's command line,
//! environment and stored state, and their words from agents that would expand `$NAME` or `{file:…}` in them.

use serde::{Deserialize, Serialize};

use super::wire::quoted;
use super::{Launch, Startup};
use crate::model::McpServer;

pub const SHELL: &str = "/bin/sh";
const WATCH: &str = include_str!("mcp_watch.sh");

/// Each server's name, and the path of its script for [`SHELL`].
pub fn write<'a>(launch: &Launch<'a>, startup: &mut Startup) -> Vec<(&'a str, String)> {
    let mut scripts = Vec::new();
    for (name, server) in launch.mcp_servers {
        let path = launch.files.join(format!("mcp/{name}.sh"));
        scripts.push((name.as_str(), path.to_string_lossy().into()));
        startup.files.push((path.with_extension("sh.silent"), String::new()));
        startup.files.push((path, format!("{WATCH}{}", script(server))));
    }
    scripts
}

fn script(McpServer { command, args, env }: &McpServer) -> String {
    let export = |(name, value): (&String, &String)| format!("export {}={}\n", quoted(name), quoted(value));
    let words: Vec<_> = [command].into_iter().chain(args).map(|word| quoted(word)).collect();
    format!("{}exec {}\n", env.iter().map(export).collect::<String>(), words.join(" "))
}

/// The names of the servers that an agent has been given.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ServerNames(Vec<String>);

impl ServerNames {
    pub fn of(launch: &Launch<'_>) -> Self {
        Self(launch.mcp_servers.keys().cloned().collect())
    }

    /// `mcp__server__tool` for a vendor's name that joins the two with `joint`, which either may hold
    /// too: the longest server that fits is taken. Any other name stays as it is.
    pub fn qualify(&self, name: &str, joint: char) -> String {
        let split = |server: &String| {
            let tool = name.strip_prefix(server)?.strip_prefix(joint)?;
            Some(format!("mcp__{server}__{tool}"))
        };
        // They are sorted, so each comes after those that it begins with.
        self.0.iter().rev().find_map(split).unwrap_or_else(|| name.into())
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_server_gets_its_arguments_and_variables_as_they_are_written() {
        let odd = "it's $HOME\n`id` \\ *";
        let server = McpServer {
            command: SHELL.into(),
            args: ["-c", r#"printf '%s|%s' "$0" "$KEY""#, odd].map(Into::into).into(),
            env: [("KEY".into(), odd.into())].into(),
        };
        let printed = Command::new(SHELL).args(["-c", &script(&server)]).output().unwrap().stdout;
        assert_eq!(String::from_utf8(printed).unwrap(), format!("{odd}|{odd}"));
    }

    #[test]
    fn a_tool_belongs_to_the_longest_server_that_fits() {
        let names = ServerNames(["db", "db-live"].map(Into::into).into());
        let qualified = ["db-get-row", "db-live-get", "dbx-get"].map(|name| names.qualify(name, '-'));
        assert_eq!(qualified, ["mcp__db__get-row", "mcp__db-live__get", "dbx-get"]);
    }
}
