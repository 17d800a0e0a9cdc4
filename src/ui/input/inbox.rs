//! Keys and clicks in the inbox, and going to the tabs that wait for the user.

use termina::event::{KeyCode, KeyEvent, Modifiers};

use super::Handler;
use crate::api::{TabName, TabRequest, ViewRequest};
use crate::config::Command;
use crate::model::Status;
use crate::ui::frame::Target;
use crate::ui::geometry::Geometry;
use crate::ui::inbox::Inbox;
use crate::ui::overlay::{Overlay, Purpose};
use crate::ui::{Wish, shows};

impl Handler<'_> {
    pub(super) fn toggle_inbox(&mut self) {
        if self.view.inbox.take().is_none() {
            self.view.inbox = Some(Inbox::open(None, self.workspace));
        }
    }

    pub(super) fn press_in_inbox(&mut self, event: KeyEvent, command: Option<Command>) -> Wish {
        let body = Geometry::of(self.view, self.workspace).body;
        let Some(inbox) = &mut self.view.inbox else { return Wish::Nothing };
        let theme = &self.view.look.theme;
        let (holder, area) = (inbox.holder(), inbox.areas(body, theme).detail);
        if inbox.state.focused {
            if self.was_drawn(holder) {
                self.press_in_card(holder, area, event, command);
            }
            return Wish::Draw;
        }
        let page = usize::from(area.height).saturating_sub(2).max(1);
        let held = inbox.in_hand().map(|item| (item.address.clone(), item.card.is_some()));
        let is_plain = !event.modifiers.intersects(Modifiers::CONTROL | Modifiers::ALT);
        match (is_plain.then_some(event.code), command, held) {
            (Some(KeyCode::Escape | KeyCode::Char('q')), ..) | (_, Some(Command::Cancel), _) => {
                self.view.inbox = None
            }
            (Some(KeyCode::Up | KeyCode::Char('k')), ..) => inbox.select_by(-1),
            (Some(KeyCode::Down | KeyCode::Char('j')), ..) => inbox.select_by(1),
            (Some(KeyCode::Enter), _, Some((tab, _))) => _ = self.visit(tab),
            (Some(KeyCode::Tab | KeyCode::Right), _, Some((_, true))) => self.move_to_card(),
            (Some(KeyCode::Char('y')), _, Some((_, true))) => self.allow_card_in_view(),
            (_, Some(Command::PageUp | Command::PageDown), Some((_, true))) => {
                _ = self.press_in_card(holder, area, event, command)
            }
            (Some(KeyCode::Char('d')), _, Some((_, false))) => self.settle(|tab| TabRequest::Seen { tab }),
            (Some(KeyCode::Char('r')), _, Some((tab, false))) => {
                self.view.overlay = Some(Overlay::question("Reply", "", Purpose::Reply(tab)))
            }
            (_, Some(Command::PageUp), _) => inbox.state.scrolled = inbox.state.scrolled.saturating_sub(page),
            (_, Some(Command::PageDown), _) => {
                let last_top = (inbox.rows(area.width, theme).len() + 1).saturating_sub(area.height.into());
                inbox.state.scrolled = (inbox.state.scrolled + page).min(last_top);
            }
            _ => {}
        }
        Wish::Draw
    }

    /// Says whether the inbox took the click. One beside it closes it, and goes on to what was hit.
    pub(super) fn click_in_inbox(&mut self, target: Option<Target>) -> bool {
        let Some(inbox) = &mut self.view.inbox else { return false };
        match target {
            Some(Target::News(at)) if inbox.selected != Some(at) => inbox.select(at),
            Some(Target::News(_)) => _ = self.press_in_inbox(KeyCode::Enter.into(), None),
            Some(Target::Choice { holder, card, choice }) => self.answer(holder, card, choice),
            Some(Target::Command(command)) => _ = self.run(command),
            Some(Target::Cover) => {}
            _ => {
                self.view.inbox = None;
                return false;
            }
        }
        true
    }

    /// Deals with the item in hand, by the request that `make` makes for its tab.
    pub(super) fn settle(&mut self, make: impl FnOnce(TabName) -> TabRequest) {
        let Some(inbox) = &mut self.view.inbox else { return };
        let Some(tab) = inbox.in_hand().map(|item| item.address.clone()) else { return };
        (inbox.is_settling, inbox.state.focused) = (true, false);
        self.view.inquire(make(tab).into(), self.workspace);
    }

    pub(super) fn reply(&mut self, tab: TabName, text: String) {
        if self.view.inbox.as_ref().and_then(|inbox| inbox.in_hand()).is_some_and(|item| item.address == tab)
        {
            self.settle(|tab| TabRequest::Seen { tab });
        }
        self.view.inquire(TabRequest::Send { tab, text, typed: None, steer: false }.into(), self.workspace);
    }

    /// Shows a tab of any box. Says whether it could.
    pub(super) fn visit(&mut self, tab: TabName) -> bool {
        let is_shown = !self.view.is_solo() && self.request(ViewRequest::Show { tab }).is_some();
        self.view.inbox.take_if(|_| is_shown);
        is_shown
    }

    /// Goes to the next open card in any project or box, or failing that to the next unread result.
    pub(super) fn show_next_in_need(&mut self) {
        let (items, here) = (self.workspace.inbox(), self.focus());
        let start = items
            .iter()
            .position(|item| here.is_some_and(|tab| shows(tab, &item.address, &item.project)))
            .map_or(0, |at| at + 1);
        let round = || items[start..].iter().chain(&items[..start]);
        match round().find(|item| item.status == Status::NeedsYou).or(round().next()) {
            Some(item) => _ = self.visit(item.address.clone()),
            None => self.view.notify("No tab needs you."),
        }
    }
}
