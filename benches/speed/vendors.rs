//! The built-in agent beside the vendors', each on the tests' scripted model.

use std::num::NonZeroUsize;
use std::time::Instant;

use anyhow::ensure;

use crate::agents::{CLAUDE, CODEX, ON_MESSAGES};
use crate::processes::Processes;
use crate::rig::{Agent, Devbox};
use crate::table::{Row, Table, Target};
use crate::trial::{MB, median, ms};

const MORE_TABS: usize = 4;

pub fn rows() -> [Row; 4] {
    [
        ("built-in agent: from `tab new` to the reply of a one-command turn, ms", Target::Times(0.2)),
        ("built-in agent: memory of one tab's processes, idle and awake, MB", Target::AtMost(5.0)),
        ("built-in agent: memory that the first tab adds, the server's included, MB", Target::Recorded),
        ("built-in agent: memory that each further tab adds, MB", Target::AtMost(5.0)),
    ]
    .map(|(name, target)| Row { name: name.into(), target })
}

pub fn compare(rounds: NonZeroUsize) -> anyhow::Result<()> {
    let agents = [CLAUDE, CODEX, ON_MESSAGES];
    let mut samples: [[Vec<f64>; 3]; 4] = Default::default();
    for _ in 0..rounds.get() {
        for (column, agent) in agents.iter().enumerate() {
            samples.iter_mut().zip(measure(agent)?).for_each(|(row, figure)| row[column].push(figure));
        }
    }
    let figures = samples.map(|row| row.map(|samples| Some(median(samples))));
    let fastest = agents[usize::from(figures[0][1] < figures[0][0])].name;
    let table = Table::begin(agents.iter().map(|agent| (agent.name, agent.name.into())), fastest);
    rows().iter().zip(figures).for_each(|(row, figures)| table.print(row, &figures));
    Ok(())
}

fn measure(agent: &Agent) -> anyhow::Result<[f64; 4]> {
    let devbox = Devbox::with(agent);
    let call = |args: &[&str]| {
        let output = devbox.command(["vcode"]).args(args).output()?;
        ensure!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        anyhow::Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    };
    let turn = || {
        let (began, new) =
            (Instant::now(), ["tab", "new", "--permission-mode", "full", "--agent", agent.name]);
        let tab = call(&[&new[..], &["--prompt", "%% run echo $((6 * 7))"]].concat())?;
        ensure!(call(&["tab", "wait", &tab])?.contains("42"), "{} did not run the command", agent.name);
        anyhow::Ok(ms(began.elapsed()))
    };
    let memory = || Processes::all().memory_bytes() as f64 / MB;
    call(&["tab", "new", "--shell"])?;
    let (earlier, empty, first, with_one) = (Processes::all(), memory(), turn()?, memory());
    let own = Processes::all().without(&earlier).memory_bytes() as f64 / MB;
    let times = (0..MORE_TABS).map(|_| turn()).chain([Ok(first)]).collect::<anyhow::Result<_>>()?;
    Ok([median(times), own, with_one - empty, (memory() - with_one) / MORE_TABS as f64])
}
