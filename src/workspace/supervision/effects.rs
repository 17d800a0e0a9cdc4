//! Doing what a conversation has asked for.

use std::path::PathBuf;

use crate::model::{Action, Event, Mode, Outcome, TabId};
use crate::policy::{Gate, Verdict};
use crate::workspace::conversation::{Effect, Offer};
use crate::workspace::host::{signal_after, signal_from_worker};
use crate::workspace::journal::{self, Urgency};
use crate::workspace::{Conversation, Signal, Tab, Workspace, mentions};

impl Workspace {
    /// Changes a conversation, and sees to all that follows from it.
    pub(in crate::workspace) fn converse(&mut self, id: TabId, change: impl FnOnce(&mut Conversation)) {
        if self.conversation_mut(id).is_some() {
            self.touch(id, Urgency::Now);
            self.inform(id, change);
        }
    }

    /// The same, for news that mostly changes nothing that anyone sees or waits for.
    pub(in crate::workspace) fn inform(&mut self, id: TabId, change: impl FnOnce(&mut Conversation)) {
        self.conversation_mut(id).map(change);
        while let Some(conversation) = self.conversation_mut(id) {
            let effects = conversation.take_effects();
            if !effects.is_empty() {
                effects.into_iter().for_each(|effect| self.apply(id, effect));
            } else if conversation.needs_process() {
                self.start_agent(id);
            } else if !conversation.retire_if_outdated() && !conversation.start_next_turn() {
                let urgency = if conversation.has_outbox() { Urgency::Now } else { Urgency::Leisure };
                return self.journal.touch(id, urgency);
            }
        }
    }

    fn apply(&mut self, id: TabId, effect: Effect) {
        self.changes.transcripts.insert(id);
        self.changes.overview |= !matches!(&effect, Effect::Record(event) if event.is_progress());
        match effect {
            Effect::Record(event) => {
                // One that the user typed in the agent's own interface has passed through no request.
                if let (Event::Message { text, .. }, Some(tab)) = (&event, self.tabs.get_mut(id)) {
                    tab.hear_first_words(text);
                }
                self.journal.event(id, event);
            }
            Effect::Changed => {}
            Effect::Judge { ask, action, insists } => self.judge(id, ask, action, insists),
            Effect::Load { message, mentions } => {
                let signal = move |loaded: Option<_>| {
                    let (files, images) = loaded.unwrap_or_default();
                    Signal::Loaded { tab: id, message, files, images }
                };
                signal_from_worker(&self.host.signals, || mentions::load(mentions), signal);
            }
            Effect::Alarm(alarm, after) => {
                _ = signal_after(&self.host.signals, after, Signal::Alarm(id, alarm))
            }
            Effect::AnswerHook { id: hook, answer } => self.answer_hook(id, &hook, answer),
            Effect::Offer(offer) => self.note_offer(id, offer),
            Effect::End(child) => _ = self.terminals.end(child, &self.host.keeper),
            Effect::Settled { answered, outcome, reply } => {
                if let Some(tab) = self.tabs.get_mut(id).filter(|_| outcome == Outcome::Done) {
                    tab.plan.close_last();
                }
                self.waits.turn_ended(id, answered, outcome, &reply);
                self.journal.touch(id, Urgency::Now);
                self.await_sleep(id);
            }
        }
    }

    fn note_offer(&mut self, id: TabId, offer: Offer) {
        let Some(conversation) = self.tabs.get(id).and_then(Tab::conversation) else { return };
        let offers = self.offers.entry(conversation.agent().into()).or_default();
        match offer {
            Offer::Models(models) => offers.models = models,
            Offer::Commands(commands) => offers.commands = commands,
            Offer::Meters(meters) => offers.meters = meters,
        }
        self.journal.fact(journal::OFFERS, &self.offers);
    }

    /// The folders that a tab works in freely, its own first. One as broad as the home folder is not among them.
    pub(super) fn folders_of(&self, tab: &Tab) -> Vec<PathBuf> {
        let project = tab.project.map(|project| self.projects.get(project));
        let own = Some(tab.folder.as_path()).filter(|folder| !self.projects.is_too_broad(folder));
        let others =
            project.iter().flat_map(|project| project.folders()).filter(|folder| *folder != tab.folder);
        own.into_iter().chain(others).map(PathBuf::from).collect()
    }

    /// The gate reads the disk, so it runs off the loop.
    fn judge(&self, id: TabId, ask: u64, action: Action, insists: bool) {
        let Some((tab, conversation)) = self.tabs.get(id).and_then(|tab| Some((tab, tab.conversation()?)))
        else {
            return;
        };
        let gate = Gate {
            agents_settings: crate::agents::SETTINGS_NAMES,
            mode: conversation.mode(),
            folders: self.folders_of(tab),
            grants: conversation.grants.clone(),
            home: self.host.paths.user_home().into(),
            // Writing in a mailbox is speaking as its tab.
            private: self.host.paths.private().into_iter().chain([self.host.paths.mailboxes()]).collect(),
        };
        let judge = move || match gate.judge(&action) {
            Verdict::Allow if insists && gate.mode != Mode::Full => Verdict::Ask(gate.question(&action)),
            verdict => verdict,
        };
        signal_from_worker(&self.host.signals, judge, move |verdict| {
            let verdict =
                verdict.unwrap_or_else(|| Verdict::Deny("VCode's gate failed on this action.".into()));
            Signal::Judged { tab: id, ask, verdict }
        });
    }
}
