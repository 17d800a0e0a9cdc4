//! The lines and hooks that pass between a conversation's driver and its agent. Lines are numbered, and the numbers
//! are stored with the events, so that a new server neither skips nor repeats one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use super::{Alarm, Conversation, Effect};
use crate::agents::{Driver, Hook, Op, Output, Sign, Update};
use crate::keeper::ChildId;
use crate::model::Event;

/// How many answers are kept for hooks that ask again, having lost a server just before its reply.
const REMEMBERED_HOOKS: usize = 16;

impl Conversation {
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
            (process.read, process.last_heard) = (number, Instant::now());
            self.turn.iter_mut().for_each(|turn| turn.unheard = None);
            self.drive(|driver, out| driver.hear(line, out));
        }
    }

    /// A hook that the driver has seen already is not put to it again.
    pub(in crate::workspace) fn hook(&mut self, hook: Hook) {
        let Some(process) = self.process.as_mut().filter(|process| !process.open_hooks.contains(&hook.id))
        else {
            return;
        };
        if let Some((id, answer)) = process.answered_hooks.iter().find(|(id, _)| *id == hook.id).cloned() {
            return self.effects.push(Effect::AnswerHook { id, answer });
        }
        process.open_hooks.push(hook.id.clone());
        self.drive(|driver, out| driver.hook(hook, out));
    }

    pub(in crate::workspace) fn notice(&mut self, sign: Sign<'_>) {
        if let (Sign::HookGone(gone), Some(process)) = (sign, &mut self.process) {
            process.open_hooks.retain(|id| id != gone);
        }
        self.drive(|driver, out| driver.notice(sign, out));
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
            output = Output { updates: vec![Update::Event(fault), Update::Spent], ..Output::default() };
        }
        self.absorb(output);
    }

    pub(super) fn absorb(&mut self, Output { updates, lines, hook_answers, alarm }: Output) {
        if let Some(process) = &mut self.process {
            process.written += lines.len() as u64;
            process.outbox.extend(lines);
            for (id, answer) in hook_answers {
                process.open_hooks.retain(|open| *open != id);
                process.answered_hooks.truncate(REMEMBERED_HOOKS - 1);
                process.answered_hooks.push_front((id.clone(), answer.clone()));
                self.effects.push(Effect::AnswerHook { id, answer });
            }
            if let Some(after) = alarm {
                process.alarms += 1;
                self.effects.push(Effect::Alarm(
                    Alarm::Driver { child: process.child, count: process.alarms },
                    after,
                ));
            }
        }
        updates.into_iter().for_each(|update| self.update(update));
    }
}
