//! Drawing a view. It reads the view and the workspace, and writes only the frame.

mod card;
mod conversation;
mod empty_page;
mod hints;
mod inbox;
mod pane;
mod strip;
mod windows;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::composer::Composer;
use super::frame::Target;
use super::geometry::{BOXED, Geometry, cut_top};
use super::wrap::wrap_text;
use super::{Chord, Frame, View};
use crate::config::{Command, Role, Scope};
use crate::model::{Status, text};
use crate::tty;
use crate::workspace::{Tab, Workspace};

/// The fewest rows above the message box in which a notice is shown.
const NOTICE_ROOM: u16 = 6;

struct Canvas<'a> {
    frame: &'a mut Frame,
    view: &'a View,
    workspace: &'a Workspace,
}

impl View {
    pub fn draw(&self, workspace: &Workspace, frame: &mut Frame) {
        let screen = Rect::from((Position::ORIGIN, self.size));
        if frame.buffer.area == screen {
            frame.buffer.reset()
        } else {
            frame.buffer = Buffer::empty(screen)
        }
        frame.cursor = None;
        frame.targets.clear();
        frame.strips.clear();
        frame.links.clear();
        frame.terminals.clear();
        let mut canvas = Canvas { frame, view: self, workspace };
        if let Some(plea) = tty::too_small(self.size) {
            return canvas.rows(screen, wrap_text(&plea, Style::new(), screen.width.into()));
        }
        let geometry = Geometry::of(self, workspace);
        if !self.is_solo() {
            canvas.strip(geometry.strip);
        }
        if geometry.panes.is_empty() {
            canvas.empty_page(geometry.body);
        }
        geometry.panes.iter().for_each(|areas| canvas.pane(areas));
        canvas.dividers(&geometry.dividers);
        if let Some(areas) = &geometry.popup {
            canvas.popup(areas);
        }
        let focused = self.focus(workspace).and_then(|tab| geometry.pane(tab));
        if let Some(areas) = focused {
            canvas.suggestions(areas.entry, areas.whole);
        }
        if let Some(inbox) = &self.inbox {
            canvas.inbox(inbox, geometry.body);
        }
        canvas.hints(&geometry);
        if let Some(overlay) = &self.overlay {
            canvas.overlay(overlay, &geometry);
        }
        if self.chord == Chord::Hesitating {
            canvas.choices_after_prefix(geometry.body);
        }
        if let Some(notice) = &self.notice {
            // It is often about what is in the message box, which must stay in sight.
            let entry = focused.map(|areas| areas.entry).filter(|entry| !entry.is_empty());
            let room = entry.map(|entry| entry.y - geometry.body.y).filter(|room| *room >= NOTICE_ROOM);
            canvas.notice(notice, Rect { height: room.unwrap_or(geometry.body.height), ..geometry.body });
        }
    }
}

/// A tab's status as a glyph and a colour, either of which tells it alone.
pub(super) fn glyph(tab: &Tab) -> (&'static str, Role) {
    match tab.status() {
        Status::Idle if tab.conversation().is_none() && tab.remote().is_none() => ("$", Role::Muted),
        status => sign(status),
    }
}

fn sign(status: Status) -> (&'static str, Role) {
    match status {
        Status::Idle => ("○", Role::Muted),
        Status::Working => ("●", Role::Working),
        Status::NeedsYou => ("!", Role::Attention),
        Status::Done => ("✓", Role::Success),
        Status::Failed => ("✗", Role::Failure),
        Status::Stopped => ("■", Role::Muted),
    }
}

impl Canvas<'_> {
    fn style(&self, role: Role) -> Style {
        self.view.look.theme[role]
    }

    fn span(&self, text: impl Into<String>, role: Role) -> Span<'static> {
        Span::styled(text.into(), self.style(role))
    }

    fn key(&self, scope: Scope, command: Command) -> Option<String> {
        let keymap = &self.workspace.config().keymap;
        if self.view.is_solo() {
            let works = self.view.has_keys_of(scope) && self.view.can_run(command);
            return keymap.keys(scope, command).next().filter(|_| works);
        }
        self.view.look.key(keymap, scope, command)
    }

    /// Draws on the area's first row, and returns the cells taken.
    fn line<'a>(&mut self, area: Rect, line: impl Into<Line<'a>>) -> Rect {
        let area = area.intersection(self.frame.buffer.area);
        if area.is_empty() {
            return Rect::ZERO;
        }
        let (end, _) = self.frame.buffer.set_line(area.x, area.y, &line.into(), area.width);
        Rect { width: end - area.x, height: 1, ..area }
    }

    /// As [`Self::line`], against the right edge.
    fn line_right<'a>(&mut self, area: Rect, line: impl Into<Line<'a>>) -> Rect {
        let line = line.into();
        let width = line.width().min(area.width.into()) as u16;
        self.line(Rect { x: area.right() - width, width, ..area }, line)
    }

    fn rows<'a>(&mut self, area: Rect, rows: impl IntoIterator<Item = Line<'a>>) {
        area.rows().zip(rows).for_each(|(area, row)| _ = self.line(area, row));
    }

    fn target(&mut self, area: Rect, target: Target) {
        self.frame.targets.push((area, target));
    }

    fn rule(&mut self, area: Rect) {
        self.line(area, self.span("─".repeat(area.width.into()), Role::Border));
    }

    /// Says on a border or a rule how many rows lie out of sight in the arrow's direction, if any do.
    fn more(&mut self, border: Rect, arrow: char, count: usize) {
        if count > 0 {
            let style = Style::reset().patch(self.style(Role::Muted));
            self.line_right(border, Span::styled(format!(" {arrow} {count} more "), style));
        }
    }

    /// Side by side, or else one to a row with the selected one in sight.
    fn buttons(
        &mut self,
        mut room: Rect,
        buttons: Vec<(String, Target)>,
        selected: Option<usize>,
        stacked: bool,
    ) {
        let first = selected.filter(|_| stacked).map_or(0, |at| (at + 1).saturating_sub(room.height.into()));
        let widest = usize::from(room.width).saturating_sub(3);
        for (at, (label, target)) in buttons.into_iter().enumerate().skip(first) {
            let label = text::one_line(&label, widest);
            let label = match selected == Some(at) {
                true => Line::from(vec![self.span(format!("▸ {label} "), Role::Selected), " ".into()]),
                false => Line::from(format!("  {label}  ")),
            };
            match stacked {
                true => self.put(&mut cut_top(&mut room, 1), label, Some(target)),
                false => self.put(&mut room, label, Some(target)),
            };
        }
    }

    /// Draws a border, and returns the room inside.
    fn boxed(&mut self, area: Rect, title: &str, role: Role) -> Rect {
        let title = text::one_line(title, usize::from(area.width).saturating_sub(4));
        let mut block = Block::bordered().border_type(BorderType::Rounded).border_style(self.style(role));
        if !title.is_empty() {
            block = block.title(Span::styled(format!(" {title} "), Style::reset().bold()));
        }
        block.render(area, &mut self.frame.buffer);
        area.inner(BOXED)
    }

    /// Blanks an area for something that lies on top.
    fn cover(&mut self, area: Rect) {
        Clear.render(area, &mut self.frame.buffer);
        // A wide character just left of the area would hide its first column.
        for y in (area.top()..area.bottom()).filter(|_| area.x > 0) {
            let beside = self.frame.buffer.cell_mut((area.x - 1, y));
            beside.filter(|cell| Span::raw(cell.symbol()).width() > 1).map(|cell| cell.set_symbol(" "));
        }
        self.frame.terminals.retain(|terminal| !terminal.area.intersects(area));
        self.frame.cursor.take_if(|(at, _)| area.contains(*at));
        self.target(area, Target::Cover);
    }

    fn typed(&mut self, area: Rect, composer: &Composer, placeholder: &str, has_cursor: bool) {
        if area.is_empty() {
            return;
        }
        let cursor = composer.draw(area, &mut self.frame.buffer);
        if composer.is_empty() {
            self.line(area, self.span(placeholder, Role::Muted));
        }
        if has_cursor {
            self.frame.cursor = Some((cursor, 0));
        }
    }
}
