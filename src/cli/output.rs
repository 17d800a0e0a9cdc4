//! Printing replies, for people or as JSON, and asking people.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::bail;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::model::text;

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub json: bool,
}

impl Output {
    /// Prints the reply as it is, or as `describe` words it. A terminal gets no control character of an agent's.
    pub fn print<T: Serialize>(
        self,
        reply: &T,
        describe: impl FnOnce(&T) -> String,
    ) -> anyhow::Result<ExitCode> {
        let text = if self.json { serde_json::to_string(reply)? } else { describe(reply) };
        let mut stdout = io::stdout().lock();
        let text = if stdout.is_terminal() { text::printable(&text) } else { text.as_str().into() };
        if !text.is_empty() {
            stdout.write_all(format!("{}\n", text.trim_end_matches('\n')).as_bytes())?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// For a command whose success is all that it has to tell.
    pub fn quiet(self, reply: &serde_json::Value) -> anyhow::Result<ExitCode> {
        self.print(reply, |_| String::new())
    }
}

pub(super) fn warn(text: &str) {
    _ = writeln!(io::stderr(), "vcode: {}", text::printable(text));
}

/// `None` with no terminal to ask at.
pub(super) fn ask(question: &str) -> io::Result<Option<String>> {
    if !io::stdin().is_terminal() {
        return Ok(None);
    }
    write!(io::stderr(), "{} ", text::printable(question))?;
    Ok(Some(io::stdin().lines().next().transpose()?.unwrap_or_default().trim().into()))
}

/// Fails unless the user agrees.
pub(super) fn confirm(question: &str) -> anyhow::Result<()> {
    match ask(&format!("{question} [y/N]"))?.as_deref() {
        Some("y" | "Y" | "yes") => Ok(()),
        Some(_) => bail!("nothing was changed"),
        None => bail!("nothing was changed; add --yes to do this"),
    }
}

pub(super) fn ago(then: u64) -> String {
    format!("{} ago", text::duration(text::now().saturating_sub(then)))
}

/// Rows of equal length, with their columns lined up.
pub(super) fn table<Row: AsRef<[String]>>(rows: &[Row]) -> String {
    let width = |at: usize| rows.iter().map(|row| row.as_ref()[at].width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, |row| row.as_ref().len())).map(width).collect();
    let line = |row: &Row| {
        let padded = row
            .as_ref()
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - cell.width())));
        padded.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
