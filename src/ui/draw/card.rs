//! A card, and the menu of the message box, which both sit just above that box.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::Canvas;
use crate::config::{Command, Role, Scope};
use crate::model::{CardKind, text};
use crate::ui::card::{Card, Holder};
use crate::ui::frame::Target;
use crate::ui::geometry::cut_top;

const TALLEST_MENU: u16 = 8;

impl Canvas<'_> {
    pub(super) fn card(&mut self, holder: Holder, card: Card<'_>, area: Rect) {
        let inside = self.boxed(area, &card.title(), Role::Attention);
        let (state, choice_rows, mut room) = (card.state, card.choice_rows(inside.width), inside);
        let detail = cut_top(&mut room, card.detail_rows(inside.as_size()));
        let (rows, has_more) =
            card.detail(inside.width, &self.view.look.theme, state.scrolled, detail.height.into());
        self.rows(detail, rows);
        if usize::from(room.height) > choice_rows {
            self.rule(cut_top(&mut room, 1));
        }
        let choices = card.choices(inside.width).into_iter();
        let buttons =
            choices.map(|(choice, label)| (label, Target::Choice { holder, card: state.card, choice }));
        self.buttons(room, buttons.collect(), state.focused.then_some(state.choice), choice_rows > 1);

        // A window has the keys, and the last row tells of those.
        if self.view.overlay.is_some() {
            return;
        }
        let key = |command| self.key(Scope::Prefixed, command);
        let is_box_free = |tab| {
            let conversation = self.workspace.tab(tab).and_then(|tab| tab.conversation());
            self.view.focus(self.workspace) == Some(tab)
                && self.workspace.pty(tab).is_none()
                && conversation.is_some_and(|open| open.draft().is_empty())
        };
        let (way_in, allow) = match holder {
            Holder::Inbox(_) => (Some("Tab".into()), Some("y".into())),
            Holder::Pane(tab) if is_box_free(tab) || self.view.is_solo() => {
                (Some("Tab".into()), key(Command::Allow))
            }
            Holder::Pane(_) => (key(Command::Answer), key(Command::Allow)),
        };
        let way_in = way_in.unwrap_or_default();
        let (verb, is_trust) =
            (if card.is_plan() { "approves" } else { "allows" }, card.question.kind == CardKind::Trust);
        let allow =
            allow.filter(|_| card.query().is_none() && !is_trust).map(|key| format!(" · {key} {verb}"));
        let bottom = area.inner(Margin::new(2, 0)).rows().next_back().unwrap_or_default();
        let advice = match (state.focused, has_more) {
            (false, true) => format!(" more below · {way_in} to read on "),
            (false, false) => format!(" {way_in} to answer{} ", allow.unwrap_or_default()),
            (true, true) => " ↓ more below ".into(),
            (true, false) if card.query().is_some_and(|query| query.multiple) => {
                " Space ticks · Done answers ".into()
            }
            (true, false) => " Enter chooses ".into(),
        };
        // What does not fit loses its first part, rather than half a word.
        let is_cut = advice.width() > usize::from(bottom.width);
        let advice = advice.split_once('·').filter(|_| is_cut).map_or(&*advice, |(_, last)| last);
        self.line_right(bottom, self.span(advice, Role::Attention));
    }

    /// The suggestions for the box at `entry`, above it where `bounds` has more room there.
    pub(super) fn suggestions(&mut self, entry: Rect, bounds: Rect) {
        let menu = &self.view.completion;
        if !menu.is_open() {
            return;
        }
        let (above, below) =
            (entry.y.saturating_sub(bounds.y), bounds.bottom().saturating_sub(entry.bottom()));
        let height = (menu.suggestions.len().min(TALLEST_MENU.into()) as u16 + 2).min(above.max(below));
        let area =
            Rect { y: if above >= below { entry.y - height } else { entry.bottom() }, height, ..entry };
        self.cover(area);
        let inside = self.boxed(area, "", Role::Border);
        let first = (menu.selected + 1).saturating_sub(inside.height.into());
        let last = first + usize::from(inside.height);
        let mut borders = area.inner(Margin::new(2, 0)).rows();
        self.more(borders.next().unwrap_or_default(), '↑', first);
        self.more(borders.next_back().unwrap_or_default(), '↓', menu.suggestions.len().saturating_sub(last));
        for (row, (at, suggestion)) in inside.rows().zip(menu.suggestions.iter().enumerate().skip(first)) {
            let width = usize::from(row.width);
            let name = Span::raw(format!("{:<12}  ", text::one_line(&suggestion.text, width)));
            let note =
                self.span(text::one_line(&suggestion.note, width.saturating_sub(name.width())), Role::Muted);
            self.line(row, vec![name, note]);
            if at == menu.selected {
                self.frame.buffer.set_style(row, Style::reset().patch(self.view.look.theme[Role::Selected]));
            }
            self.target(row, Target::Suggestion(at));
        }
    }
}
