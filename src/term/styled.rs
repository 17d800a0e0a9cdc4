//! Styled text: printable characters with an SGR sequence wherever the pen changes.
//!
//! It takes about a byte for each cell, where vt100 takes 32, and a terminal can replay it as it is.

use std::iter;

use super::glyph::{Glyph, is_mark, next_glyph};
use super::lexer::{Token, next_token};
use super::pen::Pen;

/// One row of styled text.
#[derive(Clone, Default)]
pub struct Styled {
    text: String,
    width: u16,
    /// The pen in effect at the end of `text`.
    pen: Pen,
}

impl Styled {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn width(&self) -> u16 {
        self.width
    }

    pub fn clear(&mut self) {
        self.text.clear();
        (self.width, self.pen) = (0, Pen::PLAIN);
    }

    #[inline]
    pub fn push(&mut self, text: &str, width: u16, pen: Pen) {
        self.select(pen);
        self.text.push_str(text);
        self.width += width;
    }

    #[inline]
    pub fn pad_to(&mut self, width: u16) {
        while self.width < width {
            self.push(" ", 1, Pen::PLAIN);
        }
    }

    pub fn last_symbol(&self) -> &str {
        &self.text[self.text.rfind(|c| !is_mark(c)).unwrap_or(0)..]
    }

    /// Adds a mark to the last symbol.
    pub fn push_mark(&mut self, mark: char, growth: u16) {
        self.text.push(mark);
        self.width += growth;
    }

    /// Drops trailing blanks beyond `min_width`, and ends in the plain pen so that rows can be joined.
    pub fn finish(&mut self, min_width: u16) {
        while self.width > min_width && self.pen == Pen::PLAIN && self.text.ends_with(' ') {
            self.text.pop();
            self.width -= 1;
        }
        self.pad_to(min_width);
        self.select(Pen::PLAIN);
    }

    fn is_spaces(&self) -> bool {
        runs(&self.text).all(|(run, _)| run.bytes().all(|byte| byte == b' '))
    }

    #[inline]
    fn select(&mut self, pen: Pen) {
        if pen != self.pen {
            pen.write_sgr(&mut self.text);
            self.pen = pen;
        }
    }
}

impl<'a> FromIterator<Glyph<'a>> for Styled {
    fn from_iter<I: IntoIterator<Item = Glyph<'a>>>(glyphs: I) -> Self {
        let mut row = Self::default();
        glyphs.into_iter().for_each(|glyph| row.push(glyph.symbol, glyph.width, glyph.pen));
        row
    }
}

/// The stretches of `styled` that share a pen.
pub fn runs(mut styled: &str) -> impl Iterator<Item = (&str, Pen)> {
    let mut pen = Pen::PLAIN;
    iter::from_fn(move || {
        loop {
            match next_token(&mut styled)? {
                Token::Text(run) => return Some((run, pen)),
                Token::Csi(sgr) => pen.apply_sgr(sgr.params),
                _ => {}
            }
        }
    })
}

pub fn glyphs(styled: &str) -> impl Iterator<Item = Glyph<'_>> {
    runs(styled).flat_map(|(mut run, pen)| iter::from_fn(move || next_glyph(&mut run, pen)))
}

pub fn plain(styled: &str) -> String {
    runs(styled).map(|(run, _)| run).collect()
}

/// Breaks a line into one row or more. A glyph wider than `width` gets a row to itself.
pub fn wrap(line: &str, width: u16) -> Vec<Styled> {
    let mut rows = Vec::new();
    let mut row = Styled::default();
    for glyph in glyphs(line) {
        if row.width > 0 && row.width + glyph.width > width {
            rows.push(std::mem::take(&mut row));
        }
        row.push(glyph.symbol, glyph.width, glyph.pen);
    }
    rows.push(row);
    rows
}

/// Like [`wrap`], but a background that was painted to a wider margin earns no rows of its own.
pub fn wrap_trimmed(line: &str, width: u16) -> Vec<Styled> {
    let mut rows = wrap(line, width);
    rows.truncate(1 + rows.iter().rposition(|row| !row.is_spaces()).unwrap_or(0));
    rows
}
