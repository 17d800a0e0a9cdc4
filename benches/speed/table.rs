//! The results as Markdown, each row judged against its target.

use crate::contestants::BARE;
use crate::session::LONGEST_ECHO;

/// No multiplexer can drain a PTY much faster than a program that only reads it.
const NEAR_BARE: f64 = 1.2;

pub struct Row {
    pub name: String,
    pub target: Target,
}

/// Ratios are to the field's yardstick.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    Times(f64),
    Both {
        times: f64,
        at_most: f64,
    },
    /// A ratio that is also met within [`NEAR_BARE`] of the bare PTY.
    Flood(f64),
    /// There is none.
    Recorded,
}

pub struct Table {
    columns: Vec<&'static str>,
    yardstick: &'static str,
}

impl Table {
    /// Takes each column's name and heading.
    pub fn begin(columns: impl Iterator<Item = (&'static str, String)>, yardstick: &'static str) -> Self {
        let (columns, headings): (Vec<_>, Vec<_>) = columns.unzip();
        println!("| | {} | × {yardstick} | Target | |", headings.join(" | "));
        println!("|---|{}---|---|", "--:|".repeat(headings.len() + 1));
        Self { columns, yardstick }
    }

    /// Takes a figure for each column: `None` if it failed, and not a number to leave its cell empty.
    pub fn print(&self, row: &Row, figures: &[Option<f64>]) {
        let column = |name| self.columns.iter().position(|column| *column == name);
        let [bare, theirs, ours] = [column(BARE), column(self.yardstick), figures.len().checked_sub(1)]
            .map(|column| column.and_then(|at| figures[at]).unwrap_or(f64::NAN));
        let (target, is_met) = match row.target {
            Target::AtMost(limit) => (limit.to_string(), ours <= limit),
            Target::Times(times) => (format!("{times} ×"), ours <= times * theirs),
            Target::Both { times, at_most } => {
                (format!("{times} × and {at_most}"), ours <= times * theirs && ours <= at_most)
            }
            Target::Flood(times) => (
                format!("{times} × or {NEAR_BARE} × bare"),
                ours <= times * theirs || ours <= NEAR_BARE * bare,
            ),
            Target::Recorded => (String::new(), true),
        };
        let verdict = match is_met && ours.is_finite() {
            _ if target.is_empty() => "",
            true => "met",
            false => "**missed**",
        };
        let ratio = Some(ours / theirs).filter(|ratio| ratio.is_finite()).map(rounded).unwrap_or_default();
        let cells: Vec<_> = figures.iter().map(|figure| figure.map_or("failed".into(), rounded)).collect();
        println!("| {} | {} | {ratio} | {target} | {verdict} |", row.name, cells.join(" | "));
    }
}

fn rounded(figure: f64) -> String {
    match figure {
        _ if figure.is_nan() => String::new(),
        f64::INFINITY => format!("over {}", LONGEST_ECHO.as_millis()),
        _ if figure >= 100.0 || figure.fract() == 0.0 => format!("{figure:.0}"),
        10.0.. => format!("{figure:.1}"),
        1.0.. => format!("{figure:.2}"),
        _ => format!("{figure:.3}"),
    }
}
