//! The conversation's side of the lines to and from its agent. Both ways they are numbered, and the
//! numbers are stored with the events, so that a new server neither skips nor repeats one.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rustix::process::Pid;
use serde::{Deserialize, Serialize};

use super::Conversation;
use crate::agents::{Driver, Op, Output, Session, Update};
use crate::keeper::ChildId;
use crate::model::Event;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Process {
    pub child: ChildId,
    pub background_tasks: usize,
    session: Session,
    read: u64,
    written: u64,
    /// The last of the `written` lines, which the keeper may not have yet.
    outbox: VecDeque<String>,
    #[serde(skip)]
    warden: Option<Pid>,
}

impl Process {
    pub fn new(child: ChildId, session: Session) -> Self {
        Self {
            child,
            background_tasks: 0,
            session,
            read: 0,
            written: 0,
            outbox: VecDeque::new(),
            warden: None,
        }
    }
}

impl Conversation {
    pub(in crate::workspace) fn child(&self) -> Option<ChildId> {
        self.process.as_ref().map(|process| process.child)
    }

    pub(in crate::workspace) fn warden(&self) -> Option<Pid> {
        self.process.as_ref()?.warden
    }

    pub(in crate::workspace) fn set_warden(&mut self, warden: Pid) {
        self.process.iter_mut().for_each(|process| process.warden = Some(warden));
    }

    /// The agent's process, and how many lines have been written to it and read from it.
    pub(in crate::workspace) fn progress(&self) -> Option<(ChildId, u64, u64)> {
        self.process.as_ref().map(|process| (process.child, process.written, process.read))
    }

    pub(in crate::workspace) fn has_outbox(&self) -> bool {
        self.process.as_ref().is_some_and(|process| !process.outbox.is_empty())
    }

    /// Takes the numbered lines up to `last`, now that they are stored.
    pub(in crate::workspace) fn take_outbox(&mut self, last: u64) -> Vec<(u64, String)> {
        let Some(process) = &mut self.process else { return Vec::new() };
        let first = process.written + 1 - process.outbox.len() as u64;
        (first..=last).map_while(|number| Some((number, process.outbox.pop_front()?))).collect()
    }

    pub(in crate::workspace) fn hear(&mut self, number: u64, line: &str) {
        if let Some(process) = self.process.as_mut().filter(|process| number > process.read) {
            process.read = number;
            self.drive(|driver, out| driver.hear(line, out));
        }
    }

    pub(super) fn perform(&mut self, op: Op) {
        self.drive(|driver, out| driver.perform(op, out));
    }

    fn drive(&mut self, step: impl FnOnce(&mut dyn Driver, &mut Output)) {
        let Some(process) = &mut self.process else { return };
        let mut output = Output::default();
        if catch_unwind(AssertUnwindSafe(|| step(process.session.driver(), &mut output))).is_err() {
            let fault =
                Event::error("VCode's driver for this agent failed; state/server.log has the details.");
            output = Output { updates: vec![Update::Event(fault), Update::Spent], lines: Vec::new() };
        }
        self.absorb(output);
    }

    pub(super) fn absorb(&mut self, output: Output) {
        if let Some(process) = &mut self.process {
            process.written += output.lines.len() as u64;
            process.outbox.extend(output.lines);
        }
        output.updates.into_iter().for_each(|update| self.update(update));
    }
}
