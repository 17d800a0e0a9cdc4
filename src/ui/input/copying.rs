//! Entering and leaving copy mode, by key and by mouse.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use termina::event::KeyEvent;

use super::Handler;
use crate::model::TabId;
use crate::term::{Scroll, Terminal};
use crate::tty::Painter;
use crate::ui::copying::{Copying, Outcome};
use crate::ui::geometry::Geometry;
use crate::ui::{Drag, Frame};

impl Handler<'_> {
    /// Where the tab's text is on the screen.
    pub(super) fn text_area(&self, tab: TabId) -> Option<Rect> {
        Geometry::of(self.view, self.workspace)
            .pane(tab)
            .map(|areas| areas.text())
            .filter(|area| !area.is_empty())
    }

    /// The last frame may be of another tab, or have the window in it that has led here.
    pub(super) fn enter_copy_mode(&mut self, tab: TabId) {
        let mut frame = Frame::default();
        self.view.draw(self.workspace, &mut frame);
        Handler { view: self.view, workspace: self.workspace, frame: &frame, now: self.now }.copying(tab);
    }

    /// Freezes a terminal with its history, or what is in sight of a transcript.
    pub(super) fn copying(&mut self, tab: TabId) -> Option<&mut Copying> {
        let area = self.text_area(tab)?;
        let pane = self.view.panes.entry(tab).or_default();
        if pane.copying.is_none() {
            let mode = match self
                .workspace
                .pty(tab)
                .filter(|_| self.workspace.tab(tab).is_some_and(|tab| tab.is_terminal()))
            {
                Some(pty) => pty.terminal().copy_mode(std::mem::take(&mut pane.history)),
                None => replica(&self.frame.buffer, area).copy_mode(Scroll::default()),
            };
            pane.copying = Some(Copying::new(mode));
        }
        let copying = pane.copying.as_mut()?;
        copying.mode.resize(area.as_size());
        Some(copying)
    }

    pub(super) fn is_copying(&self, tab: TabId) -> bool {
        self.view.panes.get(&tab).is_some_and(|pane| pane.copying.is_some())
    }

    /// Says whether the focused pane is in copy mode, and so took the key.
    pub(super) fn press_in_copy_mode(&mut self, event: KeyEvent) -> bool {
        let Some(tab) = self.view.focus(self.workspace).filter(|tab| self.is_copying(*tab)) else {
            return false;
        };
        let page = self.text_area(tab).map_or(1, |area| area.height as isize);
        let outcome = self.copying(tab).map_or(Outcome::Leave, |copying| copying.press(event, page));
        self.pane(tab).copying.take_if(|_| !matches!(outcome, Outcome::Stay));
        if let Outcome::Copy(text) = outcome {
            self.view.copy(text);
        }
        true
    }

    /// Moves the cursor of copy mode to the pointer. Past an edge, the view follows by a row.
    pub(super) fn point_in_text(&mut self, tab: TabId, at: Position) -> Option<&mut Copying> {
        let area = self.text_area(tab)?;
        let copying = self.copying(tab)?;
        copying.mode.scroll(isize::from(at.y >= area.bottom()) - isize::from(at.y < area.y));
        copying.mode.point_at(Position::new(
            at.x.saturating_sub(area.x),
            at.y.saturating_sub(area.y).min(area.height - 1),
        ));
        Some(copying)
    }

    /// A button let go outside the window is never reported, and must not leave the pane frozen.
    pub(super) fn abandon_selection(&mut self) -> bool {
        let Some(Drag::Selecting(tab)) = self.view.drag else { return false };
        (self.view.drag, self.pane(tab).copying) = (None, None);
        true
    }

    pub(super) fn copy_selection(&mut self, tab: TabId) {
        if let Some(copying) = self.pane(tab).copying.take() {
            self.view.copy(copying.mode.text());
        }
    }
}

/// A terminal that shows what an area of the screen does.
fn replica(screen: &Buffer, area: Rect) -> Terminal {
    let mut cells = Buffer::empty(Rect::from((Position::ORIGIN, area.as_size())));
    cells
        .content
        .iter_mut()
        .zip(area.positions())
        .for_each(|(cell, at)| *cell = screen.cell(at).cloned().unwrap_or_default());
    let mut terminal = Terminal::new(area.as_size(), 0);
    terminal.feed(Painter::default().paint(
        &cells,
        0..area.height,
        Some((Position::new(0, area.height - 1), 0)),
        Default::default(),
    ));
    terminal
}
