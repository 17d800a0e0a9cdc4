//! Starting, listing and stopping watches, and who may do so.

use super::Watch;
use crate::api::watch::WatchRequest;
use crate::api::{Refusal, RefusalKind, Reply};
use crate::model::{TabId, TabName};
use crate::toolkit::pull_request::{Address, Failure, Look, Standing};
use crate::workspace::requests::{Carried, invalid};
use crate::workspace::{Caller, Workspace};

const MOST_IN_A_TAB: usize = 10;
/// So many use 3,000 of the 5,000 points that GitHub gives a user in an hour.
const MOST_IN_ALL: usize = 50;
const NAME_A_TAB: &str = "a watch belongs to an agent's tab; name one with `--tab`";
const NOT_THE_COMMANDER: &str =
    "the Commander has no watches; have the tab that works on the pull request run `v-code watch pr URL`";

impl Workspace {
    pub(in crate::workspace) fn watch_request(
        &mut self,
        caller: Caller,
        request: WatchRequest,
    ) -> Result<Carried, Refusal> {
        match request {
            WatchRequest::Pr { url, tab } => {
                let address: Address = url.parse().map_err(invalid)?;
                let tab = self.watcher(caller, tab)?.ok_or_else(|| invalid(NAME_A_TAB))?;
                self.check_room_for_watch(tab, &address)?;
                let looks = self.watches.looks_at([address.clone()].into());
                Ok(Carried::after(None, looks, move |workspace, looks| {
                    workspace.start_watch(caller, Watch::new(tab, address), &looks)
                }))
            }
            WatchRequest::List { tab, refresh } => {
                let tab = self.watcher(caller, tab)?;
                let wanted = move |watch: &Watch| tab.is_none_or(|tab| watch.tab == tab);
                if !refresh {
                    return Ok(Carried::Done(self.list_watches(wanted)));
                }
                Ok(Carried::after(None, self.watches.looks(wanted), move |workspace, looks| {
                    workspace.take_looks(&looks);
                    Ok(workspace.list_watches(wanted))
                }))
            }
            WatchRequest::Stop { url, tab } => {
                let address = url.map(|url| url.parse()).transpose().map_err(invalid)?;
                self.stop_watches(self.watcher(caller, tab)?, address).map(Carried::Done)
            }
        }
    }

    /// The tab that a request is about. The user means all, unless they name one or are in an agent's.
    fn watcher(&self, caller: Caller, named: Option<TabName>) -> Result<Option<TabId>, Refusal> {
        let here = caller.tab().and_then(|id| self.tabs.get(id)).filter(|tab| tab.conversation().is_some());
        let tab = match named {
            Some(name) if name.is_commander() => return Err(invalid(NOT_THE_COMMANDER)),
            Some(name) => Some(self.agent_tab(&name)?.0),
            None => here,
        };
        match (caller, tab) {
            (Caller::Agent(me), _) if tab.is_none_or(|tab| tab.id != me) => {
                Err(RefusalKind::Forbidden
                    .because("an agent has only its own tab's watches; leave out `--tab`"))
            }
            (_, Some(tab)) if tab.is_commander() => Err(invalid(NOT_THE_COMMANDER)),
            _ => Ok(tab.map(|tab| tab.id)),
        }
    }

    fn check_room_for_watch(&self, tab: TabId, address: &Address) -> Result<(), Refusal> {
        let others = || self.watches.all.iter().filter(|watch| (watch.tab, &watch.address) != (tab, address));
        if others().count() < MOST_IN_ALL && others().filter(|watch| watch.tab == tab).count() < MOST_IN_A_TAB
        {
            return Ok(());
        }
        Err(invalid(format!(
            "a tab can have {MOST_IN_A_TAB} watches, and all together {MOST_IN_ALL}; `v-code watch stop URL` ends one"
        )))
    }

    /// A failure that may pass is no reason to refuse: the agent could only try again, which the watch does.
    fn start_watch(&mut self, caller: Caller, new: Watch, looks: &[Look]) -> Result<Reply, Refusal> {
        let (tab, address) = (new.tab, new.address.clone());
        let is_it = |watch: &Watch| watch.tab == tab && watch.address == address;
        self.tabs.find(&tab.into())?;
        self.check_room_for_watch(tab, &address)?;
        let refusal = looks.iter().find_map(why_unwatchable);
        match self.watches.all.iter_mut().find(|watch| is_it(watch)) {
            // Agents ask again after every push, so only the user's asking gives new rounds.
            Some(known) if !matches!(caller, Caller::Agent(_)) => known.rounds = 0,
            None if refusal.is_none() => self.watches.all.push(new),
            _ => {}
        }
        self.take_looks(looks);
        refusal.map_or_else(|| Ok(self.list_watches(is_it)), Err)
    }

    fn list_watches(&self, wanted: impl Fn(&Watch) -> bool) -> Reply {
        Reply::Watch(self.watches.all.iter().filter(|watch| wanted(watch)).map(Watch::info).collect())
    }

    fn stop_watches(&mut self, tab: Option<TabId>, address: Option<Address>) -> Result<Reply, Refusal> {
        if tab.is_none() && address.is_none() {
            return Err(invalid(
                "name a pull request's URL, or a tab with `--tab`; `vcode watch list` shows them",
            ));
        }
        let wanted = |watch: &mut Watch| {
            tab.is_none_or(|tab| watch.tab == tab) && address.as_ref().is_none_or(|it| watch.address == *it)
        };
        let stopped: Vec<_> = self.watches.all.extract_if(.., wanted).map(|watch| watch.info()).collect();
        if let Some(address) = address.filter(|_| stopped.is_empty()) {
            let advice = format!("{address} is not watched; `v-code watch list` shows what is");
            return Err(RefusalKind::NotFound.because(advice));
        }
        self.keep_watches();
        Ok(Reply::Watch(stopped))
    }
}

fn why_unwatchable(Look { address, outcome, .. }: &Look) -> Option<Refusal> {
    let (kind, why) = match outcome {
        Ok(Standing::Open { .. }) => return None,
        Err(failure) if failure.is_passing() => return None,
        Ok(Standing::Merged) => (RefusalKind::Invalid, "it is merged; `gh pr create` opens another".into()),
        Ok(Standing::Closed) => (RefusalKind::Invalid, "it is closed; `gh pr reopen` opens it again".into()),
        Err(failure @ Failure::Missing) => (RefusalKind::NotFound, failure.to_string()),
        Err(failure) => (RefusalKind::Invalid, failure.to_string()),
    };
    Some(kind.because(format!("cannot watch {address}: {why}")))
}
