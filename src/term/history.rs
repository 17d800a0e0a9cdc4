//! What has scrolled off the screen: logical lines of styled text, end to end on one tape.

use std::collections::VecDeque;
use std::ops::Range;

use super::tape::Tape;

/// A line is broken once it has this many bytes, which bounds the cost of wrapping it.
const MAX_LINE: usize = 64 * 1024;
/// Lines that average more bytes than this are forgotten before their number reaches the limit.
const BYTES_PER_LINE: usize = 1024;
const MOST_BYTES: usize = 1 << 31;

#[derive(Default)]
pub struct History {
    text: Tape,
    /// The low bits of each line's offset, which take half the room and are enough for [`MOST_BYTES`].
    starts: VecDeque<u32>,
    /// The number of the oldest line. A line keeps its number for as long as it is here.
    first: usize,
    /// Whether the last line goes on in the screen's top row.
    open: bool,
    /// Lines before this one were cleared off the screen, and a resize does not bring them back.
    floor: usize,
    /// Lines before this one are as they were at the last [`Self::mark_unchanged`].
    unchanged: usize,
    limit: usize,
}

impl History {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn numbers(&self) -> Range<usize> {
        self.first..self.first + self.starts.len()
    }

    /// The line with this number; empty if it is not here.
    pub fn line(&self, number: usize) -> String {
        let Some(index) = number.checked_sub(self.first) else { return String::new() };
        self.text.get(self.offset(index)..self.offset(index + 1))
    }

    /// The newest `count` lines, oldest first.
    pub fn last(&self, count: usize) -> impl DoubleEndedIterator<Item = String> {
        self.numbers().skip(self.starts.len().saturating_sub(count)).map(|number| self.line(number))
    }

    /// The lines that have their end.
    pub fn closed(&self) -> Range<usize> {
        self.first..self.numbers().end - usize::from(self.open)
    }

    pub fn first_changed(&self) -> usize {
        self.unchanged.max(self.first)
    }

    pub fn mark_unchanged(&mut self) {
        self.unchanged = self.closed().end;
    }

    pub fn is_kept(&self) -> bool {
        self.limit > 0
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Adds a row to the open line, or as a new one. The line is then open until it is closed.
    pub fn push(&mut self, row: &str) {
        if !self.is_kept() {
            return;
        }
        if !self.open || self.text.end() - self.offset(self.starts.len() - 1) >= MAX_LINE {
            self.make_room();
            self.text.mark_boundary();
            self.starts.push_back(self.text.end() as u32);
        }
        self.text.push(row);
        self.open = true;
    }

    pub fn close(&mut self) {
        self.open = false;
    }

    /// Keeps all the lines so far from ever returning to the screen.
    pub fn seal(&mut self) {
        self.close();
        self.floor = self.numbers().end;
    }

    /// Takes the newest line back for the screen.
    pub fn pop(&mut self) -> Option<String> {
        if self.numbers().end <= self.floor {
            return None;
        }
        self.close();
        let start = self.offset(self.starts.len().checked_sub(1)?);
        self.starts.pop_back();
        self.unchanged = self.unchanged.min(self.numbers().end);
        let line = self.text.get(start..self.text.end());
        self.text.truncate(start);
        Some(line)
    }

    pub fn clear(&mut self) {
        *self = Self { first: self.numbers().end, ..Self::new(self.limit) };
    }

    fn offset(&self, index: usize) -> usize {
        let end = self.text.end();
        self.starts.get(index).map_or(end, |&start| end - (end as u32).wrapping_sub(start) as usize)
    }

    fn make_room(&mut self) {
        let budget = self.limit.saturating_mul(BYTES_PER_LINE).clamp(MAX_LINE, MOST_BYTES);
        while self.starts.len() >= self.limit || self.text.end() - self.offset(0) > budget {
            self.starts.pop_front();
            self.first += 1;
        }
        self.text.forget_before(self.offset(0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_read_back_after_four_gigabytes_have_passed() {
        let mut history = History { text: Tape::starting_at(u32::MAX as usize - 7), ..History::new(3) };
        for line in ["first", "second", "third", "fourth"] {
            history.push(line);
            history.close();
        }
        assert_eq!(history.pop().unwrap(), "fourth");
        assert_eq!(Vec::from_iter(history.last(3)), ["second", "third"]);
    }
}
