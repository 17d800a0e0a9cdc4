//! `vcode project`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::folder_or_here;
use super::output::Output;
use crate::api::{Client, ProjectRequest, Trusted};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Let a repository's hooks, allow rules and MCP servers take effect, as they are now
    Trust {
        /// [default: the current folder]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        /// Take all trust back
        #[arg(long)]
        revoke: bool,
    },
}

pub(super) fn run(command: Command, client: Client, out: Output) -> anyhow::Result<ExitCode> {
    match command {
        Command::Trust { folder, revoke } => {
            let folder = folder_or_here(folder)?;
            let request =
                if revoke { ProjectRequest::Distrust { folder } } else { ProjectRequest::Trust { folder } };
            out.print(&client.call(request)?, |Trusted { repository, trusted }| match &trusted[..] {
                [] if revoke => format!("Nothing in {} is trusted now.", repository.display()),
                [] => format!("{} has nothing that needs trust.", repository.display()),
                _ => format!("Trusted in {}:\n  {}", repository.display(), trusted.join("\n  ")),
            })
        }
    }
}
