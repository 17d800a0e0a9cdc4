//! Holding only the end of a transcript. Bookmarks among its events let a fold begin part way.

use serde::{Deserialize, Serialize};

use super::{Item, Transcript, gaps};
use crate::model::Event;

/// How many of the newest items are always held.
pub const WINDOW: usize = 256;
/// How many items lie between two bookmarks, and the fewest that are let go at once.
const STRIDE: usize = 32;
/// The revision of an item that has come back. Its own count of changes was lost with it.
const RECALLED: u32 = u32::MAX;

/// What a fold that begins here has missed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    /// The number of the next item.
    item: usize,
    /// The oldest item that later events may still change.
    unsettled: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    former_agents: Vec<(usize, String)>,
}

/// How far back a fold must begin. It always takes in the window and the newest turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Depth {
    item: usize,
    messages: usize,
    /// The number after the last item, if that is known.
    end: Option<usize>,
}

impl Depth {
    pub const WHOLE: Self = Self::to_item(0);

    pub const fn to_item(item: usize) -> Self {
        Self { item, messages: 0, end: None }
    }

    /// Knowing where the transcript ends keeps its newest items' numbers true if an event among them is damaged.
    pub fn ending_at(self, end: Option<usize>) -> Self {
        Self { end, ..self }
    }

    /// Far enough for [`Transcript::last_messages`].
    pub fn over_messages(count: usize) -> Self {
        Self { item: usize::MAX, messages: count.saturating_add(1), end: None }
    }

    /// Folds as few of a conversation's events as it takes. `None` is one that cannot be read.
    pub fn fold<E>(
        mut self,
        newest_first: impl Iterator<Item = Result<Option<Event>, E>>,
    ) -> Result<Transcript, E> {
        let (mut taken, mut stretch, mut has_turn, mut bookmarked) = (Vec::new(), Vec::new(), false, None);
        // The oldest event follows a clearing, as it were.
        for event in newest_first.chain([Ok(Some(Event::Cleared))]) {
            let bookmark = match event? {
                Some(Event::Bookmark(bookmark)) => Some(bookmark),
                Some(Event::Cleared) => None,
                event => {
                    if let Some(sent @ (Event::Message { .. } | Event::Unsent { .. } | Event::Ran { .. })) =
                        &event
                    {
                        has_turn |= matches!(sent, Event::Message { .. });
                        self.messages = self.messages.saturating_sub(1);
                    }
                    stretch.push(event);
                    continue;
                }
            };
            let begins = bookmark.as_ref().map_or(0, |bookmark| bookmark.item);
            let ends = bookmarked.or(self.end.filter(|_| stretch.contains(&None)));
            stretch.reverse();
            taken.extend(gaps::fill(std::mem::take(&mut stretch), begins, ends).into_iter().rev());
            let Some(bookmark) = bookmark.filter(|_| taken.last() != Some(&Event::Cleared)) else { break };
            if bookmarked.replace(begins).is_none() {
                self.item = self.item.min(bookmark.unsettled).min(begins.saturating_sub(WINDOW));
            }
            taken.push(Event::Bookmark(bookmark));
            if has_turn && self.messages == 0 && begins <= self.item {
                break;
            }
        }
        Ok(taken.into_iter().rev().collect())
    }
}

impl Transcript {
    /// The bookmark to record now, if one is due.
    pub fn due_bookmark(&self) -> Option<Event> {
        (self.end() >= self.bookmarked + STRIDE).then(|| {
            let former_agents = self.former_agents.clone();
            Event::Bookmark(Bookmark { item: self.end(), unsettled: self.unsettled(), former_agents })
        })
    }

    pub(super) fn pass(&mut self, bookmark: Bookmark) {
        if self.held.is_empty() {
            (self.first, self.former_agents) = (bookmark.item, bookmark.former_agents);
        }
        self.bookmarked = self.end();
    }

    fn unsettled(&self) -> usize {
        self.running_tools.values().copied().chain(self.newest_prose).min().unwrap_or(self.end())
    }

    pub fn holds(&self, depth: Depth) -> bool {
        self.first <= depth.item && self.last_messages(depth.messages.saturating_sub(1)).is_some()
    }

    /// Lets go of the items before `needed`, but for the window and what the turn still needs. Returns them.
    pub fn shed(&mut self, needed: usize) -> Vec<Item> {
        let first =
            needed.min(self.end().saturating_sub(WINDOW)).min(self.turn.last_word.unwrap_or(usize::MAX));
        if first < self.first + STRIDE {
            return Vec::new();
        }
        let count = first.min(self.unsettled()).saturating_sub(self.first);
        if count < STRIDE {
            return Vec::new();
        }
        self.first += count;
        self.revisions = self.revisions.split_off(count);
        let mut kept = Vec::with_capacity(self.held.len() - count + STRIDE);
        kept.extend(self.held.drain(count..));
        std::mem::replace(&mut self.held, kept)
    }

    /// Takes back what it lacks from another fold of the same events. Says whether the two met.
    pub fn take_in(&mut self, older: Self) -> bool {
        let (first, mut items) = (older.first, older.held);
        let count = self.first.saturating_sub(first);
        if (1..=items.len()).contains(&count) {
            items.truncate(count);
            items.append(&mut self.held);
            self.revisions.splice(..0, std::iter::repeat_n(RECALLED, count));
            (self.first, self.held) = (first, items);
        }
        self.first <= first
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::{Outcome, Sender, ToolCall, ToolState, Voice};

    const CALLS: [&str; 3] = ["a", "b", "c"];

    #[derive(Clone, Debug)]
    enum Step {
        Happen(Event, usize),
        Shed(usize),
        Recall(Depth),
        Restart,
    }

    fn event() -> impl Strategy<Value = Event> {
        let (id, from) = (|| proptest::sample::select(&CALLS[..]).prop_map(String::from), Sender::User);
        let text = || "[a-z]{1,3}";
        prop_oneof![
            6 => text().prop_map(move |text| Event::Message { from: from.clone(), text }),
            2 => text().prop_map(|text| Event::Unsent { from: Sender::User, text }),
            6 => text().prop_map(|text| Event::Said { voice: Voice::Reply, text }),
            6 => text().prop_map(|text| Event::Said { voice: Voice::Thought, text }),
            8 => text().prop_map(|text| Event::More { text }),
            6 => id().prop_map(|id| Event::ToolStarted { id, call: ToolCall::default() }),
            6 => (id(), text()).prop_map(|(id, text)| Event::ToolPrinted { id, text }),
            6 => (id(), text()).prop_map(|(id, output)| Event::ToolEnded { id, state: ToolState::Done, output }),
            6 => text().prop_map(Event::info),
            2 => text().prop_map(Event::error),
            2 => (text(), text()).prop_map(|(from, to)| Event::HandedOff { from, to }),
            4 => Just(Event::TurnEnded { outcome: Outcome::Stopped }),
            1 => Just(Event::Cleared),
        ]
    }

    fn step() -> impl Strategy<Value = Step> {
        prop_oneof![
            12 => (event(), prop_oneof![3 => Just(1), 1 => 1..300_usize]).prop_map(|(event, times)| Step::Happen(event, times)),
            3 => prop_oneof![Just(usize::MAX), 0..1_000_usize].prop_map(Step::Shed),
            1 => (0..1_000_usize).prop_map(|item| Step::Recall(Depth::to_item(item))),
            1 => (0..400_usize).prop_map(|count| Step::Recall(Depth::over_messages(count))),
            1 => Just(Step::Restart),
        ]
    }

    fn record(event: Event, transcript: &mut Transcript, stored: &mut Vec<Event>) {
        transcript.apply(event.clone());
        stored.push(event);
        transcript.due_bookmark().into_iter().for_each(|bookmark| record(bookmark, transcript, stored));
    }

    fn read(stored: &[Event], depth: Depth) -> Transcript {
        depth.fold(stored.iter().rev().cloned().map(Some).map(Ok::<_, ()>)).unwrap()
    }

    fn facts(it: &Transcript) -> impl PartialEq + std::fmt::Debug {
        let calls = CALLS.map(|id| it.running_tools.get(id).and_then(|at| it.item(*at)));
        (
            it.end(),
            it.question(),
            it.answer(),
            it.has_response(),
            calls,
            &it.former_agents,
            it.users_words(usize::MAX).next(),
        )
    }

    #[test]
    fn a_window_shows_what_the_whole_would_through_shedding_recalls_and_restarts() {
        proptest!(crate::seeded(200), |(steps in proptest::collection::vec(step(), 1..120))| {
            let (mut whole, mut window, mut stored) = (Transcript::default(), Transcript::default(), Vec::new());
            for step in steps {
                match step {
                    Step::Happen(event, times) => (0..times).for_each(|_| {
                        whole.apply(event.clone());
                        record(event.clone(), &mut window, &mut stored);
                    }),
                    Step::Shed(needed) => {
                        let before = window.first;
                        window.shed(needed);
                        prop_assert!(window.first <= needed.max(before));
                    }
                    Step::Recall(depth) => {
                        prop_assert!(window.take_in(read(&stored, depth)) && window.holds(depth));
                        let count = depth.messages.saturating_sub(1);
                        prop_assert_eq!(window.last_messages(count), whole.last_messages(count));
                    }
                    Step::Restart => window = read(&stored, Depth::to_item(usize::MAX)),
                }
                prop_assert_eq!(window.held(), &whole.held()[window.first..]);
                prop_assert!(window.held.len() >= WINDOW.min(whole.end()));
                prop_assert_eq!(facts(&window), facts(&whole));
            }
        });
    }

    #[test]
    fn neither_what_is_held_nor_what_a_start_reads_grows_with_a_conversation() {
        let (mut window, mut stored) = (Transcript::default(), Vec::new());
        let message = Event::Message { from: Sender::User, text: "Go".into() };
        let replies = vec![Event::Said { voice: Voice::Reply, text: "On".into() }; 10_000];
        for event in [vec![message.clone()], replies, vec![message]].concat() {
            record(event, &mut window, &mut stored);
            window.shed(usize::MAX);
            assert!(window.held.len() < WINDOW + STRIDE);
        }
        assert!(read(&stored, Depth::to_item(usize::MAX)).held.len() < WINDOW + 2 * STRIDE);
    }

    #[test]
    fn an_event_that_cannot_be_read_changes_the_number_of_no_other_item() {
        let runs = proptest::collection::vec((event(), prop_oneof![3 => Just(1), 1 => 1..60_usize]), 1..80);
        proptest!(crate::seeded(300), |(runs in runs, damaged: proptest::sample::Index, from in 0..600_usize)| {
            let (mut whole, mut stored) = (Transcript::default(), Vec::new());
            for (event, times) in runs {
                (0..times).for_each(|_| record(event.clone(), &mut whole, &mut stored));
            }
            let damaged = damaged.index(stored.len());
            let rows = stored.into_iter().enumerate().rev().map(|(at, event)| Ok::<_, ()>((at != damaged).then_some(event)));
            let read = Depth::to_item(from).ending_at(Some(whole.end())).fold(rows).unwrap();
            prop_assert_eq!(read.end(), whole.end());
            let is_changed = |at: &usize| match (read.item(*at).unwrap(), whole.item(*at).unwrap()) {
                (Item::Prose { voice, .. }, Item::Prose { voice: was, .. }) => voice != was,
                (Item::Tool { .. }, Item::Tool { .. }) => false,
                (item, was) => item != was,
            };
            prop_assert!((read.first..read.end()).filter(is_changed).count() <= 1);
        });
    }

    #[test]
    fn events_that_are_gone_altogether_are_made_up_for_at_the_next_bookmark() {
        let (mut whole, mut stored) = (Transcript::default(), Vec::new());
        (0..2 * STRIDE).for_each(|number| record(Event::info(number.to_string()), &mut whole, &mut stored));
        stored.drain(3..6);
        assert_eq!(read(&stored, Depth::WHOLE).held()[STRIDE..], whole.held()[STRIDE..]);
    }
}
