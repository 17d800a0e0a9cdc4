//! Fits a grid's contents to a new size.

use std::collections::VecDeque;

use ratatui::layout::{Position, Size};

use super::{Grid, Row};
use crate::term::styled::{self, Styled};

impl Grid {
    /// Cuts off what does not fit, for a program that is about to draw it all again.
    pub fn crop(&mut self, size: Size) {
        let top = (self.cursor.y + 1).saturating_sub(size.height);
        let cropped = |y| styled::wrap(self.row(y).text.as_str(), size.width).swap_remove(0);
        let rows = (top..self.size.height).map(|y| Row { text: cropped(y), ..Row::default() }).collect();
        self.replace(size, rows, Position::new(self.cursor.x.min(size.width - 1), self.cursor.y - top));
    }

    /// Wraps every line anew. Rows that no longer fit go to history, and a full screen is kept full
    /// from there. The cursor stays with the text that it was on.
    pub fn reflow(&mut self, size: Size) {
        let used = self.used_rows().max(self.cursor.y + 1);
        let (mut rows, x, cursor_row) = self.rewrap(used, size.width);
        let rows_below_cursor = rows.len() - 1 - cursor_row;

        let height = usize::from(size.height);
        while used == self.size.height
            && rows.len() < height
            && let Some(line) = self.history.pop()
        {
            into_rows(styled::wrap_trimmed(&line, size.width)).rev().for_each(|row| rows.push_front(row));
        }
        for mut row in rows.drain(..rows.len().saturating_sub(height)) {
            row.move_to(&mut self.history);
        }
        let y = (rows.len() - 1).saturating_sub(rows_below_cursor);
        self.replace(size, rows, Position::new(x, y as u16));
    }

    /// The first `used` rows wrapped to `width`, and the cursor's column and row among them.
    fn rewrap(&mut self, used: u16, width: u16) -> (VecDeque<Row>, u16, usize) {
        let mut line = if self.history.is_open() { self.history.pop() } else { None }.unwrap_or_default();
        let mut rows = VecDeque::new();
        let (mut cursor_x, mut cursor_row) = (0, 0);
        let mut cursor_offset = None;
        for y in 0..used {
            let row = self.row(y);
            if y == self.cursor.y {
                cursor_offset = Some(columns(&line) + usize::from(self.cursor.x));
            }
            line.push_str(row.text.as_str());
            if row.wrapped_at.is_some() && y + 1 < used {
                continue;
            }
            let texts = match cursor_offset.take() {
                None => styled::wrap_trimmed(&line, width),
                Some(offset) => {
                    let (texts, x, index) = wrap_around_cursor(&mut line, offset, width);
                    (cursor_x, cursor_row) = (x, rows.len() + index);
                    texts
                }
            };
            line.clear();
            rows.extend(into_rows(texts));
        }
        (rows, cursor_x, cursor_row)
    }

    fn replace(&mut self, size: Size, mut rows: VecDeque<Row>, cursor: Position) {
        rows.resize_with(size.height.into(), Row::default);
        (self.size, self.rows, self.cursor) = (size, rows, cursor);
        (self.cells, self.emulated_rows) = (None, 0);
    }
}

fn columns(line: &str) -> usize {
    styled::glyphs(line).map(|glyph| usize::from(glyph.width)).sum()
}

/// Wraps the line that has the cursor `offset` columns into it, and finds the cursor's column and row.
fn wrap_around_cursor(line: &mut String, mut offset: usize, width: u16) -> (Vec<Styled>, u16, usize) {
    // Blanks up to the cursor count, such as the one that ends a prompt.
    line.push_str(&" ".repeat(offset.saturating_sub(columns(line))));
    let rows = styled::wrap(line, width);
    let mut index = 0;
    while index + 1 < rows.len() && offset >= rows[index].width().into() {
        offset -= usize::from(rows[index].width());
        index += 1;
    }
    (rows, offset.min(width.into()) as u16, index)
}

/// The rows of one line: each but the last wraps.
fn into_rows(texts: Vec<Styled>) -> impl DoubleEndedIterator<Item = Row> {
    let last = texts.len() - 1;
    let row = move |(index, text): (usize, Styled)| Row {
        wrapped_at: (index < last).then_some(text.width()),
        text,
        emulated: false,
    };
    texts.into_iter().enumerate().map(row)
}
