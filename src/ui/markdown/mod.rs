//! Markdown as rows of a given width.

mod table;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::Span;

use super::highlight::Highlighter;
use super::wrap::{Row, indented, wrap, wrap_text};
use crate::config::{Role, Theme};

const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);

/// The rows of a text that may still grow. Only its last blocks are ever laid out again.
#[derive(Default)]
pub struct Growing {
    pub rows: Vec<Row>,
    /// How many bytes and rows belong to blocks that no further text can change.
    settled: (usize, usize),
    /// Some code is plain for now, because its colours have yet to arrive.
    pub awaits_colours: bool,
}

impl Growing {
    /// `text` must start with what it was last time, and `width` must be the same.
    pub fn extend(&mut self, text: &str, width: usize, theme: &Theme, highlighter: Option<&Highlighter>) {
        let (from, kept) = self.settled;
        self.rows.truncate(kept);
        let mut writer = Writer {
            theme,
            width,
            rows: &mut self.rows,
            inline: Vec::new(),
            styles: Vec::new(),
            nests: Vec::new(),
            links: Vec::new(),
            cells: None,
            gap: kept > 0,
            highlighter,
            code: None,
            awaits_colours: false,
        };
        let (mut depth, mut starts) = (0, Vec::new());
        for (event, range) in Parser::new_ext(&text[from..], OPTIONS).into_offset_iter() {
            if depth == 0 {
                let line_start = text[..from + range.start].rfind('\n').map_or(0, |at| at + 1);
                starts.push((line_start, writer.rows.len()));
            }
            depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
            if let Event::Start(Tag::CodeBlock(kind)) = &event {
                // A block that is still streaming in would be coloured again for each word.
                let is_closed = text[from..][range]
                    .trim_end()
                    .lines()
                    .skip(1)
                    .last()
                    .is_some_and(|line| line.ends_with(['`', '~']));
                writer.code = Some(match kind {
                    CodeBlockKind::Fenced(info) if is_closed => {
                        info.split([' ', ',']).next().unwrap_or_default().into()
                    }
                    _ => String::new(),
                });
            }
            writer.take(event);
        }
        self.awaits_colours |= writer.awaits_colours;
        // The newest block may yet turn out to belong to the one before it, as a list's next item does.
        if let [.., before_last, _] = starts[..] {
            self.settled = before_last;
        }
    }
}

pub fn render(text: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let mut growing = Growing::default();
    growing.extend(text, width, theme, None);
    growing.rows
}

pub fn code_blocks(text: &str) -> Vec<String> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for event in Parser::new_ext(text, OPTIONS) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(_)), _) => open = Some(String::new()),
            (Event::Text(text), Some(code)) => code.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => {
                blocks.extend(open.take().map(|code| code.trim_end_matches('\n').into()))
            }
            _ => {}
        }
    }
    blocks
}

/// A block that holds others.
enum Nest {
    Quote,
    List {
        next_number: Option<u64>,
    },
    /// The marker is taken by the item's first row.
    Item {
        marker: Option<String>,
        indent: usize,
    },
}

struct Writer<'a> {
    theme: &'a Theme,
    width: usize,
    rows: &'a mut Vec<Row>,
    inline: Vec<Span<'static>>,
    styles: Vec<Style>,
    nests: Vec<Nest>,
    /// Each open link's address, and where its text starts in `inline`.
    links: Vec<(String, usize)>,
    cells: Option<table::Cells>,
    highlighter: Option<&'a Highlighter>,
    /// The language of the open code block.
    code: Option<String>,
    awaits_colours: bool,
    /// A blank row is owed before the next.
    gap: bool,
}

impl Writer<'_> {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.push(&text, Style::new()),
            Event::Code(code) => self.push(&code, self.theme[Role::Code]),
            // Agents break lines where they mean to.
            Event::SoftBreak | Event::HardBreak => self.push("\n", Style::new()),
            Event::TaskListMarker(done) => {
                self.push(if done { "[x] " } else { "[ ] " }, self.theme[Role::Muted])
            }
            Event::Rule => {
                self.flush();
                self.emit(wrap_text(&"─".repeat(self.room()), self.theme[Role::Border], self.room()));
                self.gap = true;
            }
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }

    fn open(&mut self, tag: Tag<'_>) {
        let is_inline = matches!(
            tag,
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. }
        );
        if !is_inline {
            self.flush();
        }
        let style = match tag {
            Tag::Emphasis => Style::new().italic(),
            Tag::Strong | Tag::TableHead => Style::new().bold(),
            Tag::Strikethrough => Style::new().crossed_out(),
            Tag::Heading { .. } => self.theme[Role::Heading],
            Tag::Link { .. } | Tag::Image { .. } => self.theme[Role::Link],
            _ => Style::new(),
        };
        self.styles.push(self.style().patch(style));
        match tag {
            Tag::BlockQuote(_) => self.nest(Nest::Quote),
            Tag::List(next_number) => self.nest(Nest::List { next_number }),
            Tag::Item => {
                let marker = match self.nests.last_mut() {
                    Some(Nest::List { next_number: Some(number) }) => {
                        format!("{}. ", std::mem::replace(number, *number + 1))
                    }
                    _ => "• ".into(),
                };
                self.nest(Nest::Item { indent: marker.chars().count(), marker: Some(marker) });
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push((dest_url.into(), self.inline.len()))
            }
            Tag::Table(alignments) => self.cells = Some(table::Cells::new(alignments)),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::Emphasis
            | TagEnd::Strong
            | TagEnd::Strikethrough
            | TagEnd::TableHead
            | TagEnd::TableRow => {}
            TagEnd::Link | TagEnd::Image => {
                let Some((address, start)) = self.links.pop() else { return };
                if self.inline[start..].iter().map(|span| &*span.content).collect::<String>() != address {
                    self.push(&format!(" ({address})"), self.theme[Role::Muted]);
                }
            }
            TagEnd::TableCell => {
                if let Some(cells) = &mut self.cells {
                    cells.push(std::mem::take(&mut self.inline));
                }
            }
            TagEnd::CodeBlock => self.code_block(),
            TagEnd::Item => {
                // An item with no text yet still shows its marker.
                if matches!(self.nests.last(), Some(Nest::Item { marker: Some(_), .. })) {
                    self.push("", Style::new());
                }
                self.flush();
                self.nests.pop();
            }
            _ => {
                if let Some(cells) = self.cells.take_if(|_| tag == TagEnd::Table) {
                    self.emit(cells.rows(self.room(), self.theme));
                }
                self.flush();
                self.nests.pop_if(|_| matches!(tag, TagEnd::List(_) | TagEnd::BlockQuote(_)));
                self.gap |= !matches!((tag, self.nests.last()), (TagEnd::List(_), Some(Nest::Item { .. })));
            }
        }
    }

    /// Indented rather than boxed, so that a selection of it holds nothing but code.
    fn code_block(&mut self) {
        let code: String = self.inline.drain(..).map(|span| span.content).collect();
        let (code, language) = (code.trim_end_matches('\n'), self.code.take().unwrap_or_default());
        let runs = self
            .highlighter
            .map_or(Some(Default::default()), |highlighter| highlighter.runs(&language, code));
        self.awaits_colours |= runs.is_none();
        let (mut spans, mut rest) = (Vec::new(), code);
        for &(length, role) in runs.iter().flat_map(|runs| runs.iter()) {
            let Some((run, after)) = rest.split_at_checked(length) else { break };
            spans.push(Span::styled(run, role.map_or(Style::new(), |role| self.theme[role])));
            rest = after;
        }
        spans.push(Span::raw(rest));
        let indent = Span::raw("  ");
        self.emit(indented(wrap(&spans, self.room().saturating_sub(2)), &indent, &indent));
        self.gap = true;
    }

    fn nest(&mut self, nest: Nest) {
        self.pay_gap();
        self.nests.push(nest);
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn push(&mut self, text: &str, style: Style) {
        self.inline.push(Span::styled(text.to_owned(), self.style().patch(style)));
    }

    /// The nests that get an indent. Deeper ones would leave no room for words.
    fn indenting(&self) -> usize {
        self.nests.len().min(self.width / 4)
    }

    fn room(&self) -> usize {
        let indent = |nest: &Nest| match nest {
            Nest::Quote => 2,
            Nest::List { .. } => 0,
            Nest::Item { indent, .. } => *indent,
        };
        self.width.saturating_sub(self.nests[..self.indenting()].iter().map(indent).sum())
    }

    fn flush(&mut self) {
        let mut inline = std::mem::take(&mut self.inline);
        let Some(last) = inline.last_mut() else { return };
        last.content = last.content.trim_end_matches('\n').to_owned().into();
        self.emit(wrap(&inline, self.room()));
    }

    fn pay_gap(&mut self) {
        if std::mem::take(&mut self.gap) {
            let quotes =
                self.nests[..self.indenting()].iter().take_while(|nest| matches!(nest, Nest::Quote)).count();
            self.rows.push(Row::styled("│ ".repeat(quotes), self.theme[Role::Border]));
        }
    }

    fn emit(&mut self, mut rows: Vec<Row>) {
        self.pay_gap();
        let indenting = self.indenting();
        for nest in self.nests[..indenting].iter_mut().rev() {
            let rest = match nest {
                Nest::Quote => Span::styled("│ ", self.theme[Role::Border]),
                Nest::List { .. } => continue,
                Nest::Item { indent, .. } => Span::raw(" ".repeat(*indent)),
            };
            let marker =
                if let Nest::Item { marker, .. } = nest { marker.take().map(Span::raw) } else { None };
            rows = indented(rows, marker.as_ref().unwrap_or(&rest), &rest);
        }
        self.rows.extend(rows);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "# Title\n\nSome *text* with `code` and a [link](https://a.example).\n\n\
        1. first item that wraps around\n   - nested\n2. second\n\n> quoted\n>\n> twice\n\n\
        ```rust\nfn main() {\n    run();\n}\n```\n\n| name | n |\n|---|--:|\n| a rather long cell of words | 10 |\n\n---\nescape: &#27;[2J";

    fn text(rows: &[Row]) -> String {
        rows.iter().map(|row| row.to_string().trim_end().to_owned() + "\n").collect()
    }

    #[test]
    fn every_kind_of_block_is_laid_out() {
        insta::assert_snapshot!(text(&render(SAMPLE, 26, &Theme::default())));
    }

    #[test]
    fn text_that_streams_in_ends_up_as_if_it_had_come_whole() {
        let (theme, mut growing) = (Theme::default(), Growing::default());
        for end in (1..=SAMPLE.len()).filter(|&end| SAMPLE.is_char_boundary(end)) {
            growing.extend(&SAMPLE[..end], 26, &theme, None);
            assert_eq!(
                text(&growing.rows),
                text(&render(&SAMPLE[..end], 26, &theme)),
                "{:?}",
                &SAMPLE[..end]
            );
        }
        assert!(growing.settled.0 > SAMPLE.len() / 2);
    }
}
