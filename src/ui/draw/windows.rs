//! What lies over the panes: lists, questions, notices, and the choices after the prefix.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::Canvas;
use crate::config::{Command, Role, Scope};
use crate::model::{TabId, text};
use crate::term::Scroll;
use crate::ui::dialog::Dialog;
use crate::ui::frame::Target;
use crate::ui::fuzzy;
use crate::ui::geometry::{Geometry, cut_top};
use crate::ui::overlay::{Body, Entry, Overlay, WIDEST};
use crate::ui::transcript::{Page, Reader};
use crate::ui::wrap::wrap_text;

/// With fewer rows than this, a list of tabs has no room for a preview.
const PREVIEW_FROM: u16 = 16;
const SEARCH_ROWS: usize = 20;
const CHOICE_WIDTH: u16 = 38;
/// A note cut shorter than this says nothing.
const SHORTEST_NOTE: usize = 12;

impl Canvas<'_> {
    pub(super) fn overlay(&mut self, overlay: &Overlay, geometry: &Geometry) {
        let body = geometry.body;
        let has_preview = matches!(overlay.opened_by, Some(Command::PickTab | Command::PickProject))
            && body.height >= PREVIEW_FROM;
        let width = body.width.min(WIDEST);
        let spans_panes = width == body.width && self.view.inbox.is_none();
        let window = |canvas: &mut Self, rows: usize| {
            let height = (rows + 2).min(body.height.into()) as u16;
            let area =
                Rect::new((body.width - width) / 2, body.y + (body.height - height) / 3, width, height);
            // With nothing of it left at the sides, the rest of a frame would look like part of the window.
            let frames = geometry.all().flat_map(|pane| [pane.card, pane.entry]);
            frames
                .filter(|frame| spans_panes && frame.intersects(area))
                .for_each(|frame| canvas.cover(frame));
            canvas.cover(area);
            canvas.boxed(area, &overlay.title, Role::Accent)
        };
        match &overlay.body {
            Body::Text { text } | Body::Confirmation { text, .. } => {
                let rows = wrap_text(text, Style::new(), usize::from(width) - 4);
                let inside = window(self, rows.len());
                self.rows(inside, rows);
            }
            Body::Dialog(dialog) => {
                let inside = window(self, dialog.shown().0.len() + 1 + dialog.button_rows(width - 4));
                self.dialog(dialog, inside);
            }
            Body::Question { answer, .. } => {
                let inside = window(self, answer.height(width - 4, 5).into());
                self.typed(inside, answer, "", true);
            }
            Body::List { entries, filter, selected } => {
                let preview_rows = if has_preview { body.height / 2 } else { 0 };
                // A search's window keeps its size while the hits come and go.
                let rows = if overlay.is_search() { SEARCH_ROWS } else { entries.len() };
                let note_rows = note_rows(entries, width - 4).min(body.height / 3);
                let mut inside = window(self, rows + 1 + usize::from(preview_rows + note_rows));
                inside.height -= preview_rows + note_rows;
                if note_rows > 0 {
                    let note = overlay.matches().get(*selected).map_or("", |entry| &entry.note);
                    self.note(note, Rect { y: inside.bottom(), height: note_rows, ..inside });
                }
                self.preview(
                    overlay.previewed(self.view),
                    Rect { y: inside.bottom(), height: preview_rows, ..inside },
                );
                let invitation = if overlay.is_search() { "Type to search" } else { "Type to narrow" };
                self.typed(Rect { height: 1, ..inside }, filter, invitation, true);
                self.entries(
                    overlay,
                    *selected,
                    Rect { y: inside.y + 1, height: inside.height - 1, ..inside },
                );
            }
        }
    }

    fn dialog(&mut self, dialog: &Dialog, mut room: Rect) {
        let (rows, more) = dialog.shown();
        self.rows(cut_top(&mut room, rows.len() as u16), rows.to_vec());
        let rule = cut_top(&mut room, 1);
        self.rule(rule);
        self.more(rule, '↓', more);
        let buttons = dialog.buttons.iter().enumerate().map(|(at, it)| (it.label.clone(), Target::Entry(at)));
        self.buttons(room, buttons.collect(), Some(dialog.selected), dialog.is_stacked());
    }

    /// The whole of a note that its row may have cut, under a rule.
    fn note(&mut self, note: &str, mut area: Rect) {
        self.rule(cut_top(&mut area, 1));
        self.rows(area, wrap_text(note, Style::new(), area.width.into()));
    }

    /// The end of what a tab shows, under a rule.
    fn preview(&mut self, tab: Option<TabId>, area: Rect) {
        self.rule(area);
        let area = Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area };
        let Some(tab) = tab.and_then(|id| self.workspace.tab(id)).filter(|_| !area.is_empty()) else {
            return;
        };
        match (self.workspace.pty(tab.id()).filter(|_| tab.is_terminal()), tab.conversation()) {
            (Some(pty), _) => {
                let (terminal, own) = (pty.terminal(), Rect::from((Position::ORIGIN, pty.terminal().size())));
                let mut screen = Buffer::empty(own);
                terminal.draw(Scroll::default(), own, &mut screen);
                let lowest = terminal
                    .cursor()
                    .filter(|_| !terminal.is_alternate())
                    .map_or(0, |cursor| cursor.position.y);
                let top = (lowest + 1).saturating_sub(area.height);
                for at in area.positions() {
                    self.frame.buffer[at] =
                        screen.cell((at.x - area.x, at.y - area.y + top)).cloned().unwrap_or_default();
                }
            }
            (None, Some(conversation)) => {
                // Pictures are not drawn here, and so get no room.
                let page = Page { gallery: None, ..Page::of(conversation, area.as_size(), &self.view.look) };
                let rows = Reader::default().rows(page);
                self.rows(area, rows.into_iter().map(|(_, row)| row));
            }
            (None, None) => {}
        }
    }

    fn entries(&mut self, overlay: &Overlay, selected: usize, area: Rect) {
        let entries = overlay.matches();
        let is_unsettled = overlay.is_search() && (overlay.typed().is_empty() || self.view.awaits_hits());
        if entries.is_empty() && !is_unsettled {
            self.line(area, self.span("Nothing matches", Role::Muted));
        }
        let (height, words) =
            if overlay.is_search() { (2, fuzzy::any_word(overlay.typed())) } else { (1, None) };
        let in_sight = usize::from(area.height / height).max(1);
        let first = (selected + 1).saturating_sub(in_sight);
        self.more(
            Rect { y: area.bottom(), height: 1, ..area },
            '↓',
            entries.len().saturating_sub(first + in_sight),
        );
        for (row, (at, entry)) in
            area.rows().step_by(height.into()).zip(entries.iter().enumerate().skip(first))
        {
            let mut label = Line::default();
            if let Some((number, (sign, role))) = entry.badge {
                label.extend([
                    self.span(format!("{number} "), Role::Muted),
                    self.span(sign, role),
                    " ".into(),
                ]);
            }
            let width = usize::from(row.width);
            let note_room = match width.saturating_sub(label.width() + entry.label.width() + 2) {
                left if !entry.is_note_optional() => left.max(width / 2),
                left if left >= SHORTEST_NOTE => left,
                _ => 0,
            };
            let note =
                self.line_right(row, self.span(text::leading_parts(&entry.note, note_room), Role::Muted));
            let room = usize::from(row.width - note.width).saturating_sub(label.width() + 1);
            label.push_span(text::one_line(&entry.label, room));
            self.line(row, label);
            if at == selected {
                self.frame.buffer.set_style(row, Style::reset().patch(self.view.look.theme[Role::Selected]));
            }
            if let Some(excerpt) = entry.excerpt.as_ref().filter(|_| row.bottom() < area.bottom()) {
                let below = Rect { x: row.x + 2, y: row.bottom(), width: row.width - 2, ..row };
                let excerpt = from_near_match(excerpt, words.as_ref(), below.width.into());
                self.line(below, self.span(&excerpt, Role::Muted));
                self.mark_matches(words.as_ref(), &excerpt, below, true);
            }
            self.target(Rect { height, ..row }.intersection(area), Target::Entry(at));
        }
    }

    pub(super) fn notice(&mut self, notice: &str, body: Rect) {
        let rows = wrap_text(notice, Style::new(), usize::from(body.width) - 4);
        let inside = self.sheet(body, rows.len(), "", Role::Attention);
        self.rows(inside, rows);
    }

    pub(super) fn choices_after_prefix(&mut self, body: Rect) {
        let keymap = &self.workspace.config().keymap;
        // The last cell stays empty, to part a column from the next.
        let width = usize::from((CHOICE_WIDTH - 1).min(body.width - 4));
        let choice = |&(command, _, meaning): &(Command, &str, &'static str)| {
            let chord = keymap
                .keys(Scope::Prefixed, command)
                .next()
                .filter(|_| !matches!(command, Command::Tab(2..)))?;
            let key = chord.split_once(' ')?.1;
            let (key, meaning) = match command {
                Command::Tab(_) => (format!("{key}…"), "A tab by its number"),
                _ => (key.into(), meaning),
            };
            let key = self.span(format!("{key:>5}  "), Role::Accent);
            let meaning = text::one_line(meaning, width.saturating_sub(key.width()));
            Some(Line::from(vec![key, meaning.into()]))
        };
        let choices: Vec<_> = Command::TABLE.iter().filter_map(choice).collect();
        let rows = choices.len().div_ceil(usize::from((body.width - 4) / CHOICE_WIDTH).max(1));
        let inside = self.sheet(body, rows, "After the prefix", Role::Accent);
        let hidden =
            choices.chunks(rows.max(1)).map(|column| column.len().saturating_sub(inside.height.into()));
        self.more(Rect { y: inside.bottom(), height: 1, ..inside }, '↓', hidden.sum());
        for (x, column) in
            (inside.x..inside.right()).step_by(CHOICE_WIDTH.into()).zip(choices.chunks(rows.max(1)))
        {
            self.rows(Rect { x, width: CHOICE_WIDTH.min(inside.right() - x), ..inside }, column.to_vec());
        }
    }

    /// A box along the bottom of the panes. Returns the room inside.
    fn sheet(&mut self, body: Rect, rows: usize, title: &str, role: Role) -> Rect {
        let height = (rows + 2).min(body.height.into()) as u16;
        let area = Rect { y: body.bottom() - height, height, ..body };
        self.cover(area);
        self.boxed(area, title, role)
    }
}

/// The rows for a rule and the longest of the notes that explain their entries, if any do.
fn note_rows(entries: &[Entry], width: u16) -> u16 {
    let rows = |entry: &Entry| wrap_text(&entry.note, Style::new(), width.into()).len() as u16 + 1;
    entries.iter().filter(|entry| entry.is_note_optional()).map(rows).max().unwrap_or(0)
}

/// One line of `excerpt` that starts late enough for its first match to be in sight.
fn from_near_match(excerpt: &str, words: Option<&Regex>, width: usize) -> String {
    match words.and_then(|words| words.find(excerpt)) {
        Some(found) if excerpt[..found.end()].width() >= width => {
            let start = excerpt.floor_char_boundary(found.start().saturating_sub(width / 4));
            text::one_line(&format!("…{}", &excerpt[start..]), width)
        }
        _ => text::one_line(excerpt, width),
    }
}
