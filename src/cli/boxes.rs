//! `vcode box`, and the far end of a link.

use std::io::{self, Write};
use std::net::Shutdown;
use std::process::ExitCode;
use std::thread;

use super::output::{Output, table, warn};
use crate::api::{self, BoxInfo, BoxRecord, BoxRequest, Client, link};
use crate::config::Paths;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Add a box and connect to it; its tabs are then NAME:ID
    Add {
        name: String,
        /// As ssh takes it: a host of ~/.ssh/config, me@host or ssh://host:port
        destination: String,
        /// How to run VCode there [default: vcode]
        #[arg(long)]
        command: Option<String>,
    },
    /// List the boxes, and say why any is down
    List,
    /// Forget a box; its tabs run on there
    Remove { name: String },
}

pub(super) fn run(command: Command, client: Client, out: Output) -> anyhow::Result<ExitCode> {
    let request = match command {
        Command::Remove { name } => return out.quiet(&client.call(BoxRequest::Remove { name })?),
        Command::List => BoxRequest::List {},
        Command::Add { name, destination, command } => {
            BoxRequest::Add(BoxRecord { name, destination, command })
        }
    };
    let is_new = matches!(request, BoxRequest::Add(_));
    let boxes: Vec<BoxInfo> = client.call(request)?;
    let row = |each: &BoxInfo| {
        let state = if each.is_up {
            format!("up, {}", crate::model::text::counted(each.tabs, "tab"))
        } else {
            state(each)
        };
        [each.name.clone(), each.destination.clone(), state]
    };
    out.print(&boxes, |boxes| table(&boxes.iter().map(row).collect::<Vec<_>>()))?;
    if let Some(BoxInfo { destination, .. }) = boxes.iter().find(|each| is_new && !each.is_up) {
        warn(&format!(
            "the box is added, and will be tried again; `ssh {destination} true` must work without a prompt"
        ));
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

fn state(down: &BoxInfo) -> String {
    down.trouble.as_ref().map_or("connecting".into(), |why| format!("down: {why}"))
}

/// `vcode __relay`, which another box runs here through `ssh`: it joins that box to this one's server.
pub fn relay(paths: &Paths) -> io::Result<ExitCode> {
    if std::env::args_os().any(|word| word == link::UNLESS_STOPPED) && link::stop_mark(paths).exists() {
        return Err(io::Error::other("its server was stopped; a command for that box starts it"));
    }
    let mut socket = api::connect_or_start(paths).map_err(|error| io::Error::other(format!("{error:#}")))?;
    socket.write_all(&[link::FIRST_BYTE])?;
    let mut inward = socket.try_clone()?;
    thread::spawn(move || {
        _ = pass(&mut io::stdin().lock(), &mut inward);
        inward.shutdown(Shutdown::Both)
    });
    pass(&mut io::BufReader::new(socket), &mut io::stdout().lock())?;
    api::check_started(paths).map(|()| ExitCode::SUCCESS).map_err(io::Error::other)
}

/// `io::copy` would splice, which holds a pipe's lock while it waits and so stalls the other end.
fn pass(from: &mut impl io::BufRead, to: &mut impl Write) -> io::Result<()> {
    loop {
        let bytes = from.fill_buf()?;
        let count = bytes.len();
        if count == 0 {
            return Ok(());
        }
        to.write_all(bytes).and_then(|()| to.flush())?;
        from.consume(count);
    }
}
