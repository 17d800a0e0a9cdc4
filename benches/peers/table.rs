//! The results as Markdown, each row judged against its target.

use std::fmt;
use std::process::Command;

use crate::contestants::{BARE, Contestant, TMUX, VCODE};
use crate::session::LONGEST_ECHO;

/// No multiplexer can drain a PTY much faster than a program that only reads it.
const NEAR_BARE: f64 = 1.2;

pub struct Row {
    pub name: String,
    pub target: Target,
}

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    TimesTmux(f64),
    /// Also met within [`NEAR_BARE`] of the bare PTY.
    Flood(f64),
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtMost(limit) => write!(f, "{limit}"),
            Self::TimesTmux(ratio) => write!(f, "{ratio} × tmux"),
            Self::Flood(ratio) => write!(f, "{ratio} × tmux or {NEAR_BARE} × bare"),
        }
    }
}

pub struct Table {
    columns: Vec<&'static str>,
}

impl Table {
    pub fn begin(contestants: &[Box<dyn Contestant>]) -> anyhow::Result<Self> {
        let headings = contestants.iter().map(|contestant| heading(&**contestant));
        let headings = headings.collect::<anyhow::Result<Vec<_>>>()?;
        println!("| | {} | × tmux | Target | |", headings.join(" | "));
        println!("|---|{}---|---|", "--:|".repeat(headings.len() + 1));
        Ok(Self { columns: contestants.iter().map(|contestant| contestant.name()).collect() })
    }

    /// Takes a figure for each column; one that is missing or not a number leaves its cell empty.
    pub fn print(&self, row: &Row, figures: &[Option<f64>]) {
        let of = |name| self.columns.iter().position(|column| *column == name).and_then(|at| figures[at]);
        let [bare, tmux, ours] = [BARE, TMUX, VCODE].map(|name| of(name).unwrap_or(f64::NAN));
        let limit = match row.target {
            Target::AtMost(limit) => limit,
            Target::TimesTmux(ratio) => ratio * tmux,
            Target::Flood(ratio) => (ratio * tmux).max(NEAR_BARE * bare),
        };
        let verdict = if ours.is_finite() && ours <= limit { "met" } else { "**missed**" };
        let ratio = Some(ours / tmux).filter(|ratio| ratio.is_finite());
        let cells: Vec<_> =
            figures.iter().chain([&ratio]).map(|figure| figure.map(rounded).unwrap_or_default()).collect();
        println!("| {} | {} | {} | {verdict} |", row.name, cells.join(" | "), row.target);
    }
}

fn heading(contestant: &dyn Contestant) -> anyhow::Result<String> {
    if contestant.multiplexer().is_none() {
        return Ok(contestant.name().into());
    }
    let said = String::from_utf8(Command::new(contestant.program()).arg("-V").env_clear().output()?.stdout)?;
    Ok(format!("{} {}", contestant.name(), said.split_whitespace().last().unwrap_or_default()))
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
