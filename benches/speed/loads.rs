//! What no peer does. VCode is measured beside itself, with a light load and with a heavy one.

use std::fs::File;
use std::time::{Duration, Instant};

use crate::agent::{self, RECITED, Script, Timings};
use crate::session::Session;
use crate::table::Target::{AtMost, Both, Recorded, Times};
use crate::terminal::COLUMNS;
use crate::trial::{Figures, MB, Trial, median, median_time, ms, percentile};
use crate::workloads::{LISTED, SOUGHT, Workloads, git};

const PAGE_UP: &str = "\x1b[5~";
const BACKSPACE: &str = "\x7f";
/// Longer than a frame, so that no sample waits for the one before it.
const BETWEEN_SAMPLES: Duration = Duration::from_millis(20);

pub fn all() -> Vec<Trial> {
    let within_a_frame = Both { times: 2.0, at_most: 16.0 };
    vec![
        Trial::new(
            &[
                ("transcript of 100 or 100,000 events: first draw, ms", within_a_frame),
                ("transcript: a page up, ms", within_a_frame),
                ("transcript: a resize, ms", within_a_frame),
                ("transcript: a frame, ms", within_a_frame),
                ("store of those events in 2 or 200 tabs: `tab read --last 5`, ms", Times(2.0)),
                ("store: `tab list`, ms", Times(2.0)),
                ("store: the gate allows a command, hook process included, ms", AtMost(5.0)),
                ("store: `v-code todo next`, ms", Times(2.0)),
                ("store: the server starts and answers, ms", Recorded),
                ("store: memory after that, MB", Recorded),
            ],
            |session, _| {
                let tab = long_conversation(session)?;
                Ok([transcript(session)?, store(session, &tab)?].concat())
            },
        ),
        Trial::new(
            &[
                ("0 or 50 agents streaming: key echo, p95 ms", Times(2.0)),
                ("streaming: one more agent's text, from its pipe to the screen, ms", AtMost(20.0)),
                ("streaming: CPU, % of a core", Recorded),
            ],
            streaming,
        ),
        Trial::new(
            &[
                ("reply: one more line of a code block of 50 or 5,000, ms", AtMost(20.0)),
                ("reply: one more item of a list of 50 or 2,000, ms", AtMost(20.0)),
            ],
            long_replies,
        ),
        Trial::new(
            &[
                ("`@` completion in 100 or 100,000 files: a key, ms", AtMost(30.0)),
                ("`@` completion: the first menu, which lists the files, ms", Recorded),
            ],
            completion,
        ),
        Trial::new(
            &[
                ("checkpoint in a repository of 100 or 50,000 files: the first, ms", Recorded),
                ("checkpoint: each later one, hook process included, ms", Recorded),
                ("checkpoint: that as a multiple of `git status`", AtMost(1.5)),
            ],
            checkpoints,
        ),
        Trial::new(
            &[
                ("search in 1,000 or 1,000,000 events: a word that most have, ms", AtMost(100.0)),
                ("search: a rare word, ms", AtMost(100.0)),
            ],
            search,
        ),
        crate::wide::trial(),
    ]
}

/// Opens the second tab and fills it. Its last few turns are short.
fn long_conversation(session: &mut Session<'_>) -> anyhow::Result<String> {
    let tab = session.call(&["tab", "new"])?;
    for events in [session.load(100, 100_000) - 24, 8, 8, 8] {
        session.call(&["tab", "send", &tab, &Script::Recite { events }.prompt()])?;
        session.call(&["tab", "wait", &tab])?;
    }
    Ok(tab)
}

/// Each sample has a new client, which has laid nothing out yet.
fn transcript(session: &mut Session<'_>) -> Figures {
    let (_, in_shell) = session.run("true")?;
    let mut samples: [Vec<f64>; 4] = Default::default();
    for _ in 0..5 {
        session.reattach(in_shell)?;
        session.type_in("\x02")?;
        let key = session.marker()?;
        let times = [
            session.time(RECITED, |terminal| terminal.send("2"))?,
            session.time(RECITED, |terminal| terminal.send(PAGE_UP))?,
            session.time(RECITED, |terminal| terminal.resize(COLUMNS - 20))?,
            session.time(key, |terminal| terminal.send(&key.to_string()))?,
        ];
        samples.iter_mut().zip(times).for_each(|(samples, time)| samples.push(ms(time)));
        session.type_in(&format!("{BACKSPACE}\x021"))?;
    }
    Ok(samples.map(median).into())
}

fn store(session: &mut Session<'_>, tab: &str) -> Figures {
    for _ in 2..session.load(2, 200) {
        session.call(&["tab", "new"])?;
    }
    session.terminal.await_quiet()?;
    let read = median_time(31, || session.time_call(&["tab", "read", tab, "--last", "5"]))?;
    let list = median_time(31, || session.list_tabs())?;
    let Timings { gate, next, .. } = agents_timings(session, ".")?;
    session.call(&["server", "stop"])?;
    let start = ms(session.list_tabs()?);
    Ok(vec![read, list, gate, next, start, session.processes()?.memory_bytes() as f64 / MB])
}

fn agents_timings(session: &mut Session<'_>, folder: &str) -> anyhow::Result<Timings> {
    session.call(&["tab", "new", "--terminal", "--permission-mode", "full", "--folder", folder])?;
    Ok(serde_json::from_str(&session.agents_report()?)?)
}

fn checkpoints(session: &mut Session<'_>, workloads: &Workloads) -> Figures {
    let folder = workloads.repository(session.load(100, 50_000))?;
    let Timings { first_checkpoint, checkpoint, .. } = agents_timings(session, &folder.to_string_lossy())?;
    let status = median_time(9, || {
        let began = Instant::now();
        git(&folder, "status --porcelain").map(|()| began.elapsed())
    })?;
    Ok(vec![first_checkpoint, checkpoint, checkpoint / status])
}

fn search(session: &mut Session<'_>, _: &Workloads) -> Figures {
    let events = session.load(50, 50_000);
    for _ in 0..20 {
        let tab = session.call(&["tab", "new", "--prompt", &Script::Recite { events }.prompt()])?;
        session.call(&["tab", "wait", &tab])?;
        session.call(&["tab", "close", &tab])?;
    }
    session.terminal.await_quiet()?;
    ["cache", "11"].iter().map(|word| median_time(9, || session.time_call(&["search", word]))).collect()
}

fn streaming(session: &mut Session<'_>, _: &Workloads) -> Figures {
    for _ in 0..session.load(0, 50) {
        session.call(&["tab", "new", "--prompt", &Script::Stream.prompt()])?;
    }
    session.terminal.watch(Duration::from_millis(300))?;
    let processes = session.processes()?;
    let (began, cpu_before) = (Instant::now(), processes.cpu_time());
    let echo = percentile(95, session.echoes(150)?);
    let cpu = processes.cpu_time().saturating_sub(cpu_before).div_duration_f64(began.elapsed());
    let mut pipe = borrow_pipe(session)?;
    Ok(vec![echo, time_deltas(session, &mut pipe, "Now: ", "and a word")?, cpu * 100.0])
}

fn long_replies(session: &mut Session<'_>, _: &Workloads) -> Figures {
    let mut pipe = borrow_pipe(session)?;
    let line = "\n    let entry = cache.get(key).filter(|entry| entry.is_fresh());";
    let item = "\n- a stale entry in `src/cache.rs` is dropped **before** it is read";
    let code = format!("```rust{}", line.repeat(session.load(50, 5_000)));
    let list = item.repeat(session.load(50, 2_000));
    Ok(vec![time_deltas(session, &mut pipe, &code, line)?, time_deltas(session, &mut pipe, &list, item)?])
}

/// Shows a new tab, and gives its agent's end of the output pipe.
fn borrow_pipe(session: &mut Session<'_>) -> anyhow::Result<File> {
    let tab = session.call(&["tab", "new", "--prompt", &Script::Lend.prompt()])?;
    session.call(&["view", "show", &tab])?;
    Ok(File::options().write(true).open(session.agents_report()?)?)
}

/// Begins a reply with `start`, and times each further `piece` until it is drawn.
fn time_deltas(session: &mut Session<'_>, pipe: &mut File, start: &str, piece: &str) -> anyhow::Result<f64> {
    agent::say(pipe, [agent::block_start(), agent::delta(start)])?;
    session.terminal.await_quiet()?;
    median_time(21, || {
        let (marker, written) = (session.marker()?, Instant::now());
        agent::say(pipe, [agent::delta(&format!("{piece} {marker} "))])?;
        session.expect(marker)?;
        let took = written.elapsed();
        session.terminal.watch(BETWEEN_SAMPLES)?;
        Ok(took)
    })
}

/// The timed key is the worst kind: every file still fits the word.
fn completion(session: &mut Session<'_>, workloads: &Workloads) -> Figures {
    let folder = workloads.tree(session.load(100, 100_000))?;
    let tab = session.call(&["tab", "new", "--folder", &folder.to_string_lossy()])?;
    session.call(&["view", "show", &tab])?;
    session.terminal.await_quiet()?;
    let first = session.time(LISTED, |terminal| terminal.send("@"))?;
    session.type_in("module_")?;
    session.terminal.watch(Duration::from_millis(300))?;
    let key = median_time(7, || {
        let took = session.time(SOUGHT, |terminal| terminal.send("r"))?;
        session.time(LISTED, |terminal| terminal.send(BACKSPACE))?;
        Ok(took)
    })?;
    Ok(vec![key, ms(first)])
}
