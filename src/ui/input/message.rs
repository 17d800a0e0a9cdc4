//! The message box, and the card above it.

use std::time::Duration;

use termina::event::{KeyCode, KeyEvent};

use super::Handler;
use crate::api::{Decision, NewTab, TabRequest, ViewRequest};
use crate::config::Command;
use crate::model::{Item, Sender, TabId};
use crate::ui::Wish;
use crate::ui::card::{self, CardFocus, Choice};
use crate::ui::composer::Composer;
use crate::ui::geometry::{BOXED, Geometry};
use crate::ui::overlay::{Overlay, Purpose};
use crate::workspace::Tab;

/// A Ctrl+W this soon after a deletion is part of the same run, and closes nothing.
const RUN_OF_DELETIONS: Duration = Duration::from_secs(1);

impl Handler<'_> {
    fn composer(&mut self) -> &mut Composer {
        match self.view.focus(self.workspace) {
            Some(tab) => &mut self.pane(tab).composer,
            None => &mut self.view.page_box,
        }
    }

    /// Changes the focused box, and keeps its draft.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Composer)) -> Wish {
        let focus = self.view.focus(self.workspace);
        let composer = self.composer();
        let before = composer.text().len();
        change(composer);
        let text = composer.text().to_owned();
        self.view.last_deletion = (text.len() < before).then_some(self.now);
        match focus {
            Some(tab) => {
                self.pane(tab).card = None;
                self.request(TabRequest::Draft { tab: tab.into(), text })
            }
            None => self.request(ViewRequest::Draft { text }),
        };
        Wish::Draw
    }

    pub(super) fn type_in_box(&mut self, event: KeyEvent) -> Wish {
        let recalled = self.view.focus(self.workspace).is_some_and(|id| {
            let items = self
                .workspace
                .tab(id)
                .and_then(Tab::conversation)
                .map(|conversation| conversation.transcript().items());
            let history = items.unwrap_or_default().iter().rev().filter_map(|item| match item {
                Item::Message { from: Sender::User, text } | Item::Unsent { from: Sender::User, text } => {
                    Some(text.as_str())
                }
                _ => None,
            });
            self.view.panes.entry(id).or_default().composer.recall(event.code, history)
        });
        self.edit(|composer| {
            if !recalled {
                composer.press(event);
            }
        })
    }

    pub(super) fn send(&mut self) {
        let text = self.composer().text().to_owned();
        if text.trim().is_empty() {
            return;
        }
        // Sending can move the focus, so the box is emptied first and filled again if that fails.
        self.edit(|composer| *composer = Composer::default());
        self.view.last_deletion = None;
        let sent = match self.view.focus(self.workspace) {
            Some(tab) => {
                self.pane(tab).reader.follow_end();
                self.request(TabRequest::Send { tab: tab.into(), text: text.clone(), steer: false }).is_some()
            }
            None => self.send_from_empty_page(&text),
        };
        if !sent {
            self.edit(|composer| *composer = Composer::holding(&text));
        }
    }

    fn send_from_empty_page(&mut self, text: &str) -> bool {
        if matches!(text.trim_end(), "/commander" | "/vcode") {
            return self.request(TabRequest::Commander {}).is_some();
        }
        let command = text.strip_prefix('!');
        let prompt = Some(command.unwrap_or(text).to_owned());
        self.open_tab(NewTab { shell: command.is_some(), prompt, ..NewTab::default() }, None)
    }

    pub(super) fn cancel(&mut self) {
        if self.composer().is_empty() {
            self.stop();
        } else {
            self.edit(Composer::clear);
        }
    }

    pub(super) fn delete_or_close(&mut self) {
        if !self.composer().is_empty() && !self.view.arrangement.commander_open {
            self.edit(Composer::delete_word);
        } else if self.view.arrangement.commander_open {
            self.close_popup();
        } else if self.view.last_deletion.is_some_and(|last| self.now - last < RUN_OF_DELETIONS) {
            self.view.last_deletion = Some(self.now);
        } else {
            // Held down, the key must not go on to close the next tab too.
            self.view.last_deletion = Some(self.now);
            self.close_tab();
        }
    }

    /// Says whether the card took the key. It gets none until Tab has moved to it from an empty box.
    pub(super) fn press_on_card(&mut self, event: KeyEvent, command: Option<Command>) -> bool {
        let Some(tab) = self.focus().map(Tab::id) else { return false };
        let Some((card, question)) =
            self.workspace.tab(tab).and_then(Tab::conversation).and_then(|open| open.card())
        else {
            return false;
        };
        let Some(mut focus) = self.view.panes.get(&tab).and_then(|pane| pane.card) else {
            let moves =
                event.code == KeyCode::Tab && event.modifiers.is_empty() && self.composer().is_empty();
            self.pane(tab).card = moves.then_some(CardFocus { card, choice: 0, scrolled: 0 });
            return moves;
        };
        let choices = card::choices(question);
        let area = Geometry::of(self.view, self.workspace)
            .pane(tab)
            .map(|areas| areas.card.inner(BOXED))
            .unwrap_or_default();
        let shown = usize::from(area.height).saturating_sub(if card::choices_fit(question, area.width) {
            1
        } else {
            choices.len()
        });
        let rows_left =
            card::detail(question, area.width, &self.workspace.config().theme, focus.scrolled + shown, shown)
                .0
                .len();
        match (event.code, command) {
            (KeyCode::Enter, _) => self.answer(tab, card, choices[focus.choice.min(choices.len() - 1)].0),
            (KeyCode::Escape, _) => {
                self.pane(tab).card = None;
                return true;
            }
            (KeyCode::Right | KeyCode::Tab, None) => focus.choice = (focus.choice + 1) % choices.len(),
            (KeyCode::Left | KeyCode::BackTab, _) => {
                focus.choice = (focus.choice + choices.len() - 1) % choices.len()
            }
            (KeyCode::Down, _) if rows_left > 0 => focus.scrolled += 1,
            (KeyCode::Up, _) if focus.choice == 0 => focus.scrolled = focus.scrolled.saturating_sub(1),
            (KeyCode::Down, _) => focus.choice = (focus.choice + 1).min(choices.len() - 1),
            (KeyCode::Up, _) => focus.choice -= 1,
            (_, Some(Command::PageDown)) => focus.scrolled += rows_left,
            (_, Some(Command::PageUp)) => focus.scrolled = focus.scrolled.saturating_sub(shown),
            _ => return false,
        }
        self.pane(tab).card = Some(focus);
        true
    }

    pub(super) fn answer(&mut self, tab: TabId, card: u64, choice: Choice) {
        let decision = match choice {
            Choice::Once => Decision::Once,
            Choice::Always => Decision::Always,
            Choice::Deny => {
                let title = "Deny: tell the agent why, or just press Enter";
                self.view.overlay = Some(Overlay::question(title, "", Purpose::Deny { tab, card }));
                return;
            }
        };
        self.request(TabRequest::Approve { tab: tab.into(), card: Some(card), decision });
    }

    /// Allows the card of the focused tab, or else the only other one that is in plain sight.
    pub(super) fn allow_card_in_view(&mut self) {
        let geometry = Geometry::of(self.view, self.workspace);
        let is_covered =
            |tab, area| geometry.popup.is_some_and(|popup| popup.tab != tab && popup.whole.intersects(area));
        let in_sight =
            geometry.all().filter(|pane| !pane.card.is_empty() && !is_covered(pane.tab, pane.card));
        let cards: Vec<_> = in_sight
            .filter_map(|pane| Some((pane.tab, self.workspace.tab(pane.tab)?.conversation()?.card()?.0)))
            .collect();
        let focused = cards.iter().find(|(tab, _)| Some(*tab) == self.view.focus(self.workspace));
        match (focused, &cards[..]) {
            (Some(&(tab, card)), _) | (None, &[(tab, card)]) => self.answer(tab, card, Choice::Once),
            (None, []) => self.view.notify("No card is in view."),
            (None, _) => self.view.notify("Several cards are in view; move to the pane that you mean."),
        }
    }
}
