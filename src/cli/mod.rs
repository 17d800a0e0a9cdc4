//! The command line: one file for each group of commands. It turns words into requests and replies into text.

mod attach;
pub mod boxes;
mod doctor;
pub mod errand;
pub mod hook;
mod install;
mod login;
mod manual;
mod mcp;
mod news;
mod output;
mod preview;
mod print;
mod project;
mod proof;
mod reading;
#[cfg(test)]
mod reference;
mod rewind;
mod server;
mod sessions;
mod settings;
mod steering;
mod tab;
mod todo;
mod view;
mod watch;

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fmt};

use anyhow::Context;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::output::Output;
use crate::api::{CallError, Client, LARGEST_REQUEST};
use crate::config::Paths;

const MISUSED: u8 = 2;
const TIMED_OUT: u8 = 124;

/// A workspace for many coding agents and their shells.
///
/// With no command, starts the server if need be and attaches, with this folder's project in front.
#[derive(Default, Parser)]
#[command(name = "vcode", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(flatten)]
    attach: attach::Args,
    #[command(subcommand)]
    command: Option<Command>,
}

// Deferred, so that a call pays to build only its own group's parser.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Open, read and drive tabs
    Tab(Group<tab::Command>),
    /// List conversations, open and closed, with the latest first
    Sessions(sessions::ListArgs),
    /// Bring a conversation to the front, and make it the one that -c continues
    Switch(sessions::SwitchArgs),
    /// Delete a conversation with its messages and checkpoints
    Delete(sessions::DeleteArgs),
    /// Put words into the turn that is running in this folder
    Steer(steering::SteerArgs),
    /// Stop the turn that is running in this folder
    Stop(steering::Target),
    /// Choose what the screen shows
    View(Group<view::Command>),
    /// Keep this tab's plan
    Todo(Group<todo::Command>),
    /// Put the diff, screenshots and checks under this turn's reply
    Proof(proof::Args),
    /// Show the user a page that is served on this box
    Preview(preview::Args),
    /// Have this tab woken when a pull request needs it
    Watch(watch::Args),
    /// Print what tabs have finished, failed or asked
    Feed(news::FeedArgs),
    /// List the open cards and unread results
    Inbox(Json),
    /// Find words in all conversations, open or closed
    Search(news::SearchArgs),
    /// Reach VCode on other machines, over SSH
    Box(Group<boxes::Command>),
    /// Put a tab's files back as they were at a checkpoint
    Rewind(rewind::Args),
    /// List, change and trust projects
    Project(Group<project::Command>),
    /// Manage the MCP servers that every agent gets
    Mcp(Group<mcp::Command>),
    /// Read and change config.toml
    #[command(visible_alias = "config")]
    Settings(Group<settings::Command>),
    /// Give the built-in agent a model provider, by API key or single sign-on
    Login(login::Args),
    /// Forget what `login` has stored
    Logout(login::LogoutArgs),
    /// Say which providers you are signed in to; exit 1 if none
    Whoami(Json),
    /// Check agents, sign-ins, providers, settings and the terminal, and say how to mend them
    Doctor(Json),
    /// Look at, stop or restart the server
    Server(Group<server::Command>),
    /// Print a page of the manual, or list the topics
    Docs { topic: Option<String> },
    /// Copy this program onto your PATH, with its man pages
    Install(install::Args),
    /// Print a shell's completion script
    Completion { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
struct Json {
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Parser)]
struct Group<C: Subcommand> {
    /// Print the answer as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: C,
}

type Run<C> = fn(C, Client, Output) -> anyhow::Result<ExitCode>;

impl<C: Subcommand> Group<C> {
    fn run(self, client: Client, run: Run<C>) -> anyhow::Result<ExitCode> {
        run(self.command, client, Output { json: self.json })
    }

    /// Builds only the named command's parser. `None` leaves help and errors to the whole one.
    fn run_alone(run: Run<C>) -> Option<anyhow::Result<ExitCode>> {
        let client = Client::new(Paths::from_env().ok()?).dialled();
        let group = Self::command();
        let named = group.find_subcommand(env::args_os().nth(2)?)?.clone();
        let parser = clap::Command::default().args(group.get_arguments().cloned()).subcommand(named);
        let matches =
            parser.disable_help_subcommand(true).try_get_matches_from(env::args_os().skip(1)).ok()?;
        Some(Self::from_arg_matches(&matches).ok()?.run(client, run))
    }
}

/// Wrong usage that the parser cannot see.
#[derive(Debug)]
struct Misuse(String);

impl fmt::Display for Misuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn standard_input() -> io::Result<String> {
    let mut bytes = Vec::new();
    io::stdin().take(LARGEST_REQUEST as u64 + 1).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// `None` in a folder that has been deleted, or whose name JSON cannot carry.
fn current_folder() -> Option<PathBuf> {
    env::current_dir().ok().filter(|folder| folder.to_str().is_some())
}

/// The folder named, or else the current one.
fn folder_or_here(folder: Option<PathBuf>) -> anyhow::Result<PathBuf> {
    std::path::absolute(folder.unwrap_or_else(|| ".".into())).context("cannot find that folder from here")
}

pub fn run() -> ExitCode {
    // Building the whole parser takes longer than a call does, so what is run all day goes without it.
    let whole = |cli| dispatch(cli, Client::new(Paths::from_env()?));
    let ran = errand::attempt().or_else(|| match env::args_os().nth(1) {
        None => Some(whole(Cli::default())),
        Some(group) if group == "tab" => Group::run_alone(tab::run),
        Some(group) if group == "todo" => Group::run_alone(todo::run),
        Some(_) => None,
    });
    ran.unwrap_or_else(|| whole(parse())).unwrap_or_else(complain)
}

fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| match attach::Args::with_prompt_apart() {
        Some(attach) => Cli { attach, command: None },
        None => error.exit(),
    })
}

fn dispatch(cli: Cli, client: Client) -> anyhow::Result<ExitCode> {
    match cli.command {
        None => attach::run(cli.attach, client.paths()),
        Some(Command::Tab(group)) => group.run(client, tab::run),
        Some(Command::Sessions(args)) => sessions::list(args, &client),
        Some(Command::Switch(args)) => sessions::switch(args, &client),
        Some(Command::Delete(args)) => sessions::delete(args, &client),
        Some(Command::Steer(args)) => steering::steer(args, &client),
        Some(Command::Stop(target)) => steering::stop(target, &client),
        Some(Command::Docs { topic }) => manual::docs(topic),
        Some(Command::Install(args)) => install::run(args, client.paths()),
        Some(Command::Completion { shell }) => manual::completion(shell),
        Some(Command::View(group)) => group.run(client, view::run),
        Some(Command::Todo(group)) => group.run(client, todo::run),
        Some(Command::Preview(args)) => preview::run(args, &client),
        Some(Command::Watch(args)) => watch::run(args, &client),
        Some(Command::Proof(args)) => proof::run(args, &client),
        Some(Command::Feed(args)) => news::feed(args, &client),
        Some(Command::Inbox(Json { json })) => news::inbox(&client, Output { json }),
        Some(Command::Search(args)) => news::search(args, &client),
        Some(Command::Box(group)) => group.run(client, boxes::run),
        Some(Command::Rewind(args)) => rewind::run(args, &client),
        Some(Command::Project(group)) => group.run(client, project::run),
        Some(Command::Mcp(group)) => group.run(client, mcp::run),
        Some(Command::Settings(group)) => group.run(client, settings::run),
        Some(Command::Login(args)) => login::login(args, &client),
        Some(Command::Logout(args)) => login::logout(args, &client),
        Some(Command::Whoami(Json { json })) => login::whoami(&client, Output { json }),
        Some(Command::Doctor(Json { json })) => doctor::run(&client, Output { json }),
        Some(Command::Server(group)) => group.run(client, server::run),
    }
}

fn complain(error: anyhow::Error) -> ExitCode {
    // Whoever was reading has seen enough, as with `| head`.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    output::warn(&format!("{error:#}"));
    if matches!(error.downcast_ref(), Some(CallError::TimedOut)) {
        TIMED_OUT.into()
    } else if error.is::<Misuse>() {
        MISUSED.into()
    } else {
        ExitCode::FAILURE
    }
}

#[cfg(test)]
mod tests {
    use clap::error::ErrorKind;

    use super::*;
    use crate::agents::instructions;

    #[test]
    fn every_command_that_agents_are_told_of_exists() {
        let text = instructions::for_commander("");
        let quoted = text.split('`').skip(1).step_by(2).flat_map(|line| line.split("&&"));
        let commands: Vec<_> = quoted.map(str::trim).filter(|line| line.starts_with("v-code ")).collect();
        assert!(commands.len() > 15);
        for command in commands {
            let refusal = Cli::try_parse_from(shlex::split(command).unwrap()).err();
            assert!(refusal.is_none_or(|refusal| refusal.kind() == ErrorKind::DisplayHelp), "{command}");
        }
    }
}
