//! Runs the user's `notify_command`, one at a time and in order, so that no burst of news can swamp the box.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::task::JoinSet;

use crate::model::{Notice, text};
use crate::sys::run::{self, Limits};
use crate::workspace::Workspace;

const LIMITS: Limits = Limits { time: Duration::from_secs(30), bytes: 2_000 };
const MOST_WAITING: usize = 100;

#[derive(Default)]
pub(super) struct Notifier {
    /// The newest of each kind for each tab.
    waiting: VecDeque<Notice>,
    running: JoinSet<Result<(), String>>,
}

impl Notifier {
    pub fn hear(&mut self, notices: &[Notice]) {
        for notice in notices {
            self.waiting.retain(|older| (&older.address, older.kind) != (&notice.address, notice.kind));
            self.waiting.push_back(notice.clone());
            self.waiting.drain(..self.waiting.len().saturating_sub(MOST_WAITING));
        }
    }

    pub fn go_on(&mut self, workspace: &Workspace) {
        while self.running.is_empty()
            && let Some(notice) = self.waiting.pop_front()
        {
            let Some(command) = workspace.notify_command(&notice) else { continue };
            let input = format!("{}\n", serde_json::json!(notice));
            self.running.spawn_blocking(move || {
                let ran = run::run(command, input.as_bytes(), &LIMITS).map_err(|error| error.to_string())?;
                ran.succeeded().then_some(()).ok_or_else(|| text::one_line(&ran.stderr, 300))
            });
        }
    }

    /// `None` at once if nothing runs.
    pub async fn finished(&mut self) -> Option<Result<(), String>> {
        Some(self.running.join_next().await?.unwrap_or_else(|fault| Err(fault.to_string())))
    }
}
