//! VCode beside its peers, as the user's terminal sees them. `docs/performance.md` has the method.

mod contestants;
mod link;
mod processes;
mod queries;
mod session;
mod table;
mod terminal;
mod trials;
mod workloads;

use std::num::NonZeroUsize;

use anyhow::{Context, ensure};
use clap::Parser;

use self::contestants::Contestant;
use self::session::Session;
use self::table::Table;
use self::trials::Trial;
use self::workloads::Workloads;

#[derive(Parser)]
struct Args {
    /// Measure only the rows whose names contain one of these
    rows: Vec<String>,
    /// Each figure is the median of this many
    #[arg(long, default_value = "5")]
    rounds: NonZeroUsize,
    /// Cargo passes this to a benchmark, and not to a test
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    if !std::env::args().any(|arg| arg == "--bench") {
        return Ok(());
    }
    let args = Args::parse();
    let is_picked = |name: &str| args.rows.is_empty() || args.rows.iter().any(|part| name.contains(part));
    let mut trials = trials::all();
    trials.retain(|trial| trial.rows.iter().any(|row| is_picked(&row.name)));
    ensure!(!trials.is_empty(), "no row has such a name; docs/performance.md lists them");

    processes::adopt_orphans()?;
    let (contestants, workloads) = (contestants::find()?, Workloads::new()?);
    let table = Table::begin(&contestants)?;
    for trial in trials {
        let results = compete(&trial, &contestants, &workloads, args.rounds)?;
        for (index, row) in trial.rows.iter().enumerate().filter(|(_, row)| is_picked(&row.name)) {
            let of_row = |rounds: &Vec<Vec<f64>>| median(rounds.iter().map(|round| round[index]).collect());
            table.print(row, &results.iter().map(of_row).collect::<Vec<_>>());
        }
    }
    Ok(())
}

/// Each contestant's figures in each round. They take turns, so that a busy spell costs them all alike.
fn compete(
    trial: &Trial,
    contestants: &[Box<dyn Contestant>],
    workloads: &Workloads,
    rounds: NonZeroUsize,
) -> anyhow::Result<Vec<Vec<Vec<f64>>>> {
    let mut results = vec![Vec::new(); contestants.len()];
    for _ in 0..rounds.get() {
        for (contestant, results) in contestants.iter().zip(&mut results) {
            if contestant.multiplexer().is_some() || trial.suits_bare_pty {
                let figures = Session::start(&**contestant)
                    .and_then(|mut session| (trial.run)(&mut session, workloads))
                    .with_context(|| format!("{}: {}", contestant.name(), trial.rows[0].name))?;
                results.push(figures);
            }
        }
    }
    Ok(results)
}

fn median(mut samples: Vec<f64>) -> Option<f64> {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied()
}
