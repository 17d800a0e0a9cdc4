//! A pane's title, plan and terminal; the dividers between panes; and the Commander's frame.

use std::ops::RangeInclusive;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::Canvas;
use crate::api::TabName;
use crate::config::{Command, Role};
use crate::model::{Axis, Divider, Layout, Mode, text};
use crate::ui::card::Holder;
use crate::ui::copying::Copying;
use crate::ui::frame::{Clear, Target};
use crate::ui::geometry::{PaneAreas, cut_top, plan_width};
use crate::ui::{Pane, plan};
use crate::workspace::{Pty, Tab};

const BLOCK_CURSOR: u8 = 2;
/// The details give way before a title is cut shorter than this.
const SHORTEST_TITLE: usize = 12;
/// The rules and spaces around a title and its details.
const HEADING_TRIM: usize = 7;
const BRANCH_WIDTH: RangeInclusive<usize> = 6..=32;

/// A branch loses its folders first, and then its end.
fn short_branch(branch: &str, room: usize) -> Option<String> {
    let room = room.min(*BRANCH_WIDTH.end());
    let name = if branch.width() <= room { branch } else { branch.rsplit('/').next()? };
    (name.width() <= room || BRANCH_WIDTH.contains(&room)).then(|| text::one_line(name, room))
}

impl Canvas<'_> {
    pub(super) fn pane(&mut self, areas: &PaneAreas) {
        let Some(tab) = self.workspace.tab(areas.tab) else { return };
        if self.view.is_solo() {
            return self.contents(tab, areas);
        }
        let is_focused = self.view.focus(self.workspace) == Some(tab.id());
        let role =
            if is_focused && self.view.arrangement.shown().len() > 1 { Role::Accent } else { Role::Border };
        self.line(areas.whole, self.span("─".repeat(areas.whole.width.into()), role));
        let room = usize::from(areas.whole.width).saturating_sub(HEADING_TRIM);
        let details = self.details(tab, room.saturating_sub(tab.title().width().min(SHORTEST_TITLE)));
        let title = Span::styled(
            text::one_line(tab.title(), room.saturating_sub(details.width())),
            if is_focused { Style::reset().bold() } else { Style::reset() },
        );
        let heading = [self.span("─ ", role), title, self.span(" ── ", role)]
            .into_iter()
            .chain(details)
            .chain([" ".into()]);
        self.line(areas.whole, heading.collect::<Line<'_>>());
        self.contents(tab, areas);
    }

    pub(super) fn popup(&mut self, areas: &PaneAreas) {
        let Some(tab) = self.workspace.tab(areas.tab) else { return };
        self.cover(areas.whole);
        self.boxed(areas.whole, tab.title(), Role::Accent);
        let mut corner =
            Rect { x: areas.whole.x + 18, width: areas.whole.width.saturating_sub(19), ..areas.whole };
        let close = self.line_right(corner, Span::styled(" × ", Style::reset()));
        self.target(close, Target::Command(Command::Commander));
        corner.width -= close.width;
        let details: Line<'_> = [self.span("── ", Role::Accent)]
            .into_iter()
            .chain(self.details(tab, usize::from(corner.width).saturating_sub(4)))
            .chain([" ".into()])
            .collect();
        if details.width() <= corner.width.into() {
            self.line(corner, details);
        }
        self.contents(tab, areas);
    }

    /// What follows a pane's title: the branch, agent, model and mode, or the shell's job and folder.
    /// The mode says what the agent may do, so it stays whole even where `room` is too small.
    fn details(&self, tab: &Tab, room: usize) -> Line<'static> {
        let is_zoomed = !tab.is_commander() && self.view.arrangement.layout().is_some_and(Layout::is_zoomed);
        let zoomed = if is_zoomed { " · zoomed" } else { "" };
        let room = room.saturating_sub(zoomed.width());
        let muted = |text: String| Span::styled(text, Style::reset().patch(self.style(Role::Muted)));
        let mode_span = |name: &'static str, is_unchecked| {
            let role = if is_unchecked { Role::Attention } else { Role::Muted };
            Span::styled(name, Style::reset().patch(self.style(role)))
        };
        let mut details = match tab.conversation().filter(|_| !tab.is_shell()) {
            Some(open) => {
                let model = open.model().and_then(|model| model.rsplit('/').next());
                let model = model.map(|model| model.trim_start_matches(&format!("{}-", open.agent())));
                let mut names: Vec<_> = [open.agent()]
                    .into_iter()
                    .chain(model)
                    .chain(open.effort())
                    .map(|name| text::one_line(name, 24) + " · ")
                    .collect();
                let mode = if open.is_gated() { open.mode().name() } else { "not gated" };
                // The branch comes before the model and the effort, but takes nothing from the agent's name.
                let spare = room.saturating_sub(names[0].width() + mode.width() + "() · ".width());
                let branch = tab.branch().and_then(|branch| short_branch(branch, spare));
                names.splice(..0, branch.map(|branch| format!("({branch}) · ")));
                while !names.is_empty() && names.concat().width() + mode.width() > room {
                    names.pop();
                }
                let is_unchecked = open.mode() == Mode::Full || !open.is_gated();
                Line::from(vec![muted(names.concat()), mode_span(mode, is_unchecked)])
            }
            None if let Some((on_box, _)) = tab.remote().and_then(TabName::parts) => {
                let there = self.workspace.remote_tabs().find(|info| Some(&info.address) == tab.remote());
                match there.and_then(|info| Some((&info.agent, info.mode?))) {
                    Some((agent, mode)) => {
                        let room = room.saturating_sub(mode.name().len() + " · ".width());
                        let names = text::leading_parts(&format!("on {on_box} · {agent}"), room) + " · ";
                        Line::from(vec![muted(names), mode_span(mode.name(), mode == Mode::Full)])
                    }
                    None => muted(text::one_line(&format!("on {on_box}"), room)).into(),
                }
            }
            None => {
                let folder = text::from_home(tab.folder(), self.workspace.host().paths.user_home());
                let job =
                    self.workspace.pty(tab.id()).and_then(Pty::title).or(tab.conversation().map(|_| "shell"));
                let job = job.filter(|job| *job != tab.title()).map(|job| format!("{job} · "));
                muted(text::one_line(&(job.unwrap_or_default() + &folder), room.min(60))).into()
            }
        };
        details.push_span(muted(zoomed.into()));
        details
    }

    fn contents(&mut self, tab: &Tab, areas: &PaneAreas) {
        let Some(pane) = self.view.panes.get(&tab.id()) else { return };
        let has_keys = self.view.focus(self.workspace) == Some(tab.id()) && self.view.overlay.is_none();
        self.plan(tab, areas.plan);
        if let Some(conversation) = tab.conversation().filter(|_| !tab.is_terminal()) {
            self.conversation(tab, conversation, pane, areas, has_keys);
        }
        match &pane.copying {
            Some(copying) => self.copy_mode(copying, areas.text(), has_keys),
            None => self.terminal(tab, pane, areas, has_keys && !pane.card.focused),
        }
        if let Some(card) = self.view.card(Holder::Pane(tab.id()), self.workspace) {
            if tab.is_terminal() {
                self.cover(areas.card);
            }
            self.card(Holder::Pane(tab.id()), card, areas.card);
        }
    }

    fn copy_mode(&mut self, copying: &Copying, area: Rect, has_keys: bool) {
        let (selected, found) = (self.style(Role::Selected), self.style(Role::Attention).reversed());
        let cursor = copying.mode.draw(
            area,
            &mut self.frame.buffer,
            selected,
            copying.pattern.as_ref().map(|pattern| (pattern, found)),
        );
        if has_keys {
            self.frame.cursor = cursor.map(|at| (at, BLOCK_CURSOR));
        }
        // In the title row, so that it hides no text.
        let ((line, lines), above) = (copying.mode.progress(), Rect { y: area.y.saturating_sub(1), ..area });
        self.line_right(
            above,
            Span::styled(format!(" copy {line}/{lines} "), Style::reset().patch(selected)),
        );
    }

    fn terminal(&mut self, tab: &Tab, pane: &Pane, areas: &PaneAreas, has_keys: bool) {
        let Some((area, pty)) = areas.terminal.zip(self.workspace.pty(tab.id())) else { return };
        let terminal = pty.terminal();
        terminal.draw(pane.history, area, &mut self.frame.buffer);
        if !pane.history.is_live() {
            self.line_right(
                area,
                self.span(format!(" {} lines up ", terminal.lines_back(pane.history)), Role::Selected),
            );
            return;
        }
        if has_keys {
            self.frame.place_cursor(terminal, area);
        }
        self.frame.terminals.push(Clear {
            tab: tab.id(),
            area,
            revision: terminal.revision(),
            has_cursor: has_keys,
        });
    }

    fn plan(&mut self, tab: &Tab, mut area: Rect) {
        let (plan, theme) = (tab.plan(), &self.view.look.theme);
        let Some(current) = plan.current() else { return };
        self.target(area, Target::Command(Command::TogglePlan));
        let top = cut_top(&mut area, 1);
        let mut summary = Line::from(vec![
            self.span(" Plan", Role::Heading),
            self.span(format!(" {}/{} ", plan.done(), plan.steps().len()), Role::Muted),
        ]);
        if area.is_empty() {
            let room = usize::from(top.width).saturating_sub(summary.width() + 3);
            summary.extend([plan::mark(current, theme), text::one_line(&current.text, room).into()]);
            let room = usize::from(top.width).saturating_sub(summary.width() + 3);
            let note = current.note.as_ref().filter(|_| room >= SHORTEST_TITLE);
            summary
                .extend(note.map(|note| self.span(format!("  {}", text::one_line(note, room)), Role::Muted)));
        } else {
            let rows = plan::around_current(plan, plan_width(area), area.height.into(), theme);
            self.rows(Rect { x: area.x + 3, width: area.width.saturating_sub(3), ..area }, rows);
            let button = self.line_right(top, self.span("read all ", Role::Muted));
            self.target(button, Target::Command(Command::ReadPlan));
        }
        self.line(top, summary);
    }

    pub(super) fn dividers(&mut self, dividers: &[Divider]) {
        let style = self.style(Role::Border);
        let buffer = &mut self.frame.buffer;
        for line in dividers.iter().filter(|divider| divider.axis == Axis::Right).map(|divider| divider.line)
        {
            for at in line.intersection(buffer.area).positions() {
                let is_title = |x: Option<u16>| {
                    let beside = x.map(|x| ratatui::layout::Position::new(x, at.y));
                    beside.is_some_and(|beside| {
                        dividers.iter().any(|other| other.axis == Axis::Down && other.line.contains(beside))
                    })
                };
                let symbol = match (is_title(at.x.checked_sub(1)), is_title(Some(at.x + 1))) {
                    _ if at.y == line.y => "┬",
                    (true, true) => "┼",
                    (true, false) => "┤",
                    (false, true) => "├",
                    (false, false) => "│",
                };
                buffer[at].set_symbol(symbol).set_style(style);
            }
        }
    }
}
