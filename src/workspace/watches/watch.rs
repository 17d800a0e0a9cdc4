//! One tab's watch on one pull request: what has been told of it, and when to look next. It does no I/O.

use std::collections::BTreeSet;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::api::watch::WatchInfo;
use crate::model::{TabId, text};
use crate::toolkit::pull_request::{Address, Failure, Problem, details, summary};
use crate::workspace::Conversation;

/// In seconds, between looks that work and at most between those that fail.
const PERIOD: u64 = 60;
const LONGEST_PAUSE: u64 = 30 * 60;
const MOST_ROUNDS: u32 = 10;
/// A failure that may pass is news only when it has come so often in a row.
const FAILURES_OF_NOTE: u32 = 3;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Watch {
    pub tab: TabId,
    pub address: Address,
    pub rounds: u32,
    /// In seconds since 1970.
    pub due: u64,
    /// What was wrong at the last look that worked, if one has.
    problems: Option<String>,
    /// The keys of the problems that the feed has had, and of those that the agent has.
    noted: BTreeSet<String>,
    told: BTreeSet<String>,
    holds_news: bool,
    /// The last message, until it is known to have left the queue.
    queued: Option<Queued>,
    trouble: Option<Trouble>,
    #[serde(skip)]
    looked: Option<Instant>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Queued {
    text: String,
    keys: BTreeSet<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Trouble {
    cause: String,
    count: u32,
    is_noted: bool,
}

/// What is to be said after a look.
#[derive(Default)]
pub(super) struct News {
    pub feed: Option<String>,
    pub message: Option<String>,
}

impl Watch {
    pub fn new(tab: TabId, address: Address) -> Self {
        Self {
            tab,
            address,
            rounds: 0,
            due: 0,
            problems: None,
            noted: BTreeSet::new(),
            told: BTreeSet::new(),
            holds_news: false,
            queued: None,
            trouble: None,
            looked: None,
        }
    }

    pub fn info(&self) -> WatchInfo {
        WatchInfo {
            tab: self.tab,
            url: self.address.to_string(),
            problems: self.problems.clone().unwrap_or_default(),
            rounds: self.rounds,
            most_rounds: MOST_ROUNDS,
            holds_news: self.holds_news,
            trouble: self.trouble.as_ref().map(|trouble| trouble.cause.clone()),
            next_look_in: self.due.saturating_sub(text::now()),
        }
    }

    pub fn was_ever_seen(&self) -> bool {
        self.problems.is_some()
    }

    /// Says no to a look that a later one has overtaken.
    pub fn accept_look(&mut self, began: Instant) -> bool {
        self.looked = self.looked.max(Some(began));
        self.looked == Some(began)
    }

    pub fn put_off(&mut self) {
        self.due = text::now() + PERIOD;
    }

    pub fn saw(&mut self, commit: &str, problems: &[Problem], conversation: &Conversation) -> News {
        self.put_off();
        (self.problems, self.trouble) = (Some(summary(&Vec::from_iter(problems))), None);
        self.follow_message(conversation);
        // A commit's problem is not forgotten while it is out of sight, as when GitHub works a conflict out anew.
        let may_recur =
            |key: &String| key.starts_with(commit) || problems.iter().any(|each| each.key == *key);
        self.noted.retain(may_recur);
        self.told.retain(may_recur);

        let fresh: Vec<_> =
            problems.iter().filter(|problem| self.noted.insert(problem.key.clone())).collect();
        let untold: Vec<_> = problems.iter().filter(|problem| !self.told.contains(&problem.key)).collect();
        let obstacle = match conversation.since_stop() {
            _ if self.rounds >= MOST_ROUNDS => {
                Some("; the agent is not woken, as the watch has used up its rounds")
            }
            Some(_) => Some("; the tab is stopped, so the agent is told later"),
            None => self.queued.as_ref().map(|_| ""),
        };
        self.holds_news = !untold.is_empty() && obstacle.is_some();
        News {
            feed: (!fresh.is_empty()).then(|| {
                format!("{} has {}{}", self.address.short(), summary(&fresh), obstacle.unwrap_or(""))
            }),
            message: (!untold.is_empty() && obstacle.is_none()).then(|| self.tell(commit, &untold)),
        }
    }

    /// A stop sets the queue aside, and what our message held is then untold again.
    fn follow_message(&mut self, conversation: &Conversation) {
        let has_left = |queued: &mut Queued| conversation.queue().iter().all(|each| each.text != queued.text);
        let Some(Queued { text, keys }) = self.queued.take_if(has_left) else { return };
        if conversation.has_set_aside(&text) {
            self.told.retain(|key| !keys.contains(key));
        }
    }

    fn tell(&mut self, commit: &str, problems: &[&Problem]) -> String {
        self.rounds += 1;
        let last = if self.rounds == MOST_ROUNDS { " You will not be woken for it again." } else { "" };
        let text = format!(
            "{} has {} at commit {commit}. This is round {} of {MOST_ROUNDS}.{last}\n{}",
            self.address,
            summary(problems),
            self.rounds,
            details(problems)
        );
        let keys: BTreeSet<_> = problems.iter().map(|problem| problem.key.clone()).collect();
        self.told.extend(keys.clone());
        self.queued = Some(Queued { text: text.clone(), keys });
        text
    }

    pub fn failed(&mut self, failure: &Failure) -> News {
        let trouble = self.trouble.get_or_insert_default();
        (trouble.cause, trouble.count) = (failure.to_string(), trouble.count + 1);
        let pause = PERIOD.saturating_mul(2_u64.saturating_pow(trouble.count)).min(LONGEST_PAUSE);
        let earliest = if let Failure::RateLimited { until } = failure { *until } else { 0 };
        self.due = (text::now() + pause).max(earliest);
        let is_news = !trouble.is_noted && (!failure.is_passing() || trouble.count >= FAILURES_OF_NOTE);
        trouble.is_noted |= is_news;
        News {
            feed: is_news.then(|| format!("cannot look at {}: {failure}", self.address.short())),
            message: None,
        }
    }
}
