//! Tabs with a git worktree of their own.

use super::{Carried, invalid};
use crate::api::{NewTab, Refusal};
use crate::model::{NoticeKind, TabId, text};
use crate::toolkit::worktree::Worktree;
use crate::workspace::{Caller, Workspace};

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

    /// For a tab that has just been closed: its own, and any that was kept because it worked there.
    pub(super) fn clear_worktrees_away(&mut self, id: TabId) {
        let Some(closed) = self.tabs.record(id) else { return };
        let others = self.tabs.closed().filter(|tab| tab.id != id);
        let left: Vec<_> = others
            .filter_map(|tab| Some((tab.id, tab.worktree.as_ref()?)))
            .filter(|(_, worktree)| closed.folder.starts_with(&worktree.path) && !self.is_in_use(worktree))
            .map(|(owner, worktree)| (owner, worktree.clone()))
            .collect();
        let own = closed.worktree.clone();
        for (owner, worktree) in left {
            self.workers.run(Some(owner), move || worktree.clear_away(), |_, _| {});
        }
        let Some(worktree) = own else { return };
        let is_in_use = self.is_in_use(&worktree);
        let name = text::from_home(&worktree.path, self.host.paths.user_home());
        let clear =
            move || if is_in_use { Err("another tab works in it".into()) } else { worktree.clear_away() };
        self.workers.run(Some(id), clear, move |workspace, cleared| {
            if let Some(Err(why)) = cleared {
                workspace.changes.complaints.push(format!("The worktree {name} is kept: {why}."));
                workspace.write_in_feed(id, NoticeKind::Worktree, format!("{name} is kept: {why}."));
            }
        });
    }

    fn is_in_use(&self, worktree: &Worktree) -> bool {
        self.tabs.iter().any(|tab| tab.folder.starts_with(&worktree.path))
    }

    /// On the tab's lane, and so after the worktree has been cleared away.
    pub(super) fn with_worktree_back(
        id: TabId,
        worktree: Worktree,
        rest: impl FnOnce() -> Carried + Send + 'static,
    ) -> Carried {
        let go_on = move |workspace: &mut Self, back: Option<Result<(), String>>, promise| {
            let complaint =
                back.and_then(Result::err).map(|why| format!("Its worktree cannot be made again: {why}"));
            workspace.changes.complaints.extend(complaint);
            workspace.complete(rest(), promise);
        };
        Carried::Working(Box::new(move |workspace, promise| {
            let bring_back = move || worktree.bring_back();
            workspace
                .workers
                .run(Some(id), bring_back, move |workspace, back| go_on(workspace, back, promise))
        }))
    }
}
