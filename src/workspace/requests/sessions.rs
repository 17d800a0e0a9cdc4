//! Listing conversations, going back to them, and deleting them.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::time::UNIX_EPOCH;

use anyhow::Context;

use super::Carried;
use crate::api::session::{SessionInfo, SessionRequest};
use crate::api::{Refusal, RefusalKind, Reply, TabName};
use crate::model::{Event, ProjectId, TabId};
use crate::store::{Change, Store};
use crate::sys::files::unless_gone;
use crate::workspace::journal::{self, Urgency};
use crate::workspace::projects::resolve_folder;
use crate::workspace::{Tab, Workspace};

impl Workspace {
    pub(super) fn session_request(&mut self, request: SessionRequest) -> Result<Carried, Refusal> {
        let find = |name| self.tabs.find_session(name);
        Ok(match &request {
            SessionRequest::List { folder } => {
                let folder = folder.as_deref().map(resolve_folder).transpose()?;
                let project = folder.as_ref().and_then(|folder| self.projects.holding(folder));
                let is_wanted = |tab: &&Tab| {
                    tab.project == project || folder.as_ref().is_none_or(|folder| tab.folder == *folder)
                };
                let mut found: Vec<_> = self.tabs.sessions().filter(is_wanted).collect();
                found.sort_by_key(|tab| Reverse(tab.used));
                Carried::Done(Reply::Sessions(found.into_iter().map(|tab| self.session_info(tab)).collect()))
            }
            SessionRequest::Find { tab } => {
                Carried::Done(Reply::Session(Box::new(self.session_info(find(tab)?))))
            }
            SessionRequest::Resume { tab } => {
                self.reopen(find(tab)?, |workspace, id| workspace.tab_reply(id))?
            }
            SessionRequest::Switch { tab } => self.reopen(find(tab)?, Self::take_up)?,
            SessionRequest::Delete { tab } => self.delete(find(tab)?.id),
        })
    }

    /// Open or closed.
    pub fn latest_session(&self, project: ProjectId) -> Option<TabId> {
        self.tabs
            .sessions()
            .filter(|tab| tab.project == Some(project))
            .max_by_key(|tab| tab.used)
            .map(Tab::id)
    }

    fn session_info(&self, tab: &Tab) -> SessionInfo {
        let news = tab.conversation().and_then(|each| each.news_at().duration_since(UNIX_EPOCH).ok());
        SessionInfo {
            tab: self.tab_info(tab),
            closed: tab.closed.is_some(),
            active_at: news.map(|since| since.as_secs()).filter(|at| *at > 0),
        }
    }

    fn take_up(&mut self, id: TabId) -> Result<Reply, Refusal> {
        self.tabs.find_mut(&id.into())?.used = self.tabs.tick();
        self.touch(id, Urgency::Now);
        self.present(id)
    }

    /// The record goes last, so that a deletion which fails part way can be asked for again.
    fn delete(&mut self, id: TabId) -> Carried {
        self.close(id);
        let (paths, checkpoints) = (&self.host.paths, self.checkpoints.clone());
        let folders = [paths.histories(id), paths.agent_files(id), paths.mailbox(id)];
        let remove_files = move || -> anyhow::Result<()> {
            for folder in folders {
                unless_gone(fs::remove_dir_all(&folder))
                    .with_context(|| format!("cannot remove {}", folder.display()))?;
            }
            checkpoints.forget(id)
        };
        Carried::Working(Box::new(move |workspace, promise| {
            // On its lane, and so after the last checkpoint of the turn that closing has cut.
            workspace.workers.run(Some(id), remove_files, move |workspace, removed| {
                if let Err(error) = removed.context("VCode failed at this").flatten() {
                    let why = format!("tab {id} is closed, but not deleted: {error:#}");
                    return workspace.fulfil(promise, Err(RefusalKind::Internal.because(why)));
                }
                let forget = move |workspace: &mut Self, sent| {
                    workspace.forget(id, &sent);
                    Ok(Reply::Done {})
                };
                workspace.complete(Carried::after_reading(move |store| all_sent(store, id), forget), promise);
            })
        }))
    }

    fn forget(&mut self, id: TabId, sent: &HashSet<String>) {
        // It may have been reopened while its files were being removed.
        self.close(id);
        self.tabs.forget(id);
        self.feed.retain(|notice| notice.address != TabName::from(id));
        self.history.retain(|line| !sent.contains(line));
        self.journal.fact(journal::HISTORY, &self.history);
        self.journal.change(Change::TabRemoved(id));
        self.touch(id, Urgency::Durable);
    }
}

fn all_sent(store: &Store, id: TabId) -> anyhow::Result<HashSet<String>> {
    let words = |event| match event {
        Some(Event::Message { text, .. } | Event::Unsent { text, .. }) => Some(text),
        _ => None,
    };
    store.events(id, |events| events.filter_map(|event| event.map(words).transpose()).collect())
}
