//! Each everyday command and screen, in a usual workspace and in one of ten times the size.

use crate::agent::Script;
use crate::session::Session;
use crate::table::Target::{AtMost, Recorded};
use crate::trial::{Figures, Trial, median_time, ms};

/// `TAB` stands for an agent's tab.
const COMMANDS: &[&str] = &[
    "tab read TAB",
    "tab wait TAB",
    "tab rename TAB Name",
    "tab new --shell",
    "sessions --verbose",
    "switch TAB",
    "inbox",
    "feed",
    "search cache",
    "rewind TAB --list",
    "view list",
    "project list",
    "config show",
    "mcp list",
    "preview list",
    "watch list",
    "box list",
    "server status",
    "docs cli",
    "completion bash",
];
/// Each with its key after the prefix.
const SCREENS: &[(&str, &str)] = &[
    ("tabs", "w"),
    ("inbox", "i"),
    ("projects", "g"),
    ("search", "/"),
    ("keys", "?"),
    ("settings", "S"),
    ("Commander", " "),
];
/// Every screen has a border, and the shell beneath has none.
const CORNER: char = '╭';
const ESCAPE: &str = "\x1b[27u";

pub fn trial() -> Trial {
    let screens =
        SCREENS.iter().map(|(name, _)| (format!("wide: the {name} screen opens, ms"), AtMost(16.0)));
    let commands = COMMANDS.iter().map(|line| (format!("wide: `{line}`, ms"), Recorded));
    let last = ["wide: `server restart`, ms", "wide: `delete TAB --yes`, ms"]
        .map(|name| (name.to_owned(), Recorded));
    let rows: Vec<_> = screens.chain(commands).chain(last).collect();
    Trial::new(&Vec::from_iter(rows.iter().map(|(name, target)| (name.as_str(), *target))), |session, _| {
        measure(session)
    })
}

fn measure(session: &mut Session<'_>) -> Figures {
    let (mut tab, mut figures) = (String::new(), Vec::new());
    for _ in 0..session.load(10, 100) {
        tab = session.call(&["tab", "new", "--prompt", &Script::Recite { events: 500 }.prompt()])?;
        session.call(&["tab", "wait", &tab])?;
    }
    session.terminal.await_quiet()?;
    for (_, key) in SCREENS {
        figures.push(median_time(5, || {
            session.type_in("\x02")?;
            let took = session.time(CORNER, |terminal| terminal.send(key))?;
            session.type_in(ESCAPE).map(|()| took)
        })?);
    }
    for line in COMMANDS {
        let line = line.replace("TAB", &tab);
        figures.push(median_time(9, || session.time_call(&Vec::from_iter(line.split(' '))))?);
    }
    for args in [&["server", "restart"][..], &["delete", &tab, "--yes"]] {
        figures.push(ms(session.time_call(args)?));
    }
    Ok(figures)
}
