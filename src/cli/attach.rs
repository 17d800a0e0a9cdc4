//! `vcode` with no command.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::api::NewTab;
use crate::api::attach::Opening;
use crate::client;
use crate::config::Paths;
use crate::model::Mode;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Open a new shell tab
    #[arg(long, conflicts_with_all = ["agent", "permission_mode", "yes"])]
    shell: bool,
    /// Go back to this project's latest conversation
    #[arg(short = 'c', long = "continue", conflicts_with_all = ["shell", "prompt", "agent", "permission_mode", "yes"])]
    resume: bool,
    /// Open a new tab with this as its first message
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Open a new tab on this agent
    #[arg(long)]
    agent: Option<String>,
    /// Open a new tab in this mode: plan, ask, acceptEdits or full
    #[arg(long, value_name = "MODE")]
    permission_mode: Option<Mode>,
    /// The same as --permission-mode full
    #[arg(long, conflicts_with = "permission_mode")]
    yes: bool,
    /// Show only this tab, for a pane of another box's VCode
    #[arg(long, value_name = "TAB", hide = true, exclusive = true)]
    solo: Option<String>,
}

pub(super) fn run(args: Args, paths: &Paths) -> anyhow::Result<ExitCode> {
    let Args { shell, resume, prompt, agent, permission_mode, yes, solo } = args;
    if let Some(tab) = solo {
        return client::attach(paths, Opening::Solo(tab.into())).map(|_| ExitCode::SUCCESS);
    }
    let (folder, mode) = (super::current_folder(), permission_mode.or(yes.then_some(Mode::Full)));
    let opening = match resume {
        true => Opening::Continue { folder },
        false if !shell && prompt.is_none() && agent.is_none() && mode.is_none() => {
            Opening::Project { folder }
        }
        false => Opening::New(NewTab { here: folder, shell, prompt, agent, mode, ..NewTab::default() }),
    };
    let farewell = client::attach(paths, opening)?;
    // The terminal may be what has gone away.
    _ = writeln!(io::stdout(), "[{farewell}]");
    Ok(ExitCode::SUCCESS)
}
