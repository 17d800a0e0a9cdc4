//! Telling which child of our parent a process descends from. Each call to the server asks this.

use std::sync::LazyLock;

use rustix::process::{Pid, getppid};

use super::process::origin;

struct Ancestor {
    pid: Pid,
    start: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Descent {
    /// By way of this child of the ancestor's.
    Through(Pid),
    Unrelated,
    /// The process has gone, or its ancestors will not hold still.
    Unknown,
}

pub fn from_parent(pid: Pid) -> Descent {
    static PARENT: LazyLock<Option<Ancestor>> = LazyLock::new(|| getppid().map(Ancestor::new));
    PARENT.as_ref().map_or(Descent::Unrelated, |parent| parent.descent_of(pid))
}

impl Ancestor {
    fn new(pid: Pid) -> Self {
        Self { pid, start: origin(pid).map_or(0, |(_, start)| start) }
    }

    fn descent_of(&self, pid: Pid) -> Descent {
        let mut last_gap = None;
        for _ in 0..6 {
            match self.walk_up(pid) {
                Ok(descent) => return descent,
                Err(gap) if gap == pid && cfg!(target_os = "linux") => break,
                // An ancestor that has just exited is not met again, but one that is hidden from us is.
                Err(gap) if last_gap.replace(gap) == Some(gap) => return Descent::Unrelated,
                Err(_) => {}
            }
        }
        Descent::Unknown
    }

    /// Fails with the process of which nothing could be learned.
    fn walk_up(&self, mut pid: Pid) -> Result<Descent, Pid> {
        loop {
            match origin(pid).ok_or(pid)? {
                (Some(parent), _) if parent == self.pid => return Ok(Descent::Through(pid)),
                (Some(parent), start) if start >= self.start => pid = parent,
                // No process descends from a younger one.
                _ => return Ok(Descent::Unrelated),
            }
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use rustix::process::getpid;

    use super::*;

    #[test]
    fn a_grandchild_descends_through_its_parent_and_nothing_above_or_gone_does() {
        let mut shell = Command::new("sh");
        shell.args(["-c", "sh -c 'echo $$; read line'; true"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = shell.spawn().unwrap();
        let said = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (son, grandson) = (Pid::from_child(&child), Pid::from_raw(said.parse().unwrap()).unwrap());
        let us = Ancestor::new(getpid());
        assert_eq!([son, grandson].map(|pid| us.descent_of(pid)), [Descent::Through(son); 2]);
        assert_eq!([getpid(), Pid::INIT].map(|pid| us.descent_of(pid)), [Descent::Unrelated; 2]);
        assert_eq!(Ancestor::new(grandson).descent_of(son), Descent::Unrelated);
        child.wait().unwrap();
        assert_eq!(us.descent_of(grandson), Descent::Unknown);
    }
}
