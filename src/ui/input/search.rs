//! Searching the focused transcript, and going to what a search of all of them has found.

use termina::event::{KeyCode, KeyEvent};

use super::Handler;
use crate::api::{Hit, TabRequest};
use crate::config::Command;
use crate::ui::geometry::Geometry;
use crate::ui::transcript::{Search, Towards};

impl Handler<'_> {
    pub(super) fn begin_search(&mut self) {
        match self.focus().map(|tab| (tab.id(), tab.is_terminal())) {
            Some((tab, true)) => {
                if let Some(copying) = self.copying(tab) {
                    copying.ask(true);
                }
            }
            Some((tab, false)) => self.pane(tab).search = Some(Search::default()),
            None => {}
        }
    }

    pub(super) fn jump(&mut self, hit: Hit, words: &str) {
        let is_open = self.workspace.tabs().any(|tab| tab.address() == hit.address);
        let tab = hit.address.clone();
        let is_coming = match hit.closed && !is_open {
            true => self.request(TabRequest::Reopen { tab: Some(tab) }).is_some(),
            false => self.visit(tab),
        };
        self.view.sought = is_coming.then(|| (hit, words.into()));
    }

    fn search(&mut self) -> Option<&mut Search> {
        self.view.panes.get_mut(&self.view.focus(self.workspace)?)?.search.as_mut()
    }

    /// Says whether a search is open, and so took the key.
    pub(super) fn press_in_search(&mut self, event: KeyEvent, command: Option<Command>) -> bool {
        let Some(search) = self.search() else { return false };
        match (event.code, command) {
            (_, Some(Command::PageUp | Command::PageDown)) => return false,
            (KeyCode::Escape, _) | (_, Some(Command::Cancel)) => {
                if let Some(tab) = self.view.focus(self.workspace) {
                    self.pane(tab).search = None;
                }
            }
            (KeyCode::Enter | KeyCode::Up, _) | (_, Some(Command::Find)) => self.find(Towards::Older),
            (KeyCode::Down, _) => self.find(Towards::Newer),
            _ => {
                search.edit(|query| query.press(event));
                self.find(Towards::Older);
            }
        }
        true
    }

    pub(super) fn paste_in_search(&mut self, text: &str) -> bool {
        let Some(search) = self.search() else { return false };
        search.edit(|query| query.insert(text.lines().next().unwrap_or_default()));
        self.find(Towards::Older);
        true
    }

    fn find(&mut self, towards: Towards) {
        let Some(tab) = self.view.focus(self.workspace) else { return };
        let Some(areas) = Geometry::of(self.view, self.workspace).pane(tab).copied() else { return };
        let (pane, conversation) = (
            self.view.panes.entry(tab).or_default(),
            self.workspace.tab(tab).and_then(|tab| tab.conversation()),
        );
        if let Some((search, conversation)) = pane.search.as_mut().zip(conversation) {
            search.step(towards, &mut pane.reader, areas.page(conversation, &self.view.look));
        }
    }
}
