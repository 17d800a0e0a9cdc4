//! Breaking styled text into rows. All text from outside passes here, and leaves printable.

use std::ops::Range;

use ratatui::buffer::CellWidth;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;

use crate::model::text;

const TAB_STOP: usize = 4;

pub type Row = Line<'static>;

struct Glyph<'a> {
    text: &'a str,
    width: usize,
    style: Style,
}

/// Breaks at line ends, and at spaces where it can. Always gives at least one row.
pub fn wrap(spans: &[Span<'_>], width: usize) -> Vec<Row> {
    let width = width.max(2);
    let texts: Vec<_> = spans.iter().map(|span| (text::printable(&span.content), span.style)).collect();
    let (mut rows, mut row, mut used) = (Vec::new(), Vec::<Glyph<'_>>::new(), 0);
    for (text, style) in
        texts.iter().flat_map(|(text, style)| text.graphemes(true).map(|glyph| (glyph, *style)))
    {
        let text = match text {
            "\n" => {
                rows.push(join(row.drain(..)));
                used = 0;
                continue;
            }
            "\t" => &"    "[used % TAB_STOP..],
            _ => text,
        };
        let glyph = Glyph { text, width: text.cell_width().into(), style };
        if used + glyph.width > width && !row.is_empty() {
            let is_space = |glyph: &Glyph<'_>| glyph.text.starts_with(' ');
            let indent = row.iter().take_while(|glyph| is_space(glyph)).count();
            let space = row.iter().rposition(is_space).filter(|&at| at >= indent && !is_space(&glyph));
            rows.push(join(row.drain(..space.map_or(row.len(), |at| at + 1))));
            used = row.iter().map(|glyph| glyph.width).sum();
            if is_space(&glyph) {
                continue;
            }
            if used + glyph.width > width {
                rows.push(join(row.drain(..)));
                used = 0;
            }
        }
        used += glyph.width;
        row.push(glyph);
    }
    rows.push(join(row.into_iter()));
    rows
}

pub fn wrap_text(text: &str, style: Style, width: usize) -> Vec<Row> {
    // Most lines of a large diff need none of the work.
    if (1..=width).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return vec![Span::styled(text.to_owned(), style).into()];
    }
    wrap(&[Span::styled(text, style)], width)
}

/// How many glyphs that are not blank the spans have. Wrapping neither adds nor loses any.
pub fn ink(spans: &[Span<'_>]) -> usize {
    spans
        .iter()
        .map(|span| text::printable(&span.content).graphemes(true).filter(|glyph| is_ink(glyph)).count())
        .sum()
}

/// The rows, and the columns in each, that a stretch of [`ink`] has been wrapped to.
pub fn places_of(stretch: Range<usize>, rows: &[Row]) -> Vec<(usize, Range<usize>)> {
    let (mut places, mut inked) = (Vec::<(usize, Range<usize>)>::new(), 0);
    for (number, row) in rows.iter().enumerate() {
        let mut column = 0;
        for glyph in row.iter().flat_map(|span| span.content.graphemes(true)) {
            let end = column + usize::from(glyph.cell_width());
            if is_ink(glyph) && stretch.contains(&inked) {
                match places.last_mut().filter(|(last, _)| *last == number) {
                    Some((_, columns)) => columns.end = end,
                    None => places.push((number, column..end)),
                }
            }
            (column, inked) = (end, inked + usize::from(is_ink(glyph)));
        }
    }
    places
}

fn is_ink(glyph: &str) -> bool {
    !glyph.starts_with(char::is_whitespace)
}

/// Puts `first` before the first row and `rest` before each other.
pub fn indented(mut rows: Vec<Row>, first: &Span<'static>, rest: &Span<'static>) -> Vec<Row> {
    for (at, row) in rows.iter_mut().enumerate() {
        row.spans.insert(0, if at == 0 { first } else { rest }.clone());
    }
    rows
}

fn join<'a>(glyphs: impl Iterator<Item = Glyph<'a>>) -> Row {
    let mut spans: Vec<Span<'static>> = Vec::new();
    for glyph in glyphs {
        match spans.last_mut() {
            Some(span) if span.style == glyph.style => span.content.to_mut().push_str(glyph.text),
            _ => spans.push(Span::styled(glyph.text.to_owned(), glyph.style)),
        }
    }
    Line::from(spans)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rows(text: &str, width: usize) -> Vec<String> {
        wrap_text(text, Style::new(), width).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn rows_break_between_words_and_inside_only_those_too_long() {
        assert_eq!(rows("fix the redirect_handler\n\tx", 8), ["fix the ", "redirect", "_handler", "    x"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn no_row_is_too_wide_and_no_word_is_lost(text in "[a-c 語\n\t]{0,60}", width in 4..20usize) {
            prop_assert!(wrap_text(&text, Style::new(), width).iter().all(|row| row.width() <= width));
            let ink = |text: &str| text.split_whitespace().collect::<String>();
            prop_assert_eq!(ink(&rows(&text, width).concat()), ink(&text));
        }
    }
}
