//! Doing what a conversation has asked for.

use crate::model::{Event, Outcome, TabId};
use crate::store::{Change, Passage};
use crate::workspace::conversation::{Effect, Offer, Settlement};
use crate::workspace::journal::{self, Urgency};
use crate::workspace::signals::signal_after;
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
            } else if conversation.ask_for_survey() {
                self.survey(id);
            } else if conversation.needs_process() {
                if !self.start_agent_in_turn(id) {
                    return self.journal.touch(id, Urgency::Leisure);
                }
            } else if !conversation.retire_if_outdated()
                && !conversation.start_next_turn()
                && !conversation.announce_need()
            {
                let urgency = if conversation.has_outbox() { Urgency::Now } else { Urgency::Leisure };
                self.shed(id);
                return self.journal.touch(id, urgency);
            }
        }
    }

    fn apply(&mut self, id: TabId, effect: Effect) {
        self.changes.transcripts.insert(id);
        self.changes.overview |= !matches!(&effect, Effect::Record(event) if event.is_progress())
            && !matches!(effect, Effect::Index { .. });
        match effect {
            Effect::Record(event) => {
                // One that the user typed in the agent's own interface has passed through no request.
                if let (Event::Message { text, .. }, Some(tab)) = (&event, self.tabs.get_mut(id)) {
                    tab.hear_first_words(text);
                }
                self.journal.event(id, event);
            }
            Effect::Changed => {}
            Effect::News(kind, words) => self.raise_notice(id, kind, words),
            Effect::Index { generation, item, who, words } => {
                self.journal.change(Change::Passage(Passage { tab: id, generation, item, who, words }))
            }
            Effect::Policy(duty) => {
                self.review_work(id, &duty);
                self.see_to(id, duty);
            }
            Effect::Load { message, mentions } => {
                self.workers.run(
                    None,
                    || mentions::load(mentions),
                    move |workspace, loaded| {
                        let (files, images) = loaded.unwrap_or_default();
                        workspace.converse(id, |conversation| conversation.loaded(message, files, images));
                    },
                );
            }
            Effect::Alarm(alarm, after) => {
                _ = signal_after(&self.host.signals, after, Signal::Alarm(id, alarm))
            }
            Effect::AnswerHook { id: hook, answer } => self.answer_hook(id, &hook, answer),
            Effect::Plan(steps) => self.tabs.get_mut(id).into_iter().for_each(|tab| tab.plan.adopt(&steps)),
            Effect::Offer(offer) => self.note_offer(id, offer),
            Effect::End(child) => _ = self.terminals.end(child, &self.host.keeper),
            Effect::Settled(Settlement { answered, outcome, reply }) => {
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
}
