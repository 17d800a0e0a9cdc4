//! Tabs with a git worktree of their own.

use super::Carried;
use super::opening::invalid;
use crate::api::{NewTab, Refusal, Reply};
use crate::model::{Depth, TabId, text};
use crate::toolkit::worktree::Worktree;
use crate::workspace::{Caller, Conversation, Tab, Workspace};

impl Workspace {
    pub(super) fn open_in_worktree(&mut self, caller: Caller, new: NewTab) -> Result<Carried, Refusal> {
        let (project, folder) = self.place(caller, &new)?;
        let words = new
            .title
            .as_ref()
            .or(new.prompt.as_ref())
            .map(|words| text::one_line(words, 100))
            .unwrap_or_default();
        let open = move |key: String| {
            Carried::after(
                None,
                move || Worktree::add(&folder, &words, &key),
                move |workspace, worktree| {
                    let worktree = worktree.map_err(invalid)?;
                    let new = NewTab {
                        project: Some(project.to_string()),
                        folder: Some(worktree.path.clone()),
                        ..new
                    };
                    let opened = workspace.open_tab(caller, new, Some(worktree.clone()));
                    let id = opened.inspect_err(|_| {
                        workspace.workers.run(None, move || worktree.clear_away(), |_, _| {})
                    })?;
                    workspace
                        .tabs
                        .find_mut(&id.into())
                        .map(|tab| tab.branch = tab.worktree.as_ref().map(|own| own.branch.clone()))?;
                    workspace.tab_reply(id)
                },
            )
        };
        Ok(Carried::Working(Box::new(move |workspace, promise| {
            workspace.complete(open(promise.key_or_fresh()), promise)
        })))
    }

    /// For a tab that has just been closed.
    pub(super) fn clear_worktree_away(&mut self, id: TabId) {
        let Some(worktree) = self.tabs.record(id).and_then(|tab| tab.worktree.clone()) else { return };
        let is_in_use = self.tabs.iter().any(|tab| tab.folder.starts_with(&worktree.path));
        let name = text::from_home(&worktree.path, self.host.paths.user_home());
        let clear =
            move || if is_in_use { Err("another tab works in it".into()) } else { worktree.clear_away() };
        self.workers.run(Some(id), clear, move |workspace, cleared| {
            workspace.changes.complaints.extend(
                cleared.and_then(Result::err).map(|why| format!("The worktree {name} is kept: {why}.")),
            )
        });
    }

    /// Answers with what `then` gives, once the tab is open.
    pub(super) fn reopen(&self, tab: &Tab, then: fn(&mut Self, TabId) -> Result<Reply, Refusal>) -> Carried {
        let (id, worktree) = (tab.id, tab.worktree.clone());
        if tab.closed.is_none() {
            return Carried::Working(Box::new(move |workspace, promise| {
                let answer = then(workspace, id);
                workspace.fulfil(promise, answer);
            }));
        }
        let depth = tab.conversation().map_or(Depth::WHOLE, Conversation::depth);
        let finish = move || {
            Carried::after_reading(
                move |store| store.transcript(id, depth),
                move |workspace, transcript| {
                    workspace.finish_reopening(id, transcript);
                    then(workspace, id)
                },
            )
        };
        let Some(worktree) = worktree else { return finish() };
        // On its lane, and so after the worktree has been cleared away.
        Carried::Working(Box::new(move |workspace, promise| {
            workspace.workers.run(
                Some(id),
                move || worktree.bring_back(),
                move |workspace, back| {
                    workspace.changes.complaints.extend(
                        back.and_then(Result::err)
                            .map(|why| format!("Its worktree cannot be made again: {why}")),
                    );
                    workspace.complete(finish(), promise);
                },
            )
        }))
    }
}
