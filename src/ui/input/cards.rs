//! Answering cards.

use ratatui::layout::Rect;
use termina::event::{KeyCode, KeyEvent};

use super::Handler;
use crate::api::{Decision, TabRequest};
use crate::config::Command;
use crate::model::{CardKind, Status, TabId};
use crate::ui::card::{CardState, Choice, Holder};
use crate::ui::geometry::{BOXED, Geometry};
use crate::ui::inbox::Inbox;
use crate::ui::overlay::{Overlay, Purpose};
use crate::workspace::Tab;

impl Handler<'_> {
    /// Says whether the card took the key. It gets none until Tab has moved to it from an empty box.
    pub(super) fn press_on_card(&mut self, event: KeyEvent, command: Option<Command>) -> bool {
        let Some(tab) = self.view.focus(self.workspace) else { return false };
        let holder = Holder::Pane(tab);
        let Some(card) = self.view.card(holder, self.workspace) else { return false };
        if !card.state.focused {
            let is_tab = event.code == KeyCode::Tab && event.modifiers.is_empty();
            // A solo view has no prefix to reach it with.
            let moves = is_tab
                && (self.view.is_solo() || (self.workspace.pty(tab).is_none() && self.composer().is_empty()));
            self.pane(tab).card.focused = moves;
            return moves;
        }
        let area = Geometry::of(self.view, self.workspace).pane(tab).map(|areas| areas.card);
        self.press_in_card(holder, area.unwrap_or_default(), event, command)
    }

    /// A key for a card that has the keys, and is drawn in `area`. Says whether it took it.
    pub(super) fn press_in_card(
        &mut self,
        holder: Holder,
        area: Rect,
        event: KeyEvent,
        command: Option<Command>,
    ) -> bool {
        let Some(card) = self.view.card(holder, self.workspace) else { return false };
        let area = area.inner(BOXED);
        let (choices, mut state) = (card.choices(area.width), card.state.clone());
        let shown = usize::from(card.detail_rows(area.as_size()));
        let rows_left = card.detail(area.width, &self.view.look.theme, state.scrolled + shown, shown).0.len();
        let chosen = choices[state.choice.min(choices.len() - 1)].0;
        if event.code == KeyCode::Enter
            || (event.code == KeyCode::Char(' ') && matches!(chosen, Choice::Option(_)))
        {
            self.answer(holder, state.card, chosen);
            return true;
        }
        match (event.code, command) {
            (KeyCode::Escape, _) => state.focused = false,
            (KeyCode::Right | KeyCode::Tab, None) => state.choice = (state.choice + 1) % choices.len(),
            (KeyCode::Left | KeyCode::BackTab, _) => {
                state.choice = (state.choice + choices.len() - 1) % choices.len()
            }
            (KeyCode::Down, _) if rows_left > 0 => state.scrolled += 1,
            (KeyCode::Up, _) if state.choice == 0 => state.scrolled = state.scrolled.saturating_sub(1),
            (KeyCode::Down, _) => state.choice = (state.choice + 1).min(choices.len() - 1),
            (KeyCode::Up, _) => state.choice -= 1,
            (_, Some(Command::PageDown)) => state.scrolled += rows_left,
            (_, Some(Command::PageUp)) => state.scrolled = state.scrolled.saturating_sub(shown),
            _ => return false,
        }
        self.set_card(holder, state);
        true
    }

    pub(super) fn answer(&mut self, holder: Holder, id: u64, choice: Choice) {
        let Some(card) = self.view.card(holder, self.workspace).filter(|card| card.state.card == id) else {
            return;
        };
        let ask = |title, purpose| Some(Overlay::question(title, "", purpose));
        match (choice, card.query()) {
            (Choice::Once, _) => self.decide(holder, id, Decision::Once),
            (Choice::Always, _) => self.decide(holder, id, Decision::Always),
            (Choice::Edits, _) => self.decide(holder, id, Decision::Edits),
            (Choice::Deny, _) if card.question.kind == CardKind::Trust => {
                self.decide(holder, id, Decision::Deny { reason: None })
            }
            (Choice::Deny, _) => {
                let title = match card.is_plan() {
                    true => "Keep planning: say what to change",
                    false => "Deny: tell the agent why (optional)",
                };
                self.view.overlay = ask(title, Purpose::Deny { holder, card: id })
            }
            (Choice::OwnWords, _) => {
                self.view.overlay = ask("Your answer", Purpose::Answer { holder, card: id })
            }
            (Choice::Ticked, _) => self.answer_query(holder, id, None),
            (Choice::Option(at), Some(query)) if !query.multiple => {
                self.answer_query(holder, id, Some(query.options[at].label.clone()))
            }
            (Choice::Option(at), Some(query)) => {
                let label = query.options[at].label.clone();
                let mut state = card.state.clone();
                if state.ticked.extract_if(.., |other| *other == label).count() == 0 {
                    state.ticked.push(label);
                }
                self.set_card(holder, state);
            }
            (Choice::Option(_), None) => {}
        }
    }

    /// Answers the present query with what is ticked and with `words`, and after the last answers the card.
    pub(super) fn answer_query(&mut self, holder: Holder, id: u64, words: Option<String>) {
        let Some(card) = self.view.card(holder, self.workspace).filter(|card| card.state.card == id) else {
            return;
        };
        let answer = card.state.ticked.iter().cloned().chain(words).collect();
        let answers = [card.state.answers.clone(), vec![answer]].concat();
        if answers.len() == card.question.queries.len() {
            self.decide(holder, id, Decision::Answer(answers));
        } else {
            self.set_card(
                holder,
                CardState { card: id, focused: card.state.focused, answers, ..CardState::default() },
            );
        }
    }

    pub(super) fn is_open(&self, holder: Holder, id: u64) -> bool {
        self.view.card(holder, self.workspace).is_some_and(|card| card.state.card == id)
    }

    fn set_card(&mut self, holder: Holder, state: CardState) {
        match (holder, &mut self.view.inbox) {
            (Holder::Pane(tab), _) => self.pane(tab).card = state,
            (Holder::Inbox(_), Some(inbox)) => inbox.state = state,
            (Holder::Inbox(_), None) => {}
        }
    }

    pub(super) fn decide(&mut self, holder: Holder, card: u64, decision: Decision) {
        let approve = |tab| TabRequest::Approve { tab, card: Some(card), decision };
        match holder {
            Holder::Pane(tab) => _ = self.request(approve(tab.into())),
            Holder::Inbox(_) => self.settle(approve),
        }
    }

    /// A card that has come since the last frame, or has taken another's place, is not one that the user saw.
    pub(super) fn was_drawn(&self, holder: Holder) -> bool {
        self.view
            .card(holder, self.workspace)
            .is_some_and(|card| self.frame.shows_card(holder, card.state.card))
    }

    /// The card of the focused tab, or else the only other one that is in plain sight.
    fn card_in_view(&mut self) -> Option<TabId> {
        let geometry = Geometry::of(self.view, self.workspace);
        let is_covered =
            |tab, area| geometry.popup.is_some_and(|popup| popup.tab != tab && popup.whole.intersects(area));
        let in_sight = geometry
            .all()
            .filter(|pane| self.was_drawn(Holder::Pane(pane.tab)) && !is_covered(pane.tab, pane.card));
        let tabs: Vec<_> = in_sight.map(|pane| pane.tab).collect();
        match (self.view.focus(self.workspace).filter(|focus| tabs.contains(focus)), &tabs[..]) {
            (Some(tab), _) | (None, &[tab]) => return Some(tab),
            (None, []) => self.view.notify("No card is in view."),
            (None, _) => self.view.notify("Several cards are in view; move to the pane that you mean."),
        }
        None
    }

    /// Moves the keys to the card in view. Another box's is drawn by that box, so ours is the one in the inbox.
    pub(super) fn move_to_card(&mut self) {
        if self.view.inbox.is_none()
            && let Some(portal) =
                self.focus().filter(|tab| tab.remote().is_some() && tab.status() == Status::NeedsYou)
        {
            self.view.inbox = Some(Inbox::open(Some(portal), self.workspace));
        }
        let holder = match self.view.inbox.as_ref().map(Inbox::holder) {
            Some(holder) => holder,
            None if let Some(tab) = self.card_in_view() => Holder::Pane(tab),
            None => return,
        };
        let Some(card) = self.view.card(holder, self.workspace) else { return };
        let state = CardState { focused: true, ..card.state.clone() };
        if let Holder::Pane(tab) = holder {
            self.show(Some(tab));
        }
        self.set_card(holder, state);
    }

    pub(super) fn allow_card_in_view(&mut self) {
        let holder = match &self.view.inbox {
            Some(inbox) => Some(inbox.holder()).filter(|holder| self.was_drawn(*holder)),
            None if self
                .focus()
                .is_some_and(|tab| tab.remote().is_some() && tab.status() == Status::NeedsYou) =>
            {
                return self.move_to_card();
            }
            None => self.card_in_view().map(Holder::Pane),
        };
        let Some(holder) = holder else { return };
        match self.view.card(holder, self.workspace) {
            Some(card) if card.query().is_none() && card.question.kind != CardKind::Trust => {
                self.decide(holder, card.state.card, Decision::Once)
            }
            _ => self.move_to_card(),
        }
    }

    /// A message to a Commander that has asked something is the answer. Says whether it was.
    pub(super) fn answer_commander(&mut self, tab: TabId, text: &str) -> bool {
        let holder = Holder::Pane(tab);
        let is_words = self.focus().is_some_and(Tab::is_commander) && !text.starts_with(['/', '!', '#']);
        let asked = self.view.card(holder, self.workspace).filter(|card| is_words && card.query().is_some());
        let Some(id) = asked.filter(|_| self.was_drawn(holder)).map(|card| card.state.card) else {
            return false;
        };
        self.answer_query(holder, id, Some(text.into()));
        true
    }
}
