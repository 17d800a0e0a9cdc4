//! Searching all conversations.

use std::collections::HashSet;

use super::Carried;
use crate::api::{Hit, Reply, SearchRequest};
use crate::store::Passage;
use crate::workspace::{Caller, Workspace};

const MOST_HITS: usize = 1_000;

impl Workspace {
    /// An agent finds only what it could read.
    pub(super) fn search(
        &self,
        caller: Caller,
        SearchRequest::Text { text, most }: SearchRequest,
    ) -> Carried {
        let within: Option<HashSet<_>> = self.party(caller).map(|party| {
            let all = self.tabs.iter().chain(self.tabs.closed());
            all.filter(|tab| crate::workspace::rights::reaches(&party, tab)).map(|tab| tab.id).collect()
        });
        let is_wanted = move |tab| within.as_ref().is_none_or(|within| within.contains(&tab));
        Carried::after_reading(
            move |store| store.search(&text, most.min(MOST_HITS), is_wanted),
            |workspace, found| {
                Ok(Reply::Hits(
                    found.into_iter().filter_map(|(passage, at)| workspace.hit(passage, at)).collect(),
                ))
            },
        )
    }

    fn hit(&self, Passage { tab, generation, item, who, words }: Passage, at: u64) -> Option<Hit> {
        let tab = self.tabs.record(tab)?;
        Some(Hit {
            address: tab.id.into(),
            title: tab.title.clone(),
            project: self.project_name(tab),
            closed: tab.closed.is_some(),
            item: (tab.conversation()?.generation() == generation).then_some(item as usize),
            at,
            who,
            excerpt: words,
        })
    }
}
