//! The top row: the mark, the project, its tabs, and who needs the user.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{Canvas, glyph};
use crate::config::{Command, Role};
use crate::model::{Meter, Offers, Status, text};
use crate::ui::frame::Target;
use crate::workspace::Tab;

/// Titles are cut to the first of these at which all tabs fit. Past the last, the strip scrolls.
const TITLE_WIDTHS: [usize; 4] = [28, 20, 14, 10];
const NEW_TAB: &str = " + ";
/// A number and a glyph, with their spaces.
const NARROWEST_LABEL: usize = 6;
const NEARLY_SPENT: u8 = 90;

impl Canvas<'_> {
    pub(super) fn strip(&mut self, mut room: Rect) {
        let (arrangement, workspace) = (&self.view.arrangement, self.workspace);
        if !arrangement.narrow {
            room.width -= self.line_right(room, self.meters()).width;
        }
        let needy = self.needy();
        if needy > 0 {
            let words = if arrangement.narrow {
                ""
            } else if needy == 1 {
                " needs you"
            } else {
                " need you"
            };
            let taken = self.line_right(room, self.span(format!(" ! {needy}{words} "), Role::Attention));
            self.target(taken, Target::Command(Command::NextNeedsYou));
            room.width -= taken.width;
        }
        self.put(&mut room, self.mark(), Some(Target::Command(Command::Commander)));
        let name = text::one_line(
            &workspace.project(arrangement.front).name,
            if arrangement.narrow { 8 } else { 24 },
        );
        let bar = self.span("│", Role::Border);
        self.put(
            &mut room,
            Line::from(vec![bar.clone(), format!(" {name} ▾ ").into(), bar]),
            Some(Target::Command(Command::PickProject)),
        );

        let tabs: Vec<_> =
            workspace.strip(arrangement.front).iter().filter_map(|id| workspace.tab(*id)).collect();
        let labels = |width| -> Vec<_> {
            tabs.iter().enumerate().map(|(at, tab)| self.label(at + 1, tab, width)).collect()
        };
        let width = |labels: &[Line<'_>]| labels.iter().map(Line::width).sum::<usize>();
        let space = usize::from(room.width).saturating_sub(NEW_TAB.len());
        let may_fit = tabs.len() * NARROWEST_LABEL <= room.width.into();
        let roomy =
            TITLE_WIDTHS.into_iter().filter(|_| may_fit).map(labels).find(|labels| width(labels) <= space);
        let narrowest = TITLE_WIDTHS[TITLE_WIDTHS.len() - 1];
        let mut labels = roomy.unwrap_or_else(|| labels(narrowest));
        let arrows = |start: usize, end: usize| {
            [self.hidden(&tabs[..start], [" ‹", ""]), self.hidden(&tabs[end..], ["", "›"])]
        };
        let excess =
            |start, end| (width(&labels[start..end]) + width(&arrows(start, end))).saturating_sub(space);

        // The tabs in sight grow outward from the focused one.
        let focus = tabs.iter().position(|tab| Some(tab.id()) == arrangement.focus()).unwrap_or(0);
        let (mut start, mut end) = (focus, (focus + 1).min(tabs.len()));
        loop {
            let before = (start, end);
            end += usize::from(end < tabs.len() && excess(start, end + 1) == 0);
            start -= usize::from(start > 0 && excess(start - 1, end) == 0);
            if (start, end) == before {
                break;
            }
        }
        let [left, right] = arrows(start, end);
        // Where even one tab is too wide, its title gives way to the arrows: the pane's heading repeats it.
        if let excess @ 1.. = excess(start, end) {
            let title = tabs[focus].title().width().min(narrowest);
            labels[focus] = self.label(focus + 1, tabs[focus], title.saturating_sub(excess));
        }
        self.put(&mut room, left, tabs[..start].last().map(|tab| Target::Tab(tab.id())));
        for (tab, label) in tabs.iter().zip(labels).take(end).skip(start) {
            self.put(&mut room, label, Some(Target::Tab(tab.id())));
        }
        self.put(&mut room, right, tabs.get(end).map(|tab| Target::Tab(tab.id())));
        self.put(&mut room, self.span(NEW_TAB, Role::Muted).into(), Some(Target::Command(Command::NewAgent)));
    }

    /// How many tabs of any box need the user. The Commander has its mark for that.
    fn needy(&self) -> usize {
        let here = self.workspace.tabs().filter(|tab| tab.remote().is_none() && !tab.is_commander());
        let elsewhere = self.workspace.remote_tabs().filter(|tab| !tab.project.is_empty());
        let statuses = here.map(Tab::status).chain(elsewhere.map(|tab| tab.status));
        statuses.filter(|status| *status == Status::NeedsYou).count()
    }

    /// How many tabs are out of sight on one side, and the most urgent status among them.
    fn hidden(&self, tabs: &[&Tab], [before, after]: [&str; 2]) -> Line<'static> {
        if tabs.is_empty() {
            return Line::default();
        }
        let urgent = [Status::NeedsYou, Status::Failed]
            .into_iter()
            .find_map(|status| tabs.iter().find(|tab| tab.status() == status));
        let mut line = Line::from(self.span(format!("{before}{}", tabs.len()), Role::Muted));
        line.extend(urgent.map(|tab| glyph(tab)).map(|(sign, role)| self.span(sign, role)));
        line.push_span(self.span(after, Role::Muted));
        line
    }

    /// Draws at the start of `room`, and takes that much from it.
    pub(super) fn put(&mut self, room: &mut Rect, line: Line<'_>, target: Option<Target>) {
        let taken = self.line(*room, line);
        if let Some(target) = target {
            self.target(taken, target);
        }
        (room.x, room.width) = (room.x + taken.width, room.width - taken.width);
    }

    /// The usage limits of the focused tab's agent.
    fn meters(&self) -> Line<'static> {
        let conversation =
            self.view.focus(self.workspace).and_then(|id| self.workspace.tab(id)?.conversation());
        let meters = conversation
            .and_then(|open| self.workspace.offers(open.agent()))
            .into_iter()
            .flat_map(Offers::current_meters);
        let meter = |Meter { window, percent, .. }: &Meter| match text::one_line(window, 8) {
            window if *percent >= NEARLY_SPENT => {
                self.span(format!(" ▲ {window} {percent}% "), Role::Attention)
            }
            window => self.span(format!(" {window} {percent}% "), Role::Muted),
        };
        meters.take(3).map(meter).collect()
    }

    fn mark(&self) -> Line<'static> {
        let arrangement = &self.view.arrangement;
        let pressed = if arrangement.commander_open { self.style(Role::Selected) } else { Style::new() };
        let name = if arrangement.narrow { " ◆ " } else { " ◆ VCode " };
        let mut mark = Line::from(Span::styled(name, self.style(Role::Accent).bold().patch(pressed)));
        let has_news =
            |tab: &&Tab| tab.is_unread() || matches!(tab.status(), Status::Working | Status::NeedsYou);
        if let Some((sign, role)) = self.workspace.commander().filter(has_news).map(glyph) {
            // Inside the highlight, as in the focused tab's label.
            let role = if arrangement.commander_open { Role::Selected } else { role };
            mark.push_span(self.span(format!("{sign} "), role));
        }
        mark
    }

    fn label(&self, number: usize, tab: &Tab, title_width: usize) -> Line<'static> {
        let (sign, role) = glyph(tab);
        let title = text::one_line(tab.title(), title_width);
        let is_unread = tab.is_unread();
        let mut label = Line::from(vec![
            self.span(format!(" {number} "), Role::Muted),
            self.span(sign, role),
            Span::styled(format!(" {title}"), if is_unread { Style::new().bold() } else { Style::new() }),
        ]);
        label.extend(is_unread.then(|| self.span("•", Role::Accent)));
        label.extend(
            tab.conversation()
                .filter(|open| !open.background().is_empty())
                .map(|_| self.span("&", Role::Working)),
        );
        label
            .extend(tab.conversation().filter(|open| open.is_asleep()).map(|_| self.span(" z", Role::Muted)));
        label.push_span(" ");
        if Some(tab.id()) == self.view.arrangement.focus() {
            label.spans.iter_mut().for_each(|span| span.style = self.style(Role::Selected));
        }
        label
    }
}
