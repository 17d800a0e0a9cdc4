//! The rows of one screen, its cursor, and the history above it.
//!
//! Most rows of the primary screen are written once, left to right, and scroll away untouched. Such a
//! row is *deferred*: it is kept as the styled text that history wants, and vt100 gets it only if a
//! program goes back to edit it. A flood therefore costs no cells at all, however its reads are cut,
//! and nor does a row that is drawn again from its start.

mod resize;

use std::collections::VecDeque;
use std::ops::Range;

use ratatui::layout::{Position, Size};

use super::cells::Cells;
use super::glyph::{Glyph, char_width, growth};
use super::history::History;
use super::lexer::{Csi, Token, next_token};
use super::pen::Pen;
use super::styled::{self, Styled};

#[derive(Clone, Default)]
pub struct Row {
    pub text: Styled,
    /// The column at which the line went on to the next row. vt100's own flag misses a line that
    /// wraps a column early for a wide character.
    pub wrapped_at: Option<u16>,
    /// Whether the contents are in vt100 and `text` is empty, rather than the other way round.
    emulated: bool,
}

impl Row {
    pub fn finish(&mut self) {
        self.text.finish(self.wrapped_at.unwrap_or(0));
    }

    fn move_to(&mut self, history: &mut History) {
        self.finish();
        history.push(self.text.as_str());
        if self.wrapped_at.is_none() {
            history.close();
        }
    }
}

pub struct Grid {
    /// After a write to the last column, `x` is the width: the next character wraps.
    pub cursor: Position,
    pub history: History,
    size: Size,
    rows: VecDeque<Row>,
    /// Made when the first row is emulated. It is blank under each deferred row.
    cells: Option<Box<Cells>>,
    emulated_rows: usize,
    defers: bool,
}

impl Grid {
    pub fn new(size: Size, history: History) -> Self {
        Self {
            cursor: Position::ORIGIN,
            history,
            size,
            rows: vec![Row::default(); size.height.into()].into(),
            cells: None,
            emulated_rows: 0,
            defers: true,
        }
    }

    /// A grid that sends all writing to vt100, to check the other against.
    #[cfg(test)]
    pub fn emulating(size: Size, history: History) -> Self {
        Self { defers: false, ..Self::new(size, history) }
    }

    /// A blank grid with no history, for a program that draws in place.
    pub fn alternate(&self) -> Self {
        Self { cursor: self.cursor, defers: self.defers, ..Self::new(self.size, History::new(0)) }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn glyphs(&self, y: u16) -> impl Iterator<Item = Glyph<'_>> {
        let row = self.rows.get(y.into());
        let deferred = styled::glyphs(row.map_or("", |row| row.text.as_str()));
        let cells = self.cells.as_ref().filter(|_| row.is_some_and(|row| row.emulated));
        deferred.chain(cells.into_iter().flat_map(move |cells| cells.glyphs(y)))
    }

    /// A copy of a row as finished text.
    pub fn row(&self, y: u16) -> Row {
        let wrapped_at = self.rows[usize::from(y)].wrapped_at;
        let mut row = Row { text: self.glyphs(y).collect(), wrapped_at, emulated: false };
        row.finish();
        row
    }

    /// The number of rows down to the last that is not blank.
    fn used_rows(&self) -> u16 {
        (0..self.size.height).rfind(|&y| self.row(y).text.width() > 0).map_or(0, |y| y + 1)
    }

    /// Writes text that fits between the cursor and the margin, and moves past it.
    #[inline]
    pub fn write(&mut self, text: &str, width: u16, pen: Pen) {
        let at = self.cursor;
        let row = &mut self.rows[usize::from(at.y)];
        if self.defers && !row.emulated && at.x >= row.text.width() {
            row.text.pad_to(at.x);
            row.text.push(text, width, pen);
        } else {
            self.emulate(at.y).write(at, text, pen);
        }
        self.cursor.x += width;
    }

    /// Defers the cursor's row again, if the output that is `coming` leaves nothing of it.
    #[inline]
    pub fn foresee(&mut self, coming: &str) {
        let Position { x, y } = self.cursor;
        if x == 0 && self.defers && replaces_row(coming, self.size.width.into()) {
            self.blank(y);
        }
    }

    /// Adds a zero-width mark to the glyph before the cursor.
    pub fn add_mark(&mut self, mark: char) {
        let Position { x, y } = self.cursor;
        let Some(before) = x.checked_sub(1) else { return };
        // vt100 panics if a mark widens a glyph past the margin.
        let room = self.size.width - x;
        let accept = |symbol: &str| growth(symbol, mark).filter(|&grown| grown <= room);

        let row = &mut self.rows[usize::from(y)];
        if !row.emulated && x == row.text.width() {
            let Some(grown) = accept(row.text.last_symbol()) else { return };
            row.text.push_mark(mark, grown);
            self.cursor.x += grown;
        } else {
            let cells = self.emulate(y);
            let Some((start, glyph)) = cells.glyph_over(Position::new(before, y)) else { return };
            let Some(grown) = accept(glyph.symbol) else { return };
            cells.write(Position::new(start, y), &format!("{}{mark}", glyph.symbol), glyph.pen);
            self.cursor.x += grown;
        }
    }

    /// Notes that the cursor's line goes on in the next row.
    pub fn mark_wrapped(&mut self) {
        self.rows[usize::from(self.cursor.y)].wrapped_at = Some(self.cursor.x);
    }

    pub fn erase(&mut self, y: u16, columns: Range<u16>, pen: Pen) {
        let columns = columns.start..columns.end.min(self.size.width);
        if columns.is_empty() {
            return;
        }
        if columns.end == self.size.width {
            self.rows[usize::from(y)].wrapped_at = None;
            if columns.start == 0 {
                self.end_line_above(y);
                self.blank(y);
            }
        }
        self.fill(y, columns, pen);
    }

    pub fn erase_rows(&mut self, rows: Range<u16>, pen: Pen) {
        rows.for_each(|y| self.erase(y, 0..self.size.width, pen));
    }

    /// Erases the screen, after saving to history what is on it.
    pub fn clear(&mut self, pen: Pen) {
        if self.history.is_kept() {
            for y in 0..self.used_rows() {
                self.row(y).move_to(&mut self.history);
            }
        }
        self.history.seal();
        self.erase_rows(0..self.size.height, pen);
    }

    pub fn insert_cells(&mut self, count: u16, pen: Pen) {
        let at = self.cursor;
        let count = count.min(self.size.width - at.x);
        if count > 0 {
            self.emulate(at.y).insert(at, count);
            self.fill(at.y, at.x..at.x + count, pen);
        }
    }

    pub fn delete_cells(&mut self, count: u16, pen: Pen) {
        let at = self.cursor;
        let count = count.min(self.size.width - at.x);
        if count > 0 {
            self.emulate(at.y).delete(at, count);
            self.fill(at.y, self.size.width - count..self.size.width, pen);
        }
    }

    /// Scrolls `rows` up by one. A row that leaves the top of the screen goes to history.
    pub fn scroll_up(&mut self, rows: Range<u16>, pen: Pen) {
        if rows.start > 0 || !self.history.is_kept() {
            self.end_line_above(rows.start);
        } else if self.rows[0].emulated {
            self.row(0).move_to(&mut self.history);
        } else {
            self.rows[0].move_to(&mut self.history);
        }
        self.shift_up(rows, 1, pen);
    }

    /// Removes the first `count` of `rows`, and moves the rest up.
    pub fn delete_rows(&mut self, rows: Range<u16>, count: u16, pen: Pen) {
        self.end_line_above(rows.start);
        self.shift_up(rows, count, pen);
    }

    /// Opens `count` blank rows at the top of `rows`, and moves the rest down.
    pub fn insert_rows(&mut self, rows: Range<u16>, count: u16, pen: Pen) {
        let count = count.min(rows.end - rows.start);
        if let Some(cells) = self.cells_in_use() {
            cells.scroll_down(rows.clone(), count);
        }
        (0..count).for_each(|_| self.recycle(rows.end - 1, rows.start));
        self.end_line_above(rows.end);
        self.erase_rows(rows.start..rows.start + count, pen);
    }

    fn shift_up(&mut self, rows: Range<u16>, count: u16, pen: Pen) {
        let count = count.min(rows.end - rows.start);
        if let Some(cells) = self.cells_in_use() {
            cells.scroll_up(rows.clone(), count);
        }
        (0..count).for_each(|_| self.recycle(rows.start, rows.end - 1));
        (rows.end - count..rows.end).for_each(|y| self.fill(y, 0..self.size.width, pen));
    }

    /// Blanks a row that vt100 has scrolled away, and moves it with its allocation to the other end.
    fn recycle(&mut self, from: u16, to: u16) {
        let Some(mut row) = self.rows.remove(from.into()) else { return };
        self.emulated_rows -= usize::from(row.emulated);
        row.text.clear();
        self.rows.insert(to.into(), Row { text: row.text, ..Row::default() });
    }

    fn blank(&mut self, y: u16) {
        let row = &mut self.rows[usize::from(y)];
        row.text.clear();
        if let Some(cells) = self.cells.as_mut().filter(|_| row.emulated) {
            cells.erase(Position::new(0, y), self.size.width, Pen::PLAIN);
            row.emulated = false;
            self.emulated_rows -= 1;
        }
    }

    /// Leaves only the pen's background in `columns`.
    #[inline]
    fn fill(&mut self, y: u16, columns: Range<u16>, pen: Pen) {
        let row = &self.rows[usize::from(y)];
        if row.emulated || columns.start < row.text.width() || pen.eraser() != Pen::PLAIN {
            self.emulate(y).erase(Position::new(columns.start, y), columns.end - columns.start, pen.eraser());
        }
    }

    fn end_line_above(&mut self, y: u16) {
        match y.checked_sub(1) {
            Some(above) => self.rows[usize::from(above)].wrapped_at = None,
            None => self.history.close(),
        }
    }

    fn cells_in_use(&mut self) -> Option<&mut Cells> {
        self.cells.as_deref_mut().filter(|_| self.emulated_rows > 0)
    }

    /// Hands a row over to vt100, if it is not there yet, to be edited.
    fn emulate(&mut self, y: u16) -> &mut Cells {
        let cells = self.cells.get_or_insert_with(|| Box::new(Cells::new(self.size)));
        let row = &mut self.rows[usize::from(y)];
        if !row.emulated {
            // A resize to one column leaves wide glyphs in rows that cannot hold them.
            if row.text.width() <= self.size.width {
                cells.write_styled(y, row.text.as_str());
            }
            row.text.clear();
            row.emulated = true;
            self.emulated_rows += 1;
        }
        cells
    }
}

/// Whether `output` begins with styled text that fits in `room` columns, and then erases the rest of its row.
fn replaces_row(mut output: &str, mut room: usize) -> bool {
    let most_columns = |text: &str| match text.is_ascii() {
        true => text.len(),
        false => text.chars().map(|c| if char_width(c) == Some(2) { 2 } else { 1 }).sum(),
    };
    loop {
        match next_token(&mut output) {
            Some(Token::Text(text)) => match room.checked_sub(most_columns(text)) {
                Some(left) => room = left,
                None => return false,
            },
            Some(Token::Csi(Csi { private: None, intermediate: None, action: b'm', .. })) => {}
            Some(Token::Csi(csi @ Csi { private: None, intermediate: None, action: b'K', .. })) => {
                return csi.number(0) == 0;
            }
            _ => return false,
        }
    }
}
