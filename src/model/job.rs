//! What an agent has left running.

use serde::{Deserialize, Serialize};

/// A process that one of the agent's commands started, with all that is below it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// `None` if only the agent tells of it, and no process of its own is in sight.
    pub pid: Option<i32>,
    pub command: String,
    pub ports: Vec<u16>,
    pub memory_bytes: u64,
}

impl Job {
    pub fn told_of(command: &str) -> Self {
        Self { pid: None, command: super::text::one_line(command, 200), ports: Vec::new(), memory_bytes: 0 }
    }

    pub fn note(&self) -> String {
        let Some(pid) = self.pid else { return "inside the agent".into() };
        let ports: String = self.ports.iter().map(|port| format!("port {port}, ")).collect();
        format!("{ports}{} MB, pid {pid}", self.memory_bytes.div_ceil(1 << 20))
    }
}
