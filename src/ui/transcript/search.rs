//! Finding words in a transcript, one row at a time, inside folded items too.

use regex::Regex;

use super::{Page, Reader};
use crate::model::Item;
use crate::ui::composer::Composer;
use crate::ui::fuzzy;

#[derive(Default)]
pub struct Search {
    pub query: Composer,
    pattern: Option<Regex>,
    /// The item and the row within it of the match in hand.
    found: Option<(usize, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Towards {
    Older,
    Newer,
}

/// An item that a search of all conversations has found, and the words that it was found by.
pub struct Mark {
    generation: u32,
    item: usize,
    pub words: Option<Regex>,
}

impl Mark {
    /// Brings the item's first match into sight.
    pub fn place(item: usize, words: &str, reader: &mut Reader, page: Page<'_>) -> Option<Self> {
        page.transcript.items().get(item)?;
        let words = fuzzy::any_word(words);
        let row = words.as_ref().map_or(0, |words| matching_rows(words, reader, page, item)[0]);
        reader.bring_into_sight(page, (item, row));
        Some(Self { generation: page.transcript.generation(), item, words })
    }

    pub fn is_on(&self, item: usize, page: Page<'_>) -> bool {
        (self.generation, self.item) == (page.transcript.generation(), item)
    }
}

impl Search {
    pub fn pattern(&self) -> Option<&Regex> {
        self.pattern.as_ref()
    }

    pub fn found(&self) -> Option<(usize, usize)> {
        self.found
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Composer)) {
        change(&mut self.query);
        (self.pattern, self.found) = (fuzzy::exactly(self.query.text()), None);
    }

    /// Brings the next match into sight. Past the last one, it stays where it is.
    pub fn step(&mut self, towards: Towards, reader: &mut Reader, page: Page<'_>) {
        let Some(pattern) = &self.pattern else { return };
        let items = page.transcript.items();
        let from = self.found.filter(|(item, _)| *item < items.len()).unwrap_or((items.len(), 0));
        let order: Box<dyn Iterator<Item = usize>> = match towards {
            Towards::Older => Box::new((0..items.len().min(from.0 + 1)).rev()),
            Towards::Newer => Box::new(from.0..items.len()),
        };
        for item in order.filter(|&item| texts(&items[item]).into_iter().any(|text| pattern.is_match(text))) {
            let mut places = matching_rows(pattern, reader, page, item).into_iter().map(|row| (item, row));
            let next = match towards {
                Towards::Older => places.rfind(|place| *place < from),
                Towards::Newer => places.find(|place| *place > from),
            };
            if let Some(place) = next {
                self.found = next;
                return reader.bring_into_sight(page, place);
            }
        }
    }
}

fn texts(item: &Item) -> [&str; 3] {
    match item {
        Item::Message { text, .. }
        | Item::Unsent { text, .. }
        | Item::Prose { text, .. }
        | Item::Notice { text, .. } => [text, "", ""],
        Item::Tool { call, output, .. } => [&call.subject, output, call.diff.as_deref().unwrap_or_default()],
        Item::Changes { title, .. } => [title, "", ""],
        Item::Proof(proof) => [&proof.base, "", ""],
        Item::HandedOff { from, to } => [from, to, ""],
        Item::Ran { command, output, .. } => [command, output, ""],
    }
}

/// Opens the item if that is what it takes to show a match. One that a line break splits counts at the item's start.
fn matching_rows(pattern: &Regex, reader: &mut Reader, page: Page<'_>, item: usize) -> Vec<usize> {
    let rows = |reader: &Reader| -> Vec<usize> {
        reader.laid(page, item, |laid| {
            laid.rows()
                .enumerate()
                .filter(|(_, row)| pattern.is_match(&row.to_string()))
                .map(|(at, _)| at)
                .collect()
        })
    };
    if rows(reader).is_empty() && !reader.is_open(page, item) {
        reader.toggle(page, item);
    }
    Some(rows(reader)).filter(|rows| !rows.is_empty()).unwrap_or(vec![0])
}
