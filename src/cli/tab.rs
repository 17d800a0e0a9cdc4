//! `vcode tab`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::output::{Output, table, warn};
use super::reading::{card, reading};
use crate::api::{Client, Decision, NewTab, TabInfo, TabName, TabRequest, Wait, Waited};
use crate::model::{Face, Job, Mode, Status};

pub(super) const NEEDS_YOU: u8 = 3;
pub(super) const FAILED_OR_STOPPED: u8 = 4;

#[derive(clap::Subcommand)]
#[command(
    defer = true,
    after_help = "TAB is an id, the start of one, a title, or `commander`; on another box, NAME:TAB."
)]
pub(super) enum Command {
    /// Open a tab and print its id
    New(NewArgs),
    /// List the open tabs
    List,
    /// Print a tab's last messages, or a shell's last lines
    Read {
        tab: TabName,
        /// How many [default: 20 messages or 200 lines]
        #[arg(long, value_name = "N")]
        last: Option<usize>,
    },
    /// Queue a message; a shell gets the line and Enter
    Send {
        tab: TabName,
        /// `-` reads it from standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Join the running turn rather than wait for its end
        #[arg(long)]
        steer: bool,
    },
    /// Wait until every message sent so far is answered, and print the reply
    #[command(after_help = "Exit code: 0 done, 3 needs you, 4 failed or stopped, 124 timed out.")]
    Wait {
        #[arg(required = true, value_name = "TAB")]
        tabs: Vec<TabName>,
        /// Return with the first of the tabs
        #[arg(long)]
        any: bool,
        /// Go on waiting while a card is open
        #[arg(long)]
        through_cards: bool,
        /// Give up after this long; the work goes on
        #[arg(long, value_name = "SECONDS", value_parser = seconds)]
        timeout: Option<Duration>,
    },
    /// Answer a tab's open card
    Approve {
        tab: TabName,
        /// Also write the allow rule that the card shows
        #[arg(long, conflicts_with = "deny")]
        always: bool,
        /// Also allow all edits in the project from now on, in that tab
        #[arg(long, conflicts_with_all = ["always", "deny", "answer"])]
        edits: bool,
        /// Refuse it
        #[arg(long)]
        deny: bool,
        /// What the agent is told
        #[arg(long, requires = "deny", value_name = "TEXT", allow_hyphen_values = true)]
        reason: Option<String>,
        /// The answer to a question card; give one for each of its questions
        #[arg(long, conflicts_with_all = ["always", "deny"], value_name = "TEXT", allow_hyphen_values = true)]
        answer: Vec<String>,
    },
    /// Stop a tab's turn, or interrupt a shell's job
    Stop { tab: TabName },
    /// List what a tab's agent has left running, with its ports and memory
    Jobs {
        tab: TabName,
        /// End that job, or with no pid all of them
        #[arg(long, value_name = "PID")]
        stop: Option<Option<i32>>,
    },
    /// Close a tab and end its processes; its conversation is kept
    Close { tab: TabName },
    /// Bring back a closed tab, by default the latest
    Reopen { tab: Option<TabName> },
    /// Give a tab a title
    Rename { tab: TabName, title: String },
    /// Move a tab to this place in its strip, counted from 1
    Move { tab: TabName, position: usize },
    /// Set a tab's permission mode: plan, ask, acceptEdits or full
    Mode { tab: TabName, mode: Mode },
    /// Set a tab's model or effort; `default` leaves it to the agent
    Model {
        tab: TabName,
        #[arg(required_unless_present = "effort")]
        model: Option<String>,
        /// How hard the model thinks
        #[arg(long)]
        effort: Option<String>,
    },
    /// Run a tab's agent in our transcript or in its own interface, once its turn has ended
    Face { tab: TabName, face: FaceName },
    /// Open the Commander's popup and print its id
    Commander,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum FaceName {
    Transcript,
    Terminal,
}

#[derive(clap::Args)]
pub(super) struct NewArgs {
    /// The first message; for a shell, a line to run
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Open it in this project
    #[arg(long, conflicts_with = "folder")]
    project: Option<String>,
    /// Open it in this folder
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// By default the `agent` setting, or else the first installed
    #[arg(long)]
    agent: Option<String>,
    /// A shell rather than an agent
    #[arg(long, conflicts_with_all = ["agent", "model", "effort", "permission_mode"])]
    shell: bool,
    /// Run the agent's own interface rather than our transcript
    #[arg(long, conflicts_with = "shell")]
    terminal: bool,
    /// As its agent names it; PROVIDER/NAME for the built-in one
    #[arg(long)]
    model: Option<String>,
    /// How hard the model thinks
    #[arg(long)]
    effort: Option<String>,
    /// plan, ask, acceptEdits or full
    #[arg(long, value_name = "MODE")]
    permission_mode: Option<Mode>,
    /// By default its first message gives one
    #[arg(long)]
    title: Option<String>,
    /// Give it a git worktree and a branch of its own
    #[arg(long)]
    worktree: bool,
    /// Open it on another box, in Worktop unless a place there is named
    #[arg(long = "box", value_name = "NAME")]
    box_name: Option<String>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("it is not a number of seconds")
}

pub(super) fn run(command: Command, client: Client, out: Output) -> anyhow::Result<ExitCode> {
    let print_id = |request| out.print(&client.call(request)?, |tab: &TabInfo| tab.address.to_string());
    let request = match command {
        Command::New(args) => return print_id(TabRequest::New(args.into_request()?)),
        Command::Commander => return print_id(TabRequest::Commander {}),
        Command::Reopen { tab } => return print_id(TabRequest::Reopen { tab }),
        Command::List => {
            return out.print(&client.call(TabRequest::List {})?, |tabs: &Vec<_>| listing(tabs));
        }
        Command::Jobs { tab, stop } => {
            let request =
                stop.map_or(TabRequest::Jobs { tab: tab.clone() }, |pid| TabRequest::StopJobs { tab, pid });
            let row = |job: &Job| [job.command.clone(), job.note()];
            return out.print(&client.call(request)?, |jobs: &Vec<_>| {
                table(&jobs.iter().map(row).collect::<Vec<_>>())
            });
        }
        Command::Read { tab, last } => {
            return out.print(&client.call(TabRequest::Read { tab, last })?, reading);
        }
        Command::Wait { tabs, any, through_cards, timeout } => {
            return wait(Wait { tabs, any, through_cards }, &client.within(timeout), out);
        }
        Command::Send { tab, text, steer } => TabRequest::Send {
            tab,
            text: if text == "-" { super::standard_input()? } else { text },
            typed: None,
            steer,
        },
        Command::Approve { tab, always, edits, deny, reason, answer } => {
            let allowance = match always {
                _ if !answer.is_empty() => {
                    Decision::Answer(answer.into_iter().map(|answer| vec![answer]).collect())
                }
                _ if edits => Decision::Edits,
                true => Decision::Always,
                false => Decision::Once,
            };
            TabRequest::Approve {
                tab,
                card: None,
                decision: if deny { Decision::Deny { reason } } else { allowance },
            }
        }
        Command::Stop { tab } => TabRequest::Stop { tab },
        Command::Close { tab } => TabRequest::Close { tab },
        Command::Rename { tab, title } => TabRequest::Rename { tab, title },
        Command::Model { tab, model, effort } => TabRequest::Model { tab, model, effort },
        Command::Face { tab, face: FaceName::Transcript } => TabRequest::Face { tab, face: Face::Transcript },
        Command::Face { tab, face: FaceName::Terminal } => TabRequest::Face { tab, face: Face::Terminal },
        Command::Move { tab, position } => TabRequest::Move { tab, position },
        Command::Mode { tab, mode } => TabRequest::Mode { tab, mode },
    };
    out.quiet(&client.call(request)?)
}

impl NewArgs {
    fn into_request(self) -> anyhow::Result<NewTab> {
        let Self {
            prompt,
            project,
            folder,
            agent,
            shell,
            terminal,
            model,
            effort,
            permission_mode: mode,
            title,
            worktree,
            box_name,
        } = self;
        let placed = |folder: PathBuf| match box_name {
            Some(_) if folder.starts_with("~") => Ok(folder),
            Some(_) => Ok(std::path::Path::new("~").join(folder)),
            None => super::folder_or_here(Some(folder)),
        };
        let folder = folder.map(placed).transpose()?;
        Ok(NewTab {
            prompt,
            project,
            folder,
            here: super::current_folder(),
            agent,
            shell,
            terminal,
            model,
            effort,
            mode,
            title,
            worktree,
            box_name,
        })
    }
}

fn wait(request: Wait, client: &Client, out: Output) -> anyhow::Result<ExitCode> {
    let is_one = request.tabs.len() == 1;
    let waited: Vec<Waited> = client.call(TabRequest::Wait(request))?;
    let report = |tab: &Waited| {
        let heading = if is_one {
            String::new()
        } else {
            format!("{} {} ({})\n", tab.address, tab.title, tab.status.name())
        };
        heading + &tab.card.as_ref().map_or_else(|| tab.reply.clone(), card)
    };
    out.print(&waited, |waited| waited.iter().map(report).collect::<Vec<_>>().join("\n\n"))?;
    let first = |statuses: &[Status]| waited.iter().find(|tab| statuses.contains(&tab.status));
    if let Some(Waited { address: id, card, .. }) = first(&[Status::NeedsYou]) {
        let way_on = card.as_ref().map_or(format!("`vcode view show {id}` shows it"), |_| {
            format!("`vcode tab approve {id}` answers its card")
        });
        warn(&format!("tab {id} needs you; {way_on}"));
        return Ok(NEEDS_YOU.into());
    }
    Ok(first(&[Status::Failed, Status::Stopped]).map_or(ExitCode::SUCCESS, |tab| {
        warn(&format!("tab {} {}; `vcode tab read {0}` shows more", tab.address, tab.status.name()));
        FAILED_OR_STOPPED.into()
    }))
}

pub(super) fn listing(tabs: &[TabInfo]) -> String {
    let rows = tabs.iter().map(|tab| {
        let mode = tab.mode.map_or("-", Mode::name);
        [&tab.address.0, tab.status.name(), &tab.agent, mode, &tab.project, &tab.title]
    });
    let heading = (!tabs.is_empty()).then_some(["ID", "STATUS", "AGENT", "MODE", "PROJECT", "TITLE"]);
    table(&heading.into_iter().chain(rows).collect::<Vec<_>>())
}
