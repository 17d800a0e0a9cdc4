//! What a new client sees first.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use ratatui::layout::Size;

use super::completion::Completion;
use super::composer::Composer;
use super::errands::Wakeup;
use super::overlay::Overlay;
use super::projects::Folders;
use super::{Chord, Look, Popup, View};
use crate::api::attach::Opening;
use crate::api::{Refusal, Reply, TabRequest};
use crate::model::{Arrangement, Strips};
use crate::tty::Traits;
use crate::workspace::{Tab, Workspace};

impl View {
    /// A new client's view, which starts from the layout last used.
    pub fn open(
        workspace: &mut Workspace,
        size: Size,
        traits: Traits,
        opening: Opening,
    ) -> Result<Self, Refusal> {
        let mut view = Self::new(workspace, size, traits);
        let problems = &workspace.config().problems;
        if !problems.is_empty() && !matches!(opening, Opening::Resume(_) | Opening::Solo(_)) {
            view.overlay = Some(Overlay::problems(problems));
        }
        workspace.store_damage().into_iter().for_each(|damage| view.notify(damage));
        match opening {
            Opening::Resume(shown) => view.arrangement = shown,
            Opening::Solo(tab) => view.go_solo(&tab, workspace)?,
            Opening::Project { folder } => view.turn_to(folder.as_deref(), workspace),
            Opening::Continue { folder } => {
                view.turn_to(folder.as_deref(), workspace);
                view.show_latest_conversation(workspace)?;
            }
            Opening::New(new) => {
                if let Reply::Tab(info) = workspace.perform(TabRequest::New(new))?
                    && let Some(project) = workspace.tab(info.id).and_then(Tab::project)
                {
                    view.arrangement.show(project, info.id);
                }
            }
        }
        view.follow(workspace);
        view.save(workspace);
        Ok(view)
    }

    fn new(workspace: &Workspace, size: Size, traits: Traits) -> Self {
        let mut arrangement = Arrangement::clone(workspace.arrangement());
        arrangement.commander_open = false;
        let wakeup: Wakeup = Arc::new(workspace.wakeup());
        Self {
            size,
            arrangement,
            solo: None,
            has_focus: true,
            strips: Strips::new(),
            panes: HashMap::new(),
            page_box: Composer::default(),
            overlay: None,
            inbox: None,
            inquiries: Vec::new(),
            searched: String::new(),
            sought: None,
            folders: Folders::new(wakeup.clone()),
            completion: Completion::new(wakeup.clone()),
            look: Look::new(traits, workspace.paths().clone(), wakeup),
            copied: Default::default(),
            next_second: None,
            chord: Chord::None,
            drag: None,
            clicks: None,
            aside: None,
            notice: None,
            reported: None,
            popup: Popup::Unused,
            last_deletion: None,
        }
    }

    fn turn_to(&mut self, folder: Option<&Path>, workspace: &mut Workspace) {
        if let Some(project) = folder.and_then(|folder| workspace.project_at(folder)) {
            self.arrangement.front = project;
        }
    }

    fn show_latest_conversation(&mut self, workspace: &mut Workspace) -> Result<(), Refusal> {
        let front = self.arrangement.front;
        match workspace.latest_session(front) {
            Some(open) if workspace.tab(open).is_some() => self.arrangement.show(front, open),
            Some(closed) => _ = workspace.perform(TabRequest::Reopen { tab: Some(closed.into()) })?,
            None => self.notify("This project has no conversation to continue."),
        }
        Ok(())
    }
}
