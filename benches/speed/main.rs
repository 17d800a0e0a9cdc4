//! VCode beside its peers, and beside itself under load, as the user's terminal sees them.
//! `docs/performance.md` has the method.

mod agent;
mod calls;
mod contestants;
mod link;
mod loads;
mod peers;
mod processes;
mod queries;
mod session;
mod table;
mod terminal;
mod toolkit;
mod trial;
mod vendors;
mod wide;
mod workloads;

// The tests' means of running agents, of which this needs a part.
#[allow(unused)]
#[path = "../../tests/vcode/real/agents.rs"]
mod agents;
#[allow(unused)]
#[path = "../../tests/vcode/real/watches/github.rs"]
mod github;
#[allow(unused)]
#[path = "../../tests/vcode/model/mod.rs"]
mod model;
#[allow(unused)]
#[path = "../../tests/vcode/rig/mod.rs"]
mod rig;
#[allow(unused)]
#[path = "../../tests/vcode/previews/web.rs"]
mod web;

use std::num::NonZeroUsize;

use anyhow::ensure;
use clap::Parser;

use self::contestants::Field;
use self::table::{Row, Table};
use self::trial::Trial;
use self::workloads::Workloads;

#[derive(Parser)]
struct Args {
    /// Measure only the rows whose names contain one of these
    rows: Vec<String>,
    /// Each figure is the median of this many
    #[arg(long, default_value = "3")]
    rounds: NonZeroUsize,
    /// Cargo passes this to a benchmark, and not to a test
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    let has = |flag| std::env::args().any(|arg| arg == flag);
    if has(calls::FLAG) {
        return calls::time();
    }
    if has(agent::FLAG) {
        return if has("--print") { agent::converse() } else { agent::call_hooks() };
    }
    if !has("--bench") {
        return Ok(());
    }
    let args = Args::parse();
    let [peers, loads] = [peers::all(), loads::all()].map(|trials| args.picked(trials));
    let has_vendors = vendors::rows().iter().any(|row| args.picks(row));
    let mut cases = toolkit::all();
    cases.retain(|case| case.rows.iter().any(|row| args.picks(row)));
    ensure!(
        !peers.is_empty() || !loads.is_empty() || !cases.is_empty() || has_vendors,
        "no row has such a name; docs/performance.md lists them"
    );

    processes::adopt_orphans()?;
    let workloads = Workloads::new()?;
    if !peers.is_empty() {
        args.hold(&peers, &Field::peers()?, &workloads);
    }
    if !loads.is_empty() {
        args.hold(&loads, &Field::loads()?, &workloads);
    }
    if !cases.is_empty() {
        toolkit::compare(&cases, args.rounds)?;
    }
    if has_vendors { vendors::compare(args.rounds) } else { Ok(()) }
}

impl Args {
    fn picks(&self, row: &Row) -> bool {
        self.rows.is_empty() || self.rows.iter().any(|part| row.name.contains(part))
    }

    fn picked(&self, trials: Vec<Trial>) -> Vec<Trial> {
        trials.into_iter().filter(|trial| trial.rows.iter().any(|row| self.picks(row))).collect()
    }

    /// Prints one table, each row as soon as it is known.
    fn hold(&self, trials: &[Trial], field: &Field, workloads: &Workloads) {
        let table =
            Table::begin(field.contestants.iter().map(|each| (each.name(), each.heading())), field.yardstick);
        for trial in trials {
            let results = trial.hold(&field.contestants, workloads, self.rounds);
            for (index, row) in trial.rows.iter().enumerate().filter(|(_, row)| self.picks(row)) {
                table.print(row, &results.iter().map(|rounds| rounds.figure(index)).collect::<Vec<_>>());
            }
        }
        println!();
    }
}
