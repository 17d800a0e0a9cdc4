//! `vcode docs` and `vcode completion`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::bail;
use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use super::output::{Output, table};

/// Each topic with its text. `build.rs` lists the README and all of `docs/`.
const PAGES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/manual.rs"));

pub(super) fn docs(topic: Option<String>) -> anyhow::Result<ExitCode> {
    let text = topic.map_or_else(|| Ok(contents()), |topic| page(&topic).map(String::from))?;
    Output { json: false }.print(&text, Clone::clone)
}

fn contents() -> String {
    let title = |text: &str| text.lines().next().unwrap_or_default().trim_start_matches("# ").into();
    let rows: Vec<[String; 2]> = PAGES.iter().map(|&(topic, text)| [topic.into(), title(text)]).collect();
    table(&rows) + "\n`vcode docs TOPIC` prints one."
}

/// Takes a topic as the contents give it, as another page links to it, or by its last part.
fn page(asked: &str) -> anyhow::Result<&'static str> {
    let asked = asked.to_lowercase();
    let wanted = asked.split('#').next().unwrap_or_default().trim_end_matches(".md");
    let last = |topic: &'_ str| topic.rsplit('/').next().map(String::from);
    let exact = PAGES.iter().find(|page| page.0 == wanted);
    if let Some((_, text)) = exact.or_else(|| PAGES.iter().find(|page| last(page.0) == last(wanted))) {
        return Ok(text);
    }
    let mentions = PAGES.iter().filter(|(_, text)| text.to_lowercase().contains(&asked)).map(|page| page.0);
    match Vec::from_iter(mentions).join(", ").as_str() {
        "" => bail!("there is no topic `{asked}`; `vcode docs` lists them"),
        topics => bail!("there is no topic `{asked}`, but these mention it: {topics}"),
    }
}

pub(super) fn completion(shell: Shell) -> anyhow::Result<ExitCode> {
    // The generator panics at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "vcode", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
