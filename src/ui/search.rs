//! The search of all conversations, which follows what is typed.

use super::View;
use super::geometry::Geometry;
use super::overlay::{Body, Deed, Entry};
use super::transcript::Mark;
use crate::api::{Hit, SearchRequest};
use crate::model::text;
use crate::workspace::{Tab, Workspace};

const MOST_HITS: usize = 50;

impl View {
    /// One search runs at a time, so fast typing queues nothing.
    pub(super) fn follow_search(&mut self, workspace: &mut Workspace) {
        let overlay = self.overlay.as_ref().filter(|overlay| overlay.is_search());
        let typed = overlay.map_or("", |overlay| overlay.typed().trim()).to_owned();
        if typed == self.searched || self.awaits_hits() {
            return;
        }
        self.searched.clone_from(&typed);
        if typed.is_empty() {
            self.show_hits(Vec::new());
        } else {
            self.inquire(SearchRequest::Text { text: typed, most: MOST_HITS }.into(), workspace);
        }
    }

    /// The oldest item that it takes to show the hit that was chosen, if that is in this tab.
    pub(super) fn sought_need(&self, tab: &Tab) -> Option<usize> {
        self.sought.as_ref().filter(|(hit, _)| hit.address == tab.address())?.0.item.map(Mark::need)
    }

    /// Marks the hit that was chosen once its tab is shown, which takes a moment if that was closed.
    pub(super) fn follow_sought(&mut self, workspace: &Workspace) {
        let Some(tab) = self.focus(workspace).and_then(|id| workspace.tab(id)) else { return };
        let first = tab.conversation().map_or(0, |open| open.transcript().first());
        let is_held = self.sought_need(tab).is_none_or(|item| item >= first);
        let Some((hit, words)) = self.sought.take_if(|(hit, _)| is_held && hit.address == tab.address())
        else {
            return;
        };
        let areas = Geometry::of(self, workspace)
            .pane(tab.id())
            .copied()
            .filter(|areas| !areas.transcript.is_empty());
        match (hit.item, areas.zip(tab.conversation())) {
            (Some(item), Some((areas, conversation))) => {
                let pane = self.panes.entry(tab.id()).or_default();
                pane.hit = Mark::place(item, &words, &mut pane.reader, areas.page(conversation, &self.look));
            }
            (Some(_), None) => self.notify(format!("In this tab's transcript: {}", hit.excerpt)),
            (None, _) => self.notify(format!("That message has since been cleared: {}", hit.excerpt)),
        }
    }

    pub(super) fn show_hits(&mut self, hits: Vec<Hit>) {
        let row = |hit: Hit| {
            let closed = if hit.closed { "closed · " } else { "" };
            let note = format!("{closed}{} · {}", hit.project, age(hit.at));
            let excerpt = Some(format!("{}: {}", hit.who, hit.excerpt));
            Entry { excerpt, ..Entry::new(hit.title.clone(), note, Deed::Jump(hit)) }
        };
        let overlay = self.overlay.as_mut().filter(|overlay| overlay.is_search());
        if let Some(Body::List { entries, selected, .. }) = overlay.map(|overlay| &mut overlay.body) {
            (*entries, *selected) = (hits.into_iter().map(row).collect(), 0);
        }
    }
}

/// How long ago a moment was, in one unit.
pub fn age(moment: u64) -> String {
    match text::now().saturating_sub(moment) / 60 {
        0 => "now".into(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..2_880 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1_440),
    }
}
