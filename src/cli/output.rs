//! Printing replies, for people or as JSON, and asking people.

use std::io::{self, IsTerminal, Write};
use std::iter;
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
        let (text, mut stdout) = (self.text(reply, describe)?, io::stdout().lock());
        let text = if stdout.is_terminal() { text::printable(&text) } else { text.as_str().into() };
        stdout.write_all(text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }

    /// Nothing, or whole lines.
    pub fn text<T: Serialize>(
        self,
        reply: &T,
        describe: impl FnOnce(&T) -> String,
    ) -> serde_json::Result<String> {
        let text = if self.json { serde_json::to_string(reply)? } else { describe(reply) };
        Ok(if text.is_empty() { text } else { [text.trim_end_matches('\n'), "\n"].concat() })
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
pub(super) fn table<Cell: AsRef<str>>(rows: &[impl AsRef<[Cell]>]) -> String {
    let width = |at: usize| rows.iter().map(|row| row.as_ref()[at].as_ref().width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, |row| row.as_ref().len())).map(width).collect();
    let mut text = String::new();
    for row in rows {
        let start = text.len();
        for (cell, width) in row.as_ref().iter().map(Cell::as_ref).zip(&widths) {
            text.push_str(cell);
            text.extend(iter::repeat_n(' ', width + 2 - cell.width()));
        }
        text.truncate(start + text[start..].trim_end().len());
        text.push('\n');
    }
    text
}
