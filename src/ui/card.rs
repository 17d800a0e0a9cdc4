//! An approval card's contents: what is asked, and the answers on offer.

use ratatui::style::Style;

use super::markdown;
use super::wrap::{Row, wrap_text};
use crate::config::{Role, Theme};
use crate::model::{Detail, Question};

/// The keys are on this card. Naming it keeps an Enter meant for one card from answering the next.
#[derive(Clone, Copy)]
pub struct CardFocus {
    pub card: u64,
    pub choice: usize,
    pub scrolled: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Once,
    Always,
    Deny,
}

pub fn choices(question: &Question) -> Vec<(Choice, String)> {
    let always = question.always.as_ref().map(|grant| (Choice::Always, grant.offer()));
    [(Choice::Once, "Allow once".into())]
        .into_iter()
        .chain(always)
        .chain([(Choice::Deny, "Deny…".into())])
        .collect()
}

/// Whether the choices fit side by side, each with its pointer and padding.
pub fn choices_fit(question: &Question, width: u16) -> bool {
    choices(question).iter().map(|(_, label)| label.chars().count() + 4).sum::<usize>() <= width.into()
}

/// Up to `count` rows of what is asked, from row `skip`, and whether more follow.
pub fn detail(question: &Question, width: u16, theme: &Theme, skip: usize, count: usize) -> (Vec<Row>, bool) {
    let width = usize::from(width);
    let style = |line: &str| match (&question.detail, line.as_bytes().first()) {
        (Detail::Diff(_), Some(b'+')) => theme[Role::Added],
        (Detail::Diff(_), Some(b'-')) => theme[Role::Removed],
        (Detail::Diff(_), Some(b'@' | b'\\')) => theme[Role::Muted],
        _ => Style::new(),
    };
    // No row holds more bytes than this, so the cost is that of the rows asked for.
    let text = question.detail.text();
    let head = &text[..text.floor_char_boundary((skip + count + 1) * (width + 1) * 32)];
    let mut rows: Vec<_> = match question.detail {
        Detail::Markdown(_) => markdown::render(head, width, theme).into_iter().skip(skip).collect(),
        _ => head
            .lines()
            .flat_map(|line| wrap_text(line, style(line), width))
            .skip(skip)
            .take(count + 1)
            .collect(),
    };
    let has_more = rows.len() > count || head.len() < text.len();
    rows.truncate(count);
    (rows, has_more)
}
