//! Finding words in a transcript, one row at a time, inside folded items too.

use regex::Regex;

use super::{Page, Reader};
use crate::model::{Item, WINDOW};
use crate::ui::composer::Composer;
use crate::ui::fuzzy;

#[derive(Default)]
pub struct Search {
    pub query: Composer,
    pattern: Option<Regex>,
    /// The item and the row within it of the match in hand.
    found: Option<(usize, usize)>,
    /// It has run out of held items, and so needs all of them.
    is_deep: bool,
    /// The steps that wait for those.
    owed: Vec<Towards>,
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
    /// The oldest item that it takes to show this one in the middle of any pane.
    pub fn need(item: usize) -> usize {
        item.saturating_sub(WINDOW)
    }

    /// Brings the item's first match into sight.
    pub fn place(item: usize, words: &str, reader: &mut Reader, page: Page<'_>) -> Option<Self> {
        page.transcript.item(item)?;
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
        self.owed.clear();
    }

    /// Whether it has looked everywhere in vain.
    pub fn is_lost(&self) -> bool {
        self.pattern.is_some() && self.found.is_none() && !self.is_behind()
    }

    pub fn is_behind(&self) -> bool {
        !self.owed.is_empty()
    }

    /// The oldest item that it needs.
    pub fn need(&self) -> Option<usize> {
        if self.is_deep { Some(0) } else { self.found.map(|(item, _)| item.saturating_sub(1)) }
    }

    /// Takes the steps that had to wait for older items.
    pub fn catch_up(&mut self, reader: &mut Reader, page: Page<'_>) {
        if page.floor() == 0 {
            std::mem::take(&mut self.owed).into_iter().for_each(|towards| self.step(towards, reader, page));
        }
    }

    /// Brings the next match into sight. Past the last one, it stays where it is.
    pub fn step(&mut self, towards: Towards, reader: &mut Reader, page: Page<'_>) {
        let Some(pattern) = &self.pattern else { return };
        // The match in hand may have been let go while the pane was out of sight.
        if self.is_behind() || self.found.is_some_and(|(item, _)| item < page.floor()) {
            return self.owe(towards);
        }
        let end = page.transcript.end();
        let from = self.found.filter(|(item, _)| *item < end).unwrap_or((end, 0));
        let order: Box<dyn Iterator<Item = usize>> = match towards {
            Towards::Older => Box::new((page.floor()..end.min(from.0 + 1)).rev()),
            Towards::Newer => Box::new(from.0..end),
        };
        let fits = |item: &Item| texts(item).into_iter().any(|text| pattern.is_match(text));
        for item in order.filter(|&item| page.transcript.item(item).is_some_and(fits)) {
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
        if towards == Towards::Older && page.floor() > 0 {
            self.owe(towards);
        }
    }

    fn owe(&mut self, towards: Towards) {
        self.is_deep = true;
        self.owed.push(towards);
    }
}

fn texts(item: &Item) -> [&str; 3] {
    match item {
        Item::Message { text, .. }
        | Item::Unsent { text, .. }
        | Item::Prose { text, .. }
        | Item::Notice { text, .. } => [text, "", ""],
        Item::Tool { call, output, .. } => [call.in_full(), output, call.diff.as_deref().unwrap_or_default()],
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
