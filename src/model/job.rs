//! What an agent has left running.

use serde::{Deserialize, Serialize};

/// A process that one of the agent's commands started, with all that is below it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub pid: i32,
    pub command: String,
    pub ports: Vec<u16>,
    pub memory_bytes: u64,
}

impl Job {
    pub fn note(&self) -> String {
        let ports: String = self.ports.iter().map(|port| format!("port {port}, ")).collect();
        format!("{ports}{} MB, pid {}", self.memory_bytes.div_ceil(1 << 20), self.pid)
    }
}
