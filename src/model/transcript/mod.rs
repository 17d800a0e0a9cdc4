//! The fold that turns a conversation's events into the items that people read.
//! Items are numbered from the conversation's start, whichever of them are in memory.

mod gaps;
mod item;
mod window;

use std::collections::HashMap;

pub use self::item::Item;
pub use self::window::{Bookmark, Depth, WINDOW};
use super::{Event, Level, Outcome, Sender, ToolState, Voice};

/// How much of a tool's output is kept.
pub const TOOL_OUTPUT_BYTES: usize = 32 * 1024;

#[derive(Debug, Default)]
pub struct Transcript {
    /// How many items come before those that are held.
    first: usize,
    held: Vec<Item>,
    /// How often each of those has changed.
    revisions: Vec<u32>,
    /// Where each earlier agent's items end, with its name.
    former_agents: Vec<(usize, String)>,
    running_tools: HashMap<String, usize>,
    newest_prose: Option<usize>,
    turn: Turn,
    /// The item that the newest bookmark stands before.
    bookmarked: usize,
    clearings: u32,
}

/// What is known of the newest turn, which may be longer than what is held.
#[derive(Debug, Default)]
struct Turn {
    start: usize,
    message: Option<(Sender, String)>,
    last_word: Option<usize>,
    has_response: bool,
    has_proof: bool,
}

impl Transcript {
    /// The newest items, from [`Self::first`] on.
    pub fn held(&self) -> &[Item] {
        &self.held
    }

    /// The number of the oldest item that is held.
    pub fn first(&self) -> usize {
        self.first
    }

    /// The number that the next item will have.
    pub fn end(&self) -> usize {
        self.first + self.held.len()
    }

    pub fn item(&self, at: usize) -> Option<&Item> {
        self.held.get(at.checked_sub(self.first)?)
    }

    /// Within one generation an item keeps its number, and a block of prose only grows.
    pub fn generation(&self) -> u32 {
        self.clearings
    }

    /// A fold of only the newest events has not counted the clearings before them.
    pub fn in_generation(self, clearings: u32) -> Self {
        Self { clearings, ..self }
    }

    pub fn revision(&self, item: usize) -> Option<u32> {
        self.revisions.get(item.checked_sub(self.first)?).copied()
    }

    /// The agent that made an item, if it has since handed the conversation on.
    pub fn former_agent(&self, item: usize) -> Option<&str> {
        self.former_agents.iter().find(|(end, _)| item < *end).map(|(_, name)| name.as_str())
    }

    pub fn apply(&mut self, event: Event) {
        let next = self.end();
        match event {
            Event::Message { from, text } => {
                self.turn =
                    Turn { start: next, message: Some((from.clone(), text.clone())), ..Turn::default() };
                self.push(Item::Message { from, text });
            }
            Event::Unsent { from, text } => self.push(Item::Unsent { from, text }),
            Event::Said { voice, text } => {
                self.settle_prose();
                self.newest_prose = Some(next);
                self.push(Item::Prose { voice, text });
            }
            Event::More { text: more } => {
                if let Some(Item::Prose { text, .. }) = self.revise(self.newest_prose) {
                    text.push_str(&more);
                }
            }
            Event::ToolStarted { id, call } => {
                self.running_tools.insert(id, next);
                self.push(Item::Tool { call, state: ToolState::Running, output: String::new() });
            }
            Event::ToolChanged { id, call: known } => {
                if let Some(Item::Tool { call, .. }) = self.revise(self.running_tools.get(&id).copied()) {
                    *call = known;
                }
            }
            Event::ToolPrinted { id, text } => {
                if let Some(Item::Tool { output, .. }) = self.revise(self.running_tools.get(&id).copied()) {
                    output.push_str(&text);
                    // Cut seldom, so that a flood is not moved in memory for each line.
                    if output.len() > 2 * TOOL_OUTPUT_BYTES {
                        output.drain(..output.ceil_char_boundary(output.len() - TOOL_OUTPUT_BYTES));
                    }
                }
            }
            Event::HandedOff { from, to } => {
                self.former_agents.push((next, from.clone()));
                self.push(Item::HandedOff { from, to });
            }
            Event::ToolEnded { id, state, output } => {
                if let Some(at) = self.running_tools.remove(&id) {
                    self.end_tool(at, state, output);
                }
            }
            Event::Ran { command, exit_code, output } => self.push(Item::Ran { command, exit_code, output }),
            Event::Notice { level, text } => self.push(Item::Notice { level, text }),
            Event::Proof(proof) => self.push(Item::Proof(proof)),
            Event::Changes { title, files } => self.push(Item::Changes { title, files }),
            Event::TurnEnded { outcome } => {
                self.settle_prose();
                for at in std::mem::take(&mut self.running_tools).into_values() {
                    self.end_tool(at, ToolState::Cut, String::new());
                }
                if outcome == Outcome::Stopped {
                    self.push(Item::Notice { level: Level::Info, text: "Stopped.".into() });
                }
            }
            Event::Bookmark(bookmark) => self.pass(bookmark),
            Event::Cleared => *self = Self { clearings: self.clearings + 1, ..Self::default() },
        }
    }

    fn push(&mut self, item: Item) {
        if matches!(item, Item::Prose { voice: Voice::Reply, .. } | Item::Notice { level: Level::Error, .. })
        {
            self.turn.last_word = Some(self.end());
        }
        self.turn.has_response |= item.is_agents();
        self.turn.has_proof |= matches!(item, Item::Proof(_));
        self.held.push(item);
        self.revisions.push(0);
    }

    fn revise(&mut self, item: Option<usize>) -> Option<&mut Item> {
        let at = item?.checked_sub(self.first)?;
        let revision = self.revisions.get_mut(at)?;
        *revision = revision.wrapping_add(1);
        self.held.get_mut(at)
    }

    /// Text that was streamed holds up to twice the room that it needs.
    fn settle_prose(&mut self) {
        let newest = self.newest_prose.and_then(|at| self.held.get_mut(at.checked_sub(self.first)?));
        if let Some(Item::Prose { text, .. }) = newest {
            text.shrink_to_fit();
        }
    }

    fn end_tool(&mut self, at: usize, ending: ToolState, result: String) {
        if let Some(Item::Tool { state, output, .. }) = self.revise(Some(at)) {
            *state = ending;
            if !result.is_empty() {
                *output = result;
            }
            output.shrink_to_fit();
        }
    }

    /// Whether the newest turn has ended with a proof.
    pub fn has_proof(&self) -> bool {
        self.turn.has_proof
    }

    /// Whether a turn that goes on may still add to this item.
    pub fn is_growing(&self, item: usize) -> bool {
        self.newest_prose.is_some_and(|newest| newest == item && item >= self.turn.start)
            || matches!(self.item(item), Some(Item::Tool { state: ToolState::Running, .. }))
    }

    /// The newest message.
    pub fn question(&self) -> &str {
        self.turn.message.as_ref().map_or("", |(_, text)| text)
    }

    /// The last word on the newest message: the agent's reply, or the error that took its place.
    pub fn answer(&self) -> &str {
        match self.turn.last_word.and_then(|at| self.item(at)) {
            Some(Item::Prose { text, .. } | Item::Notice { text, .. }) => text,
            _ => "",
        }
    }

    /// Whether the agent has said or done anything since the newest message.
    pub fn has_response(&self) -> bool {
        self.turn.has_response
    }

    /// What the user has sent, newest first, as far back as item `from`, or else the newest message.
    pub fn users_words(&self, from: usize) -> impl Iterator<Item = &str> {
        let from = from.clamp(self.first, self.end());
        let held = self.held[from - self.first..].iter().rev().filter_map(|item| match item {
            Item::Message { from, text } | Item::Unsent { from, text } => Some((from, text)),
            _ => None,
        });
        let newest = self.turn.message.iter().filter(move |_| self.turn.start < from);
        let all = held.chain(newest.map(|(from, text)| (from, text)));
        all.filter(|(from, _)| **from == Sender::User).map(|(_, text)| text.as_str())
    }

    /// The last `count` messages, if they are held. All that the agent does between two counts as one.
    pub fn last_messages(&self, count: usize) -> Option<&[Item]> {
        let Some(earlier) = count.checked_sub(1) else { return Some(&[]) };
        let is_start = |at: &usize| self.held[*at].is_sent() || self.held[at - 1].is_sent();
        let start = (1..self.held.len()).rev().filter(is_start).nth(earlier);
        Some(&self.held[start.or((self.first == 0).then_some(0))?..])
    }
}

impl FromIterator<Event> for Transcript {
    fn from_iter<I: IntoIterator<Item = Event>>(events: I) -> Self {
        let mut transcript = Self::default();
        events.into_iter().for_each(|event| transcript.apply(event));
        transcript
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ToolCall;

    fn message(text: &str) -> Event {
        Event::Message { from: Sender::User, text: text.into() }
    }

    fn reply(text: &str) -> Event {
        Event::Said { voice: Voice::Reply, text: text.into() }
    }

    fn tool() -> Event {
        Event::ToolStarted { id: "a".into(), call: ToolCall::default() }
    }

    #[test]
    fn streamed_text_joins_its_block_even_past_a_later_row() {
        let transcript =
            Transcript::from_iter([message("hi"), reply("he"), tool(), Event::More { text: "llo".into() }]);
        assert_eq!(transcript.answer(), "hello");
    }

    #[test]
    fn an_earlier_reply_never_answers_a_later_message() {
        assert_eq!(Transcript::from_iter([message("one"), reply("1"), message("two")]).answer(), "");
    }

    #[test]
    fn the_end_of_a_turn_cuts_its_running_tools() {
        let transcript = Transcript::from_iter([tool(), Event::TurnEnded { outcome: Outcome::Failed }]);
        assert!(matches!(transcript.held(), [Item::Tool { state: ToolState::Cut, .. }]));
    }

    #[test]
    fn a_reply_and_its_tool_rows_count_as_one_message() {
        let transcript =
            Transcript::from_iter([message("one"), reply("1"), message("two"), tool(), reply("2")]);
        let lengths = [0, 1, 2, 3, 9].map(|count| transcript.last_messages(count).unwrap().len());
        assert_eq!(lengths, [0, 2, 3, 4, 5]);
    }
}
