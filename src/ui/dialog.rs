//! A window with something to read, which scrolls, above a set of buttons.

use ratatui::layout::Size;
use ratatui::style::Style;
use ratatui::text::Span;
use termina::event::{KeyCode, KeyEvent};
use unicode_width::UnicodeWidthStr;

use super::geometry::BOXED;
use super::overlay::{Deed, Verdict, WIDEST};
use super::plan;
use super::preview::Pass;
use super::wrap::{Row, indented, wrap, wrap_text};
use crate::config::{Role, Theme};
use crate::model::{CheckpointKind, Plan, Rewind, text};

pub struct Dialog {
    pub subject: Subject,
    pub buttons: Vec<Button>,
    pub selected: usize,
    scrolled: usize,
    /// The subject as it was last laid out, and the room that it had.
    rows: Vec<Row>,
    room: Size,
}

pub enum Subject {
    Rewind(Rewind),
    Plan(Plan),
    Preview(Pass),
}

pub struct Button {
    pub key: Option<char>,
    pub label: String,
    pub deed: Deed,
}

impl Button {
    pub fn new(label: impl Into<String>, deed: Deed) -> Self {
        Self { key: None, label: label.into(), deed }
    }

    pub fn on(key: char, label: &str, deed: Deed) -> Self {
        Self { key: Some(key), label: format!("{key} {label}"), deed }
    }
}

impl Dialog {
    pub fn new(subject: Subject, buttons: impl IntoIterator<Item = Button>) -> Self {
        let buttons = buttons.into_iter().collect();
        Self { subject, buttons, selected: 0, scrolled: 0, rows: Vec::new(), room: Size::ZERO }
    }

    /// Lays it out for a window within `body`.
    pub fn fit(&mut self, body: Size, theme: &Theme) {
        let width = body.width.min(WIDEST).saturating_sub(2 * BOXED.horizontal);
        let below = self.button_rows(width) as u16 + 1;
        let room = Size::new(width, body.height.saturating_sub(2 * BOXED.vertical + below));
        let is_same = std::mem::replace(&mut self.room, room) == room;
        self.rows = match &self.subject {
            // It tells the time.
            Subject::Preview(pass) => pass.rows(room, theme),
            _ if is_same => return,
            Subject::Plan(plan) => plan::in_full(plan, width.into(), theme),
            Subject::Rewind(rewind) => files(rewind, width.into(), theme),
        };
        self.scroll(0);
    }

    /// One when the buttons fit side by side, each with its pointer and padding.
    pub fn button_rows(&self, width: u16) -> usize {
        let needed: usize = self.buttons.iter().map(|button| button.label.width() + 4).sum();
        if needed <= width.into() { 1 } else { self.buttons.len() }
    }

    pub fn is_stacked(&self) -> bool {
        self.button_rows(self.room.width) > 1
    }

    /// The rows in view, and how many follow them.
    pub fn shown(&self) -> (&[Row], usize) {
        let rest = &self.rows[self.scrolled..];
        let count = rest.len().min(self.room.height.into());
        (&rest[..count], rest.len() - count)
    }

    pub fn scrolls(&self) -> bool {
        self.rows.len() > self.room.height.into()
    }

    pub fn scroll(&mut self, rows: isize) {
        let furthest = self.rows.len().saturating_sub(self.room.height.into());
        self.scrolled = self.scrolled.saturating_add_signed(rows).min(furthest);
    }

    pub fn choose(&self, at: usize) -> Verdict {
        self.buttons.get(at).map_or(Verdict::Stay, |button| Verdict::Do(button.deed.clone().into()))
    }

    pub fn press(&mut self, key: KeyEvent) -> Verdict {
        let (count, page) = (self.buttons.len(), self.room.height.max(1) as isize);
        match key.code {
            KeyCode::Enter => return self.choose(self.selected),
            KeyCode::Char(key) if let Some(at) = self.buttons.iter().position(|it| it.key == Some(key)) => {
                return self.choose(at);
            }
            KeyCode::Up if self.scrolls() => self.scroll(-1),
            KeyCode::Down if self.scrolls() => self.scroll(1),
            KeyCode::Right | KeyCode::Down | KeyCode::Tab => self.selected = (self.selected + 1) % count,
            KeyCode::Left | KeyCode::Up | KeyCode::BackTab => {
                self.selected = (self.selected + count - 1) % count
            }
            KeyCode::PageUp => self.scroll(-page),
            KeyCode::PageDown => self.scroll(page),
            KeyCode::Home => self.scroll(isize::MIN),
            KeyCode::End => self.scroll(isize::MAX),
            _ => {}
        }
        Verdict::Stay
    }
}

fn files(rewind: &Rewind, width: usize, theme: &Theme) -> Vec<Row> {
    let moment = match rewind.kind {
        CheckpointKind::Rewind => text::one_line(&rewind.label, 200),
        _ => format!("Before “{}”", text::one_line(&rewind.label, 200)),
    };
    let files = rewind.files.iter().flat_map(|file| {
        let role = if file.obstacle.is_some() { Role::Attention } else { Role::Muted };
        noted("· ".into(), &format!("{} {}", file.verb(), file.path), (&file.note(), theme[role]), width)
    });
    wrap_text(&moment, Style::new().bold(), width).into_iter().chain(files).collect()
}

/// An item of a list, with its note beside it where both fit a row, and else beneath.
pub fn noted(mark: Span<'static>, text: &str, (note, style): (&str, Style), width: usize) -> Vec<Row> {
    let width = width.saturating_sub(mark.width());
    let gap = match note {
        "" => "",
        _ if text.width() + 2 + note.width() <= width => "  ",
        _ => "\n",
    };
    let rows = wrap(&[text.into(), gap.into(), Span::styled(note, style)], width);
    indented(rows, &mark, &" ".repeat(mark.width()).into())
}
