//! Clicks, drags and the wheel.

use ratatui::layout::Position;
use termina::event::{KeyCode, MouseButton, MouseEvent, MouseEventKind};

use super::Handler;
use crate::model::TabId;
use crate::ui::frame::Target;
use crate::ui::geometry::Geometry;
use crate::ui::overlay::Verdict;
use crate::ui::{Chord, Drag, Frame, Wish};
use crate::workspace::Tab;

const WHEEL_ROWS: isize = 3;

impl Handler<'_> {
    pub(super) fn point(&mut self, mouse: MouseEvent, frame: &Frame) -> Wish {
        let (at, geometry) =
            (Position::new(mouse.column, mouse.row), Geometry::of(self.view, self.workspace));
        match (mouse.kind, &self.view.drag) {
            (MouseEventKind::Drag(_), Some(Drag::Divider(divider))) => {
                self.view.arrangement.layout_mut().into_iter().for_each(|layout| layout.drag(divider, at));
                Wish::Draw
            }
            (MouseEventKind::Drag(_) | MouseEventKind::Up(_), &Some(Drag::Terminal(tab))) => {
                self.forward(tab, mouse, &geometry);
                self.view.drag.take_if(|_| matches!(mouse.kind, MouseEventKind::Up(_)));
                Wish::Nothing
            }
            (MouseEventKind::Down(button), _) => self.click(button, mouse, frame.target_at(at), &geometry),
            (MouseEventKind::ScrollUp, _) => self.wheel(-1, mouse, &geometry),
            (MouseEventKind::ScrollDown, _) => self.wheel(1, mouse, &geometry),
            (MouseEventKind::Moved, _) if self.view.overlay.is_none() => self.hover(mouse, &geometry),
            _ => Wish::Nothing,
        }
    }

    fn click(
        &mut self,
        button: MouseButton,
        mouse: MouseEvent,
        target: Option<Target>,
        geometry: &Geometry,
    ) -> Wish {
        let at = Position::new(mouse.column, mouse.row);
        (self.view.drag, self.view.notice, self.view.chord) = (None, None, Chord::None);
        if let Some(overlay) = &self.view.overlay {
            return self.conclude(match target {
                Some(Target::Entry(entry)) => overlay.choose(entry),
                Some(Target::Cover) => Verdict::Stay,
                _ => Verdict::Leave,
            });
        }
        if let Some(Target::Suggestion(suggestion)) = target {
            self.complete(suggestion, false);
            return Wish::Draw;
        }
        self.view.completion.close();
        let pane = geometry.pane_at(at);
        if pane.is_none() && geometry.body.contains(at) && target.is_none() {
            self.view.arrangement.commander_open = false;
        }
        self.show(pane.map(|pane| pane.tab));
        if let Some(pane) = pane.filter(|pane| pane.terminal.is_some_and(|area| area.contains(at))) {
            self.view.drag = Some(Drag::Terminal(pane.tab));
            self.forward(pane.tab, mouse, geometry);
        }
        match target.filter(|_| button == MouseButton::Left) {
            Some(Target::Command(command)) => return self.run(command),
            Some(Target::Tab(tab)) => self.show(Some(tab)),
            Some(Target::Choice { tab, card, choice }) => self.answer(tab, card, choice),
            Some(Target::Item(tab, item)) => {
                if let Some((areas, conversation)) =
                    geometry.pane(tab).zip(self.workspace.tab(tab).and_then(Tab::conversation))
                {
                    self.view
                        .panes
                        .entry(tab)
                        .or_default()
                        .reader
                        .toggle(areas.page(conversation, self.workspace, &self.view.highlighter), item);
                }
            }
            Some(Target::Entry(_) | Target::Suggestion(_) | Target::Cover) => {}
            None => {
                if let Some(divider) = geometry.dividers.iter().find(|divider| divider.line.contains(at)) {
                    self.view.drag = Some(Drag::Divider(divider.clone()));
                }
            }
        }
        Wish::Draw
    }

    fn wheel(&mut self, direction: isize, mouse: MouseEvent, geometry: &Geometry) -> Wish {
        if let Some(overlay) = &mut self.view.overlay {
            overlay.select_by(direction);
            return Wish::Draw;
        }
        let Some(tab) = geometry.pane_at(Position::new(mouse.column, mouse.row)).map(|pane| pane.tab) else {
            return Wish::Nothing;
        };
        match self.workspace.pty(tab).map(|pty| pty.terminal()) {
            Some(terminal) if terminal.wants_mouse() => self.forward(tab, mouse, geometry),
            // A pager has no history of ours to scroll, and takes arrows instead.
            Some(terminal) if terminal.is_alternate() => {
                let arrow = if direction < 0 { KeyCode::Up } else { KeyCode::Down };
                self.type_into(tab, |terminal| {
                    terminal.encode_key(arrow.into()).repeat(WHEEL_ROWS.cast_unsigned())
                });
            }
            _ => {
                self.scroll(tab, direction * WHEEL_ROWS);
                return Wish::Draw;
            }
        }
        Wish::Nothing
    }

    fn hover(&mut self, mouse: MouseEvent, geometry: &Geometry) -> Wish {
        let at = Position::new(mouse.column, mouse.row);
        if let Some(pane) =
            geometry.pane_at(at).filter(|pane| pane.terminal.is_some_and(|area| area.contains(at)))
        {
            self.forward(pane.tab, mouse, geometry);
        }
        Wish::Nothing
    }

    fn forward(&mut self, tab: TabId, mouse: MouseEvent, geometry: &Geometry) {
        let Some(area) = geometry.pane(tab).and_then(|pane| pane.terminal) else { return };
        let within =
            |at: u16, start: u16, length: u16| at.saturating_sub(start).min(length.saturating_sub(1));
        let (column, row) =
            (within(mouse.column, area.x, area.width), within(mouse.row, area.y, area.height));
        self.type_into(tab, |terminal| terminal.encode_mouse(MouseEvent { column, row, ..mouse }));
    }
}
