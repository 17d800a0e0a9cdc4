//! `vcode steer` and `vcode stop`, which reach the tab that is at work in this folder.

use std::process::ExitCode;

use anyhow::bail;

use super::output::Output;
use super::{Json, Misuse, sessions, tab};
use crate::api::{Client, TabName, TabRequest};
use crate::model::Status;

#[derive(clap::Args)]
pub(super) struct SteerArgs {
    /// `-` reads it from standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub(super) struct Target {
    /// This tab, rather than the only one that is at work in this folder's project
    #[arg(long)]
    tab: Option<TabName>,
    #[command(flatten)]
    form: Json,
}

pub(super) fn steer(SteerArgs { text, target }: SteerArgs, client: &Client) -> anyhow::Result<ExitCode> {
    let text = if text == "-" { super::standard_input()? } else { text };
    target.gets(client, |tab| TabRequest::Send { tab, text, typed: None, steer: true })
}

pub(super) fn stop(target: Target, client: &Client) -> anyhow::Result<ExitCode> {
    target.gets(client, |tab| TabRequest::Stop { tab })
}

impl Target {
    fn gets(self, client: &Client, request: impl FnOnce(TabName) -> TabRequest) -> anyhow::Result<ExitCode> {
        let tab = self.tab.map_or_else(|| only_working_tab(client), Ok)?;
        Output { json: self.form.json }.quiet(&client.call(request(tab))?)
    }
}

fn only_working_tab(client: &Client) -> anyhow::Result<TabName> {
    let open = sessions::here(client)?.into_iter().filter(|each| !each.closed).map(|each| each.tab);
    let (working, others): (Vec<_>, Vec<_>) =
        open.partition(|tab| matches!(tab.status, Status::Working | Status::NeedsYou));
    let (trouble, candidates) = match (&working[..], &others[..]) {
        ([only], _) => return Ok(only.id.into()),
        ([], []) => {
            bail!(Misuse("no agent's tab is open here; --tab names one that `vcode tab list` shows".into()))
        }
        ([], others) => ("no tab is", others),
        (several, _) => ("several tabs are", several),
    };
    bail!(Misuse(format!(
        "{trouble} at work here; name one with --tab:\n{}",
        tab::listing(candidates).trim_end()
    )))
}
