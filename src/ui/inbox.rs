//! The inbox: every open card and unread result, and the one of them that is in hand.

use ratatui::layout::{Margin, Rect};

use super::card::{Card, CardState, Holder};
use super::wrap::Row;
use super::{markdown, shows};
use crate::api::{BoxInfo, InboxItem, TabName};
use crate::config::Theme;
use crate::workspace::{Tab, Workspace};

#[derive(Default)]
pub struct Inbox {
    pub items: Vec<InboxItem>,
    /// A line for each box that cannot be heard from.
    pub troubles: Vec<String>,
    /// `None` after what was in hand has been settled elsewhere: a key meant for it must reach no other.
    pub selected: Option<usize>,
    /// The user has dealt with what is in hand, so the next takes its place when it goes.
    pub is_settling: bool,
    pub state: CardState,
    /// How many things have been in hand.
    serial: u64,
}

pub struct InboxAreas {
    pub troubles: Rect,
    pub list: Rect,
    pub detail: Rect,
}

fn identity(item: &InboxItem) -> (&TabName, Option<u64>) {
    (&item.address, item.card.as_ref().map(|card| card.id))
}

fn trouble(linked: BoxInfo) -> String {
    match linked.trouble {
        Some(trouble) => format!("{} is down: {trouble}", linked.name),
        None => format!("{} is not connected yet", linked.name),
    }
}

impl Inbox {
    /// With this tab's item in hand, or else the oldest.
    pub fn open(tab: Option<&Tab>, workspace: &Workspace) -> Self {
        let mut inbox = Self::default();
        inbox.follow(workspace);
        let is_its = |item: &InboxItem| tab.is_some_and(|tab| shows(tab, &item.address, &item.project));
        inbox.select(inbox.items.iter().position(is_its).unwrap_or(0));
        inbox
    }

    pub fn in_hand(&self) -> Option<&InboxItem> {
        self.items.get(self.selected?)
    }

    pub fn holder(&self) -> Holder {
        Holder::Inbox(self.serial)
    }

    pub fn card(&self) -> Option<Card<'_>> {
        Some(Card { question: &self.in_hand()?.card.as_ref()?.question, state: &self.state })
    }

    /// The result in hand.
    pub fn rows(&self, width: u16, theme: &Theme) -> Vec<Row> {
        let summary = self.in_hand().map_or("", |item| &item.summary);
        markdown::render(summary, width.into(), theme)
    }

    pub fn select_by(&mut self, step: isize) {
        let at = self.selected.map_or(0, |at| at.saturating_add_signed(step));
        self.select(at);
    }

    /// Takes up the item at this place, or else the last.
    pub fn select(&mut self, at: usize) {
        let at = self.items.len().checked_sub(1).map(|last| at.min(last));
        if at != self.selected {
            self.take_up(at);
        }
    }

    fn take_up(&mut self, selected: Option<usize>) {
        (self.selected, self.is_settling) = (selected, false);
        let card = self.in_hand().and_then(|item| identity(item).1);
        self.state = CardState { card: card.unwrap_or(0), ..CardState::default() };
        self.serial += 1;
    }

    pub fn follow(&mut self, workspace: &Workspace) {
        self.troubles = workspace.boxes().into_iter().filter(|linked| !linked.is_up).map(trouble).collect();
        let before = std::mem::replace(&mut self.items, workspace.inbox());
        let held = self.selected.and_then(|at| before.get(at)).map(identity);
        match self.items.iter().position(|item| Some(identity(item)) == held) {
            Some(at) => self.selected = Some(at),
            None if self.is_settling || before.is_empty() => {
                let last = self.items.len().checked_sub(1);
                self.take_up(last.map(|last| last.min(self.selected.unwrap_or(0))));
            }
            None if held.is_some() => self.take_up(None),
            None => {}
        }
    }

    pub fn areas(&self, body: Rect, theme: &Theme) -> InboxAreas {
        let mut detail = body.inner(Margin::new(2, 1));
        let mut cut = |rows: usize, share: u16| {
            let height = rows.min((detail.height / share).max(1).into()) as u16;
            super::geometry::cut_top(&mut detail, height)
        };
        let (troubles, list) = (cut(self.troubles.len(), 5), cut(self.items.len(), 3));
        if let Some(card) = self.card() {
            detail.height = card.height(detail.width, detail.height, theme, true);
        }
        InboxAreas { troubles, list, detail }
    }
}
