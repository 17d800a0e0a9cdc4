//! What others learn of a conversation: the user by notices, a search by its index, and other tabs by its stops.

use std::time::{Duration, SystemTime};

use super::{Conversation, Effect};
use crate::model::{NoticeKind, Outcome, Sender, Status};

impl Conversation {
    pub(super) fn announce(&mut self, kind: NoticeKind, words: &str) {
        self.news_at = Some(SystemTime::now());
        self.effects.push(Effect::News(kind, crate::model::Notice::gist(words)));
    }

    /// Says whether the agent has newly come to need the user.
    pub(in crate::workspace) fn announce_need(&mut self) -> bool {
        let need = (self.status() == Status::NeedsYou).then(|| self.card().map_or(0, |(id, _)| id));
        if std::mem::replace(&mut self.announced, need) == need || need.is_none() {
            return false;
        }
        let gist = |card: &crate::model::Question| {
            format!("{}: {}", card.title, crate::model::Notice::gist(card.detail.text()))
        };
        let words = self
            .card()
            .map_or("The agent shows a dialog in its own terminal.".into(), |(_, card)| gist(card));
        self.announce(NoticeKind::NeedsYou, &words);
        true
    }

    pub(in crate::workspace) fn news_at(&self) -> SystemTime {
        self.news_at.unwrap_or(SystemTime::UNIX_EPOCH)
    }

    pub(super) fn hear_from(&mut self, sender: &Sender) {
        if *sender == Sender::User {
            self.user_spoke = Some(SystemTime::now());
        }
    }

    pub(in crate::workspace) fn since_user(&self) -> Option<Duration> {
        self.user_spoke.map(|then| then.elapsed().unwrap_or_default())
    }

    /// How long it has been stopped, if it is.
    pub(in crate::workspace) fn since_stop(&self) -> Option<Duration> {
        let is_stopped = self.is_stopping() || (!self.is_busy() && self.outcome == Some(Outcome::Stopped));
        is_stopped.then(|| self.stopped_at.and_then(|then| then.elapsed().ok()).unwrap_or_default())
    }

    pub(in crate::workspace) fn generation(&self) -> u32 {
        self.generation
    }

    pub(super) fn index_finished_items(&mut self) {
        while let Some(item) = self.transcript.item(self.indexed)
            && (self.turn.is_none() || !self.transcript.is_growing(self.indexed))
        {
            let (generation, number) = (self.generation, self.indexed as u32);
            self.effects.extend(item.words().map(|(who, words)| Effect::Index {
                generation,
                item: number,
                who,
                words,
            }));
            self.indexed += 1;
        }
    }
}
