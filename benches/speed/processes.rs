//! What a contestant's processes cost, from `/proc`. Only this benchmark's descendants are looked at.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

/// Keeps servers that detach themselves among our descendants.
pub fn adopt_orphans() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    return Ok(rustix::process::set_child_subreaper(Some(getpid()))?);
    #[cfg(not(target_os = "linux"))]
    Err(io::Error::other("the benchmark needs Linux"))
}

/// Ends every descendant. The children of each become ours in their turn.
pub fn end_all() {
    while let Some(child) = children(getpid()).next() {
        _ = kill_process(child, Signal::KILL);
        _ = waitpid(Some(child), WaitOptions::empty());
    }
}

pub struct Processes(Vec<Pid>);

impl Processes {
    pub fn all() -> Self {
        Self(descendants(getpid()))
    }

    /// Those that run one program: a multiplexer's own, without its shells.
    pub fn of(program: &Path) -> io::Result<Self> {
        let program = fs::canonicalize(program)?;
        let mut found = descendants(getpid());
        found.retain(|pid| fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|exe| exe == program));
        Ok(Self(found))
    }

    pub fn without(mut self, others: &Self) -> Self {
        self.0.retain(|pid| !others.0.contains(pid));
        self
    }

    pub fn cpu_time(&self) -> Duration {
        Duration::from_nanos(self.scheduler_total(0))
    }

    /// How often any of their threads has been given a core.
    pub fn wake_ups(&self) -> u64 {
        self.scheduler_total(2)
    }

    /// The proportional set size, which counts a shared page once.
    pub fn memory_bytes(&self) -> u64 {
        let pss_kib = |pid| {
            let rollup = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
            field(rollup.split_once("Pss:")?.1, 0)
        };
        self.0.iter().filter_map(pss_kib).sum::<u64>() * 1024
    }

    fn scheduler_total(&self, index: usize) -> u64 {
        let threads = self.0.iter().copied().flat_map(threads);
        threads.filter_map(|thread| field(&fs::read_to_string(thread.join("schedstat")).ok()?, index)).sum()
    }
}

fn field(text: &str, index: usize) -> Option<u64> {
    text.split_whitespace().nth(index)?.parse().ok()
}

fn threads(pid: Pid) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn children(pid: Pid) -> impl Iterator<Item = Pid> {
    threads(pid).flat_map(|thread| {
        let list = fs::read_to_string(thread.join("children")).unwrap_or_default();
        list.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect::<Vec<_>>()
    })
}

fn descendants(pid: Pid) -> Vec<Pid> {
    children(pid).flat_map(|child| descendants(child).into_iter().chain([child])).collect()
}
