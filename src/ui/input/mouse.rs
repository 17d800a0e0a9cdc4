//! Clicks, drags and the wheel.

use std::time::Duration;

use ratatui::layout::Position;
use termina::event::{KeyCode, MouseButton, MouseEvent, MouseEventKind};

use super::Handler;
use crate::api::TabRequest;
use crate::api::preview::PreviewRequest;
use crate::model::{Item, TabId};
use crate::term::Extent;
use crate::ui::frame::Target;
use crate::ui::geometry::Geometry;
use crate::ui::overlay::Verdict;
use crate::ui::{Chord, Drag, Wish};
use crate::workspace::Tab;

const WHEEL_ROWS: isize = 3;
const DOUBLE_CLICK: Duration = Duration::from_millis(400);

fn position(mouse: MouseEvent) -> Position {
    Position::new(mouse.column, mouse.row)
}

impl Handler<'_> {
    pub(super) fn point(&mut self, mouse: MouseEvent) -> Wish {
        let geometry = Geometry::of(self.view, self.workspace);
        match mouse.kind {
            MouseEventKind::Down(button) => self.press_button(button, mouse, &geometry),
            MouseEventKind::Drag(_) => self.drag(mouse, &geometry),
            MouseEventKind::Up(_) => self.release(mouse, &geometry),
            MouseEventKind::ScrollUp => self.wheel(-1, mouse, &geometry),
            MouseEventKind::ScrollDown => self.wheel(1, mouse, &geometry),
            MouseEventKind::Moved if self.view.overlay.is_none() && self.view.inbox.is_none() => {
                let under =
                    geometry.pane_at(position(mouse)).filter(|pane| pane.text().contains(position(mouse)));
                under.map_or(Wish::Nothing, |pane| self.forward(pane.tab, mouse, &geometry))
            }
            _ => Wish::Nothing,
        }
    }

    fn press_button(&mut self, button: MouseButton, mouse: MouseEvent, geometry: &Geometry) -> Wish {
        let (at, target) = (position(mouse), self.frame.target_at(position(mouse)));
        self.abandon_selection();
        (self.view.drag, self.view.notice, self.view.chord) = (None, None, Chord::None);
        if let Some(overlay) = &self.view.overlay {
            return self.conclude(match target {
                Some(Target::Entry(entry)) => overlay.choose(entry),
                Some(Target::Cover) => Verdict::Stay,
                _ => Verdict::Leave,
            });
        }
        if self.click_in_inbox(if button == MouseButton::Left { target } else { Some(Target::Cover) }) {
            return Wish::Draw;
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
        let wants_mouse = |tab| {
            !self.is_copying(tab) && self.workspace.pty(tab).is_some_and(|pty| pty.terminal().wants_mouse())
        };
        match (target, pane.filter(|pane| !pane.card.contains(at))) {
            (None, Some(pane))
                if pane.terminal.is_some_and(|area| area.contains(at)) && wants_mouse(pane.tab) =>
            {
                self.view.drag = Some(Drag::Terminal(pane.tab));
                self.forward(pane.tab, mouse, geometry);
            }
            _ if button != MouseButton::Left => {}
            (Some(Target::Command(command)), _) => return self.run(command),
            (Some(Target::Choice { holder, card, choice }), _) => self.answer(holder, card, choice),
            (Some(Target::Sender(tab, item)), _) => self.visit_sender(tab, item),
            (Some(Target::Link(link)), _) => {
                let target = self.frame.links[link].to_string();
                self.view.inquire(PreviewRequest::Open { target }.into(), self.workspace)
            }
            (Some(Target::Tab(tab)), _) => {
                self.show(Some(tab));
                self.view.drag = geometry.strip.contains(at).then_some(Drag::Tab(tab));
            }
            (_, Some(pane)) if pane.text().contains(at) => self.press_on_text(pane.tab, at, target),
            _ => {
                self.view.drag = geometry
                    .dividers
                    .iter()
                    .find(|divider| divider.line.contains(at))
                    .cloned()
                    .map(Drag::Divider)
            }
        }
        Wish::Draw
    }

    fn visit_sender(&mut self, tab: TabId, item: usize) {
        let conversation = self.workspace.tab(tab).and_then(Tab::conversation);
        if let Some(Item::Message { from, .. }) = conversation.and_then(|open| open.transcript().item(item))
            && let Some(address) = from.address()
        {
            self.visit(address.into());
        }
    }

    /// A second click selects a word and a third the line, except on a row that clicks open and fold.
    fn press_on_text(&mut self, tab: TabId, at: Position, target: Option<Target>) {
        let item = if let Some(Target::Item(_, item)) = target { Some(item) } else { None };
        let earlier = self
            .view
            .clicks
            .filter(|(when, place, _)| *place == at && self.now - *when < DOUBLE_CLICK && item.is_none());
        let count = earlier.map_or(1, |(.., count)| count % 3 + 1);
        self.view.clicks = Some((self.now, at, count));
        self.view.drag =
            Some(if count == 1 { Drag::Pressed { tab, at, item } } else { Drag::Selecting(tab) });
        if let Some(copying) = (count > 1).then(|| self.point_in_text(tab, at)).flatten() {
            if count == 2 { copying.mode.select_word() } else { copying.mode.select(Extent::Lines) }
        }
    }

    fn drag(&mut self, mouse: MouseEvent, geometry: &Geometry) -> Wish {
        let to = position(mouse);
        match self.view.drag.clone() {
            Some(Drag::Divider(divider)) => {
                if let Some(layout) = self.view.arrangement.layout_mut() {
                    layout.drag(&divider, to);
                }
            }
            Some(Drag::Tab(tab)) => {
                // Aiming at a tab's place rather than its label keeps a wide and a narrow one from swapping back and forth.
                let Some((label, Target::Tab(other))) =
                    self.frame.area_at(Position::new(to.x, geometry.strip.y))
                else {
                    return Wish::Nothing;
                };
                let place = |tab| self.strip().iter().position(|other| *other == tab);
                let Some((from, place)) = place(tab).zip(place(other)) else { return Wish::Nothing };
                if (place > from) == (to.x >= label.x + label.width / 2) && place != from {
                    self.request(TabRequest::Move { tab: tab.into(), position: place + 1 });
                }
            }
            Some(Drag::Pressed { tab, at, .. }) if at != to => {
                if let Some(copying) = self.point_in_text(tab, at) {
                    copying.mode.clear_selection();
                    copying.mode.select(Extent::Characters);
                }
                self.view.drag = Some(Drag::Selecting(tab));
                self.point_in_text(tab, to);
            }
            Some(Drag::Selecting(tab)) => _ = self.point_in_text(tab, to),
            Some(Drag::Terminal(tab)) => return self.forward(tab, mouse, geometry),
            Some(Drag::Pressed { .. }) | None => return Wish::Nothing,
        }
        Wish::Draw
    }

    fn release(&mut self, mouse: MouseEvent, geometry: &Geometry) -> Wish {
        match self.view.drag.take() {
            Some(Drag::Terminal(tab)) => return self.forward(tab, mouse, geometry),
            Some(Drag::Selecting(tab)) => self.copy_selection(tab),
            Some(Drag::Pressed { tab, at, .. }) if self.is_copying(tab) => _ = self.point_in_text(tab, at),
            Some(Drag::Pressed { tab, item: Some(item), .. }) => {
                if let Some((areas, conversation)) =
                    geometry.pane(tab).zip(self.workspace.tab(tab).and_then(Tab::conversation))
                {
                    let page = areas.page(conversation, &self.view.look);
                    self.view.panes.entry(tab).or_default().reader.toggle(page, item);
                }
            }
            _ => return Wish::Nothing,
        }
        Wish::Draw
    }

    fn wheel(&mut self, direction: isize, mouse: MouseEvent, geometry: &Geometry) -> Wish {
        if let Some(overlay) = &mut self.view.overlay {
            overlay.select_by(direction);
            return Wish::Draw;
        }
        if let Some(inbox) = &mut self.view.inbox {
            inbox.select_by(direction);
            return Wish::Draw;
        }
        let Some(tab) = geometry.pane_at(position(mouse)).map(|pane| pane.tab) else { return Wish::Nothing };
        match self.workspace.pty(tab).filter(|_| !self.is_copying(tab)).map(|pty| pty.terminal()) {
            Some(terminal) if terminal.wants_mouse() => self.forward(tab, mouse, geometry),
            // A pager has no history of ours to scroll, and takes arrows instead.
            Some(terminal) if terminal.is_alternate() => {
                let arrow = if direction < 0 { KeyCode::Up } else { KeyCode::Down };
                self.type_into(tab, |terminal| {
                    terminal.encode_key(arrow.into()).repeat(WHEEL_ROWS.cast_unsigned())
                });
                Wish::Nothing
            }
            _ => {
                self.scroll(tab, direction * WHEEL_ROWS);
                Wish::Draw
            }
        }
    }

    fn forward(&mut self, tab: TabId, mouse: MouseEvent, geometry: &Geometry) -> Wish {
        if let Some(area) = geometry.pane(tab).and_then(|pane| pane.terminal) {
            let within =
                |at: u16, start: u16, length: u16| at.saturating_sub(start).min(length.saturating_sub(1));
            let (column, row) =
                (within(mouse.column, area.x, area.width), within(mouse.row, area.y, area.height));
            self.type_into(tab, |terminal| terminal.encode_mouse(MouseEvent { column, row, ..mouse }));
        }
        Wish::Nothing
    }
}
