//! Running the tabs' processes: starting them, hearing from them, and doing what conversations need.

mod agents;
mod effects;
mod policy;
mod shells;
mod starts;
mod work;

pub(super) use self::agents::HookCall;
pub(super) use self::starts::Starts;
pub(super) use self::work::Work;
use super::journal::Sequel;
use super::{Conversation, Signal, Tab, Workspace};
use crate::keeper::{ChildId, News, Order};

impl Workspace {
    pub fn receive(&mut self, signal: Signal) {
        match signal {
            Signal::Child(child, news) => self.child_news(child, news),
            Signal::Worked(lane, rest) => {
                rest(self);
                lane.into_iter().for_each(|lane| self.workers.free(lane));
            }
            Signal::Alarm(tab, alarm) => self.inform(tab, |conversation| conversation.ring(alarm)),
            Signal::Drowsy(tab) => self.put_to_sleep(tab),
            Signal::Stirred(child) => {
                self.start_finished(child);
                self.terminal_settled(child);
            }
            Signal::Overdue(child, hold) => {
                if let Some(tab) = self.terminals.give_up(child, hold) {
                    self.note_output(tab, child);
                }
            }
            Signal::CommitDue => self.journal.timer_rang(),
            Signal::Committed { batch, result } => {
                self.changes.overview |= result.is_err() != self.journal.trouble().is_some();
                self.journal
                    .committed(batch, result)
                    .into_iter()
                    .for_each(|sequel| self.follow_commit(sequel));
            }
            Signal::Nudge => {}
            Signal::Abandoned => self.changes.overview = true,
        }
        self.release_callers();
    }

    fn child_news(&mut self, child: ChildId, news: News) {
        if matches!(news, News::Line { .. } | News::Exited(_) | News::Gone) {
            self.start_finished(child);
        }
        let owns = |tab: &&Tab| tab.conversation().is_some_and(|conversation| conversation.owns(child));
        let owner = self.tabs.iter().find(owns).map(Tab::id);
        match (owner, self.terminals.tab_of(child)) {
            (Some(tab), _) => self.agent_news(tab, child, news),
            (None, Some(tab)) => self.shell_news(tab, child, news),
            // A closed tab that is reopened must not wait for a process that has gone meanwhile.
            (None, None) if matches!(news, News::Gone) => {
                self.tabs.closed_conversations().for_each(|closed| closed.process_gone(child))
            }
            (None, None) => {}
        }
    }

    /// Matches the stored tabs with the keeper's children, and ends those that no tab knows.
    pub(super) fn take_back(&mut self, alive: &[ChildId]) {
        let known = |tab: &Tab| tab.users_terminals().chain(tab.conversation().and_then(Conversation::child));
        let known: Vec<_> = self.tabs.iter().flat_map(known).collect();
        for &child in alive.iter().filter(|child| !known.contains(child)) {
            self.host.keeper.order(&Order::End { child });
        }
        for id in self.tabs.iter().map(Tab::id).collect::<Vec<_>>() {
            let Some(tab) = self.tabs.get_mut(id) else { continue };
            tab.shell.take_if(|child| !alive.contains(child));
            tab.sideline.take_if(|sideline| !alive.contains(&sideline.child));
            let agents =
                tab.conversation().and_then(Conversation::terminal).filter(|child| alive.contains(child));
            for child in tab.users_terminals().chain(agents) {
                self.terminals.expect(child, id, self.host.config.settings.history_lines);
            }
            tab.shell.map(Sequel::Shell).into_iter().for_each(|sequel| self.follow_commit(sequel));
            self.resume_shell(id);
            self.converse(id, |conversation| conversation.recover(alive));
            self.check_proof(id);
            self.await_sleep(id);
        }
    }

    fn follow_commit(&mut self, sequel: Sequel) {
        match sequel {
            Sequel::Reply(responder, reply) => _ = responder.send(Ok(*reply)),
            Sequel::Shell(child) => self.host.keeper.order(&Order::Stored { child, number: 0 }),
            Sequel::Exchange { tab, child, written, read } => {
                let current =
                    self.conversation_mut(tab).filter(|conversation| conversation.child() == Some(child));
                for (number, line) in
                    current.map(|conversation| conversation.take_outbox(written)).unwrap_or_default()
                {
                    match self.terminals.get_mut(child) {
                        Some(pty) => pty.write(line.as_bytes()),
                        None => self.host.keeper.order(&Order::Write { child, number, line }),
                    }
                }
                self.host.keeper.order(&Order::Stored { child, number: read });
            }
        }
    }
}
