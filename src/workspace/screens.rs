//! What passes between clients and the tabs' terminals with no request: keys, sizes and output.

use ratatui::layout::Size;

use super::{Pty, Tab, Workspace};
use crate::agents::Sign;
use crate::keeper::ChildId;
use crate::model::TabId;

impl Workspace {
    /// The tab's shell, its running `!` line, or its agent's own interface.
    pub fn pty(&self, tab: TabId) -> Option<&Pty> {
        self.terminals.get(self.tabs.get(tab)?.shown_terminal()?)
    }

    /// Keystrokes go straight to the program: they are no request, and nothing records them.
    pub fn type_into(&mut self, id: TabId, bytes: &[u8]) {
        let Some(tab) = self.tabs.get(id) else { return };
        if let Some(pty) = tab.shown_terminal().and_then(|child| self.terminals.get_mut(child)) {
            pty.write(bytes);
        }
        if tab.users_terminals().all(|child| Some(child) != tab.shown_terminal()) {
            self.inform(id, |conversation| conversation.notice(Sign::Typed(bytes)));
            self.release_callers();
        }
    }

    /// The text and background colours to tell programs that ask.
    pub fn set_colours(&mut self, colours: [[u8; 3]; 2]) {
        self.terminals.set_colours(colours);
    }

    pub fn resize_terminal(&mut self, tab: TabId, size: Size) {
        if self
            .tabs
            .get(tab)
            .and_then(Tab::shown_terminal)
            .is_some_and(|child| self.terminals.resize(child, size))
        {
            self.changes.terminals.insert(tab);
        }
    }

    pub fn read_terminal(&mut self, child: ChildId) {
        if let Some(id) = self.terminals.read(child) {
            self.note_output(id, child);
        }
    }

    /// Takes the last output of a program that has exited.
    pub(super) fn drain_terminal(&mut self, id: TabId, child: ChildId) {
        self.terminals.drain(child);
        self.note_copy(id, child);
    }

    fn note_copy(&mut self, id: TabId, child: ChildId) {
        if let Some(text) = self.terminals.get_mut(child).and_then(Pty::take_copy) {
            self.changes.copied = Some((id, text));
        }
    }

    pub(super) fn note_output(&mut self, id: TabId, child: ChildId) {
        self.note_copy(id, child);
        let Some(pty) = self.terminals.get_mut(child) else { return };
        let (bell, notification) = (pty.take_bell(), pty.take_notification());
        self.changes.terminals.insert(id);
        self.changes.bell |= bell;
        if let Some(sign) = notification.as_deref().map(Sign::Notification).or(bell.then_some(Sign::Bell))
            && self.tabs.get(id).is_some_and(|tab| tab.users_terminals().all(|own| own != child))
        {
            self.inform(id, |conversation| conversation.notice(sign));
            self.release_callers();
        }
    }
}
