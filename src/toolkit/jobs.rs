//! What an agent's commands have left running. Its own helpers, such as MCP servers, start at other times.

use std::collections::BTreeSet;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use rustix::process::{Signal, kill_process};

use super::proof::Run;
use crate::model::{Job, text};
use crate::sys::process::{self, Family, Pid};

/// Start times are coarse.
const SLACK: Duration = Duration::from_millis(30);
const TIME_TO_END: Duration = Duration::from_secs(2);

pub struct Search {
    pub warden: Pid,
    pub runs: Vec<Run>,
    /// These may have begun before the oldest run that is remembered.
    pub known: Vec<i32>,
}

impl Search {
    fn roots(&self, family: &Family) -> Vec<Pid> {
        let is_of_a_run = |pid: Pid| {
            let within = |run: &Run, at: SystemTime| {
                at + SLACK >= run.began && run.ended.is_none_or(|(ended, _)| at <= ended + SLACK)
            };
            process::started(pid).is_some_and(|at| self.runs.iter().any(|run| within(run, at)))
        };
        // The agent is its warden's oldest child. Any other is an orphan.
        let children = family.children(self.warden);
        let agent = children.iter().copied().min_by_key(|pid| process::started(*pid));
        let mut roots: Vec<_> = children.iter().copied().filter(|pid| Some(*pid) != agent).collect();
        let mut unvisited = Vec::from_iter(agent);
        while let Some(parent) = unvisited.pop() {
            for &pid in family.children(parent) {
                let is_job = self.known.contains(&pid.as_raw_pid()) || is_of_a_run(pid);
                if is_job && !is_bystander(pid) { roots.push(pid) } else { unvisited.push(pid) }
            }
        }
        roots.retain(|pid| !process::arguments(*pid).is_empty());
        roots
    }

    pub fn list(&self) -> Vec<Job> {
        let family = Family::now();
        let listeners = std::cell::LazyCell::new(|| listeners::get_all().unwrap_or_default());
        let describe = |root: Pid| {
            let tree = family.tree(root);
            let is_ours = |each: &&listeners::Listener| {
                each.state == listeners::SocketState::Listen
                    && tree.iter().any(|pid| pid.as_raw_pid().cast_unsigned() == each.process.pid)
            };
            // A shell's own line is mostly the vendor's wrapping.
            let lines = Vec::from_iter(
                tree.iter().map(|pid| process::arguments(*pid)).filter(|words| !words.is_empty()),
            );
            let telling = lines.iter().find(|words| !is_shell(words)).or(lines.last());
            Job {
                pid: Some(root.as_raw_pid()),
                command: text::one_line(&telling.map(|words| words.join(" ")).unwrap_or_default(), 200),
                ports: BTreeSet::from_iter(listeners.iter().filter(is_ours).map(|each| each.socket.port()))
                    .into_iter()
                    .collect(),
                memory_bytes: tree.iter().map(|pid| process::resident_bytes(*pid)).sum(),
            }
        };
        self.roots(&family).into_iter().map(describe).collect()
    }

    /// Ends the job that has this process, or all of them, and says whether there was any.
    pub fn stop(&self, wanted: Option<i32>) -> bool {
        let family = Family::now();
        let is_wanted =
            |job: &Vec<Pid>| wanted.is_none_or(|pid| job.iter().any(|own| own.as_raw_pid() == pid));
        let jobs = self.roots(&family).into_iter().map(|root| family.tree(root));
        let doomed: Vec<_> = jobs.filter(is_wanted).flatten().collect();
        let alive = || doomed.iter().copied().filter(|pid| !process::arguments(*pid).is_empty());
        for signal in [Signal::TERM, Signal::KILL] {
            alive().for_each(|pid| _ = kill_process(pid, signal));
            let deadline = Instant::now() + TIME_TO_END;
            while alive().next().is_some() && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(10));
            }
        }
        !doomed.is_empty()
    }
}

/// Whether a job is what this line has started, as far as their words tell. Either may have more of them: the line
/// a `cd`, or the job an interpreter.
pub fn is_from(job: &Job, line: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        let bare = |word: &str| word.trim_matches(['\'', '"', ';']).rsplit('/').next().map(String::from);
        text.split_whitespace().filter_map(bare).collect()
    };
    let holds = |whole: &[String], part: &[String]| {
        !part.is_empty() && whole.windows(part.len()).any(|window| window == part)
    };
    let (job, line) = (words(&job.command), words(line));
    holds(&line, &job) || holds(&job, &line)
}

fn is_shell(words: &[String]) -> bool {
    let program = words.first().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    matches!(program, "sh" | "bash" | "zsh" | "dash" | "bwrap" | "codex-linux-sandbox")
}

/// A shell that the agent keeps for its next command, or one of our hooks.
fn is_bystander(pid: Pid) -> bool {
    let words = process::arguments(pid);
    let has_script = words.iter().skip(1).any(|word| !word.starts_with('-'));
    (is_shell(&words) && !has_script) || words.iter().any(|word| word.contains("__hook"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_is_matched_to_its_line_by_whole_words() {
        let job = Job::told_of;
        assert!(is_from(&job("/usr/bin/node serve.js"), "cd web && node 'serve.js' >log"));
        assert!(is_from(&job("python3 /srv/serve.py 80"), "./serve.py 80"));
        assert!(!is_from(&job("sleep 600"), "sleep 6"));
        assert!(!is_from(&job("sleep 600"), ""));
    }
}
