//! What fills one cell, or two: a character and the zero-width marks after it.
//!
//! These rules mirror vt100's, so that text takes the same columns whether or not vt100 holds it.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::pen::Pen;

/// Shown for invalid UTF-8, and for the few characters that vt100 cannot store.
pub const REPLACEMENT: &str = "\u{fffd}";
/// vt100 refuses [`REPLACEMENT`], and holds this noncharacter in its place.
pub const STAND_IN: char = '\u{ffff}';

const TEXT_PRESENTATION: char = '\u{fe0e}';
const EMOJI_PRESENTATION: char = '\u{fe0f}';
/// vt100 adds no mark to a cell that has this many bytes.
const FULL_CELL: usize = 18;

#[derive(Clone, Copy)]
pub struct Glyph<'a> {
    pub symbol: &'a str,
    pub width: u16,
    pub pen: Pen,
}

/// The columns that `c` takes, or `None` if vt100 cannot store it faithfully.
#[inline]
pub fn char_width(c: char) -> Option<u16> {
    match c.width() {
        Some(width @ 0..=2) if c != STAND_IN => Some(width as u16),
        _ => None,
    }
}

pub fn is_mark(c: char) -> bool {
    char_width(c) == Some(0)
}

/// The columns that `symbol` grows by when `mark` joins it, or `None` if the mark is to be dropped.
pub fn growth(symbol: &str, mark: char) -> Option<u16> {
    match mark {
        _ if symbol.len() >= FULL_CELL || symbol == REPLACEMENT => None,
        // The user's terminal might narrow a glyph that vt100 keeps wide.
        TEXT_PRESENTATION => None,
        EMOJI_PRESENTATION => {
            let mut chars = symbol.chars();
            let (Some(base), None) = (chars.next(), chars.next()) else { return None };
            let mut pair = [0; 8];
            let len = base.encode_utf8(&mut pair).len();
            let len = len + mark.encode_utf8(&mut pair[len..]).len();
            let is_wide = str::from_utf8(&pair[..len]).ok()?.width() > 1;
            (1 + u16::from(is_wide)).checked_sub(char_width(base)?)
        }
        _ => Some(0),
    }
}

/// Takes the first glyph off `text`, which holds no controls.
pub fn next_glyph<'a>(text: &mut &'a str, pen: Pen) -> Option<Glyph<'a>> {
    let mut chars = text.chars();
    let base = chars.next()?;
    let (mut len, mut width) = (base.len_utf8(), char_width(base).unwrap_or(1));
    for mark in chars.take_while(|&c| is_mark(c)) {
        width += growth(&text[..len], mark).unwrap_or(0);
        len += mark.len_utf8();
    }
    let (symbol, rest) = text.split_at(len);
    *text = rest;
    Some(Glyph { symbol, width, pen })
}
