//! Questions about other processes, answered from `/proc`. Without one, nothing is known.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

pub use rustix::process::Pid;

/// Where this program was started from. An upgrade may have put another there since.
pub fn own_program() -> std::io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    // Only Linux has followed the links, and `v-code` must not be pointed at itself.
    let path = if cfg!(target_os = "linux") { path } else { path.canonicalize()? };
    Ok(path.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from).unwrap_or(path))
}

/// A process's parent, and its start in clock ticks since boot.
pub(super) fn origin(pid: Pid) -> Option<(Option<Pid>, u64)> {
    with_stat(pid, origin_in)
}

fn origin_in(stat: &[u8]) -> Option<(Option<Pid>, u64)> {
    // One that is reaped while it is read seems to have no parent. Its group, which is then -1, gives it away.
    let [parent, group, start] = [4, 5, 22].map(|number| field(stat, number));
    group.and(Some((Pid::from_raw(parent?.try_into().ok()?), start?)))
}

fn with_stat<T>(pid: Pid, read: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
    // Every call walks its caller's ancestors. `fs::read` would take seven system calls for this one.
    let mut head = [0; 512];
    let length = File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut head).ok()?;
    read(&head[..length])
}

/// As proc(5) numbers them, from the third on.
fn field(stat: &[u8], number: usize) -> Option<u64> {
    // The name before these fields is the process's own choice, and may hold anything.
    let fields = str::from_utf8(&stat[memchr::memrchr(b')', stat)? + 1..]).ok()?;
    fields.split_ascii_whitespace().nth(number - 3)?.parse().ok()
}

/// Who is whose child, at one moment.
pub struct Family(HashMap<Pid, Vec<Pid>>);

impl Family {
    pub fn now() -> Self {
        let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            let pid = entry.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?));
            if let Some((pid, parent)) = pid.zip(pid.and_then(|pid| origin(pid)?.0)) {
                children.entry(parent).or_default().push(pid);
            }
        }
        Self(children)
    }

    pub fn children(&self, pid: Pid) -> &[Pid] {
        self.0.get(&pid).map_or(&[], Vec::as_slice)
    }

    /// The process itself, then all that is below it.
    pub fn tree(&self, root: Pid) -> Vec<Pid> {
        let (mut found, mut next) = (vec![root], 0);
        // A reused id could make a circle.
        while let Some(&pid) = found.get(next) {
            found.extend(self.children(pid).iter().filter(|child| **child != root));
            next += 1;
        }
        found
    }
}

pub fn descendants(root: Pid) -> Vec<Pid> {
    Family::now().tree(root).split_off(1)
}

/// To within a hundredth of a second.
pub fn started(pid: Pid) -> Option<SystemTime> {
    let uptime: f64 = fs::read_to_string("/proc/uptime").ok()?.split(' ').next()?.parse().ok()?;
    let since_boot = origin(pid)?.1 as f64 / rustix::param::clock_ticks_per_second() as f64;
    SystemTime::now().checked_sub(Duration::from_secs_f64((uptime - since_boot).max(0.0)))
}

pub fn resident_bytes(pid: Pid) -> u64 {
    with_stat(pid, |stat| field(stat, 24)).map_or(0, |pages| pages * rustix::param::page_size() as u64)
}

/// Empty for one that has ended.
pub fn arguments(pid: Pid) -> Vec<String> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    String::from_utf8_lossy(&line).split_terminator('\0').map(Into::into).collect()
}

/// Returns when the process has ended, or with `None` at once where that cannot be awaited.
pub async fn ended(pid: Pid) -> Option<()> {
    #[cfg(target_os = "linux")]
    match rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::NONBLOCK) {
        Ok(handle) => {
            return super::stream::register(handle, tokio::io::Interest::READABLE)
                .ok()?
                .readable()
                .await
                .ok()
                .map(drop);
        }
        Err(rustix::io::Errno::SRCH) => return Some(()),
        Err(_) => {}
    }
    None
}

pub fn children(pid: Pid) -> usize {
    fs::read_to_string(format!("/proc/{pid}/task/{pid}/children"))
        .map_or(0, |list| list.split_whitespace().count())
}

pub fn folder(pid: Pid) -> Option<PathBuf> {
    fs::canonicalize(format!("/proc/{pid}/cwd")).ok()
}

pub fn name(pid: Pid) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/comm")).ok()?).trim_end().to_owned())
}

/// Many systems allow a process 1,024 descriptors until it asks, and an agent's tab takes five. Children
/// inherit the limit, and some close every descriptor up to it, so it is raised no further than needed.
pub fn allow_more_descriptors() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    const NEEDED: u64 = 8_192;
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < NEEDED) {
        let current = Some(limit.maximum.map_or(NEEDED, |maximum| maximum.min(NEEDED)));
        _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_that_is_being_reaped_does_not_pass_for_one_with_no_parent() {
        let origin = |ids: &str| origin_in(format!("9 (a) 1 b) S {ids} {}77 0", "0 ".repeat(15)).as_bytes());
        assert_eq!(origin("4 9 9"), Some((Pid::from_raw(4), 77)));
        assert_eq!(origin("0 0 0"), Some((None, 77)));
        assert_eq!(origin("0 -1 -1"), None);
    }
}
