//! All tabs, open and closed, and finding one by what people call it.

use std::collections::HashMap;

use super::{Conversation, Tab};
use crate::api::{Refusal, RefusalKind, TabName};
use crate::model::{ProjectId, Strips, TabId, text};
use crate::store::Store;

#[derive(Default)]
pub(super) struct Tabs {
    /// A closed tab keeps its record here, and its transcript only in the store.
    all: HashMap<TabId, Tab>,
    /// In the order of their opening.
    open: Vec<TabId>,
    strips: Strips,
    /// Counts openings, closings and messages, to put them in order.
    clock: u64,
}

impl Tabs {
    pub fn load(store: &Store) -> anyhow::Result<Self> {
        let mut tabs = Self::default();
        for mut tab in store.tabs::<Tab>()? {
            if let Some(conversation) = tab.conversation.as_mut().filter(|_| tab.closed.is_none()) {
                conversation.restore(store.transcript(tab.id, conversation.depth())?);
            }
            tabs.clock = tabs.clock.max(tab.opened).max(tab.used).max(tab.closed.unwrap_or(0));
            tabs.all.insert(tab.id, tab);
        }
        tabs.index();
        Ok(tabs)
    }

    fn index(&mut self) {
        let mut open: Vec<_> = self.all.values().filter(|tab| tab.closed.is_none()).collect();
        open.sort_by_key(|tab| tab.opened);
        self.strips.clear();
        for tab in &open {
            if let Some(project) = tab.project {
                self.strips.entry(project).or_default().push(tab.id);
            }
        }
        self.open = open.iter().map(|tab| tab.id).collect();
    }

    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    pub fn unused_id(&self) -> TabId {
        loop {
            let id = TabId::random();
            if !self.all.contains_key(&id) {
                return id;
            }
        }
    }

    pub fn add(&mut self, mut tab: Tab) {
        tab.opened = self.tick();
        tab.used = tab.opened;
        self.all.insert(tab.id, tab);
        self.index();
    }

    pub fn close(&mut self, id: TabId) {
        let now = self.tick();
        self.all.entry(id).and_modify(|tab| tab.closed = Some(now));
        self.index();
    }

    pub fn rehouse(&mut self, id: TabId, project: ProjectId) {
        self.all.entry(id).and_modify(|tab| tab.project = Some(project));
        self.index();
    }

    /// Drops the record of a closed tab.
    pub fn forget(&mut self, id: TabId) {
        self.all.remove(&id);
    }

    /// Puts a tab at that index of its strip. Returns the tabs whose records change for it.
    pub fn move_to(&mut self, id: TabId, index: usize) -> Vec<TabId> {
        let mut strip = self.strips.values().find(|strip| strip.contains(&id)).cloned().unwrap_or_default();
        let moments: Vec<_> = strip.iter().map(|tab| self.all[tab].opened).collect();
        if strip.extract_if(.., |tab| *tab == id).count() > 0 {
            strip.insert(index.min(strip.len()), id);
        }
        strip
            .iter()
            .zip(moments)
            .for_each(|(tab, moment)| _ = self.all.entry(*tab).and_modify(|tab| tab.opened = moment));
        self.index();
        strip
    }

    /// Returns the tab, unless it was open already.
    pub fn reopen(&mut self, id: TabId) -> Option<&mut Tab> {
        self.all.get_mut(&id)?.closed.take()?;
        self.index();
        self.get_mut(id)
    }

    pub fn record_mut(&mut self, id: TabId) -> Option<&mut Tab> {
        self.all.get_mut(&id)
    }

    /// A tab whether open or closed.
    pub fn record(&self, id: TabId) -> Option<&Tab> {
        self.all.get(&id)
    }

    pub fn get(&self, id: TabId) -> Option<&Tab> {
        self.all.get(&id).filter(|tab| tab.closed.is_none())
    }

    pub fn get_mut(&mut self, id: TabId) -> Option<&mut Tab> {
        self.all.get_mut(&id).filter(|tab| tab.closed.is_none())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Tab> + Clone {
        self.open.iter().filter_map(|id| self.all.get(id))
    }

    pub fn strips(&self) -> &Strips {
        &self.strips
    }

    pub fn commander(&self) -> Option<&Tab> {
        self.iter().find(|tab| tab.is_commander() && tab.remote.is_none())
    }

    pub fn portal_to(&self, address: &TabName) -> Option<&Tab> {
        self.iter().find(|tab| tab.remote() == Some(address))
    }

    pub fn closed(&self) -> impl Iterator<Item = &Tab> + Clone {
        self.all.values().filter(|tab| tab.closed.is_some())
    }

    pub fn closed_conversations(&mut self) -> impl Iterator<Item = &mut Conversation> {
        self.all.values_mut().filter(|tab| tab.closed.is_some()).filter_map(|tab| tab.conversation.as_mut())
    }

    /// Part of a title never names a tab, or a message for one that has closed could reach its namesake.
    fn advice(&self, name: &TabName) -> String {
        let part = name.0.trim().to_lowercase();
        match self.iter().find(|tab| !part.is_empty() && tab.title.to_lowercase().contains(&part)) {
            Some(tab) => format!("did you mean {} ({})?", tab.id, tab.title),
            None => "`vcode tab list` shows them".into(),
        }
    }

    pub fn find(&self, name: &TabName) -> Result<&Tab, Refusal> {
        if let Some(tab) = name.0.parse().ok().and_then(|id| self.get(id)) {
            return Ok(tab);
        }
        match matches(self.iter().filter(|tab| tab.remote.is_none()), name)[..] {
            [tab] => Ok(tab),
            [] => Err(RefusalKind::NotFound.because(match self.find_closed(Some(name)) {
                Ok(tab) => format!("tab {} is closed; `vcode tab reopen {0}` brings it back", tab.id),
                Err(_) => format!("there is no tab `{}`; {}", text::one_line(&name.0, 80), self.advice(name)),
            })),
            ref several => Err(ambiguous(name, several)),
        }
    }

    /// The conversations, open or closed, but for the Commander's and those that were closed unused.
    pub fn sessions(&self) -> impl Iterator<Item = &Tab> + Clone {
        self.all.values().filter(|tab| {
            let is_kept =
                |it: &Conversation| tab.closed.is_none() || !tab.untitled || it.messages_taken() > 0;
            !tab.is_commander() && tab.conversation().is_some_and(is_kept)
        })
    }

    pub fn find_session(&self, name: &TabName) -> Result<&Tab, Refusal> {
        if let Some(tab) = self.sessions().find(|tab| name.0.parse() == Ok(tab.id)) {
            return Ok(tab);
        }
        match matches(self.sessions(), name)[..] {
            [tab] => Ok(tab),
            [] => Err(RefusalKind::NotFound.because(format!(
                "there is no conversation `{}` on this box; `vcode sessions` lists them",
                text::one_line(&name.0, 80)
            ))),
            ref several => Err(ambiguous(name, several)),
        }
    }

    pub fn find_mut(&mut self, name: &TabName) -> Result<&mut Tab, Refusal> {
        let id = self.find(name)?.id;
        Ok(self.all.get_mut(&id).expect("it was just found"))
    }

    /// The most recently closed of those that `name` fits.
    pub fn find_closed(&self, name: Option<&TabName>) -> Result<&Tab, Refusal> {
        let fitting = name.map_or_else(|| self.closed().collect(), |name| matches(self.closed(), name));
        fitting.into_iter().max_by_key(|tab| tab.closed).ok_or_else(|| {
            let missing = name
                .map_or("no tab has been closed".into(), |name| format!("no closed tab is called `{name}`"));
            RefusalKind::NotFound.because(missing)
        })
    }
}

fn ambiguous(name: &TabName, fitting: &[&Tab]) -> Refusal {
    let choices: Vec<_> = fitting.iter().take(10).map(|tab| format!("{} ({})", tab.id, tab.title)).collect();
    let (count, choices) = (fitting.len(), choices.join(", "));
    RefusalKind::Invalid.because(format!("`{name}` fits {count} tabs; name one by its id: {choices}"))
}

/// The tabs that fit the name best: a whole title, such as `add`, beats the start of an id.
fn matches<'a>(tabs: impl Iterator<Item = &'a Tab> + Clone, name: &TabName) -> Vec<&'a Tab> {
    let lower = name.0.trim().to_lowercase();
    let tests: [&dyn Fn(&Tab) -> bool; 3] =
        [&|tab| tab.title == name.0, &|tab| tab.title.to_lowercase() == lower, &|tab| {
            !lower.is_empty() && tab.id.to_string().starts_with(&lower)
        }];
    let mut attempts = tests.into_iter().map(|fits| tabs.clone().filter(|tab| fits(tab)).collect::<Vec<_>>());
    attempts.find(|found| !found.is_empty()).unwrap_or_default()
}
