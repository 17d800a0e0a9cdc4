//! What is measured beside the peers, and the target of each figure.

use std::time::Duration;

use crate::session::Session;
use crate::table::Target::{AtMost, Flood, Times};
use crate::trial::{Figures, MB, Trial, median, median_time, ms};
use crate::workloads::{Workload, Workloads};

/// Long enough for whatever a contestant puts off after starting, and for a slow link to fill.
const SETTLING: Duration = Duration::from_secs(2);
const IDLING: Duration = Duration::from_secs(2);
const TABS: usize = 20;

pub fn all() -> Vec<Trial> {
    vec![
        Trial::new(&[("key echo, ms", Times(1.0)), ("bytes sent for one key", AtMost(16.0))], echo)
            .with_bare_pty(),
        Trial::new(&[("key echo beside a flooding pane, ms", Times(0.5))], |session, workloads| {
            flood_beside(session, workloads)?;
            Ok(vec![median(session.echoes(60)?)])
        }),
        Trial::new(&[("the same over a 1 Mbit/s link, ms", Times(0.1))], |session, workloads| {
            flood_beside(session, workloads)?;
            session.terminal.link.limit(1_000_000);
            session.terminal.watch(SETTLING)?;
            Ok(vec![median(session.echoes(5)?)])
        }),
        Trial::new(&[("cold start to a prompt, ms", Times(1.0))], |session, _| {
            Ok(vec![median_time(3, || session.start_afresh())?])
        })
        .with_bare_pty(),
        Trial::new(&[("CLI call that lists tabs, ms", Times(0.5))], |session, _| {
            Ok(vec![median_time(101, || session.list_tabs())?])
        }),
        crate::calls::trial(),
        Trial::new(
            &[("wake-ups a second when idle", AtMost(0.0)), ("memory with one shell, MB", AtMost(10.0))],
            idle,
        ),
        Trial::new(
            &[
                ("memory with 20 shells of 10,000 coloured lines, MB", Times(0.25)),
                ("attach with 20 tabs, ms", Times(0.5)),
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
    let time = median(session.echoes(KEYS)?);
    Ok(vec![time, (session.terminal.received - before) as f64 / KEYS as f64])
}

fn flood_beside(session: &mut Session<'_>, workloads: &Workloads) -> anyhow::Result<()> {
    let log = workloads.file(Workload::Coloured)?;
    session.open_shell(|keys| keys.split)?;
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
    // In every tab, since not everybody comes back to the one that was left.
    let (log, marker) = (workloads.file(Workload::Coloured)?, session.marker()?);
    let fill = format!("head -n 10000 '{}'; echo {marker}", log.display());
    for _ in 1..TABS {
        session.run(&fill)?;
        session.open_shell(|keys| keys.new_tab)?;
    }
    session.run(&fill)?;
    session.terminal.watch(SETTLING)?;
    let memory = session.processes()?.memory_bytes() as f64 / MB;
    Ok(vec![memory, median_time(5, || session.reattach(marker))?])
}

/// `cat` of a workload. The targets for its time and its CPU time are multiples of tmux's.
fn flood(name: &str, workload: Workload, time: f64, cpu: f64) -> Trial {
    let names = [format!("flood: {name}, ms/MB"), format!("CPU: {name}, ms/MB")];
    let mut rows = vec![(names[0].as_str(), Flood(time)), (names[1].as_str(), Times(cpu))];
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
