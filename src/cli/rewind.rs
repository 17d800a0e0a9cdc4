//! `vcode rewind`.

use std::process::ExitCode;

use super::output::{Output, confirm, table, warn};
use crate::api::{Client, RewindRequest, TabName};
use crate::model::{Checkpoint, FileChange, Obstacle, Rewind, text};

#[derive(clap::Args)]
pub(super) struct Args {
    tab: TabName,
    /// List the checkpoints; 1 is the state before the first turn [default]
    #[arg(long, conflicts_with = "to")]
    list: bool,
    /// Show what going back to this checkpoint would change, and ask
    #[arg(long, value_name = "N")]
    to: Option<u32>,
    /// Do not ask
    #[arg(long, short, requires = "to")]
    yes: bool,
    /// Also put back files that someone else has changed since
    #[arg(long, requires = "to")]
    overwrite: bool,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(
    Args { tab, to, yes, overwrite, json, .. }: Args,
    client: &Client,
) -> anyhow::Result<ExitCode> {
    let out = Output { json };
    let Some(to) = to else {
        return out.print(&client.call(RewindRequest::List { tab })?, |list: &Vec<_>| listing(list));
    };
    if !yes {
        let preview: Rewind = client.call(RewindRequest::Preview { tab: tab.clone(), to })?;
        out.print(&preview, |preview| files(preview, overwrite))?;
        if preview.files.is_empty() {
            return Ok(ExitCode::SUCCESS);
        }
        confirm(&format!("Rewind to checkpoint {to}?"))?;
    }
    let rewind: Rewind = client.call(RewindRequest::Restore { tab, to, overwrite })?;
    out.print(&rewind, |rewind| if yes { files(rewind, false) } else { String::new() } + &rewind.outcome())?;
    match rewind.count(Some(Obstacle::ChangedSince)) {
        _ if rewind.count(None) == rewind.files.len() => return Ok(ExitCode::SUCCESS),
        0 => warn("some files were not kept, so they cannot be put back"),
        _ => warn("files that someone else has changed were left alone; --overwrite puts those back too"),
    }
    Ok(ExitCode::FAILURE)
}

fn listing(checkpoints: &[Checkpoint]) -> String {
    let row = |each: &Checkpoint| [each.number.to_string(), each.moment(), each.note()];
    match checkpoints {
        [] => "No checkpoints yet: the first is made before the first turn.".into(),
        _ => table(&checkpoints.iter().map(row).collect::<Vec<_>>()),
    }
}

fn files(rewind: &Rewind, will_overwrite: bool) -> String {
    let verb = |file: &FileChange| match file.obstacle {
        Some(Obstacle::ChangedSince) if will_overwrite => "overwrite",
        _ => file.verb(),
    };
    let rows =
        rewind.files.iter().map(|file| [verb(file).into(), text::one_line(&file.path, 400), file.note()]);
    if rewind.files.is_empty() { "No file differs.\n".into() } else { table(&rows.collect::<Vec<_>>()) }
}
