//! `v-code preview`.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use anstyle::Ansi256Color;
use anyhow::Context;

use super::output::{Output, table};
use crate::api::Client;
use crate::api::preview::{self, Added, PreviewInfo, PreviewRequest, Ticket};

/// Of a QR code's four columns on each side.
const SPARE_QUIET_ZONE: usize = 3;

#[derive(clap::Args)]
#[command(subcommand_negates_reqs = true)]
pub(super) struct Args {
    /// The port on which the page is served, on 127.0.0.1 or ::1
    #[arg(required = true, value_parser = clap::value_parser!(u16).range(1..))]
    port: Option<u16>,
    /// The page that the link leads to
    #[arg(long, conflicts_with = "close")]
    path: Option<String>,
    /// End the port's preview; its server runs on
    #[arg(long)]
    close: bool,
    /// Print the answer as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the previews, and what serves each
    List,
    /// Print an address that opens a preview once
    Open {
        /// A port, a preview's link, or a video or an image in ~/.v-code-shots
        #[arg(value_name = "PORT|LINK|FILE")]
        target: String,
    },
}

pub(super) fn run(args: Args, client: &Client) -> anyhow::Result<ExitCode> {
    let out = Output { json: args.json };
    match (args.command, args.port) {
        (None, Some(port)) if args.close => out.quiet(&client.call(PreviewRequest::Close { port })?),
        (None, Some(port)) => out.print(&client.call(PreviewRequest::Add { port, path: args.path })?, added),
        (Some(Command::List), None) => {
            out.print(&client.call(PreviewRequest::List {})?, |all: &Vec<PreviewInfo>| {
                table(&Vec::from_iter(all.iter().map(|each| {
                    [
                        each.link.clone(),
                        each.tab.map_or("no tab".into(), |tab| tab.to_string()),
                        process(each),
                    ]
                })))
            })
        }
        (Some(Command::Open { target }), None) => {
            let ticket: Ticket = client.call(PreviewRequest::Open { target: anchored(target)? })?;
            if !out.json {
                print_code(&ticket.url)?;
            }
            out.print(&ticket, directions)
        }
        _ => anyhow::bail!("give a port, or `list`, or `open`, and only one of them"),
    }
}

/// The server does not know which folder we are in.
fn anchored(target: String) -> anyhow::Result<String> {
    if target.contains("://") || target.starts_with('~') || Path::new(&target).extension().is_none() {
        return Ok(target);
    }
    Ok(std::path::absolute(target).context("cannot find that file from here")?.to_string_lossy().into())
}

fn process(preview: &PreviewInfo) -> String {
    let serving = preview.process.as_ref();
    serving.map_or("no process in sight".into(), |it| format!("{} (process {})", it.command, it.pid))
}

fn added(Added { preview, is_foreign }: &Added) -> String {
    let PreviewInfo { port, link, .. } = preview;
    let warning = if *is_foreign {
        "You did not start that process. If you meant a server of your own, the port was taken: use a free one.\n"
    } else {
        ""
    };
    format!("Port {port} is served by {}\n{warning}[Preview on port {port}]({link})", process(preview))
}

/// In colours of its own, so that it scans in a light terminal too.
fn print_code(url: &str) -> io::Result<()> {
    use io::Write;

    let mut stdout = io::stdout().lock();
    let style =
        if stdout.is_terminal() { Ansi256Color(231).on(Ansi256Color(16)) } else { anstyle::Style::new() };
    let columns =
        rustix::termios::tcgetwinsize(&stdout).ok().map(|size| size.ws_col.into()).filter(|it| *it > 0);
    let code = fitted(preview::qr(url), columns.unwrap_or(usize::MAX));
    code.iter().try_for_each(|row| writeln!(stdout, "{style}{row}{style:#}"))
}

/// A code whose rows wrap is of no use, so it gives up some of its quiet zone, or else is left out.
fn fitted(code: Vec<String>, columns: usize) -> Vec<String> {
    let side = code.first().map_or(0, |row| row.chars().count());
    match side.saturating_sub(columns).div_ceil(2) {
        cut @ ..=SPARE_QUIET_ZONE => {
            code.iter().map(|row| row.chars().take(side - cut).skip(cut).collect()).collect()
        }
        _ => Vec::new(),
    }
}

fn directions(Ticket { url, forward, expires_in }: &Ticket) -> String {
    let tunnel = if forward.is_empty() {
        String::new()
    } else {
        format!("From another machine, first run:\n{forward}")
    };
    format!("{url}\nIt works once, within {} minutes.\n{tunnel}", expires_in / 60)
}
