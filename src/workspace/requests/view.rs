//! Requests about the screen. They act on the saved arrangement, which the client last used then takes up.

use super::invalid;
use crate::api::{PaneInfo, Refusal, Reply, TabName, ViewInfo, ViewRequest};
use crate::model::{Arrangement, Layout};
use crate::workspace::{Workspace, journal};

impl Workspace {
    pub(super) fn view_request(&mut self, request: ViewRequest) -> Result<Reply, Refusal> {
        match request {
            ViewRequest::List {} => {}
            ViewRequest::Show { tab } => self.show(&tab)?,
            ViewRequest::Split { direction, tab } => {
                let tab = self.tabs.find(&tab)?;
                let (id, project) =
                    (tab.id, tab.project.ok_or_else(|| invalid("the Commander has a popup, not a pane"))?);
                let mut arrangement = self.arrangement.clone();
                arrangement.split(project, direction, id);
                if arrangement.layout().is_some_and(|layout| layout.tabs().len() == 1) {
                    return Err(invalid("that tab has the only pane; `vcode view show` another tab first"));
                }
                self.rearrange(|current| *current = arrangement);
            }
            ViewRequest::Close {} => {
                if !self.arrangement.layout_mut().is_some_and(|layout| layout.close(layout.focus())) {
                    return Err(invalid("there is no other pane; `vcode tab close TAB` closes a tab"));
                }
                self.rearrange(|_| {});
            }
            ViewRequest::Draft { text } => {
                self.journal.fact(journal::PAGE_DRAFT, &text);
                self.page_draft = text;
                self.changes.drafts.insert(None);
            }
            ViewRequest::Save { mut arrangement } => {
                arrangement.follow(self.tabs.strips(), self.tabs.strips());
                (self.arrangement, self.boxes.screen_elsewhere) = (arrangement, None);
                self.save_arrangement();
            }
        }
        Ok(Reply::View(self.view_info()))
    }

    pub(super) fn show(&mut self, name: &TabName) -> Result<(), Refusal> {
        let tab = self.tabs.find(name)?;
        match (tab.id, tab.project) {
            (id, Some(project)) => self.rearrange(|arrangement| arrangement.show(project, id)),
            (_, None) => self.rearrange(|arrangement| arrangement.commander_open = true),
        }
        Ok(())
    }

    pub(in crate::workspace) fn rearrange(&mut self, change: impl FnOnce(&mut Arrangement)) {
        change(&mut self.arrangement);
        self.rearranged = true;
        self.save_arrangement();
    }

    pub(super) fn save_arrangement(&mut self) {
        self.journal.fact(journal::ARRANGEMENT, &self.arrangement);
    }

    fn view_info(&self) -> ViewInfo {
        let layout = self.arrangement.layout();
        let tabs = layout.into_iter().flat_map(Layout::tabs).filter_map(|id| self.tabs.get(id));
        let pane = |tab: &crate::workspace::Tab| PaneInfo {
            tab: tab.id,
            title: tab.title.clone(),
            focused: self.arrangement.focus() == Some(tab.id),
        };
        ViewInfo {
            project: self.projects.get(self.arrangement.front).name.clone(),
            panes: tabs.map(pane).collect(),
            zoomed: layout.is_some_and(Layout::is_zoomed),
            commander_open: self.arrangement.commander_open,
        }
    }
}
