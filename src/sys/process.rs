//! Questions about other processes, answered from `/proc`. Without one, nothing is known.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

pub use rustix::process::Pid;

fn parent(pid: Pid) -> Option<Pid> {
    // Every call walks its caller's ancestors. `fs::read` would take seven system calls for this one.
    let mut head = [0; 256];
    let length = File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut head).ok()?;
    let stat = &head[..length];
    // The name before these fields is the process's own choice, and may hold anything.
    let fields = &stat[memchr::memrchr(b')', stat)? + 1..];
    Pid::from_raw(str::from_utf8(fields).ok()?.split_whitespace().nth(1)?.parse().ok()?)
}

/// The process itself, then each of its ancestors. `None` if it has gone, or will not hold still.
pub fn lineage(pid: Pid) -> Option<Vec<Pid>> {
    let walk = || std::iter::successors(Some(pid), |&pid| parent(pid)).collect::<Vec<_>>();
    // A walk is cut short by an ancestor that is hidden from us, but also by one that has just exited.
    let mut whole = (0..3).map(|_| walk()).filter(|line| line.last() == Some(&Pid::INIT) || *line == walk());
    whole.next().filter(|_| !cfg!(target_os = "linux") || name(pid).is_some())
}

pub fn descendants(root: Pid) -> Vec<Pid> {
    let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let pid = entry.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?));
        if let Some((pid, parent)) = pid.zip(pid.and_then(parent)) {
            children.entry(parent).or_default().push(pid);
        }
    }
    let (mut found, mut unvisited) = (Vec::new(), vec![root]);
    while let Some(pid) = unvisited.pop() {
        let next = children.remove(&pid).unwrap_or_default();
        found.extend(&next);
        unvisited.extend(next);
    }
    found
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
