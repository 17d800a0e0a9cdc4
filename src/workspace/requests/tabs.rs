//! Requests about tabs.

use super::jobs::Stop;
use super::{Carried, messages};
use crate::api::{self, Decision, Refusal, RefusalKind, Reply, TabName, TabRequest};
use crate::workspace::waits::Wait;
use crate::workspace::{Caller, Conversation, Tab, Urgency, Workspace};

impl Workspace {
    pub(super) fn tab_request(&mut self, caller: Caller, request: TabRequest) -> Result<Carried, Refusal> {
        let done = |reply| Ok(Carried::Done(reply));
        match request {
            TabRequest::New(new) if new.worktree => return self.open_in_worktree(caller, new),
            TabRequest::Jobs { tab } => return self.jobs(&tab, Stop::Nothing),
            TabRequest::StopJobs { tab, pid } => return self.jobs(&tab, pid.map_or(Stop::All, Stop::One)),
            TabRequest::New(new) => {
                return self.open_tab(caller, new, None).and_then(|id| done(self.tab_reply(id)?));
            }
            TabRequest::Commander {} => {
                return self.show_commander().and_then(|id| done(self.tab_reply(id)?));
            }
            TabRequest::List {} => return done(Reply::Tabs(self.tab_list())),
            TabRequest::Read { tab, last } => return self.read(self.tabs.find(&tab)?.id, last),
            TabRequest::Wait(wait) => return self.wait(caller, &wait).map(Carried::Waiting),
            TabRequest::Reopen { tab } => {
                return self.reopen(self.tabs.find_closed(tab.as_ref())?, Self::present);
            }
            TabRequest::Send { tab, text, typed, steer } => {
                return self.send(caller, self.tabs.find(&tab)?.id, messages::Words { text, typed, steer });
            }
            TabRequest::Approve { tab, card, decision } => {
                self.decide(&tab, card, &decision)?;
                if decision == Decision::Always {
                    // Its rules are written on the tab's lane.
                    return Ok(Carried::after(
                        Some(self.tabs.find(&tab)?.id),
                        || (),
                        |_, ()| Ok(Reply::Done {}),
                    ));
                }
            }
            TabRequest::Stop { tab } => self.stop(caller, self.tabs.find(&tab)?.id),
            TabRequest::Close { tab } => self.close(self.tabs.find(&tab)?.id),
            TabRequest::Rename { tab, title } => self.rename(&tab, &title)?,
            TabRequest::Mode { tab, mode } => {
                self.converse(self.agent_tab(&tab)?.0.id, |conversation| conversation.set_mode(mode))
            }
            TabRequest::Model { tab, model, effort } => self.set_model(&tab, model, effort)?,
            TabRequest::Face { tab, face } => self.set_face(&tab, face)?,
            TabRequest::Move { tab, position } => self.move_tab(self.tabs.find(&tab)?.id, position),
            TabRequest::Switch { tab } => self.switch(&tab)?,
            TabRequest::Edit { tab } => self.open_editor(&tab)?,
            TabRequest::Wake { tab } => self.converse(self.agent_tab(&tab)?.0.id, Conversation::wake),
            TabRequest::Withdraw { tab, message } => self.withdraw(&tab, message)?,
            TabRequest::Seen { tab } => {
                self.converse(self.tabs.find(&tab)?.id, |conversation| conversation.unread = false)
            }
            TabRequest::Draft { tab, text } => {
                let tab = self.tabs.find_mut(&tab)?;
                if let Some(conversation) = &mut tab.conversation {
                    conversation.draft = text;
                    self.changes.drafts.insert(Some(tab.id));
                    self.journal.touch(tab.id, Urgency::Leisure);
                }
            }
        }
        done(Reply::Done {})
    }

    pub(in crate::workspace) fn agent_tab(&self, name: &TabName) -> Result<(&Tab, &Conversation), Refusal> {
        let tab = self.tabs.find(name)?;
        let shell = || {
            format!("tab {} is a shell, which has no turns or modes; `vcode tab read {0}` shows it", tab.id)
        };
        Ok((tab, tab.conversation().ok_or_else(|| RefusalKind::Invalid.because(shell()))?))
    }

    fn wait(&self, caller: Caller, wait: &api::Wait) -> Result<Wait, Refusal> {
        if wait.tabs.is_empty() {
            return Err(RefusalKind::Invalid.because("name a tab to wait for"));
        }
        let tabs = wait.tabs.iter().map(|name| self.agent_tab(name)).collect::<Result<Vec<_>, _>>()?;
        let waiters =
            self.party(caller).map(|party| [vec![party.id], party.awaited_by].concat()).unwrap_or_default();
        let is_stuck = |(tab, _): &&(&Tab, _)| waiters.contains(&tab.id);
        if let Some((tab, _)) = tabs.iter().find(is_stuck) {
            let why = if waiters[0] == tab.id {
                "a tab cannot wait for itself".into()
            } else {
                format!(
                    "tab {} is waiting for you, so neither would ever go on; finish your turn to answer it",
                    tab.id
                )
            };
            return Err(RefusalKind::Invalid.because(why));
        }
        Ok(Wait::new(waiters, &tabs, wait.any, wait.through_cards))
    }

    fn rename(&mut self, name: &TabName, title: &str) -> Result<(), Refusal> {
        let tab = self.tabs.find_mut(name)?;
        if tab.is_commander() || title.trim().is_empty() {
            let why =
                if tab.is_commander() { "the Commander keeps its title" } else { "a title needs some words" };
            return Err(RefusalKind::Invalid.because(why));
        }
        tab.entitle(title);
        let id = tab.id;
        self.touch(id, Urgency::Now);
        Ok(())
    }
}
