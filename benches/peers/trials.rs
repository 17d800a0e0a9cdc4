//! What is measured, and the target of each figure.

use std::time::Duration;

use crate::median;
use crate::session::Session;
use crate::table::Row;
use crate::table::Target::{self, AtMost, Flood, TimesTmux};
use crate::workloads::{Workload, Workloads};

const MB: f64 = 1e6;
/// Long enough for whatever a contestant puts off after starting, and for a slow link to fill.
const SETTLING: Duration = Duration::from_secs(2);
const IDLING: Duration = Duration::from_secs(2);
const TABS: usize = 20;

type Figures = anyhow::Result<Vec<f64>>;
type Run = dyn Fn(&mut Session<'_>, &Workloads) -> Figures;

/// One use of a fresh session, which gives a figure for each of its rows.
pub struct Trial {
    pub rows: Vec<Row>,
    pub suits_bare_pty: bool,
    pub run: Box<Run>,
}

impl Trial {
    fn new(rows: &[(&str, Target)], run: impl Fn(&mut Session<'_>, &Workloads) -> Figures + 'static) -> Self {
        let rows = rows.iter().map(|&(name, target)| Row { name: name.into(), target }).collect();
        Self { rows, suits_bare_pty: false, run: Box::new(run) }
    }

    fn with_bare_pty(self) -> Self {
        Self { suits_bare_pty: true, ..self }
    }
}

pub fn all() -> Vec<Trial> {
    vec![
        Trial::new(&[("key echo, ms", TimesTmux(1.0)), ("bytes sent for one key", AtMost(16.0))], echo)
            .with_bare_pty(),
        Trial::new(&[("key echo beside a flooding pane, ms", TimesTmux(0.5))], |session, workloads| {
            flood_beside(session, workloads)?;
            Ok(vec![median_echo(session, 60)?])
        }),
        Trial::new(&[("the same over a 1 Mbit/s link, ms", TimesTmux(0.1))], |session, workloads| {
            flood_beside(session, workloads)?;
            session.terminal.link.limit(1_000_000);
            session.terminal.watch(SETTLING)?;
            Ok(vec![median_echo(session, 5)?])
        }),
        Trial::new(&[("cold start to a prompt, ms", TimesTmux(1.0))], |session, _| {
            Ok(vec![ms(session.start_up)])
        })
        .with_bare_pty(),
        Trial::new(&[("CLI call that lists tabs, ms", TimesTmux(0.5))], |session, _| {
            Ok(vec![median_of(31, || session.list_tabs().map(ms))?])
        }),
        Trial::new(
            &[("wake-ups a second when idle", AtMost(0.0)), ("memory with one shell, MB", AtMost(10.0))],
            idle,
        ),
        Trial::new(
            &[
                ("memory with 20 shells of 10,000 coloured lines, MB", TimesTmux(0.25)),
                ("attach with 20 tabs, ms", TimesTmux(0.5)),
            ],
            many_tabs,
        ),
        flood("plain log", Workload::Plain, 0.4, 0.4),
        flood("coloured log", Workload::Coloured, 0.45, 0.5),
        flood("CJK and emoji log", Workload::Wide, 0.22, 0.22),
        flood("full-screen redraws", Workload::Redraws, 0.4, 0.4),
        flood("`seq`", Workload::Seq, 0.4, 0.4),
        flood("cargo build log", Workload::Cargo, 0.45, 0.5),
        flood("`git log -p --color`", Workload::Git, 0.45, 0.5),
        flood("gcc diagnostics", Workload::Gcc, 0.45, 0.5),
    ]
}

fn echo(session: &mut Session<'_>, _: &Workloads) -> Figures {
    const KEYS: usize = 60;
    let before = session.terminal.received;
    let time = median_echo(session, KEYS)?;
    Ok(vec![time, (session.terminal.received - before) as f64 / KEYS as f64])
}

/// Types at uneven intervals, so as not to fall in step with anybody's frames.
fn median_echo(session: &mut Session<'_>, keys: usize) -> anyhow::Result<f64> {
    let (mut random, mut gave_up) = (fastrand::Rng::with_seed(1), false);
    median_of(keys, || {
        let echo = if gave_up { None } else { session.echo()? };
        gave_up = echo.is_none();
        session.terminal.watch(Duration::from_micros(random.u64(10_000..30_000)))?;
        Ok(echo.map_or(f64::INFINITY, ms))
    })
}

fn flood_beside(session: &mut Session<'_>, workloads: &Workloads) -> anyhow::Result<()> {
    let log = workloads.file(Workload::Coloured)?;
    session.open_shell(|keys| keys.split)?;
    session.run("true")?;
    session.type_in(&format!("sleep 0.3; while cat '{}'; do :; done\r", log.display()))?;
    session.press(|keys| keys.other_pane)?;
    session.terminal.watch(Duration::from_millis(500))
}

fn idle(session: &mut Session<'_>, _: &Workloads) -> Figures {
    session.terminal.watch(SETTLING)?;
    let processes = session.processes()?;
    let before = processes.wake_ups();
    session.terminal.watch(IDLING)?;
    let wake_ups = processes.wake_ups().saturating_sub(before);
    Ok(vec![wake_ups as f64 / IDLING.as_secs_f64(), processes.memory_bytes() as f64 / MB])
}

fn many_tabs(session: &mut Session<'_>, workloads: &Workloads) -> Figures {
    let fill = format!("head -n 10000 '{}'", workloads.file(Workload::Coloured)?.display());
    for _ in 1..TABS {
        session.run(&fill)?;
        session.open_shell(|keys| keys.new_tab)?;
    }
    let (_, marker) = session.run(&fill)?;
    session.terminal.watch(SETTLING)?;
    let memory = session.processes()?.memory_bytes() as f64 / MB;
    Ok(vec![memory, median_of(5, || session.reattach(marker).map(ms))?])
}

/// `cat` of a workload. The targets for its time and its CPU time are multiples of tmux's.
fn flood(name: &str, workload: Workload, time: f64, cpu: f64) -> Trial {
    let names = [format!("flood: {name}, ms/MB"), format!("CPU: {name}, ms/MB")];
    let mut rows = vec![(names[0].as_str(), Flood(time)), (names[1].as_str(), TimesTmux(cpu))];
    if workload == Workload::Coloured {
        rows.push(("bytes sent for 16 MB of coloured log, KB", AtMost(350.0)));
    }
    let run = move |session: &mut Session<'_>, workloads: &Workloads| {
        let file = workloads.file(workload)?;
        let (megabytes, processes) = (file.metadata()?.len() as f64 / MB, session.processes()?);
        let (cpu_before, received_before) = (processes.cpu_time(), session.terminal.received);
        let (took, _) = session.run(&format!("cat '{}'", file.display()))?;
        let cpu = ms(processes.cpu_time().saturating_sub(cpu_before));
        Ok(vec![
            ms(took) / megabytes,
            if session.is_bare() { f64::NAN } else { cpu / megabytes },
            (session.terminal.received - received_before) as f64 / 1e3,
        ])
    };
    Trial::new(&rows, run).with_bare_pty()
}

fn median_of(count: usize, mut sample: impl FnMut() -> anyhow::Result<f64>) -> anyhow::Result<f64> {
    let samples = (0..count).map(|_| sample()).collect::<anyhow::Result<_>>()?;
    Ok(median(samples).unwrap_or(f64::NAN))
}

fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
