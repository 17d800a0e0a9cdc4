//! Keeping a view and the workspace in step.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::card::CardState;
use super::dialog::Subject;
use super::geometry::{self, Geometry};
use super::{Popup, View, overlay};
use crate::api::{TabRequest, ViewRequest};
use crate::model::{Project, TabId};
use crate::workspace::{Tab, Workspace};

impl View {
    /// Catches up with the workspace: tabs that came and went, drafts from other clients, cards that are gone.
    pub fn follow(&mut self, workspace: &mut Workspace) {
        if self.strips != *workspace.strips() || self.strips.is_empty() {
            self.arrangement.follow(&self.strips, workspace.strips());
            self.strips = workspace.strips().clone();
            self.panes.retain(|id, _| workspace.tab(*id).is_some());
        }
        if workspace.projects().iter().all(|project| project.id != self.arrangement.front) {
            self.arrangement.front = Project::WORKTOP;
        }
        self.arrangement.narrow = self.size.width < geometry::WIDE;
        self.arrangement.commander_open &= self.is_solo() || workspace.commander().is_some();
        if self.arrangement.commander_open {
            self.popup = Popup::Open;
        } else if self.popup == Popup::Open {
            self.popup = Popup::Closed(Instant::now());
        }
        self.page_box.adopt(workspace.page_draft());
        self.look.follow(workspace.config(), self.size);
        self.follow_offers(workspace);
        self.inbox.iter_mut().for_each(|inbox| inbox.follow(workspace));
        self.follow_search(workspace);
        self.next_second = None;
        for id in self.visible(workspace) {
            let pane = self.panes.entry(id).or_default();
            let Some(conversation) = workspace.tab(id).and_then(Tab::conversation) else { continue };
            pane.composer.adopt(conversation.draft());
            let card = conversation.shown_card().map_or(0, |(card, _)| card);
            if pane.card.card != card {
                pane.card = CardState { card, ..CardState::default() };
            }
            let to_go = conversation.elapsed().map(|span| Duration::from_secs(span.as_secs() + 1) - span);
            self.next_second =
                self.next_second.into_iter().chain(to_go.map(|to_go| Instant::now() + to_go)).min();
        }
        self.fit_dialog(workspace);
        self.mark_seen(workspace);
        self.follow_sought(workspace);
        self.follow_past(workspace);
        if self.panes.values().any(|pane| pane.copying.is_some()) {
            for areas in Geometry::of(self, workspace).all() {
                let copying = self.panes.get_mut(&areas.tab).and_then(|pane| pane.copying.as_mut());
                if let Some(copying) = copying {
                    copying.mode.resize(areas.text().as_size());
                }
            }
        }
    }

    /// Whether another client has typed in one of these boxes, and this one shows it.
    pub fn lags_behind(&self, drafts: &BTreeSet<Option<TabId>>, workspace: &Workspace) -> bool {
        let differs = |id: TabId| {
            let open = workspace.tab(id).and_then(Tab::conversation).zip(self.panes.get(&id));
            open.is_some_and(|(open, pane)| pane.composer.differs_from(open.draft()))
                && self.visible(workspace).contains(&id)
        };
        drafts
            .iter()
            .any(|tab| tab.map_or_else(|| self.page_box.differs_from(workspace.page_draft()), differs))
    }

    fn fit_dialog(&mut self, workspace: &Workspace) {
        let Some(mut overlay) = self.overlay.take() else { return };
        if let overlay::Body::Dialog(dialog) = &mut overlay.body {
            dialog.fit(Geometry::of(self, workspace).body.as_size(), &self.look.theme);
            if let Subject::Preview(pass) = &dialog.subject {
                self.next_second = self.next_second.into_iter().chain(pass.next_second()).min();
            }
        }
        self.overlay = Some(overlay);
    }

    fn mark_seen(&self, workspace: &mut Workspace) {
        for id in self.watched(workspace) {
            if let Some(tab) = workspace.tab(id).filter(|tab| tab.is_unread()).map(Tab::address) {
                _ = workspace.perform(TabRequest::Seen { tab });
            }
        }
    }

    /// Takes up the arrangement that a request has made.
    pub fn adopt(&mut self, workspace: &Workspace) {
        if !self.is_solo() {
            self.arrangement = workspace.arrangement().clone();
            self.resize(self.size);
        }
    }

    /// Makes this the layout last used.
    pub(super) fn save(&self, workspace: &mut Workspace) {
        if !self.is_solo() && self.arrangement != *workspace.arrangement() {
            _ = workspace.perform(ViewRequest::Save { arrangement: self.arrangement.clone() });
        }
    }

    /// Takes what the terminal has said of itself. Says whether that changes how things look.
    pub fn learn(&mut self, answer: &str, workspace: &Workspace) -> bool {
        let before = (self.look.theme.clone(), self.look.palette, self.look.medium());
        self.look.traits.learn(answer);
        self.look.follow(workspace.config(), self.size);
        before != (self.look.theme.clone(), self.look.palette, self.look.medium())
    }

    /// Shows what is newly wrong with the user's files, and takes that down once they are mended.
    pub fn report(&mut self, new: &[String], workspace: &Workspace) {
        let all = &workspace.config().problems;
        if !new.is_empty() && !all.is_empty() {
            self.reported = Some(new.join("\n"));
            self.notice.clone_from(&self.reported);
        }
        if let Some(mended) = self.reported.take_if(|_| all.is_empty()) {
            self.notice.take_if(|notice| *notice == mended);
        }
        self.overlay.take_if(|overlay| all.is_empty() && matches!(overlay.body, overlay::Body::Text { .. }));
    }

    /// Fills menus that were opened before their agent had said what it offers.
    fn follow_offers(&mut self, workspace: &Workspace) {
        if let Some(command) = self
            .overlay
            .as_ref()
            .filter(|overlay| overlay.is_empty_list() && !overlay.is_search())
            .and_then(|overlay| overlay.opened_by)
        {
            self.overlay = self.menu(command, workspace);
        }
        let conversation = self.focus(workspace).and_then(|id| workspace.tab(id)?.conversation());
        if let Some(word) = self.completion.word().filter(|word| word.starts_with('/')).map(str::to_owned) {
            self.completion
                .offer_commands(&word, conversation.and_then(|open| workspace.offers(open.agent())));
        }
    }
}
