//! Text that grows at one end and is forgotten at the other, with all but its newest part compressed.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

/// Large enough to compress well, and small enough that no key waits for it.
const BLOCK: usize = 16 * 1024;

/// Offsets count from the first byte ever pushed.
#[derive(Default)]
pub struct Tape {
    blocks: VecDeque<Block>,
    tail: Stretch,
    /// The block that was read last, since lines are read in runs.
    unpacked: RefCell<Stretch>,
}

struct Block {
    span: Range<usize>,
    packed: Box<[u8]>,
}

#[derive(Default)]
struct Stretch {
    start: usize,
    text: String,
}

impl Tape {
    #[cfg(test)]
    pub fn starting_at(start: usize) -> Self {
        Self { tail: Stretch { start, text: String::new() }, ..Self::default() }
    }

    pub fn end(&self) -> usize {
        self.tail.start + self.tail.text.len()
    }

    pub fn push(&mut self, text: &str) {
        self.tail.text.push_str(text);
    }

    /// Promises that no later [`Self::get`] reaches across the present end.
    pub fn mark_boundary(&mut self) {
        if self.tail.text.len() >= BLOCK {
            let packed = lz4_flex::block::compress(self.tail.text.as_bytes()).as_slice().into();
            self.blocks.push_back(Block { span: self.tail.start..self.end(), packed });
            self.tail.start = self.end();
            self.tail.text.clear();
        }
    }

    /// Empty if the text is not here.
    pub fn get(&self, span: Range<usize>) -> String {
        let mut unpacked = self.unpacked.borrow_mut();
        let found = self.tail.get(&span).map(String::from).or_else(|| {
            if unpacked.get(&span).is_none() {
                let index = self.blocks.partition_point(|block| block.span.end <= span.start);
                *unpacked = self.blocks.get(index)?.unpack();
            }
            unpacked.get(&span).map(String::from)
        });
        found.unwrap_or_default()
    }

    /// Takes back the text from a boundary on.
    pub fn truncate(&mut self, end: usize) {
        while end < self.tail.start
            && let Some(block) = self.blocks.pop_back()
        {
            self.tail = block.unpack();
            self.unpacked.take();
        }
        self.tail.text.truncate(end - self.tail.start);
    }

    pub fn forget_before(&mut self, offset: usize) {
        while self.blocks.pop_front_if(|block| block.span.end <= offset).is_some() {}
    }
}

impl Block {
    fn unpack(&self) -> Stretch {
        let bytes = lz4_flex::block::decompress(&self.packed, self.span.len()).expect("we packed it");
        Stretch { start: self.span.start, text: String::from_utf8(bytes).expect("it was text") }
    }
}

impl Stretch {
    fn get(&self, span: &Range<usize>) -> Option<&str> {
        self.text.get(span.start.checked_sub(self.start)?..span.end - self.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINE: usize = 1_000;

    fn line(number: usize) -> String {
        format!("{number:LINE$}")
    }

    fn push_lines(tape: &mut Tape, numbers: Range<usize>) {
        for number in numbers {
            tape.mark_boundary();
            tape.push(&line(number));
        }
    }

    fn line_at(tape: &Tape, index: usize) -> String {
        tape.get(index * LINE..(index + 1) * LINE)
    }

    #[test]
    fn compressed_text_reads_back_until_it_is_forgotten() {
        let mut tape = Tape::default();
        push_lines(&mut tape, 0..100);
        assert!(tape.blocks.len() > 3);
        (0..100).rev().for_each(|index| assert_eq!(line_at(&tape, index), line(index)));
        tape.forget_before(50 * LINE);
        assert_eq!((line_at(&tape, 50), line_at(&tape, 0)), (line(50), String::new()));
    }

    #[test]
    fn text_that_was_taken_back_is_not_read_again() {
        let mut tape = Tape::default();
        push_lines(&mut tape, 0..100);
        assert_eq!(line_at(&tape, 5), line(5));
        tape.truncate(5 * LINE);
        push_lines(&mut tape, 200..300);
        assert_eq!((line_at(&tape, 4), line_at(&tape, 5)), (line(4), line(200)));
    }
}
