//! Markdown as rows of a given width.

mod growing;
mod links;
mod table;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::Span;

pub use self::growing::Growing;
pub use self::links::links;
use super::highlight::Highlighter;
use super::pictures::{Album, Spot};
use super::wrap::{Row, indented, wrap, wrap_text};
use crate::config::{Role, Theme};

const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);

pub fn render(text: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let mut growing = Growing::default();
    growing.extend(text, width, theme, Aids::default());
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

/// What a transcript has and a card has not: colours for code, and pictures.
#[derive(Clone, Copy, Default)]
pub struct Aids<'a> {
    pub highlighter: Option<&'a Highlighter>,
    pub album: Option<&'a Album<'a>>,
}

/// For each link or image line, the row at which its block starts, and its cells.
type Openables = Vec<(usize, Vec<Spot>)>;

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
    aids: Aids<'a>,
    openable: links::Openable,
    openables: &'a mut Openables,
    /// The line break after an image line has been made already.
    follows_figure: bool,
    /// That of the open code block, if it is to be coloured.
    language: String,
    /// The row at which the newest code block's last line starts.
    last_line_of_code: usize,
    awaits_colours: bool,
    /// A blank row is owed before the next.
    gap: bool,
}

impl<'a> Writer<'a> {
    fn new(
        rows: &'a mut Vec<Row>,
        openables: &'a mut Openables,
        width: usize,
        theme: &'a Theme,
        aids: Aids<'a>,
    ) -> Self {
        Self {
            theme,
            width,
            rows,
            inline: Vec::new(),
            styles: Vec::new(),
            nests: Vec::new(),
            links: Vec::new(),
            cells: None,
            aids,
            openable: Default::default(),
            openables,
            follows_figure: false,
            language: String::new(),
            last_line_of_code: 0,
            awaits_colours: false,
            gap: false,
        }
    }

    fn next_number(&self) -> Option<u64> {
        if let Some(Nest::List { next_number }) = self.nests.last() { *next_number } else { None }
    }

    /// `after` is the text that follows the event's own.
    fn take(&mut self, event: Event<'_>, after: &str) {
        let follows_figure = std::mem::take(&mut self.follows_figure);
        match event {
            Event::SoftBreak | Event::HardBreak if follows_figure => {}
            // Items are spaced as they were written, or one late blank line would spread a whole list.
            Event::End(TagEnd::Paragraph) if matches!(self.nests.last(), Some(Nest::Item { .. })) => {
                self.close(TagEnd::Paragraph);
                self.gap = after.trim_start_matches([' ', '\t', '\r', '>']).starts_with('\n');
            }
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
            TagEnd::Link | TagEnd::Image => self.close_link(tag == TagEnd::Image),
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
                    self.emit_figures();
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
        let (code, language) = (code.trim_end_matches('\n'), std::mem::take(&mut self.language));
        let runs = self
            .aids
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
        let room = self.room().saturating_sub(2);
        self.emit(indented(wrap(&spans, room), &indent, &indent));
        let last_line = wrap_text(code.rsplit('\n').next().unwrap_or(code), Style::new(), room);
        self.last_line_of_code = self.rows.len().saturating_sub(last_line.len());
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
        self.emit_text(&inline, wrap(&inline, self.room()));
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
}
