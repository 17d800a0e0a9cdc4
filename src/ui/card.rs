//! A card's contents: what is asked, and the answers on offer.

use ratatui::layout::Size;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::geometry::BOXED;
use super::markdown;
use super::transcript::diff_rows;
use super::wrap::{Row, indented, wrap_text};
use crate::config::{Role, Theme};
use crate::model::{CardKind, Detail, Query, QueryOption, Question, TabId};

const BULLET: &str = "• ";

/// Where a card is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Pane(TabId),
    /// Two tabs' cards can have the same id, so this counts what the inbox has had in hand.
    Inbox(u64),
}

/// One client's dealings with a card. Naming the card keeps an Enter meant for one from answering the next.
#[derive(Clone, Default)]
pub struct CardState {
    pub card: u64,
    /// The keys are on it rather than in the message box.
    pub focused: bool,
    pub choice: usize,
    pub scrolled: usize,
    /// The answers to a question card's earlier queries, and the options ticked for the present one.
    pub answers: Vec<Vec<String>>,
    pub ticked: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Once,
    Always,
    Edits,
    Deny,
    Option(usize),
    OwnWords,
    /// The ticked options are the answer.
    Ticked,
}

/// A card as one client has it now.
#[derive(Clone, Copy)]
pub struct Card<'a> {
    pub question: &'a Question,
    pub state: &'a CardState,
}

impl<'a> Card<'a> {
    pub fn query(self) -> Option<&'a Query> {
        self.question.queries.get(self.state.answers.len())
    }

    pub fn is_plan(self) -> bool {
        self.question.kind == CardKind::Plan
    }

    /// The rules that "always" would write, and whether a choice's label has room for them.
    fn always(self, width: u16) -> Option<(String, bool)> {
        let rules = format!("Always allow {}", self.question.always.join(", "));
        let fits = rules.width() + 3 <= width.into();
        (!self.question.always.is_empty()).then_some((rules, fits))
    }

    pub fn title(self) -> String {
        match self.question.queries.len() {
            0 | 1 => self.question.title.clone(),
            count => format!("{} {} of {count}", self.question.title, self.state.answers.len() + 1),
        }
    }

    pub fn choices(self, width: u16) -> Vec<(Choice, String)> {
        let Some(query) = self.query() else {
            let (yes, edits, no) = match self.question.kind {
                CardKind::Action => ("Allow once", "Allow edits in this tab", "Deny…"),
                CardKind::Plan => ("Approve", "Approve, and allow edits", "Keep planning…"),
                CardKind::Trust => ("Trust", "", "Not now"),
            };
            let edits = self.question.offers_edits.then(|| (Choice::Edits, edits.into()));
            let always = self
                .always(width)
                .map(|(rules, fits)| (Choice::Always, if fits { rules } else { "Always allow this".into() }));
            let choices = [Some((Choice::Once, yes.into())), edits, always, Some((Choice::Deny, no.into()))];
            return choices.into_iter().flatten().collect();
        };
        let options = query.options.iter().enumerate().map(|(at, option)| {
            let tick = match query.multiple {
                true if self.state.ticked.contains(&option.label) => "[x] ",
                true => "[ ] ",
                false => "",
            };
            let words = if are_spelled_out(query, width) { option.label.clone() } else { in_full(option) };
            (Choice::Option(at), format!("{tick}{words}"))
        });
        let done = query.multiple.then(|| (Choice::Ticked, "Done".into()));
        options
            .chain(done)
            .chain([(Choice::OwnWords, "Other…".into()), (Choice::Deny, "Do not answer…".into())])
            .collect()
    }

    /// One when the choices fit side by side, each with its pointer and padding.
    pub fn choice_rows(self, width: u16) -> usize {
        let choices = self.choices(width);
        let needed: usize = choices.iter().map(|(_, label)| label.width() + 4).sum();
        if needed <= width.into() && self.query().is_none() { 1 } else { choices.len() }
    }

    /// What the choices leave of the room inside its frame. A rule above them takes a row, unless that is the last.
    pub fn detail_rows(self, inside: Size) -> u16 {
        let left = usize::from(inside.height).saturating_sub(self.choice_rows(inside.width)) as u16;
        left - u16::from(left > 1)
    }

    /// The rows that it takes of a room of this size, frame and all. It leaves some to a transcript unless it `may_fill` it.
    pub fn height(self, width: u16, height: u16, theme: &Theme, may_fill: bool) -> u16 {
        let width = width.saturating_sub(2 * BOXED.horizontal).max(1);
        let choices = self.choice_rows(width).min(height.into()) as u16;
        let spare = height.saturating_sub(choices + 2);
        let most = if may_fill { spare } else { spare.min(spare / 2 + 3) };
        let detail = self.detail(width, theme, 0, most.into()).0.len() as u16;
        (detail + u16::from(detail > 0) + choices + 2).min(height)
    }

    /// Up to `count` rows of what is asked, from row `skip`, and whether more follow.
    pub fn detail(self, width: u16, theme: &Theme, skip: usize, count: usize) -> (Vec<Row>, bool) {
        // A rule is never written unread, so one that its label cannot hold is spelled out.
        let rule = self.always(width).and_then(|(rules, fits)| (!fits).then_some(rules));
        let options = self.query().filter(|query| are_spelled_out(query, width)).map(|query| &query.options);
        let width = usize::from(width);
        let text = self.query().map_or(self.question.detail.text(), |query| &query.text);
        // No row holds more bytes than this, so the cost is that of the rows asked for.
        let head = &text[..text.floor_char_boundary((skip + count + 1) * (width + 1) * 32)];
        let rows: Box<dyn Iterator<Item = Row>> = match self.question.detail {
            Detail::Markdown(_) => Box::new(markdown::render(head, width, theme).into_iter()),
            Detail::Diff(_) => {
                // All of a new file is added, so line numbers would say nothing.
                let added = head.strip_prefix("@@ -0,0 ").and_then(|rest| rest.split_once('\n'));
                Box::new(diff_rows(added.map_or(head, |(_, lines)| lines), width, theme))
            }
            Detail::Plain(_) => Box::new(head.lines().flat_map(|line| match line.strip_prefix(BULLET) {
                Some(point) if self.question.kind == CardKind::Trust => bulleted(point, Style::new(), width),
                _ => wrap_text(line, Style::new(), width),
            })),
        };
        let remark =
            (!self.question.remark.is_empty()).then(|| format!("Asked because {}.", self.question.remark));
        let aside = |text: Option<String>, role| {
            text.into_iter().flat_map(move |text| wrap_text(&text, theme[role], width))
        };
        let options = options
            .into_iter()
            .flatten()
            .flat_map(|option| bulleted(&in_full(option), theme[Role::Muted], width));
        let rows = aside(remark, Role::Attention).chain(rows).chain(options).chain(aside(rule, Role::Muted));
        let mut rows: Vec<_> = rows.skip(skip).take(count + 1).collect();
        let has_more = rows.len() > count || head.len() < text.len();
        rows.truncate(count);
        (rows, has_more)
    }
}

fn in_full(option: &QueryOption) -> String {
    let separator = if option.note.is_empty() { "" } else { ": " };
    format!("{}{separator}{}", option.label, option.note)
}

/// Whether an option is too long for its row, so that all are given under the question instead.
fn are_spelled_out(query: &Query, width: u16) -> bool {
    let trim = if query.multiple { "▸ [x]  " } else { "▸  " }.width();
    query.options.iter().any(|option| in_full(option).width() + trim > width.into())
}

fn bulleted(point: &str, style: Style, width: usize) -> Vec<Row> {
    indented(wrap_text(point, style, width.saturating_sub(2)), &Span::styled(BULLET, style), &"  ".into())
}
