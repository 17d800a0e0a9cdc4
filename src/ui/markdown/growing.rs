//! Laying out a text as it streams in, at a cost that does not grow with what is already there.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::{Aids, OPTIONS, Openables, Writer};
use crate::config::Theme;
use crate::ui::pictures::Spot;
use crate::ui::wrap::Row;

/// The rows of a text that may still grow. Only its end is ever laid out again.
#[derive(Default)]
pub struct Growing {
    pub rows: Vec<Row>,
    openables: Openables,
    /// No further text can change what comes before this.
    settled: Mark,
    open_fence: Option<OpenFence>,
    /// Some code is plain for now, because its colours have yet to arrive.
    pub awaits_colours: bool,
}

/// The start of a line from which layout can go on: that of an outermost block, or of an item of one.
#[derive(Clone, Copy, Default)]
struct Mark {
    byte: usize,
    row: usize,
    gap: bool,
    /// Of an item, which need not be the number that it was written with.
    number: Option<u64>,
}

/// A block of code that is streaming in. Until it closes it is plain, and each line stands alone.
struct OpenFence {
    opening: Range<usize>,
    last_line: Mark,
}

impl Growing {
    pub fn spots(&self) -> impl Iterator<Item = &Spot> {
        self.openables.iter().flat_map(|(_, spots)| spots)
    }

    /// `text` must start with what it was last time, and `width` must be the same.
    pub fn extend(&mut self, text: &str, width: usize, theme: &Theme, aids: Aids<'_>) {
        let resumed = self.open_fence.take();
        let (from, source) = match &resumed {
            Some(OpenFence { opening, last_line }) => {
                (*last_line, Cow::from([&text[opening.clone()], &text[last_line.byte..]].concat()))
            }
            None => (self.settled, Cow::from(&text[self.settled.byte..])),
        };
        let line_at = |at: usize| line_start(text, text.len() - (source.len() - at));
        self.rows.truncate(from.row);
        self.openables.retain(|(row, _)| *row < from.row);
        let mut writer = Writer::new(&mut self.rows, &mut self.openables, width, theme, aids);
        writer.gap = from.gap;
        let (mut depth, mut newest, mut is_in_fence) = (0, self.settled, false);
        for (mut event, range) in Parser::new_ext(&source, OPTIONS).into_offset_iter() {
            let begins_part = depth == 0 || (depth == 1 && event == Event::Start(Tag::Item));
            let byte = (begins_part && resumed.is_none()).then(|| line_at(range.start));
            if let Some(byte) = byte.filter(|&byte| byte > newest.byte) {
                let mark =
                    Mark { byte, row: writer.rows.len(), gap: writer.gap, number: writer.next_number() };
                // The newest part may yet turn out to belong to the one before it, unless a fence lies between.
                self.settled = if is_in_fence { mark } else { newest };
                newest = mark;
            }
            if depth == 0 {
                is_in_fence = matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
            }
            match &mut event {
                Event::Start(Tag::List(first)) if depth == 0 && newest.byte == from.byte => {
                    *first = from.number.or(*first)
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
                    if seems_closed(&source[range.clone()]) =>
                {
                    if resumed.is_some() {
                        // Colouring needs all of it.
                        return self.extend(text, width, theme, aids);
                    }
                    writer.language = info.split([' ', ',']).next().unwrap_or_default().into();
                }
                _ => {}
            }
            depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
            writer.take(event, &source[range.end..]);
        }
        self.awaits_colours |= writer.awaits_colours;

        let byte = line_start(text, text.trim_end_matches('\n').len());
        let is_ordinary = !text[byte..].trim().is_empty() && !source.contains('\r');
        if is_in_fence && is_ordinary && byte > newest.byte && !seems_closed(&text[newest.byte..]) {
            let last_line = Mark { byte, row: writer.last_line_of_code, ..Mark::default() };
            let opening = newest.byte..text.len() - after_line(&text[newest.byte..]).len();
            (self.settled, self.open_fence) = (newest, Some(OpenFence { opening, last_line }));
        }
    }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

fn after_line(text: &str) -> &str {
    text.split_once('\n').map_or("", |(_, rest)| rest)
}

/// A block that is still streaming in would be coloured again for each word.
fn seems_closed(block: &str) -> bool {
    let last_line = after_line(block).trim_end().rsplit('\n').next().unwrap_or_default();
    last_line.ends_with("```") || last_line.ends_with("~~~")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::render;
    use super::*;

    const LINES: &[&str] = &[
        "",
        "",
        "words that wrap around",
        "- item",
        "- [x] done",
        "1. first",
        "7. *seventh*",
        "  - nested",
        "   more",
        "```",
        "```rust",
        " ~~~",
        "    indented",
        "> quoted",
        "> - listed",
        ">",
        "# Title",
        "---",
        "| a |",
        "|---|",
        " ",
    ];

    fn grown(text: &str) -> Growing {
        let mut growing = Growing::default();
        growing.extend(text, 40, &Theme::default(), Aids::default());
        growing
    }

    #[test]
    fn a_long_list_or_block_of_code_is_taken_up_near_its_end() {
        let (list, code) = ("1. item\n".repeat(100), format!("```\n{}", "line\n".repeat(100)));
        assert_eq!(grown(&list).settled.row, 98);
        assert_eq!(grown(&code).open_fence.unwrap().last_line.row, 99);
        assert_eq!(grown(&format!("{code}```\nThen")).settled.row, 100);
    }

    proptest! {
        #![proptest_config(crate::seeded(3000))]

        #[test]
        fn text_that_streams_in_ends_up_as_if_it_had_come_whole(
            lines in prop::collection::vec(prop::sample::select(LINES), 0..12),
            stride in 1..9usize,
        ) {
            let (text, theme, mut growing) = (lines.join("\n"), Theme::default(), Growing::default());
            for text in (0..=text.len()).step_by(stride).map(|end| &text[..end]) {
                growing.extend(text, 16, &theme, Aids::default());
                prop_assert_eq!(&growing.rows, &render(text, 16, &theme), "{:?}", text);
            }
        }
    }
}
