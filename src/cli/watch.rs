//! `v-code watch`.

use std::process::ExitCode;

use super::output::{Output, table};
use crate::api::Client;
use crate::api::watch::{WatchInfo, WatchReply, WatchRequest};
use crate::model::{TabName, text};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print the answer as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Whose watches; an agent has only its own
    #[arg(long, global = true)]
    tab: Option<TabName>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Wake the tab's agent when a check fails, the branch conflicts or a review asks for changes
    Pr { url: String },
    /// Print the watches
    List {
        /// Look at each pull request now
        #[arg(long)]
        refresh: bool,
    },
    /// Stop watching this pull request, or all of the tab's
    Stop { url: Option<String> },
}

pub(super) fn run(Args { json, tab, command }: Args, client: &Client) -> anyhow::Result<ExitCode> {
    let (request, describe): (_, fn(&[WatchInfo]) -> String) = match command {
        Command::Pr { url } => (WatchRequest::Pr { url, tab }, started),
        Command::List { refresh } => (WatchRequest::List { tab, refresh }, listed),
        Command::Stop { url } => (WatchRequest::Stop { url, tab }, stopped),
    };
    Output { json }.print(&client.call(request)?, |watches: &WatchReply| {
        if watches.is_empty() { "No pull request is watched.".into() } else { describe(watches) }
    })
}

fn started(watches: &[WatchInfo]) -> String {
    let line = |watch: &WatchInfo| {
        let promise = if watch.rounds < watch.most_rounds {
            "A failed check, a conflict or a change request comes as a message, so there is no need to poll."
        } else {
            "It has used up its rounds: news goes only to the feed, until the user runs this command."
        };
        format!("Watching {}: {}.\n{promise}\n", watch.url, state(watch))
    };
    watches.iter().map(line).collect()
}

fn listed(watches: &[WatchInfo]) -> String {
    let row = |watch: &WatchInfo| {
        let rounds = format!("{}/{}", watch.rounds, watch.most_rounds);
        [watch.tab.to_string(), watch.url.clone(), rounds, state(watch)]
    };
    let heading = ["TAB", "PULL REQUEST", "ROUNDS", "STATE"].map(String::from);
    table(&Vec::from_iter([heading].into_iter().chain(watches.iter().map(row))))
}

fn stopped(watches: &[WatchInfo]) -> String {
    watches.iter().map(|watch| format!("Stopped watching {}\n", watch.url)).collect()
}

fn state(watch: &WatchInfo) -> String {
    match &watch.trouble {
        Some(trouble) => format!("{trouble}; next try in {}", text::duration(watch.next_look_in)),
        None if watch.problems.is_empty() => "nothing is wrong".into(),
        None if watch.holds_news => format!("{} (the agent has not been told)", watch.problems),
        None => watch.problems.clone(),
    }
}
