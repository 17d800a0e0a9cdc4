//! What a view needs of transcripts beyond their ends, and going on once that has come from the store.

use super::geometry::Geometry;
use super::overlay::{Body, Overlay};
use super::transcript::Search;
use super::{Pane, View};
use crate::model::{TabId, Transcript, WINDOW};
use crate::workspace::{Tab, Workspace};

/// How many messages beyond the one that Up has recalled are kept ready.
const RECALL_AHEAD: usize = 3;

impl View {
    /// Each tab in sight that needs older items, with the oldest of them.
    pub fn needs(&self, workspace: &Workspace) -> Vec<(TabId, usize)> {
        let lists_all = self.overlay.as_ref().is_some_and(|overlay| overlay.is_partial);
        let need = |id: TabId| {
            let (tab, pane) = (workspace.tab(id)?, self.panes.get(&id)?);
            let transcript = tab.conversation()?.transcript();
            let needs_all = (lists_all && self.focus(workspace) == Some(id)) || pane.recalls_far(transcript);
            let needs = [
                pane.reader.need(transcript, self.size.height),
                pane.search.as_ref().and_then(Search::need),
                self.sought_need(tab),
                needs_all.then_some(0),
            ];
            Some((id, needs.into_iter().flatten().min()?))
        };
        self.visible(workspace).into_iter().filter_map(need).collect()
    }

    pub(super) fn follow_past(&mut self, workspace: &Workspace) {
        self.complete_menu(workspace);
        if !self.panes.values().any(Pane::is_behind) {
            return;
        }
        for areas in Geometry::of(self, workspace).all() {
            let conversation = workspace.tab(areas.tab).and_then(Tab::conversation);
            if let Some((pane, conversation)) = self.panes.get_mut(&areas.tab).zip(conversation) {
                let page = areas.page(conversation, &self.look);
                pane.reader.catch_up(page);
                pane.search.iter_mut().for_each(|search| search.catch_up(&mut pane.reader, page));
            }
        }
    }

    /// Older entries go below the others, so what was typed and chosen meanwhile stands.
    fn complete_menu(&mut self, workspace: &Workspace) {
        let partial = self.overlay.as_ref().filter(|overlay| overlay.is_partial);
        let again = partial.and_then(|overlay| self.menu(overlay.opened_by?, workspace));
        if let Some(Overlay { title, body: Body::List { entries: all, .. }, is_partial: false, .. }) = again
            && let Some(overlay) = &mut self.overlay
            && let Body::List { entries, .. } = &mut overlay.body
        {
            (*entries, overlay.title, overlay.is_partial) = (all, title, false);
        }
    }
}

impl Pane {
    fn is_behind(&self) -> bool {
        self.reader.is_behind() || self.search.as_ref().is_some_and(Search::is_behind)
    }

    /// Whether Up is about to run out of the messages that are always held.
    fn recalls_far(&self, transcript: &Transcript) -> bool {
        self.composer.recalled().is_some_and(|back| {
            let recent = transcript.users_words(transcript.end().saturating_sub(WINDOW));
            recent.collect::<std::collections::HashSet<_>>().len() <= back + RECALL_AHEAD
        })
    }
}
