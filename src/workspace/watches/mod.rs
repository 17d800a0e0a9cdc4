//! Watches on pull requests: looking when one is due, and passing on what was seen. One timer serves them
//! all, and with no watch there is none.

mod requests;
mod watch;

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::task::JoinHandle;

use self::watch::{News, Watch};
use super::conversation::Message;
use super::signals::signal_after;
use super::{Signal, Urgency, Workspace};
use crate::model::{NoticeKind, Sender, TabId, text};
use crate::store::Store;
use crate::toolkit::pull_request::{Address, Failure, Look, RateLimits, Standing, look_at};

const FACT: &str = "watches";
const PREFACE: &str = "[from VCode's pull request watch]";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Watches {
    all: Vec<Watch>,
    rate_limits: RateLimits,
    #[serde(skip)]
    timer: Option<JoinHandle<()>>,
    /// The looks that the timer last called for are not over.
    #[serde(skip)]
    is_looking: bool,
}

impl Watches {
    pub fn load(store: &Store) -> anyhow::Result<Self> {
        Ok(store.fact(FACT)?.unwrap_or_default())
    }

    /// The work of looking at those that are `wanted`, once for each pull request.
    fn looks<F: Fn(&Watch) -> bool>(&self, wanted: F) -> impl FnOnce() -> Vec<Look> + use<F> {
        self.looks_at(
            self.all.iter().filter(|watch| wanted(watch)).map(|watch| watch.address.clone()).collect(),
        )
    }

    fn looks_at(&self, addresses: BTreeSet<Address>) -> impl FnOnce() -> Vec<Look> + use<> {
        let limits = self.rate_limits.clone();
        || look_at(addresses, limits)
    }
}

impl Workspace {
    /// Sets the timer for the watch that is due first.
    pub(super) fn resume_watches(&mut self) {
        self.watches.timer.take().inspect(|timer| timer.abort());
        let due = self.watches.all.iter().map(|watch| watch.due).min().filter(|_| !self.watches.is_looking);
        self.watches.timer = due.map(|due| {
            let delay = Duration::from_secs(due.saturating_sub(text::now()));
            signal_after(&self.host.signals, delay, Signal::then(Self::look_at_those_due))
        });
    }

    pub(super) fn close_watches_of(&mut self, tab: TabId) {
        if self.watches.all.extract_if(.., |watch| watch.tab == tab).count() > 0 {
            self.keep_watches();
        }
    }

    /// They go into the same commit as any message that they have just sent.
    fn keep_watches(&mut self) {
        self.watches.rate_limits.retain(|_, until| *until > text::now());
        self.journal.fact(FACT, &self.watches);
        self.resume_watches();
    }

    fn look_at_those_due(&mut self) {
        if std::mem::replace(&mut self.watches.is_looking, true) {
            return;
        }
        let now = text::now();
        let looks = self.watches.looks(move |watch| watch.due <= now);
        // A look that panics must not be due again at once.
        self.watches.all.iter_mut().filter(|watch| watch.due <= now).for_each(Watch::put_off);
        self.workers.run(None, looks, |workspace, looks| {
            workspace.watches.is_looking = false;
            workspace.take_looks(&looks.unwrap_or_default());
        });
    }

    fn take_looks(&mut self, looks: &[Look]) {
        for look in looks {
            if let Err(Failure::RateLimited { until }) = look.outcome {
                self.watches.rate_limits.insert(look.address.host().into(), until);
            }
            let mut all = std::mem::take(&mut self.watches.all);
            all.retain_mut(|watch| {
                watch.address != look.address
                    || !watch.accept_look(look.began)
                    || self.pass_on_look(watch, look)
            });
            self.watches.all = all;
        }
        self.keep_watches();
    }

    /// Says whether the watch goes on.
    fn pass_on_look(&mut self, watch: &mut Watch, look: &Look) -> bool {
        let Some(conversation) = self.conversation(watch.tab) else { return false };
        let ended = |how: &str| {
            let feed = Some(format!("{} {how}, so its watch has ended", look.address.short()));
            (News { feed, message: None }, false)
        };
        let (News { feed, message }, goes_on) = match &look.outcome {
            Ok(Standing::Open { commit, problems }) => (watch.saw(commit, problems, conversation), true),
            Ok(Standing::Merged) => ended("was merged"),
            Ok(Standing::Closed) => ended("was closed"),
            Err(Failure::Missing) if !watch.was_ever_seen() => ended("cannot be found"),
            Err(failure) => (watch.failed(failure), true),
        };
        if let Some(line) = feed {
            self.raise_notice(watch.tab, NoticeKind::PullRequest, line);
        }
        if let Some(text) = message {
            self.wake_with_news(watch.tab, text);
        }
        goes_on
    }

    fn wake_with_news(&mut self, tab: TabId, text: String) {
        let message = Message {
            number: 0,
            from: Sender::Watch,
            text,
            preface: Some(PREFACE.into()),
            expansion: None,
            mentions: Vec::new(),
            is_typed: false,
            is_repeat: false,
        };
        self.journal.touch(tab, Urgency::Durable);
        self.converse(tab, |conversation| conversation.enqueue(message));
    }
}
