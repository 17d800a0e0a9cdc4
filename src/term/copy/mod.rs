//! Copy mode: a still of a terminal with all of its history, and a cursor to select with.

mod motion;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect, Size};
use ratatui::style::Style;
use regex::Regex;

pub use self::motion::Motion;
use super::glyph::Glyph;
use super::{styled, view};

/// A glyph, by its logical line and its place in that. These hold whatever the width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Point {
    line: usize,
    at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Characters,
    Lines,
    Block,
}

pub struct CopyMode {
    /// Styled text, and never none.
    lines: Vec<String>,
    size: Size,
    /// The first glyph of the top row.
    top: Point,
    cursor: Point,
    /// The column that moving up and down tries to keep.
    goal: u16,
    selection: Option<(Point, Extent)>,
}

impl CopyMode {
    /// The view starts `top.1` rows into line `top.0`, with the cursor at that place in it.
    pub(super) fn new(lines: Vec<String>, size: Size, top: (usize, usize), cursor: Position) -> Self {
        let mut mode = Self {
            lines,
            size,
            top: Point { line: top.0, at: 0 },
            cursor: Point::default(),
            goal: 0,
            selection: None,
        };
        mode.top = mode.rows_on(mode.top, top.1.cast_signed());
        mode.point_at(cursor);
        mode
    }

    /// A line's glyphs, without the blanks at its end.
    fn glyphs(&self, line: usize) -> Vec<Glyph<'_>> {
        let mut glyphs: Vec<_> = styled::glyphs(&self.lines[line]).collect();
        glyphs.truncate(glyphs.iter().rposition(|glyph| glyph.symbol != " ").map_or(0, |last| last + 1));
        glyphs
    }

    /// Where each of a line's rows starts.
    fn row_starts(&self, line: usize) -> Vec<usize> {
        let (mut starts, mut used) = (vec![0], 0);
        for (at, glyph) in self.glyphs(line).iter().enumerate() {
            if used > 0 && used + glyph.width > self.size.width {
                starts.push(at);
                used = 0;
            }
            used += glyph.width;
        }
        starts
    }

    /// The start of the row so many below the one that holds `from`, as far as there are any.
    fn rows_on(&self, from: Point, rows: isize) -> Point {
        let (mut line, mut starts) = (from.line, self.row_starts(from.line));
        let mut row =
            (starts.partition_point(|start| *start <= from.at) - 1).cast_signed().saturating_add(rows);
        while row < 0 && line > 0 {
            line -= 1;
            starts = self.row_starts(line);
            row += starts.len().cast_signed();
        }
        while row >= starts.len().cast_signed() && line + 1 < self.lines.len() {
            row -= starts.len().cast_signed();
            line += 1;
            starts = self.row_starts(line);
        }
        Point { line, at: starts[row.clamp(0, starts.len().cast_signed() - 1).cast_unsigned()] }
    }

    fn column(&self, point: Point) -> u16 {
        self.glyphs(point.line)
            .iter()
            .take(point.at)
            .skip(self.rows_on(point, 0).at)
            .map(|glyph| glyph.width)
            .sum()
    }

    /// The glyph in that column of the row that starts at `row`, or the row's last.
    fn in_column(&self, row: Point, column: u16) -> Point {
        let mut end = 0;
        let reaches = |glyph: &&Glyph<'_>| {
            end += glyph.width;
            end <= column.min(self.size.width - 1)
        };
        let glyphs = self.glyphs(row.line);
        Point {
            at: (row.at + glyphs[row.at..].iter().take_while(reaches).count())
                .min(glyphs.len().saturating_sub(1)),
            ..row
        }
    }

    fn place(&mut self, cursor: Point) {
        (self.cursor, self.goal) = (cursor, self.column(cursor));
        self.reveal();
    }

    fn reveal(&mut self) {
        let (highest, row) =
            (self.rows_on(self.cursor, 1 - self.size.height as isize), self.rows_on(self.cursor, 0));
        self.top = self.top.clamp(highest, row);
    }

    pub fn resize(&mut self, size: Size) {
        if std::mem::replace(&mut self.size, Size::new(size.width.max(1), size.height.max(1))) != self.size {
            self.top = self.rows_on(self.top, 0);
            self.place(self.cursor);
        }
    }

    /// Moves the cursor to a cell of the view.
    pub fn point_at(&mut self, cell: Position) {
        self.place(self.in_column(self.rows_on(self.top, cell.y as isize), cell.x));
    }

    /// Moves the view and the cursor together. Negative is up.
    pub fn scroll(&mut self, rows: isize) {
        let end = Point { line: self.lines.len() - 1, at: usize::MAX };
        self.top =
            self.rows_on(self.top, rows).min(self.rows_on(end, 1 - self.size.height as isize).max(self.top));
        self.cursor = self.in_column(self.rows_on(self.cursor, rows), self.goal);
        self.reveal();
    }

    /// Starts a selection, changes its kind, or ends one that is of this kind already.
    pub fn select(&mut self, extent: Extent) {
        self.selection = match self.selection {
            Some((_, current)) if current == extent => None,
            selection => Some((selection.map_or(self.cursor, |(anchor, _)| anchor), extent)),
        };
    }

    /// Says whether there was one.
    pub fn clear_selection(&mut self) -> bool {
        self.selection.take().is_some()
    }

    /// Selects the run of non-blanks under the cursor, which is what a path or an address is.
    pub fn select_word(&mut self) {
        let (glyphs, Point { line, at }) = (self.glyphs(self.cursor.line), self.cursor);
        let is_gap = |glyph: &Glyph<'_>| {
            matches!(glyph.symbol, " " | "\"" | "'" | "(" | ")" | "[" | "]" | "<" | ">" | "," | "`")
        };
        let start = glyphs[..at].iter().rposition(is_gap).map_or(0, |gap| gap + 1);
        let end = glyphs[at..].iter().position(is_gap).map_or(glyphs.len(), |gap| at + gap);
        self.selection = Some((Point { line, at: start }, Extent::Characters));
        self.place(Point { line, at: end.saturating_sub(1).max(start) });
    }

    /// The selected glyphs of a line.
    fn selected(&self, line: usize) -> Option<RangeInclusive<usize>> {
        let (anchor, extent) = self.selection?;
        let (first, last) = (anchor.min(self.cursor), anchor.max(self.cursor));
        (first.line..=last.line).contains(&line).then(|| match extent {
            Extent::Lines => 0..=usize::MAX,
            Extent::Block => first.at.min(last.at)..=first.at.max(last.at),
            Extent::Characters => {
                (if line == first.line { first.at } else { 0 })..=(if line == last.line {
                    last.at
                } else {
                    usize::MAX
                })
            }
        })
    }

    /// The selection, in which a line that only wraps is one line. With none, the cursor's line.
    pub fn text(&self) -> String {
        let anchor = self.selection.map_or(self.cursor, |(anchor, _)| anchor);
        let part = |line| {
            let wanted = self.selected(line).unwrap_or(0..=usize::MAX);
            let glyphs = self.glyphs(line).into_iter().enumerate().filter(|(at, _)| wanted.contains(at));
            glyphs.map(|(_, glyph)| glyph.symbol).collect::<String>()
        };
        (anchor.line.min(self.cursor.line)..=anchor.line.max(self.cursor.line))
            .map(part)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The glyphs of each match in a line.
    fn matches(&self, line: usize, pattern: &Regex) -> Vec<RangeInclusive<usize>> {
        let plain = styled::plain(&self.lines[line]);
        if !pattern.is_match(&plain) {
            return Vec::new();
        }
        let ends: Vec<_> = styled::glyphs(&self.lines[line])
            .scan(0, |end, glyph| Some(std::mem::replace(end, *end + glyph.symbol.len())))
            .collect();
        let glyph_of = |byte| ends.partition_point(|start| *start <= byte) - 1;
        pattern
            .find_iter(&plain)
            .filter(|found| !found.is_empty())
            .map(|found| glyph_of(found.start())..=glyph_of(found.end() - 1))
            .collect()
    }

    /// Moves to the next match, going round at the end. Says whether there is any.
    pub fn find(&mut self, pattern: &Regex, backwards: bool) -> bool {
        let (count, from) = (self.lines.len(), self.cursor);
        let in_line = |step: usize| {
            let line = if backwards { from.line + count - step } else { from.line + step } % count;
            let starts = self.matches(line, pattern).into_iter().map(|found| *found.start());
            let mut ahead =
                starts.filter(|at| step > 0 || if backwards { *at < from.at } else { *at > from.at });
            let at = if backwards { ahead.next_back() } else { ahead.next() }?;
            Some(Point { line, at: at.min(self.glyphs(line).len().saturating_sub(1)) })
        };
        (0..=count).find_map(in_line).map(|found| self.place(found)).is_some()
    }

    /// The cursor's line and the number of lines.
    pub fn progress(&self) -> (usize, usize) {
        (self.cursor.line + 1, self.lines.len())
    }

    /// Returns where the cursor is. `found` styles the matches of its pattern.
    pub fn draw(
        &self,
        area: Rect,
        buf: &mut Buffer,
        selected: Style,
        found: Option<(&Regex, Style)>,
    ) -> Option<Position> {
        let (mut cursor, mut rows) = (None, area.rows());
        for line in self.top.line..self.lines.len() {
            let (glyphs, starts) = (self.glyphs(line), self.row_starts(line));
            let matches = found.into_iter().flat_map(|(pattern, style)| {
                self.matches(line, pattern).into_iter().map(move |found| (found, style))
            });
            let marks: Vec<_> = matches.chain(self.selected(line).map(|range| (range, selected))).collect();
            let ends = starts.iter().skip(1).copied().chain([glyphs.len()]);
            for (start, end) in
                starts.iter().copied().zip(ends).filter(|&(at, _)| Point { line, at } >= self.top)
            {
                let Some(row) = rows.next() else { return cursor };
                view::paint(glyphs[start..end].iter().copied(), row, buf);
                let mut cell = Rect { width: 0, ..row };
                for at in start..end.max(start + 1) {
                    cell =
                        Rect { x: cell.right(), width: glyphs.get(at).map_or(1, |glyph| glyph.width), ..row };
                    marks
                        .iter()
                        .filter(|(range, _)| range.contains(&at))
                        .for_each(|(_, style)| buf.set_style(cell.intersection(row), *style));
                    cursor = cursor.or((Point { line, at } == self.cursor).then_some(cell.as_position()));
                }
            }
        }
        rows.for_each(|row| view::paint(std::iter::empty(), row, buf));
        cursor
    }
}
