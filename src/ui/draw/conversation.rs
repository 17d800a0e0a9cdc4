//! An agent's pane, from the transcript down to the message box.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::Canvas;
use crate::config::{Command, Role};
use crate::model::{Face, Item, Sender, Voice, text};
use crate::tty::{self, Strip};
use crate::ui::Pane;
use crate::ui::frame::Target;
use crate::ui::geometry::PaneAreas;
use crate::ui::pictures::Spot;
use crate::workspace::{Conversation, Tab};

/// The seconds after which an agent's silence is worth a mention.
const LONG_SILENCE: u64 = 30;

impl Canvas<'_> {
    pub(super) fn conversation(
        &mut self,
        tab: &Tab,
        conversation: &Conversation,
        pane: &Pane,
        areas: &PaneAreas,
        has_keys: bool,
    ) {
        if !areas.transcript.is_empty() {
            self.transcript(tab, conversation, pane, areas);
        }
        self.activity(conversation, areas.activity);
        let has_cursor = has_keys && !pane.card.focused;
        let role = if has_cursor { Role::Accent } else { Role::Border };
        if let Some(command) = tab.running_line() {
            self.boxed(areas.entry, &format!("! {command}"), Role::Working);
        } else if let Some(search) = &pane.search {
            let inside =
                self.boxed(areas.entry, if search.is_lost() { "Find: no match" } else { "Find" }, role);
            self.typed(inside, &search.query, "", has_keys);
        } else {
            let inside = self.boxed(areas.entry, "", role);
            let invitation = if tab.is_commander() {
                "Tell VCode what to do".into()
            } else {
                format!("Message {}", conversation.agent_label())
            };
            self.typed(inside, &pane.composer, &invitation, has_cursor);
        }
    }

    fn transcript(&mut self, tab: &Tab, conversation: &Conversation, pane: &Pane, areas: &PaneAreas) {
        let page = areas.page(conversation, &self.view.look);
        for (area, (place, row)) in areas.transcript.rows().zip(pane.reader.rows(page)) {
            // A message's label follows the blank row that parts it from the item before.
            let is_label = place.1 == usize::from(place.0 > 0);
            let taken = self.line(area, row.clone());
            if let Some(search) = &pane.search {
                self.mark_matches(search.pattern(), &row.to_string(), area, search.found() == Some(place));
            } else if let Some(hit) =
                pane.hit.as_ref().filter(|hit| hit.is_on(place.0, page) && row.width() > 0)
            {
                self.line(
                    Rect { x: area.x.saturating_sub(1), width: 1, ..area },
                    self.span("▌", Role::Attention),
                );
                self.mark_matches(hit.words.as_ref(), &row.to_string(), area, true);
            }
            match page.transcript.item(place.0) {
                Some(Item::Message { from, .. }) if is_label && *from != Sender::User => {
                    self.target(taken, Target::Sender(tab.id(), place.0))
                }
                Some(Item::Prose { voice: Voice::Reply, .. }) => {}
                _ => self.target(taken, Target::Item(tab.id(), place.0)),
            }
            pane.reader.spots(page, place).into_iter().for_each(|(spot, row)| self.spot(spot, row, area));
        }
        if pane.reader.is_scrolled(page) {
            let last_row = areas.transcript.rows().next_back().unwrap_or_default();
            let taken = self.line_right(
                last_row,
                Span::styled(" ↓ more ", Style::reset().patch(self.style(Role::Selected))),
            );
            self.target(taken, Target::Command(Command::PageDown));
        }
    }

    /// Draws one row of a spot, on the transcript's row at `line`.
    fn spot(&mut self, spot: Spot, row: usize, line: Rect) {
        let area = Rect { x: line.x + spot.columns.start as u16, width: spot.columns.len() as u16, ..line }
            .intersection(line);
        if let Some(reel) = spot.print.and_then(|print| self.view.look.gallery.reel(print, &spot.target)) {
            area.positions().for_each(|at| self.frame.buffer[at] = tty::reserved());
            self.frame.strips.push(Strip { area, reel, band: row });
        }
        self.target(area, Target::Link(self.frame.links.len()));
        self.frame.links.push(spot.target);
    }

    pub(super) fn mark_matches(&mut self, pattern: Option<&Regex>, row: &str, area: Rect, is_in_hand: bool) {
        let colour = if is_in_hand { self.style(Role::Attention) } else { Style::new() };
        let style = Style::reset().patch(colour).patch(self.style(Role::Selected));
        for found in pattern.into_iter().flat_map(|pattern| pattern.find_iter(row)) {
            let cells = Rect {
                x: area.x + row[..found.start()].width() as u16,
                width: found.as_str().width() as u16,
                ..area
            };
            self.frame.buffer.set_style(cells.intersection(area), style);
        }
    }

    fn activity(&mut self, conversation: &Conversation, area: Rect) {
        let elapsed = conversation
            .elapsed()
            .map(|span| span.as_secs())
            .filter(|seconds| *seconds > 0)
            .map(text::duration);
        let doing = match conversation.background().len() {
            _ if conversation.is_stopping() => vec![self.span("■ Stopping…", Role::Muted)],
            _ if conversation.is_busy() => {
                let next =
                    if conversation.face() == Face::Terminal { " · then to its own terminal" } else { "" };
                let silence = conversation
                    .silence()
                    .map(|span| span.as_secs())
                    .filter(|seconds| *seconds >= LONG_SILENCE);
                let next = silence
                    .map_or(next.into(), |seconds| format!(" · silent for {}", text::duration(seconds)));
                vec![
                    self.span("● Working… ", Role::Working),
                    self.span(elapsed.unwrap_or_default() + &next, Role::Muted),
                ]
            }
            0 if conversation.is_asleep() => vec![self.span("z Asleep; a message wakes it", Role::Muted)],
            0 => Vec::new(),
            tasks => vec![self.span(format!("& {tasks} running · /terminals lists them"), Role::Muted)],
        };
        let mut rows = Vec::from_iter(conversation.card().is_none().then(|| Line::from(doing)));
        let (queue, room) = (conversation.queue(), usize::from(area.height).saturating_sub(rows.len()));
        let listed = if queue.len() > room { room.saturating_sub(1) } else { room };
        for message in queue.iter().take(listed) {
            rows.push(Line::from(vec![
                self.span("Queued  ", Role::Muted),
                Span::raw(text::one_line(&message.text, area.width.into())),
            ]));
        }
        rows.push(
            self.span(format!("Queued  {} more", queue.len().saturating_sub(listed)), Role::Muted).into(),
        );
        self.rows(area, rows);
    }
}
