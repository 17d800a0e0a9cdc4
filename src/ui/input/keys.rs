//! Who gets a key: an open window, the keymap, a program, a card or the message box.

use std::time::Duration;

use termina::event::{KeyCode, KeyEvent};

use super::Handler;
use crate::config::{Command, Key, Scope};
use crate::model::TabId;
use crate::term::{Scroll, Terminal};
use crate::ui::{Chord, Popup, Wish};

/// How long after a resize its keys work with no prefix.
const REPEAT: Duration = Duration::from_millis(600);
/// How long after the popup closes the keys that closed it are ignored.
const AFTER_POPUP: Duration = Duration::from_millis(500);

impl Handler<'_> {
    pub(super) fn press(&mut self, event: KeyEvent) -> Wish {
        if self.abandon_selection() {
            return self.press(event).max(Wish::Draw);
        }
        if let Some(command) = self.view.passed_on(event.code) {
            self.view.overlay = None;
            return self.run(command);
        }
        let (keymap, key) = (&self.workspace.config().keymap, Key::from(event));
        let bound = |scope| keymap.command(scope, key).filter(|_| self.view.has_keys_of(scope));
        let [prefixed, in_transcript, in_terminal, anywhere] =
            [Scope::Prefixed, Scope::Transcript, Scope::Terminal, Scope::Global].map(bound);
        let is_prefix = keymap.prefix() == Some(key) && self.view.has_keys_of(Scope::Prefixed);
        match std::mem::replace(&mut self.view.chord, Chord::None) {
            Chord::Prefixed(_) | Chord::Hesitating if is_prefix => {
                return self.deliver(event).max(Wish::Draw);
            }
            Chord::Prefixed(_) | Chord::Hesitating => {
                return match prefixed {
                    Some(command) => {
                        self.view.overlay = None;
                        self.run(command)
                    }
                    None => Wish::Draw,
                };
            }
            Chord::Resizing(last) if self.now - last < REPEAT => {
                if let Some(command @ Command::Resize(_)) = prefixed {
                    return self.run(command);
                }
            }
            Chord::Resizing(_) | Chord::None => {}
        }
        if is_prefix {
            self.view.chord = Chord::Prefixed(self.now);
            return Wish::Draw;
        }
        if event.code == KeyCode::Tab && self.view.complete_folder(self.workspace) {
            return Wish::Draw;
        }
        if let Some(overlay) = &mut self.view.overlay {
            let verdict = overlay.press(event);
            return self.conclude(verdict);
        }
        if self.view.inbox.is_some() && anywhere.is_none() {
            return self.press_in_inbox(event, in_transcript);
        }
        if anywhere.is_none() && self.press_in_copy_mode(event) {
            return Wish::Draw;
        }
        if matches!(in_transcript, Some(Command::Stop | Command::DeleteOrClose))
            && matches!(self.view.popup, Popup::Closed(closed) if self.now - closed < AFTER_POPUP)
        {
            // A key that is held down stays harmless for as long as it repeats.
            self.view.popup = Popup::Closed(self.now);
            return Wish::Nothing;
        }
        let focus = self.focus();
        let terminal = focus.and_then(|tab| self.workspace.pty(tab.id())).map(|pty| pty.terminal());
        let command = match terminal {
            None => in_transcript,
            // Escape stops a `!` line as it does a turn, unless a full-screen program is using it.
            Some(terminal) if terminal.is_full_screen() => None,
            Some(_) if focus.is_some_and(|tab| tab.running_line().is_some()) => in_transcript
                .filter(|command| matches!(command, Command::Stop | Command::PageUp | Command::PageDown)),
            Some(_) => in_terminal,
        };
        let command = anywhere.or(command);
        let in_box = terminal.is_none();
        if (in_box && (self.press_in_search(event, command) || self.press_on_menu(event, command)))
            || self.press_on_card(event, command)
        {
            return Wish::Draw;
        }
        match command {
            Some(command) => self.run(command),
            None => self.deliver(event),
        }
    }

    fn focused_terminal(&self) -> Option<TabId> {
        self.view.focus(self.workspace).filter(|tab| self.workspace.pty(*tab).is_some())
    }

    /// Hands a key that is no command to the program or the message box.
    fn deliver(&mut self, event: KeyEvent) -> Wish {
        match self.focused_terminal() {
            Some(tab) if !self.pane(tab).history.is_live() && self.press_in_history(tab, event) => Wish::Draw,
            Some(tab) => self.type_live(tab, |terminal| terminal.encode_key(event)),
            None => self.type_in_box(event),
        }
    }

    /// The keys that tmux's copy mode has taught people. Any other goes back to the live screen.
    fn press_in_history(&mut self, tab: TabId, event: KeyEvent) -> bool {
        match event.code {
            KeyCode::Up => self.scroll(tab, -1),
            KeyCode::Down => self.scroll(tab, 1),
            KeyCode::Char(sign @ ('/' | '?')) => {
                if let Some(copying) = self.copying(tab) {
                    copying.ask(sign == '?');
                }
            }
            KeyCode::Home => self.scroll(tab, isize::MIN / 2),
            KeyCode::Escape | KeyCode::End | KeyCode::Char('q') => self.pane(tab).history = Scroll::default(),
            _ => return false,
        }
        true
    }

    fn type_live(&mut self, tab: TabId, encode: impl FnOnce(&Terminal) -> Vec<u8>) -> Wish {
        self.type_into(tab, encode);
        if std::mem::take(&mut self.pane(tab).card.focused) {
            return Wish::Draw;
        }
        if std::mem::take(&mut self.pane(tab).history).is_live() { Wish::Nothing } else { Wish::Draw }
    }

    pub(super) fn paste(&mut self, text: &str) -> Wish {
        self.view.chord = Chord::None;
        if let Some(overlay) = &mut self.view.overlay {
            overlay.paste(text);
            return Wish::Draw;
        }
        if self.view.inbox.is_some() {
            return Wish::Nothing;
        }
        if let Some(copying) =
            self.view.focus(self.workspace).and_then(|tab| self.view.panes.get_mut(&tab)?.copying.as_mut())
        {
            copying.paste(text);
            return Wish::Draw;
        }
        match self.focused_terminal() {
            Some(tab) => self.type_live(tab, |terminal| terminal.encode_paste(text)),
            None if self.paste_in_search(text) => Wish::Draw,
            None => {
                self.view.completion.close();
                self.edit(|composer| composer.paste(text))
            }
        }
    }
}
