//! `vcode` with no command.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::bail;

use super::output::Output;
use super::{print, sessions};
use crate::api::attach::Opening;
use crate::api::session::SessionRequest;
use crate::api::{Client, NewTab, TabInfo, TabRequest};
use crate::client;
use crate::config::Paths;
use crate::model::Mode;

#[derive(Default, clap::Args)]
pub(super) struct Args {
    /// Open a new shell tab
    #[arg(long, conflicts_with_all = ["agent", "model", "permission_mode", "yes"])]
    shell: bool,
    /// Go back to this project's latest conversation, open or closed, rather than open a tab
    #[arg(short = 'c', long = "continue", conflicts_with_all = ["shell", "agent", "model"])]
    resume: bool,
    /// Run one turn with no screen and print the reply; piped input is added to the prompt
    #[arg(short, long, value_name = "PROMPT", num_args = 0..=1, conflicts_with_all = ["shell", "prompt"])]
    print: Option<Option<String>>,
    /// With --print, print the answer as JSON
    #[arg(long, requires = "print")]
    json: bool,
    /// Open a new tab with this as its first message
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Open a new tab on this agent
    #[arg(long)]
    agent: Option<String>,
    /// Open a new tab on this model
    #[arg(long)]
    model: Option<String>,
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

impl Args {
    /// Reads `-p --yes PROMPT`. The usual parser has no such word, so that a mistyped command is told as one.
    pub(super) fn with_prompt_apart() -> Option<Self> {
        #[derive(clap::Parser)]
        struct Line {
            #[command(flatten)]
            args: Args,
            words: String,
        }
        let Line { args, words } = clap::Parser::try_parse().ok()?;
        (args.print == Some(None)).then_some(Self { print: Some(Some(words)), ..args })
    }
}

pub(super) fn run(args: Args, paths: &Paths) -> anyhow::Result<ExitCode> {
    let Args { shell, resume, print, json, prompt, agent, model, permission_mode, yes, solo } = args;
    if let Some(tab) = solo {
        return client::attach(paths, Opening::Solo(tab.into())).map(|_| ExitCode::SUCCESS);
    }
    let (folder, mode) = (super::current_folder(), permission_mode.or(yes.then_some(Mode::Full)));
    let is_specific = shell || prompt.is_some() || agent.is_some() || model.is_some() || mode.is_some();
    let new = NewTab { here: folder.clone(), shell, prompt, agent, model, mode, ..NewTab::default() };
    let client = Client::new(paths.clone());
    if let Some(prompt) = print {
        return print::run(&prompt.unwrap_or_default(), new, resume, &client, Output { json });
    }
    let opening = match (resume, is_specific) {
        (true, true) => instruct_latest(new, &client).map(|()| Opening::Continue { folder })?,
        (true, false) => Opening::Continue { folder },
        (false, true) => Opening::New(new),
        (false, false) => Opening::Project { folder },
    };
    let farewell = client::attach(paths, opening)?;
    // The terminal may be what has gone away.
    _ = writeln!(io::stdout(), "[{farewell}]");
    Ok(ExitCode::SUCCESS)
}

/// Gives the latest conversation the mode and the message that a new tab would have had.
fn instruct_latest(NewTab { mode, prompt, .. }: NewTab, client: &Client) -> anyhow::Result<()> {
    if !io::stdin().is_terminal() {
        bail!("this needs a terminal; `vcode -c -p PROMPT` goes on without one");
    }
    let latest = sessions::latest(client)?.tab.address;
    let TabInfo { address: tab, .. } = client.call(SessionRequest::Switch { tab: latest })?;
    let mode = mode.map(|mode| TabRequest::Mode { tab: tab.clone(), mode });
    let message = prompt.map(|text| TabRequest::Send { tab, text, typed: None, steer: false });
    mode.into_iter()
        .chain(message)
        .try_for_each(|request| client.call::<serde_json::Value>(request).map(drop))
}
