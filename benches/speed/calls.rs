//! Calls made from inside a tab, as agents make them. The benchmark runs itself in the shell to time them.

use std::process::Command;
use std::time::Instant;
use std::{env, thread};

use anyhow::{Context, ensure};

use crate::agent;
use crate::session::{BETWEEN_CALLS, Session};
use crate::table::Target::Times;
use crate::trial::{Figures, Trial, median_time};

pub const FLAG: &str = "--time-call";
const CALLS: usize = 101;

pub fn trial() -> Trial {
    let rows = ["CLI call from a tab: `v-code tab list`, ms", "CLI call from a tab: `v-code todo next`, ms"];
    Trial::new(&rows.map(|name| (name, Times(0.5))), |session, _| from_a_tab(session))
}

fn from_a_tab(session: &mut Session<'_>) -> Figures {
    let [preparation, calls @ ..] = session.calls_from_a_tab()?;
    session.run(&preparation)?;
    let time = |call: &String| {
        session.run(&format!("'{}' {FLAG} {call}", env::current_exe()?.display()))?;
        Ok(session.agents_report()?.parse()?)
    };
    calls.iter().map(time).collect()
}

/// Reports the time of the command that follows the flag.
pub fn time() -> anyhow::Result<()> {
    let words = Vec::from_iter(env::args().skip(2));
    let (program, args) = words.split_first().context("no command")?;
    let time = median_time(CALLS, || {
        thread::sleep(BETWEEN_CALLS);
        let called = Instant::now();
        ensure!(Command::new(program).args(args).output()?.status.success(), "{words:?} failed");
        Ok(called.elapsed())
    })?;
    Ok(agent::report(&time.to_string())?)
}
