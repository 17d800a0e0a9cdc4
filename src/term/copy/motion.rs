//! vi's ways of moving the cursor.

use super::{CopyMode, Point};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Left,
    Right,
    Rows(isize),
    /// With `true`, a word is any run of non-blanks, as for vi's capital W, E and B.
    NextWord(bool),
    WordEnd(bool),
    WordBack(bool),
    LineStart,
    FirstInk,
    LineEnd,
    ParagraphBack,
    NextParagraph,
    Oldest,
    Newest,
    /// A row of the view, in halves of its height.
    InView(u16),
    /// To the selection's other end.
    Swap,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Blank,
    Word,
    Sign,
}

impl CopyMode {
    pub fn go(&mut self, motion: Motion) {
        let Point { line, at } = self.cursor;
        let (last, newest) = (self.glyphs(line).len().saturating_sub(1), self.lines.len() - 1);
        let is_empty = |line: &usize| self.glyphs(*line).is_empty();
        let start = |line| Point { line, at: 0 };
        let to = match motion {
            Motion::Rows(rows) => {
                self.cursor = self.in_column(self.rows_on(self.cursor, rows), self.goal);
                return self.reveal();
            }
            Motion::Left => Point { line, at: at.saturating_sub(1) },
            Motion::Right => Point { line, at: (at + 1).min(last) },
            Motion::NextWord(is_big) => self.word_edge(is_big, false, false),
            Motion::WordEnd(is_big) => self.word_edge(is_big, false, true),
            Motion::WordBack(is_big) => self.word_edge(is_big, true, false),
            Motion::LineStart => start(line),
            Motion::FirstInk => Point {
                line,
                at: self.glyphs(line).iter().position(|glyph| glyph.symbol != " ").unwrap_or(0),
            },
            Motion::LineEnd => Point { line, at: last },
            Motion::ParagraphBack => start((0..=line).rev().skip_while(is_empty).find(is_empty).unwrap_or(0)),
            Motion::NextParagraph => {
                start((line..newest).skip_while(is_empty).find(is_empty).unwrap_or(newest))
            }
            Motion::Oldest => start(0),
            Motion::Newest => start(newest),
            Motion::InView(halves) => self.rows_on(self.top, ((self.size.height - 1) * halves / 2) as isize),
            Motion::Swap => self
                .selection
                .as_mut()
                .map_or(self.cursor, |(anchor, _)| std::mem::replace(anchor, self.cursor)),
        };
        self.place(to);
    }

    /// The nearest start or end of a word past the cursor, or the cursor if there is none.
    fn word_edge(&self, is_big: bool, backwards: bool, at_end: bool) -> Point {
        let edges = |line: usize| {
            let class = |symbol: &str| match symbol.chars().next() {
                None | Some(' ') => Class::Blank,
                Some(c) if is_big || c.is_alphanumeric() || c == '_' => Class::Word,
                Some(_) => Class::Sign,
            };
            let classes: Vec<_> = self.glyphs(line).iter().map(|glyph| class(glyph.symbol)).collect();
            let is_edge = move |at: usize, classes: &[Class]| {
                let beside = if at_end { classes.get(at + 1) } else { classes[..at].last() };
                classes[at] != Class::Blank && beside != Some(&classes[at])
            };
            (0..classes.len()).filter(move |&at| is_edge(at, &classes)).map(move |at| Point { line, at })
        };
        let found = match backwards {
            true => (0..=self.cursor.line).flat_map(edges).rfind(|edge| *edge < self.cursor),
            false => (self.cursor.line..self.lines.len()).flat_map(edges).find(|edge| *edge > self.cursor),
        };
        found.unwrap_or(self.cursor)
    }
}
