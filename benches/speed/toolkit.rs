//! Each command of the agents' toolkit, on a small input and on a large one.

use std::num::NonZeroUsize;
use std::process::Command;
use std::time::Instant;

use anyhow::ensure;

use crate::agents::ON_MESSAGES;
use crate::github::{GitHub, URL};
use crate::rig::{Devbox, Tab, Text, Words};
use crate::table::Target::{AtMost, Recorded};
use crate::table::{Row, Table, Target};
use crate::trial::{Figures, median, median_time};
use crate::web::{Browser, app};

/// One use of a fresh box, which gives a figure for each of its rows.
pub struct Case {
    pub rows: Vec<Row>,
    sizes: [usize; 2],
    run: fn(&Agent<'_>, usize) -> Figures,
}

pub fn all() -> Vec<Case> {
    let case = |sizes, run, rows: &[(&str, Target)]| {
        let row = |&(name, target): &(&str, Target)| Row { name: format!("toolkit: {name}, ms"), target };
        Case { rows: rows.iter().map(row).collect(), sizes, run }
    };
    vec![
        case(
            [3, 100],
            plan,
            &[("`todo add`, 3 and 100 steps", Recorded), ("`todo list`, 3 and 100 steps", Recorded)],
        ),
        case(
            [10, 100_000],
            long_diff,
            &[
                ("`proof`, a diff of 10 and 100,000 lines", Recorded),
                ("`git diff` alone, the same", Recorded),
            ],
        ),
        case(
            [10, 20_000],
            repository,
            &[
                ("`proof` with a check, a repository of 10 and 20,000 files", Recorded),
                ("`git status` alone, the same", Recorded),
                ("`tab new --worktree`, the same", Recorded),
                ("`git worktree add` alone, the same", Recorded),
            ],
        ),
        case(
            [1, 20],
            previews,
            &[("`preview PORT`, 1 and 20 previews", Recorded), ("`preview list`, the same", Recorded)],
        ),
        case([100, 100_000], relay, &[("what a preview adds to a request, 100 B and 100 KB", AtMost(1.0))]),
        case([1, 500], watch, &[("`watch pr` through `gh`, 1 and 500 checks", Recorded)]),
        case([1, 10], watches, &[("`watch list`, 1 and 10 watches", Recorded)]),
        case([1, 100], jobs, &[("`tab jobs`, 1 and 100 jobs", Recorded)]),
    ]
}

pub fn compare(cases: &[Case], rounds: NonZeroUsize) -> anyhow::Result<()> {
    let table = Table::begin(["small", "large"].into_iter().map(|name| (name, name.into())), "small");
    for case in cases {
        let hold = |size| (0..rounds.get()).map(|_| case.hold(size)).collect::<anyhow::Result<Vec<_>>>();
        let columns = [hold(case.sizes[0])?, hold(case.sizes[1])?];
        for (index, row) in case.rows.iter().enumerate() {
            let figure =
                |rounds: &Vec<Vec<f64>>| Some(median(rounds.iter().map(|round| round[index]).collect()));
            table.print(row, &columns.each_ref().map(figure));
        }
    }
    println!();
    Ok(())
}

impl Case {
    fn hold(&self, size: usize) -> Figures {
        let devbox = Devbox::with(&ON_MESSAGES);
        (self.run)(&Agent::start(&devbox), size)
    }
}

/// A tab of the built-in agent, whose commands the benchmark can run in its stead.
struct Agent<'a> {
    devbox: &'a Devbox,
    tab: Tab<'a>,
    env: String,
}

impl<'a> Agent<'a> {
    fn start(devbox: &'a Devbox) -> Self {
        let tab = devbox.new_tab("--agent vcode --permission-mode full");
        tab.send("%% run env > ~/env").reply();
        Self { devbox, tab, env: devbox.read("~/env").unwrap_or_default() }
    }

    fn command(&self, line: impl Words) -> Command {
        let mut command = self.devbox.command(line);
        command.envs(self.env.lines().filter_map(|line| line.split_once('=')));
        command
    }

    fn time(&self, line: &str, expected: &str) -> anyhow::Result<f64> {
        median_time(9, || time(self.command(line), expected))
    }

    /// Commits so many files of one line, a hundred to a folder.
    fn commit_files(&self, count: usize) {
        (0..count).for_each(|number| self.devbox.write(&source(number), &format!("// {number}\n")));
        self.devbox.commit_all();
        // Git reads again every file that is as new as its index.
        self.devbox.sh("sleep 1; git status");
    }
}

fn source(number: usize) -> String {
    format!("src/{}/{number}.rs", number / 100)
}

fn time(mut command: Command, expected: &str) -> anyhow::Result<std::time::Duration> {
    let began = Instant::now();
    let output = command.output()?;
    let took = began.elapsed();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success() && printed.contains(expected), "{:?}: {printed}", command.get_args());
    Ok(took)
}

fn plan(agent: &Agent<'_>, steps: usize) -> Figures {
    let add = format!("v-code todo add{}", " 'Patch the redirect'".repeat(steps));
    let added = median_time(1, || time(agent.command(add.as_str()), ""))?;
    Ok(vec![added, agent.time("v-code todo list", "Patch the redirect")?])
}

fn long_diff(agent: &Agent<'_>, lines: usize) -> Figures {
    let files = lines.div_ceil(1_000);
    agent.commit_files(files);
    let line = |number| format!("let entry = cache.get({number})?;\n");
    let text: String = (0..lines / files).map(line).collect();
    (0..files).for_each(|number| agent.devbox.write(&source(number), &text));
    Ok(vec![agent.time("v-code proof --base main", &format!("+{lines} "))?, agent.time("git diff", "+let")?])
}

fn repository(agent: &Agent<'_>, files: usize) -> Figures {
    agent.commit_files(files);
    agent.tab.send(&format!("%% run echo more >> {}\n%% run sh -c true", source(0))).reply();
    let as_user = |line: &str| time(agent.devbox.command(line), "");
    Ok(vec![
        agent.time("v-code proof --base main --check 'sh -c true: ok'", "; seen")?,
        agent.time("git status", "modified")?,
        median_time(3, || as_user("vcode tab new --agent vcode --worktree"))?,
        median_time(3, || as_user(&format!("git worktree add worktrees/{}", fastrand::u64(..))))?,
    ])
}

fn previews(agent: &Agent<'_>, count: usize) -> Figures {
    let lines = Vec::from_iter((0..count).map(|_| format!("v-code preview {}", app("127.0.0.1"))));
    lines.iter().try_for_each(|line| time(agent.command(line.as_str()), "").map(drop))?;
    Ok(vec![agent.time(&lines[0], "[Preview on port")?, agent.time("v-code preview list", "vcode://")?])
}

/// The app answers with the request, so that many bytes go each way.
fn relay(agent: &Agent<'_>, bytes: usize) -> Figures {
    let port = app("127.0.0.1");
    agent.devbox.vcode(format!("preview {port}")).ok();
    let round_trip = |browser: Browser| {
        let request = browser.head("POST /", &format!("content-length: {bytes}\r\n")) + &"x".repeat(bytes);
        let mut connection = browser.connect();
        median_time(501, || {
            let began = Instant::now();
            connection.ask(&request).has("200 OK");
            Ok(began.elapsed())
        })
    };
    let direct = round_trip(Browser::at(&format!("http://127.0.0.1:{port}/")))?;
    Ok(vec![round_trip(Browser::admitted(agent.devbox, port))? - direct])
}

fn watch(agent: &Agent<'_>, checks: usize) -> Figures {
    let github = GitHub::serve(agent.devbox);
    (0..checks).for_each(|number| _ = github.check(&format!("job {number}"), "SUCCESS", ""));
    let afresh = || {
        let took = time(agent.command(format!("v-code watch pr {URL}")), "nothing is wrong")?;
        time(agent.command("v-code watch stop"), "Stopped").map(|_| took)
    };
    Ok(vec![median_time(5, afresh)?])
}

fn watches(agent: &Agent<'_>, count: usize) -> Figures {
    let _github = GitHub::serve(agent.devbox);
    for number in 0..count {
        time(agent.command(format!("v-code watch pr {URL}{number}")), "Watching")?;
    }
    Ok(vec![agent.time("v-code watch list", URL)?])
}

fn jobs(agent: &Agent<'_>, count: usize) -> Figures {
    agent.tab.send(&format!("%% run for n in $(seq {count}); do sleep 600 >/dev/null 2>&1 & done")).reply();
    let line = format!("vcode tab jobs {}", agent.tab.name);
    ensure!(agent.devbox.sh(&line).matches("sleep 600").count() == count, "not every job is listed");
    Ok(vec![median_time(9, || time(agent.devbox.command(line.as_str()), "sleep 600"))?])
}
