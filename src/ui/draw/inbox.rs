//! The inbox: its list, and below that the card or the result in hand.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Canvas, sign};
use crate::api::InboxItem;
use crate::config::Role;
use crate::model::text;
use crate::ui::frame::Target;
use crate::ui::geometry::cut_top;
use crate::ui::inbox::Inbox;
use crate::ui::search::age;
use crate::ui::wrap::wrap_text;

/// Less of it would say nothing.
const SHORTEST_GIST: u16 = 8;

impl Canvas<'_> {
    pub(super) fn inbox(&mut self, inbox: &Inbox, body: Rect) {
        let theme = &self.view.look.theme;
        let mut areas = inbox.areas(body, theme);
        self.cover(body);
        let title = match (inbox.selected, inbox.items.len()) {
            (Some(at), count) => format!("Inbox {} of {count}", at + 1),
            (None, _) => "Inbox".into(),
        };
        self.boxed(body, &title, Role::Accent);
        for (row, trouble) in areas.troubles.rows().zip(&inbox.troubles) {
            self.line(
                row,
                self.span(text::one_line(&format!("✗ {trouble}"), row.width.into()), Role::Failure),
            );
        }
        let first = (inbox.selected.unwrap_or(0) + 1).saturating_sub(areas.list.height.into());
        for (row, (at, item)) in areas.list.rows().zip(inbox.items.iter().enumerate().skip(first)) {
            self.news(item, row);
            if Some(at) == inbox.selected {
                self.frame.buffer.set_style(row, Style::reset().patch(theme[Role::Selected]));
            }
            self.target(row, Target::News(at));
        }
        if let Some(card) = inbox.card() {
            return self.card(inbox.holder(), card, areas.detail);
        }
        let rule = cut_top(&mut areas.detail, u16::from(!inbox.items.is_empty()));
        self.line(rule, self.span("─".repeat(rule.width.into()), Role::Border));
        let remark = |words| wrap_text(words, theme[Role::Muted], areas.detail.width.into());
        let rows = match inbox.selected {
            Some(_) => inbox.rows(areas.detail.width, theme),
            None if inbox.items.is_empty() => remark("Nothing needs you, and nothing is unread."),
            None => remark("That one was settled elsewhere."),
        };
        if rows.len() > inbox.state.scrolled + usize::from(areas.detail.height) {
            self.line_right(Rect { y: body.bottom() - 1, ..rule }, self.span(" ↓ more ", Role::Accent));
        }
        self.rows(areas.detail, rows.into_iter().skip(inbox.state.scrolled));
    }

    fn news(&mut self, item: &InboxItem, mut row: Rect) {
        let is_elsewhere = item.box_name != self.workspace.host().box_name;
        let place = is_elsewhere.then_some(&item.box_name).into_iter().chain([&item.project]);
        let note: Vec<_> = place.filter(|name| !name.is_empty()).cloned().chain([age(item.since)]).collect();
        let note = text::leading_parts(&note.join(" · "), usize::from(row.width) / 2);
        row.width -= self.line_right(row, self.span(format!(" {note}"), Role::Muted)).width;
        let (sign, role) = sign(item.status);
        let title = text::one_line(&item.title, usize::from(row.width).saturating_sub(2));
        self.put(&mut row, Line::from(vec![self.span(sign, role), format!(" {title}  ").into()]), None);
        if row.width < SHORTEST_GIST {
            return;
        }
        let gist = match &item.card {
            Some(card) => text::one_line(&card.question.title, row.width.into()),
            None => text::plain_line(&item.summary, row.width.into()),
        };
        self.line(row, self.span(gist, Role::Muted));
    }
}
