//! Answering cards.

use termina::event::{KeyCode, KeyEvent};

use super::Handler;
use crate::api::{Decision, TabRequest};
use crate::config::Command;
use crate::model::{CardKind, TabId};
use crate::ui::card::{CardState, Choice};
use crate::ui::geometry::{BOXED, Geometry};
use crate::ui::overlay::{Overlay, Purpose};

impl Handler<'_> {
    /// Says whether the card took the key. It gets none until Tab has moved to it from an empty box.
    pub(super) fn press_on_card(&mut self, event: KeyEvent, command: Option<Command>) -> bool {
        let Some(tab) = self.view.focus(self.workspace) else { return false };
        let Some(card) = self.view.card(tab, self.workspace) else { return false };
        if !card.state.focused {
            let is_tab = event.code == KeyCode::Tab && event.modifiers.is_empty();
            let moves = is_tab && self.workspace.pty(tab).is_none() && self.composer().is_empty();
            self.pane(tab).card.focused = moves;
            return moves;
        }
        let (choices, mut state) = (card.choices(), card.state.clone());
        let area = Geometry::of(self.view, self.workspace)
            .pane(tab)
            .map(|areas| areas.card.inner(BOXED))
            .unwrap_or_default();
        let shown = usize::from(area.height).saturating_sub(card.choice_rows(area.width));
        let rows_left = card.detail(area.width, &self.view.look.theme, state.scrolled + shown, shown).0.len();
        let chosen = choices[state.choice.min(choices.len() - 1)].0;
        if event.code == KeyCode::Enter
            || (event.code == KeyCode::Char(' ') && matches!(chosen, Choice::Option(_)))
        {
            self.answer(tab, state.card, chosen);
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
        self.pane(tab).card = state;
        true
    }

    pub(super) fn answer(&mut self, tab: TabId, id: u64, choice: Choice) {
        let Some(card) = self.view.card(tab, self.workspace).filter(|card| card.state.card == id) else {
            return;
        };
        let ask = |title, purpose| Some(Overlay::question(title, "", purpose));
        match (choice, card.query()) {
            (Choice::Once, _) => self.decide(tab, id, Decision::Once),
            (Choice::Always, _) => self.decide(tab, id, Decision::Always),
            (Choice::Edits, _) => self.decide(tab, id, Decision::Edits),
            (Choice::Deny, _) if card.question.kind == CardKind::Trust => {
                self.decide(tab, id, Decision::Deny { reason: None })
            }
            (Choice::Deny, _) => {
                let title = match card.is_plan() {
                    true => "Keep planning: say what to change, or just press Enter",
                    false => "Deny: tell the agent why, or just press Enter",
                };
                self.view.overlay = ask(title, Purpose::Deny { tab, card: id })
            }
            (Choice::OwnWords, _) => {
                self.view.overlay = ask("Your answer", Purpose::Answer { tab, card: id })
            }
            (Choice::Ticked, _) => self.answer_query(tab, id, None),
            (Choice::Option(at), Some(query)) if !query.multiple => {
                self.answer_query(tab, id, Some(query.options[at].label.clone()))
            }
            (Choice::Option(at), Some(query)) => {
                let label = query.options[at].label.clone();
                let ticked = &mut self.pane(tab).card.ticked;
                if ticked.extract_if(.., |other| *other == label).count() == 0 {
                    ticked.push(label);
                }
            }
            (Choice::Option(_), None) => {}
        }
    }

    /// Answers the present query with what is ticked and with `words`, and after the last answers the card.
    pub(super) fn answer_query(&mut self, tab: TabId, id: u64, words: Option<String>) {
        let Some(card) = self.view.card(tab, self.workspace).filter(|card| card.state.card == id) else {
            return;
        };
        let answer = card.state.ticked.iter().cloned().chain(words).collect();
        let answers = [card.state.answers.clone(), vec![answer]].concat();
        if answers.len() == card.question.queries.len() {
            self.decide(tab, id, Decision::Answer(answers));
        } else {
            self.pane(tab).card =
                CardState { card: id, focused: card.state.focused, answers, ..CardState::default() };
        }
    }

    pub(super) fn is_open(&self, tab: TabId, id: u64) -> bool {
        self.view.card(tab, self.workspace).is_some_and(|card| card.state.card == id)
    }

    pub(super) fn decide(&mut self, tab: TabId, card: u64, decision: Decision) {
        self.request(TabRequest::Approve { tab: tab.into(), card: Some(card), decision });
    }

    /// The card of the focused tab, or else the only other one that is in plain sight.
    fn card_in_view(&mut self) -> Option<TabId> {
        let geometry = Geometry::of(self.view, self.workspace);
        let is_covered =
            |tab, area| geometry.popup.is_some_and(|popup| popup.tab != tab && popup.whole.intersects(area));
        // A card that has come since the last frame, or has taken another's place, is not one that the user saw.
        let was_drawn = |tab| {
            self.view
                .card(tab, self.workspace)
                .is_some_and(|card| self.frame.shows_card(tab, card.state.card))
        };
        let in_sight = geometry.all().filter(|pane| was_drawn(pane.tab) && !is_covered(pane.tab, pane.card));
        let tabs: Vec<_> = in_sight.map(|pane| pane.tab).collect();
        match (self.view.focus(self.workspace).filter(|focus| tabs.contains(focus)), &tabs[..]) {
            (Some(tab), _) | (None, &[tab]) => return Some(tab),
            (None, []) => self.view.notify("No card is in view."),
            (None, _) => self.view.notify("Several cards are in view; move to the pane that you mean."),
        }
        None
    }

    pub(super) fn move_to_card(&mut self) {
        if let Some(tab) = self.card_in_view() {
            self.show(Some(tab));
            self.pane(tab).card.focused = true;
        }
    }

    pub(super) fn allow_card_in_view(&mut self) {
        let Some(tab) = self.card_in_view() else { return };
        match self.view.card(tab, self.workspace) {
            Some(card) if card.query().is_none() && card.question.kind != CardKind::Trust => {
                self.decide(tab, card.state.card, Decision::Once)
            }
            _ => self.move_to_card(),
        }
    }
}
