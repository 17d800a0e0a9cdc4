//! `vcode sessions`, `vcode switch` and `vcode delete`.

use std::process::ExitCode;

use anyhow::{Context, bail};

use super::output::{Output, ago, ask, confirm, table};
use super::{Json, Misuse, folder_or_here};
use crate::api::session::{SessionInfo, SessionRequest};
use crate::api::{Client, TabInfo, TabName};
use crate::model::text;

/// How many of the latest `switch` offers.
const MOST_OFFERED: usize = 20;

#[derive(clap::Args)]
pub(super) struct ListArgs {
    /// Add each one's model, tokens and cost
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    form: Json,
}

#[derive(clap::Args)]
pub(super) struct SwitchArgs {
    /// Its id or title; with none, you choose from a list
    session: Option<TabName>,
    #[command(flatten)]
    form: Json,
}

#[derive(clap::Args)]
pub(super) struct DeleteArgs {
    /// Its id or title
    session: TabName,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    form: Json,
}

pub(super) fn list(ListArgs { verbose, form }: ListArgs, client: &Client) -> anyhow::Result<ExitCode> {
    let sessions: Vec<SessionInfo> = client.call(SessionRequest::List { folder: None })?;
    Output { json: form.json }.print(&sessions, |sessions| match verbose {
        _ if sessions.is_empty() => "No conversations yet; `vcode` starts one.".into(),
        true => listing(sessions, ["MODEL", "IN", "OUT", "CONTEXT", "COST"], |tab| {
            let count = |tokens: Option<u64>| tokens.map_or("-".into(), |tokens| tokens.to_string());
            [
                tab.model.clone().unwrap_or_else(|| "-".into()),
                count(tab.usage.input_tokens),
                count(tab.usage.output_tokens),
                count(tab.usage.context_tokens),
                tab.usage.cost_usd.map_or("-".into(), |usd| format!("${usd:.4}")),
            ]
        }),
        false => listing(sessions, [], |_| []),
    })
}

/// The title comes last, after any further columns.
fn listing<const N: usize>(
    sessions: &[SessionInfo],
    headings: [&str; N],
    columns: impl Fn(&TabInfo) -> [String; N],
) -> String {
    let headings =
        ["ID", "STATUS", "ACTIVE", "AGENT", "PROJECT"].into_iter().chain(headings).chain(["TITLE"]);
    let row = |SessionInfo { tab, closed, active_at }: &SessionInfo| -> Vec<String> {
        let status = if *closed { "closed" } else { tab.status.name() };
        let active = active_at.map_or("-".into(), ago);
        let usual = [tab.id.to_string(), status.into(), active, tab.agent.clone(), tab.project.clone()];
        usual.into_iter().chain(columns(tab)).chain([tab.title.clone()]).collect()
    };
    table(&Vec::from_iter([headings.map(String::from).collect()].into_iter().chain(sessions.iter().map(row))))
}

/// Those of this folder's project, with the one last used first.
pub(super) fn here(client: &Client) -> anyhow::Result<Vec<SessionInfo>> {
    client.call(SessionRequest::List { folder: Some(folder_or_here(None)?) })
}

pub(super) fn latest(client: &Client) -> anyhow::Result<SessionInfo> {
    here(client)?
        .into_iter()
        .next()
        .context("this folder's project has no conversation to continue; leave out -c")
}

pub(super) fn switch(SwitchArgs { session, form }: SwitchArgs, client: &Client) -> anyhow::Result<ExitCode> {
    let tab = session.map_or_else(|| choose(client), Ok)?;
    Output { json: form.json }.print(&client.call(SessionRequest::Switch { tab })?, |tab: &TabInfo| {
        let folder = text::from_home(&tab.folder, client.paths().user_home());
        format!("Switched to {} {}. `vcode -c` in {folder} opens it.", tab.id, text::quoted(&tab.title))
    })
}

fn choose(client: &Client) -> anyhow::Result<TabName> {
    let mut sessions: Vec<SessionInfo> = client.call(SessionRequest::List { folder: None })?;
    sessions.truncate(MOST_OFFERED);
    if sessions.is_empty() {
        bail!("there are no conversations yet; `vcode` starts one");
    }
    let rows = listing(&sessions, [], |_| []);
    let number = |at: usize| if at == 0 { String::new() } else { at.to_string() };
    let menu: String =
        rows.lines().enumerate().map(|(at, row)| format!("{:>2}  {row}\n", number(at))).collect();
    let Some(answer) = ask(&format!("{menu}Switch to which?"))? else {
        bail!(Misuse(format!("name one, as in `vcode switch {}`:\n{}", sessions[0].tab.id, rows.trim_end())));
    };
    match answer.parse().ok().and_then(|number: usize| sessions.get(number.checked_sub(1)?)) {
        Some(chosen) => Ok(chosen.tab.id.into()),
        None if answer.is_empty() => bail!("nothing was changed"),
        None => Ok(TabName(answer)),
    }
}

pub(super) fn delete(
    DeleteArgs { session, yes, form }: DeleteArgs,
    client: &Client,
) -> anyhow::Result<ExitCode> {
    let found: SessionInfo = client.call(SessionRequest::Find { tab: session })?;
    let name = format!("{} {}", found.tab.id, text::quoted(&found.tab.title));
    if !yes {
        let closing = if found.closed { "" } else { " Its tab is closed first." };
        confirm(&format!("Delete {name} with its messages and checkpoints, for good?{closing}"))?;
    }
    let _: serde_json::Value = client.call(SessionRequest::Delete { tab: found.tab.id.into() })?;
    Output { json: form.json }.print(&found, |_| format!("Deleted {name}."))
}
