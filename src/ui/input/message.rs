//! The message box: typing, its menu, its history, and sending.

use std::time::Duration;

use termina::event::{KeyCode, KeyEvent};

use super::Handler;
use crate::api::{NewTab, RewindRequest, TabRequest, ViewRequest};
use crate::config::Command;
use crate::model::slash::{self, Slash};
use crate::model::{Sender, TabId};
use crate::ui::composer::Composer;
use crate::ui::{Wish, menus};
use crate::workspace::{Conversation, Tab};

/// A Ctrl+W this soon after a deletion is part of the same run, and closes nothing.
const RUN_OF_DELETIONS: Duration = Duration::from_secs(1);

impl Handler<'_> {
    pub(super) fn composer(&mut self) -> &mut Composer {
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
                self.pane(tab).card.focused = false;
                self.request(TabRequest::Draft { tab: tab.into(), text })
            }
            None => self.request(ViewRequest::Draft { text }),
        };
        Wish::Draw
    }

    pub(super) fn type_in_box(&mut self, event: KeyEvent) -> Wish {
        if event.code == KeyCode::Up && self.composer().is_empty() && self.take_back_queued() {
            return Wish::Draw;
        }
        if matches!(event.code, KeyCode::Up | KeyCode::Down) && self.recall(event.code) {
            return self.edit(|_| {});
        }
        self.edit(|composer| composer.press(event));
        self.open_menu();
        Wish::Draw
    }

    /// Moves the user's newest queued message back into the box. Says whether there was one.
    fn take_back_queued(&mut self) -> bool {
        let Some((tab, conversation)) = self.focused_conversation() else { return false };
        let Some(message) =
            conversation.queue().iter().rfind(|message| message.from == Sender::User).cloned()
        else {
            return false;
        };
        if self.request(TabRequest::Withdraw { tab: tab.into(), message: message.number }).is_some() {
            self.edit(|composer| *composer = Composer::holding(&message.text));
        }
        true
    }

    /// Steps through this tab's messages, then through those sent elsewhere.
    fn recall(&mut self, key: KeyCode) -> bool {
        let focus = self.view.focus(self.workspace);
        let conversation = focus.and_then(|id| self.workspace.tab(id)).and_then(Tab::conversation);
        let own = conversation.into_iter().flat_map(|open| open.transcript().users_words(0));
        let mut seen = std::collections::HashSet::new();
        let latest = self.workspace.history().take(1).filter(|text| text.starts_with(['!', '/']));
        let history = latest.chain(own).chain(self.workspace.history()).filter(|text| seen.insert(*text));
        match focus {
            Some(tab) => self.view.panes.entry(tab).or_default().composer.recall(key, history),
            None => self.view.page_box.recall(key, history),
        }
    }

    /// Opens, updates or closes the menu, to fit the word at the cursor.
    fn open_menu(&mut self) {
        let composer = self.composer();
        let word = composer.word_before_cursor();
        let is_command = word.starts_with('/') && word == composer.text();
        let focus = self.view.focus(self.workspace).and_then(|id| self.workspace.tab(id));
        let folder = focus.map_or(&*self.workspace.project(self.view.arrangement.front).folder, Tab::folder);
        if is_command {
            let offers =
                focus.and_then(Tab::conversation).and_then(|open| self.workspace.offers(open.agent()));
            self.view
                .completion
                .find_custom_commands(self.workspace.root_of(folder), &self.workspace.host().paths);
            self.view.completion.offer_commands(&word, offers);
            if let Some(tab) = focus.map(Tab::id).filter(|_| offers.is_none() && word == "/") {
                self.request(TabRequest::Wake { tab: tab.into() });
            }
        } else if word.starts_with('@') {
            self.view.completion.offer_files(&word, folder);
        } else {
            self.view.completion.close();
        }
    }

    /// Says whether the menu took the key.
    pub(super) fn press_on_menu(&mut self, event: KeyEvent, command: Option<Command>) -> bool {
        let chooses =
            (event.code == KeyCode::Tab && event.modifiers.is_empty()) || command == Some(Command::Send);
        if chooses {
            self.view.completion.catch_up();
        }
        match event.code {
            _ if !self.view.completion.is_open() => return false,
            _ if chooses => self.complete(self.view.completion.selected, command.is_some()),
            KeyCode::Up => self.view.completion.select_by(-1),
            KeyCode::Down => self.view.completion.select_by(1),
            KeyCode::Escape => self.view.completion.close(),
            _ => return false,
        }
        true
    }

    /// Puts a suggestion in the word's place. With `then_send`, a command runs, and so does a message that was complete.
    pub(super) fn complete(&mut self, at: usize, then_send: bool) {
        let menu = &self.view.completion;
        let Some((word, text)) =
            menu.word().map(str::to_owned).zip(menu.suggestions.get(at).map(|chosen| chosen.text.clone()))
        else {
            return;
        };
        let sends = then_send && (text.starts_with('/') || text == word);
        let ending = if sends || text.ends_with('/') { "" } else { " " };
        self.edit(|composer| composer.replace_before_cursor(&word, &(text + ending)));
        if sends { self.send(false) } else { self.open_menu() }
    }

    /// With `steer`, the message joins the running turn; an empty box then sends the newest queued one.
    pub(super) fn send(&mut self, steer: bool) {
        self.view.completion.close();
        if self.composer().is_empty() && steer {
            self.take_back_queued();
        }
        let text = self.composer().text().to_owned();
        // What was typed stays on the page, for when there is an agent to take it.
        if self.focus().is_none() && self.workspace.host().has_no_agent() && !text.starts_with(['!', '/']) {
            self.run_in_new_shell("v-code login && exit");
            return;
        }
        if text.trim().is_empty() {
            return;
        }
        // Sending can move the focus, so the box is emptied first and filled again if that fails.
        let mut typed = Composer::default();
        self.edit(|composer| std::mem::swap(composer, &mut typed));
        self.view.last_deletion = None;
        if !self.dispatch(text, typed.without_pastes(), steer) {
            self.edit(|composer| *composer = typed);
        }
    }

    fn dispatch(&mut self, text: String, typed: Option<String>, steer: bool) -> bool {
        let command = match slash::parse(&text) {
            Some((Slash::Doctor, _)) if self.focus().is_none() => {
                return self.run_in_new_shell("v-code doctor");
            }
            Some((Slash::Commander, _)) if self.view.arrangement.commander_open => return true,
            Some((Slash::Commander, _)) => {
                return self.run(Command::Commander) == Wish::Draw && self.view.arrangement.commander_open;
            }
            Some((Slash::Model, "")) => Some(Command::PickModel),
            Some((Slash::Effort, "")) => Some(Command::PickEffort),
            Some((Slash::Mode, "")) => Some(Command::PickMode),
            Some((Slash::Handoff, "")) => Some(Command::Handoff),
            Some((Slash::Terminals, "")) => Some(Command::Jobs),
            _ => None,
        };
        if let Some(line) = text
            .strip_prefix('!')
            .filter(|_| self.focus().is_none() && typed.as_ref().is_none_or(|typed| typed.starts_with('!')))
        {
            return self.run_in_new_shell(line);
        }
        let Some(tab) = self.focused_or_new_agent() else { return false };
        self.pane(tab).reader.follow_end();
        self.pane(tab).hit = None;
        match (command, slash::parse(&text)) {
            (Some(command), _) => return self.run(command) == Wish::Draw,
            (_, Some((Slash::Memory, ""))) => self.view.overlay = Some(menus::memory_menu(tab)),
            (_, Some((Slash::Rewind, number))) => {
                let (list, preview) = (RewindRequest::List { tab: tab.into() }, |to| {
                    RewindRequest::Preview { tab: tab.into(), to }
                });
                self.view.inquire(number.parse().map_or(list, preview).into(), self.workspace);
            }
            _ if self.answer_commander(tab, &text) => {}
            _ => return self.request(TabRequest::Send { tab: tab.into(), text, typed, steer }).is_some(),
        }
        true
    }

    fn run_in_new_shell(&mut self, line: &str) -> bool {
        self.open_tab(NewTab { shell: true, prompt: Some(line.into()), ..NewTab::default() }, None)
    }

    /// On an empty page, whatever needs a tab opens one.
    fn focused_or_new_agent(&mut self) -> Option<TabId> {
        if self.focus().is_none() {
            self.open_tab(NewTab::default(), None);
        }
        self.view.focus(self.workspace)
    }

    pub(super) fn open_editor(&mut self) {
        let text = self.composer().text().to_owned();
        let was_on_page = self.focus().is_none();
        let Some(tab) = self.focused_or_new_agent() else { return };
        if was_on_page {
            self.request(ViewRequest::Draft { text: String::new() });
            self.edit(|composer| *composer = Composer::holding(&text));
        }
        self.request(TabRequest::Edit { tab: tab.into() });
    }

    pub(super) fn cancel(&mut self) {
        if self.composer().is_empty() {
            self.stop();
        } else {
            self.edit(Composer::clear);
        }
    }

    pub(super) fn delete_or_close(&mut self) {
        if self.view.arrangement.commander_open {
            self.close_popup();
        } else if !self.composer().is_empty() {
            self.edit(Composer::delete_word);
        } else if self
            .view
            .last_deletion
            .replace(self.now)
            .is_none_or(|last| self.now - last >= RUN_OF_DELETIONS)
        {
            // This counts as a deletion too, so that the key held down does not go on to close the next tab.
            self.close_tab();
        }
    }

    pub(super) fn focused_conversation(&self) -> Option<(TabId, &Conversation)> {
        self.focus().and_then(|tab| Some((tab.id(), tab.conversation()?)))
    }
}
