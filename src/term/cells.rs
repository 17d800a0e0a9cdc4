//! vt100's grid of cells, behind methods that name what is done to it.
//!
//! Each edit says where and in which pen, and stays inside its row. So vt100 never wraps or scrolls
//! of its own accord, and never sees a sequence that it would misread.

use std::num::NonZeroU16;
use std::ops::Range;

use ratatui::layout::{Position, Size};

use super::glyph::{Glyph, REPLACEMENT, STAND_IN};
use super::pen::{Pen, write_number};

pub struct Cells {
    parser: vt100::Parser,
    /// The pen that vt100 has selected.
    pen: Pen,
    /// Sequences on their way to vt100; empty between calls.
    queue: String,
}

impl Cells {
    pub fn new(size: Size) -> Self {
        let at_least_one = |length| NonZeroU16::new(length).unwrap_or(NonZeroU16::MIN);
        let parser = vt100::Parser::new(at_least_one(size.height), at_least_one(size.width), 0);
        Self { parser, pen: Pen::PLAIN, queue: String::new() }
    }

    pub fn glyphs(&self, y: u16) -> impl Iterator<Item = Glyph<'_>> {
        let cells = (0..u16::MAX).map_while(move |x| self.parser.screen().cell(y, x));
        cells.filter(|cell| !cell.is_wide_continuation()).map(glyph)
    }

    /// The glyph that covers `at`, and the column where it starts.
    pub fn glyph_over(&self, at: Position) -> Option<(u16, Glyph<'_>)> {
        let screen = self.parser.screen();
        let x = at.x.checked_sub(screen.cell(at.y, at.x)?.is_wide_continuation().into())?;
        Some((x, glyph(screen.cell(at.y, x)?)))
    }

    /// Writes text that fits in the row.
    pub fn write(&mut self, at: Position, text: &str, pen: Pen) {
        self.prepare(at, pen);
        if text.is_ascii() {
            self.queue.push_str(text);
        } else {
            self.queue
                .extend(text.chars().map(|c| if c == char::REPLACEMENT_CHARACTER { STAND_IN } else { c }));
        }
        self.flush();
    }

    /// Writes styled text that fits in the row, from its first column.
    pub fn write_styled(&mut self, y: u16, styled: &str) {
        if !styled.is_empty() {
            self.write(Position::new(0, y), styled, Pen::PLAIN);
            self.send(&[0], 'm');
        }
    }

    pub fn erase(&mut self, at: Position, count: u16, pen: Pen) {
        self.prepare(at, pen);
        self.send(&[count], 'X');
    }

    pub fn insert(&mut self, at: Position, count: u16) {
        self.prepare(at, self.pen);
        self.send(&[count], '@');
    }

    pub fn delete(&mut self, at: Position, count: u16) {
        self.prepare(at, self.pen);
        self.send(&[count], 'P');
    }

    pub fn scroll_up(&mut self, rows: Range<u16>, count: u16) {
        self.scroll(rows, count, 'S');
    }

    pub fn scroll_down(&mut self, rows: Range<u16>, count: u16) {
        self.scroll(rows, count, 'T');
    }

    fn scroll(&mut self, rows: Range<u16>, count: u16, direction: char) {
        // A scroll region cannot be a single row.
        if rows.len() == 1 {
            return self.erase(Position::new(0, rows.start), u16::MAX, Pen::PLAIN);
        }
        self.queue_csi(&[rows.start + 1, rows.end], 'r');
        self.send(&[count], direction);
    }

    fn prepare(&mut self, at: Position, pen: Pen) {
        if self.parser.screen().cursor_position() != (at.y, at.x) {
            self.queue_csi(&[at.y + 1, at.x + 1], 'H');
        }
        if pen != self.pen {
            pen.write_sgr(&mut self.queue);
            self.pen = pen;
        }
    }

    fn queue_csi(&mut self, params: &[u16], action: char) {
        self.queue.push('\x1b');
        for (index, &param) in params.iter().enumerate() {
            self.queue.push(if index == 0 { '[' } else { ';' });
            write_number(param, &mut self.queue);
        }
        self.queue.push(action);
    }

    fn send(&mut self, params: &[u16], action: char) {
        self.queue_csi(params, action);
        self.flush();
    }

    fn flush(&mut self) {
        self.parser.process(self.queue.as_bytes());
        self.queue.clear();
    }
}

fn glyph(cell: &vt100::Cell) -> Glyph<'_> {
    let symbol = match cell.contents() {
        "" => " ",
        symbol if symbol.starts_with(STAND_IN) => REPLACEMENT,
        symbol => symbol,
    };
    Glyph { symbol, width: 1 + u16::from(cell.is_wide()), pen: Pen::of(cell) }
}
