//! `vcode view`.

use std::process::ExitCode;

use super::output::{Output, table};
use crate::api::{Client, PaneInfo, TabName, ViewInfo, ViewRequest};
use crate::model::Axis;

#[derive(clap::Subcommand)]
#[command(after_help = "These act on the client last used, or with none attached on the saved layout.")]
pub(super) enum Command {
    /// Bring a tab into view
    Show { tab: TabName },
    /// Show a tab in a new pane beside the focused one
    Split { side: Side, tab: TabName },
    /// Close the focused pane; its tab stays open
    Close,
    /// List the panes of the project in front
    List,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Side {
    Right,
    Down,
}

pub(super) fn run(command: Command, client: Client, out: Output) -> anyhow::Result<ExitCode> {
    let request = match command {
        Command::List => return out.print(&client.call(ViewRequest::List {})?, describe),
        Command::Show { tab } => ViewRequest::Show { tab },
        Command::Split { side: Side::Right, tab } => ViewRequest::Split { direction: Axis::Right, tab },
        Command::Split { side: Side::Down, tab } => ViewRequest::Split { direction: Axis::Down, tab },
        Command::Close => ViewRequest::Close {},
    };
    out.quiet(&client.call(request)?)
}

fn describe(view: &ViewInfo) -> String {
    let row = |pane: &PaneInfo| {
        [if pane.focused { "*" } else { " " }.into(), pane.tab.to_string(), pane.title.clone()]
    };
    let notes = [(view.zoomed, ", zoomed"), (view.commander_open, ", under the Commander")];
    let notes: String = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
    format!("project {}{notes}\n{}", view.project, table(&view.panes.iter().map(row).collect::<Vec<_>>()))
}
