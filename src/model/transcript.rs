//! The fold that turns a conversation's events into the items that people read.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Event, FileDiff, Level, Outcome, Proof, Sender, ToolCall, ToolState, Voice};

/// How much of a tool's output is kept.
pub const TOOL_OUTPUT_BYTES: usize = 32 * 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Item {
    Message { from: Sender, text: String },
    Unsent { from: Sender, text: String },
    Prose { voice: Voice, text: String },
    Tool { call: ToolCall, state: ToolState, output: String },
    Ran { command: String, exit_code: i32, output: String },
    Notice { level: Level, text: String },
    Changes { title: String, files: Vec<FileDiff> },
    Proof(Box<Proof>),
    HandedOff { from: String, to: String },
}

impl Item {
    /// Whose it is, and the words that a search finds it by.
    pub fn words(&self) -> Option<(String, String)> {
        let output =
            |command: &str, output: &str| format!("{command}\n{}", super::text::abridged(output, 4_096));
        Some(match self {
            Self::Message { from, text } | Self::Unsent { from, text } => (from.label(), text.clone()),
            Self::Prose { voice: Voice::Reply, text } => ("Reply".into(), text.clone()),
            Self::Prose { voice: Voice::Thought, text } => ("Thinking".into(), text.clone()),
            Self::Tool { call, output: printed, .. } => (call.name.clone(), output(&call.subject, printed)),
            Self::Ran { command, output: printed, .. } => ("!".into(), output(command, printed)),
            Self::Notice { level: Level::Error, text } => ("Error".into(), text.clone()),
            _ => return None,
        })
    }

    /// Whether the agent made it, rather than a sender or VCode.
    pub fn is_agents(&self) -> bool {
        matches!(self, Self::Prose { .. } | Self::Tool { .. })
    }
}

#[derive(Debug, Default)]
pub struct Transcript {
    items: Vec<Item>,
    /// How often each item has changed.
    revisions: Vec<u32>,
    /// Where each earlier agent's items end, with its name.
    former_agents: Vec<(usize, String)>,
    running_tools: HashMap<String, usize>,
    newest_prose: Option<usize>,
    /// Where the newest turn's items start.
    turn_start: usize,
    clearings: u32,
}

impl Transcript {
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Within one generation an item keeps its index, and a block of prose only grows.
    pub fn generation(&self) -> u32 {
        self.clearings
    }

    pub fn revision(&self, item: usize) -> u32 {
        self.revisions[item]
    }

    /// The agent that made an item, if it has since handed the conversation on.
    pub fn former_agent(&self, item: usize) -> Option<&str> {
        self.former_agents.iter().find(|(end, _)| item < *end).map(|(_, name)| name.as_str())
    }

    pub fn apply(&mut self, event: Event) {
        let next = self.items.len();
        match event {
            Event::Message { from, text } => {
                self.turn_start = next;
                self.items.push(Item::Message { from, text });
            }
            Event::Unsent { from, text } => self.items.push(Item::Unsent { from, text }),
            Event::Said { voice, text } => {
                self.settle_prose();
                self.newest_prose = Some(next);
                self.items.push(Item::Prose { voice, text });
            }
            Event::More { text: more } => {
                if let Some(Item::Prose { text, .. }) = self.revise(self.newest_prose) {
                    text.push_str(&more);
                }
            }
            Event::ToolStarted { id, call } => {
                self.running_tools.insert(id, next);
                self.items.push(Item::Tool { call, state: ToolState::Running, output: String::new() });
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
                self.items.push(Item::HandedOff { from, to });
            }
            Event::ToolEnded { id, state, output } => {
                if let Some(at) = self.running_tools.remove(&id) {
                    self.end_tool(at, state, output);
                }
            }
            Event::Ran { command, exit_code, output } => {
                self.items.push(Item::Ran { command, exit_code, output })
            }
            Event::Notice { level, text } => self.items.push(Item::Notice { level, text }),
            Event::Proof(proof) => self.items.push(Item::Proof(proof)),
            Event::Changes { title, files } => self.items.push(Item::Changes { title, files }),
            Event::TurnEnded { outcome } => {
                self.settle_prose();
                for at in std::mem::take(&mut self.running_tools).into_values() {
                    self.end_tool(at, ToolState::Cut, String::new());
                }
                if outcome == Outcome::Stopped {
                    self.items.push(Item::Notice { level: Level::Info, text: "Stopped.".into() });
                }
            }
            Event::Cleared => *self = Self { clearings: self.clearings + 1, ..Self::default() },
        }
        self.revisions.resize(self.items.len(), 0);
    }

    fn revise(&mut self, item: Option<usize>) -> Option<&mut Item> {
        let revision = self.revisions.get_mut(item?)?;
        *revision = revision.wrapping_add(1);
        self.items.get_mut(item?)
    }

    /// Text that was streamed holds up to twice the room that it needs.
    fn settle_prose(&mut self) {
        if let Some(Item::Prose { text, .. }) = self.newest_prose.and_then(|at| self.items.get_mut(at)) {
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

    pub fn running_call(&self, id: &str) -> Option<&ToolCall> {
        if let Item::Tool { call, .. } = &self.items[*self.running_tools.get(id)?] {
            Some(call)
        } else {
            None
        }
    }

    /// Whether the newest turn has ended with a proof.
    pub fn has_proof(&self) -> bool {
        self.items[self.turn_start..].iter().any(|item| matches!(item, Item::Proof(_)))
    }

    /// Whether a turn that goes on may still add to this item.
    pub fn is_growing(&self, item: usize) -> bool {
        self.newest_prose.is_some_and(|newest| newest == item && item >= self.turn_start)
            || matches!(self.items[item], Item::Tool { state: ToolState::Running, .. })
    }

    /// The newest message.
    pub fn question(&self) -> &str {
        if let Some(Item::Message { text, .. }) = self.items.get(self.turn_start) { text } else { "" }
    }

    /// The last word on the newest message: the agent's reply, or the error that took its place.
    pub fn answer(&self) -> &str {
        let last_word = self.items[self.turn_start..].iter().rev().find_map(|item| match item {
            Item::Prose { voice: Voice::Reply, text } | Item::Notice { level: Level::Error, text } => {
                Some(text)
            }
            _ => None,
        });
        last_word.map_or("", String::as_str)
    }

    /// Whether the agent has said or done anything since the newest message.
    pub fn has_response(&self) -> bool {
        self.items[self.turn_start..].iter().any(Item::is_agents)
    }

    /// The last `count` messages. All that the agent does between two messages counts as one.
    pub fn last_messages(&self, count: usize) -> &[Item] {
        let is_sent = |at: usize| {
            matches!(self.items[at], Item::Message { .. } | Item::Unsent { .. } | Item::Ran { .. })
        };
        let mut starts = (0..self.items.len()).rev().filter(|&at| at == 0 || is_sent(at) || is_sent(at - 1));
        match count.checked_sub(1) {
            Some(earlier) => &self.items[starts.nth(earlier).unwrap_or(0)..],
            None => &[],
        }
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
        assert!(matches!(transcript.items(), [Item::Tool { state: ToolState::Cut, .. }]));
    }

    #[test]
    fn a_reply_and_its_tool_rows_count_as_one_message() {
        let transcript =
            Transcript::from_iter([message("one"), reply("1"), message("two"), tool(), reply("2")]);
        let lengths = [0, 1, 2, 3, 9].map(|count| transcript.last_messages(count).len());
        assert_eq!(lengths, [0, 2, 3, 4, 5]);
    }
}
