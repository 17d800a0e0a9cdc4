//! Running the tabs' processes: starting them, hearing from them, and doing what conversations need.

use std::path::PathBuf;
use std::time::Duration;

use super::conversation::Effect;
use super::host::signal_after;
use super::journal::{Sequel, Urgency};
use super::projects::resolve_folder;
use super::{Conversation, Signal, Tab, Workspace};
use crate::agents::{Agent, Launch, Output, instructions};
use crate::keeper::{ChildId, Exit, News, Order};
use crate::model::{Action, Event, Mode, Outcome, TabId, text};
use crate::policy::{Gate, Verdict};

/// How long an agent gets to stop by itself before its process is ended.
const TIME_TO_STOP: Duration = Duration::from_secs(5);
/// How much of a `!` line's output the transcript and the agent get.
const LINE_OUTPUT_BYTES: usize = 32 * 1024;

impl Workspace {
    pub fn receive(&mut self, signal: Signal) {
        match signal {
            Signal::Child(child, news) => match self.terminals.tab_of(child) {
                Some(tab) => self.terminal_news(tab, child, news),
                None => self.agent_news(child, news),
            },
            Signal::Judged { tab, ask, verdict } => {
                self.converse(tab, |conversation| conversation.judged(ask, verdict))
            }
            Signal::StopOverdue { tab, turn } => {
                self.converse(tab, |conversation| conversation.force_stop(turn))
            }
            Signal::Stirred(child) => self.terminal_settled(child),
            Signal::CommitDue => self.journal.timer_rang(),
            Signal::Committed { batch, result } => {
                self.changes.overview |= result.is_err() != self.journal.trouble().is_some();
                self.journal
                    .committed(batch, result)
                    .into_iter()
                    .for_each(|sequel| self.follow_commit(sequel));
            }
            Signal::Reopened { tab, transcript, responder } => {
                let result = self.finish_reopening(tab, transcript);
                self.respond(responder, result);
            }
            Signal::Abandoned => self.changes.overview = true,
        }
        self.release_callers();
    }

    /// Matches the stored tabs with the keeper's children, and ends those that no tab knows.
    pub(super) fn take_back(&mut self, alive: &[ChildId]) {
        let known =
            |tab: &Tab| tab.terminal.into_iter().chain(tab.conversation().and_then(Conversation::child));
        let known: Vec<_> = self.tabs.iter().flat_map(known).collect();
        for &child in alive.iter().filter(|child| !known.contains(child)) {
            self.host.keeper.order(&Order::End { child });
        }
        for id in self.tabs.iter().map(Tab::id).collect::<Vec<_>>() {
            let Some(tab) = self.tabs.get_mut(id) else { continue };
            tab.terminal = tab.terminal.filter(|child| alive.contains(child));
            match tab.terminal {
                Some(child) => self.terminals.expect(child, id, self.host.config.settings.history_lines),
                None if tab.conversation.is_none() => self.resume_shell(id),
                None => tab.running_line = None,
            }
            self.converse(id, |conversation| conversation.recover(alive));
        }
    }

    /// Starts a new shell where a tab's last one was, or in the nearest folder that is left.
    pub(super) fn resume_shell(&mut self, id: TabId) {
        let Some(tab) = self.tabs.get_mut(id) else { return };
        let wanted = tab.folder.clone();
        tab.folder = wanted.ancestors().find(|folder| folder.is_dir()).unwrap_or(&wanted).into();
        let moved = tab.folder != wanted;
        match self.start_terminal(id, Vec::new()).map(|child| self.terminals.get_mut(child)) {
            Ok(Some(pty)) if moved => {
                pty.show(
                    format!("The folder {} is gone.\r\n", text::one_line(&wanted.to_string_lossy(), 500))
                        .as_bytes(),
                );
            }
            Ok(_) => {}
            Err(reason) => {
                self.changes.complaints.push(reason);
                self.close(id);
            }
        }
    }

    pub(super) fn start_terminal(&mut self, id: TabId, args: Vec<String>) -> Result<ChildId, String> {
        let tab = self.tabs.get_mut(id).ok_or("the tab is closed")?;
        let program = self.host.shell_program(tab, args)?;
        let child = self.terminals.start(id, program, self.host.config.settings.history_lines);
        tab.terminal = Some(child);
        self.touch(id, Urgency::Now);
        Ok(child)
    }

    fn terminal_news(&mut self, tab: TabId, child: ChildId, news: News) {
        match news {
            News::TerminalStarted { pid, pty, memo } => {
                if let Err(error) = self.terminals.started(child, pid, pty, &memo) {
                    self.terminal_exited(tab, &Exit { code: 1, complaint: error.to_string() });
                }
                self.changes.overview = true;
            }
            News::Exited(exit) => self.terminal_exited(tab, &exit),
            News::AgentStarted { .. } | News::Line { .. } => {}
        }
    }

    pub(super) fn terminal_exited(&mut self, id: TabId, exit: &Exit) {
        let Some(tab) = self.tabs.get_mut(id) else { return };
        let Some((child, command)) = tab.terminal.zip(tab.running_line.take()) else {
            if !exit.complaint.is_empty() {
                self.changes.complaints.push(format!("The shell did not start: {}", exit.complaint));
            }
            return self.close(id);
        };
        tab.terminal = None;
        // A PTY holds less than one slice, so this is the last of the output.
        self.terminals.read(child);
        let printed = self.terminals.end(child, &self.host.keeper).map(|pty| pty.terminal().text(usize::MAX));
        let output = text::abridged(&(printed.unwrap_or_default() + &exit.complaint), LINE_OUTPUT_BYTES);
        self.converse(id, |conversation| conversation.line_ran(command, exit.code, output.trim_end().into()));
    }

    fn terminal_settled(&mut self, child: ChildId) {
        self.changes.overview |= self.terminals.settle(child, &self.host.keeper);
        let folder = self.terminals.get(child).and_then(|pty| pty.folder());
        if let Some((id, folder)) = self.terminals.tab_of(child).zip(folder)
            && let Some(tab) =
                self.tabs.get_mut(id).filter(|tab| tab.conversation.is_none() && tab.folder != folder)
        {
            tab.folder = folder;
            self.touch(id, Urgency::Leisure);
        }
    }

    fn agent_news(&mut self, child: ChildId, news: News) {
        let owns = |tab: &&Tab| tab.conversation().and_then(Conversation::child) == Some(child);
        let Some(id) = self.tabs.iter().find(owns).map(Tab::id) else { return };
        match news {
            News::AgentStarted { warden } => {
                self.converse(id, |conversation| conversation.set_warden(warden))
            }
            News::Exited(exit) => self.converse(id, |conversation| conversation.process_exited(&exit)),
            News::TerminalStarted { .. } => {}
            News::Line { number, line } => {
                if let Some(conversation) = self.conversation_mut(id) {
                    conversation.hear(number, &line);
                }
                self.advance(id);
            }
        }
    }

    fn conversation_mut(&mut self, id: TabId) -> Option<&mut Conversation> {
        self.tabs.get_mut(id)?.conversation.as_mut()
    }

    /// Changes a conversation, and sees to all that follows from it.
    pub(super) fn converse(&mut self, id: TabId, change: impl FnOnce(&mut Conversation)) {
        if self.conversation_mut(id).map(change).is_some() {
            self.touch(id, Urgency::Now);
            self.advance(id);
        }
    }

    fn advance(&mut self, id: TabId) {
        while let Some(conversation) = self.conversation_mut(id) {
            // Effects come first: an old process must be told to end before its successor starts.
            let effects = conversation.take_effects();
            if !effects.is_empty() {
                effects.into_iter().for_each(|effect| self.apply(id, effect));
            } else if conversation.needs_process() {
                if let Err(reason) = self.start_agent(id)
                    && let Some(conversation) = self.conversation_mut(id)
                {
                    conversation.process_refused(reason);
                }
            } else if !conversation.start_next_turn() {
                let urgency = if conversation.has_outbox() { Urgency::Now } else { Urgency::Leisure };
                return self.journal.touch(id, urgency);
            }
        }
    }

    fn apply(&mut self, id: TabId, effect: Effect) {
        self.changes.transcripts.insert(id);
        self.changes.overview |= !matches!(effect, Effect::Record(Event::More { .. }));
        match effect {
            Effect::Record(event) => self.journal.event(id, event),
            Effect::Changed => {}
            Effect::Judge { ask, action, insists } => self.judge(id, ask, action, insists),
            Effect::AwaitStop { turn } => {
                signal_after(&self.host.signals, TIME_TO_STOP, Signal::StopOverdue { tab: id, turn })
            }
            Effect::End(child) => self.host.keeper.order(&Order::End { child }),
            Effect::Settled { answered, outcome, reply } => {
                if let Some(tab) = self.tabs.get_mut(id).filter(|_| outcome == Outcome::Done) {
                    tab.plan.close_last();
                }
                self.waits.turn_ended(id, answered, outcome, &reply);
                self.journal.touch(id, Urgency::Now);
            }
        }
    }

    /// The folders that a tab works in freely, its own first. One as broad as the home folder is not among them.
    fn folders_of(&self, tab: &Tab) -> Vec<PathBuf> {
        let project = tab.project.map(|project| self.projects.get(project));
        let own = Some(tab.folder.as_path()).filter(|folder| !self.projects.is_too_broad(folder));
        let others =
            project.iter().flat_map(|project| project.folders()).filter(|folder| *folder != tab.folder);
        own.into_iter().chain(others).map(PathBuf::from).collect()
    }

    fn start_agent(&mut self, id: TabId) -> Result<(), String> {
        let tab = self.tabs.get(id).ok_or("the tab is closed")?;
        let conversation = tab.conversation().ok_or("the tab has no agent")?;
        let launch = Launch {
            folder: &resolve_folder(&tab.folder)
                .map_err(|refusal| format!("The agent cannot start: {refusal}"))?,
            project_folders: &self.folders_of(tab),
            instructions: match tab.project {
                Some(project) => instructions::for_tab(self.projects.get(project), &tab.folder),
                None => instructions::for_commander(),
            },
            model: conversation.model.as_deref(),
            effort: conversation.effort.as_deref(),
            mode: conversation.mode(),
            resume: conversation.resume.as_deref(),
            is_commander: tab.is_commander(),
        };
        let mut output = Output::default();
        let (mut program, session) = Agent::named(conversation.agent())?.start(&launch, &mut output)?;
        self.host.introduce(&mut program, tab, &tab.agent_token);
        let child = ChildId::random();
        self.host.keeper.order(&Order::StartAgent { child, program });
        if let Some(conversation) = self.conversation_mut(id) {
            conversation.process_started(child, session, output);
        }
        Ok(())
    }

    /// The gate reads the disk, so it runs off the loop.
    fn judge(&self, id: TabId, ask: u64, action: Action, insists: bool) {
        let Some((tab, conversation)) = self.tabs.get(id).and_then(|tab| Some((tab, tab.conversation()?)))
        else {
            return;
        };
        let gate = Gate {
            mode: conversation.mode(),
            folders: self.folders_of(tab),
            grants: conversation.grants.clone(),
            home: self.host.paths.user_home().into(),
            private: self.host.paths.private().into(),
        };
        let judging = tokio::task::spawn_blocking(move || match gate.judge(&action) {
            Verdict::Allow if insists && gate.mode != Mode::Full => Verdict::Ask(gate.question(&action)),
            verdict => verdict,
        });
        let signals = self.host.signals.clone();
        tokio::task::spawn_local(async move {
            let verdict =
                judging.await.unwrap_or_else(|_| Verdict::Deny("VCode's gate failed on this action.".into()));
            _ = signals.send(Signal::Judged { tab: id, ask, verdict });
        });
    }

    fn follow_commit(&mut self, sequel: Sequel) {
        match sequel {
            Sequel::Reply(responder, reply) => _ = responder.send(Ok(reply)),
            Sequel::Exchange { tab, child, written, read } => {
                let current =
                    self.conversation_mut(tab).filter(|conversation| conversation.child() == Some(child));
                for (number, line) in
                    current.map(|conversation| conversation.take_outbox(written)).unwrap_or_default()
                {
                    self.host.keeper.order(&Order::Write { child, number, line });
                }
                self.host.keeper.order(&Order::Stored { child, number: read });
            }
        }
    }
}
