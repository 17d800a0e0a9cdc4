//! Printing replies, for people or as JSON.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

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
    _ = writeln!(io::stderr(), "vcode: {}", crate::model::text::printable(text));
}

/// Rows with their columns lined up.
pub(super) fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let padded = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - cell.width())));
        padded.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
