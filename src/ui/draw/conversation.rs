//! An agent's pane, from the transcript down to the message box.

use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};

use super::Canvas;
use crate::config::{Command, Role, Scope};
use crate::model::{Item, Question, Sender, Voice, text};
use crate::ui::Pane;
use crate::ui::card::{self, CardFocus};
use crate::ui::frame::Target;
use crate::ui::geometry::PaneAreas;
use crate::workspace::{Conversation, Tab};

impl Canvas<'_> {
    pub(super) fn conversation(
        &mut self,
        tab: &Tab,
        conversation: &Conversation,
        pane: &Pane,
        areas: &PaneAreas,
        has_keys: bool,
    ) {
        let page = areas.page(conversation, self.workspace);
        let rows = if areas.transcript.is_empty() { Vec::new() } else { pane.reader.rows(page) };
        for (area, (item, row)) in areas.transcript.rows().zip(rows) {
            let is_blank = row.spans.is_empty();
            let is_sender = row.spans.first().is_some_and(|span| span.content.starts_with('◆'));
            let taken = self.line(area, row);
            match &page.transcript.items()[item] {
                Item::Message { from: Sender::Tab { id, .. }, .. } if is_sender => {
                    self.target(taken, Target::Tab(*id))
                }
                Item::Prose { voice: Voice::Reply, .. } => {}
                _ if is_blank => {}
                _ => self.target(taken, Target::Item(tab.id(), item)),
            }
        }
        if !areas.transcript.is_empty() && pane.reader.is_scrolled(page) {
            let last_row = areas.transcript.rows().next_back().unwrap_or_default();
            let taken = self.line_right(last_row, self.span(" ↓ more ", Role::Selected));
            self.target(taken, Target::Command(Command::PageDown));
        }
        self.activity(conversation, areas.activity);
        let has_cursor = has_keys && pane.card.is_none();
        let role = if has_cursor { Role::Accent } else { Role::Border };
        if let Some(command) = tab.running_line() {
            self.boxed(areas.entry, &format!("! {command}"), Role::Working);
        } else {
            let inside = self.boxed(areas.entry, "", role);
            let invitation = if tab.is_commander() {
                "Tell VCode what to do".into()
            } else {
                format!("Message {}", page.agent)
            };
            self.typed(inside, &pane.composer, &invitation, has_cursor);
        }
    }

    fn activity(&mut self, conversation: &Conversation, area: Rect) {
        let doing = match conversation.background().len() {
            _ if conversation.is_stopping() => self.span("■ Stopping…", Role::Muted),
            _ if conversation.is_busy() => self.span("● Working…", Role::Working),
            0 => Span::default(),
            tasks => self.span(format!("& {tasks} running in the background"), Role::Muted),
        };
        let mut rows = Vec::from_iter(conversation.card().is_none().then(|| Line::from(doing)));
        let (queue, room) = (conversation.queue(), usize::from(area.height).saturating_sub(rows.len()));
        let listed = if queue.len() > room { room.saturating_sub(1) } else { room };
        for message in queue.iter().take(listed) {
            rows.push(Line::from(vec![
                self.span("Queued  ", Role::Muted),
                text::one_line(&message.text, area.width.into()).into(),
            ]));
        }
        rows.push(
            self.span(format!("Queued  {} more", queue.len().saturating_sub(listed)), Role::Muted).into(),
        );
        self.rows(area, rows);
    }

    pub(super) fn card(
        &mut self,
        tab: &Tab,
        id: u64,
        question: &Question,
        focus: Option<CardFocus>,
        area: Rect,
    ) {
        let inside = self.boxed(area, &question.title, Role::Attention);
        let (choices, side_by_side) = (card::choices(question), card::choices_fit(question, inside.width));
        let choice_rows = inside.height.min(if side_by_side { 1 } else { choices.len() as u16 });
        let detail = Rect { height: inside.height - choice_rows, ..inside };
        let theme = &self.workspace.config().theme;
        let (rows, has_more) = card::detail(
            question,
            inside.width,
            theme,
            focus.map_or(0, |focus| focus.scrolled),
            detail.height.into(),
        );
        self.rows(detail, rows);

        let mut room = Rect { y: detail.bottom(), height: choice_rows, ..inside };
        for (at, (choice, label)) in choices.into_iter().enumerate() {
            let label = match focus {
                Some(focus) if focus.choice == at => {
                    Line::from(vec![self.span(format!("▸ {label} "), Role::Selected), " ".into()])
                }
                _ => Line::from(format!("  {label}  ")),
            };
            let mut place = room;
            self.put(&mut place, label, Some(Target::Choice { tab: tab.id(), card: id, choice }));
            room = if side_by_side {
                place
            } else {
                Rect { y: room.y + 1, height: room.height.saturating_sub(1), ..room }
            };
        }

        let allow = self
            .key(Scope::Prefixed, Command::Allow)
            .map(|key| format!(" · {key} allows"))
            .unwrap_or_default();
        let advice = match (focus, has_more) {
            (None, true) => " more below · Tab to read on ".into(),
            (None, false) => format!(" Tab to answer{allow} "),
            (Some(_), true) => " ↓ more below ".into(),
            (Some(_), false) => " Enter chooses ".into(),
        };
        let bottom = area.inner(Margin::new(2, 0)).rows().next_back().unwrap_or_default();
        self.line_right(bottom, self.span(advice, Role::Attention));
    }
}
