//! Starting agents a few at a time. Many at once would each refresh their shared sign-in, and so
//! invalidate one another's.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::task::JoinHandle;

use crate::keeper::ChildId;
use crate::model::TabId;
use crate::workspace::signals::signal_after;
use crate::workspace::{Signal, Workspace};

/// Of each kind of agent.
const AT_ONCE: usize = 4;
/// An agent counts as started when it first speaks, or after this long.
const LONGEST_START: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(in crate::workspace) struct Starts {
    under_way: Vec<Start>,
    waiting: VecDeque<TabId>,
}

struct Start {
    child: ChildId,
    agent: String,
    timer: JoinHandle<()>,
}

impl Workspace {
    /// Says whether it was this tab's turn. If not, the tab is looked at again when a start has finished.
    pub(super) fn start_agent_in_turn(&mut self, id: TabId) -> bool {
        let Some(agent) = self.conversation(id).map(|open| open.agent().to_owned()) else {
            return false;
        };
        if self.starts.under_way.iter().filter(|start| start.agent == agent).count() >= AT_ONCE {
            let waiting = &mut self.starts.waiting;
            waiting.extend((!waiting.contains(&id)).then_some(id));
            return false;
        }
        self.start_agent(id);
        if let Some(child) = self.conversation_mut(id).and_then(|open| open.child()) {
            let overdue = Signal::then(move |workspace| workspace.start_finished(child));
            let timer = signal_after(&self.host.signals, LONGEST_START, overdue);
            self.starts.under_way.push(Start { child, agent, timer });
        }
        true
    }

    pub(super) fn start_finished(&mut self, child: ChildId) {
        let Some(at) = self.starts.under_way.iter().position(|start| start.child == child) else { return };
        self.starts.under_way.swap_remove(at).timer.abort();
        std::mem::take(&mut self.starts.waiting).into_iter().for_each(|id| self.inform(id, |_| {}));
    }
}
