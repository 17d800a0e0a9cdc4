//! The state that all clients share, and the one place where requests are checked and carried out.
//! It draws nothing and knows no client.

mod boxes;
mod callers;
mod conversation;
mod host;
mod journal;
mod mentions;
mod notices;
mod past;
mod previews;
mod projects;
mod requests;
mod rights;
mod screens;
mod signals;
mod supervision;
mod tab;
mod tabs;
mod terminals;
mod waits;
mod watches;
mod workers;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use self::boxes::Boxes;
pub use self::boxes::welcome;
pub use self::callers::{Caller, Credentials};
pub use self::conversation::Conversation;
pub use self::host::{Host, Setup};
use self::journal::{Journal, Urgency};
use self::projects::Projects;
pub use self::requests::Call;
use self::requests::Held;
pub use self::signals::{Signal, Signals};
use self::supervision::HookCall;
pub use self::tab::Tab;
use self::tabs::Tabs;
pub use self::terminals::Pty;
use self::terminals::Terminals;
use self::waits::Waits;
use self::workers::Workers;
use crate::api::{Refusal, Reply};
use crate::config::Config;
use crate::keeper::{ChildId, Order};
use crate::model::{Arrangement, Notice, Offers, Project, ProjectId, Strips, TabId};
use crate::policy::checkpoints::Checkpoints;
use crate::store::{self, Store};
use crate::sys::stream::Waker;

/// Where the answer to a request goes.
pub type Responder = oneshot::Sender<Result<Reply, Refusal>>;
/// What has changed since the server last asked.
#[derive(Debug, Default, PartialEq)]
pub struct Changes {
    /// Something that can show on any screen, such as a title or a status.
    pub overview: bool,
    pub transcripts: BTreeSet<TabId>,
    pub terminals: BTreeSet<TabId>,
    /// The message boxes whose text has changed. `None` is the empty page's.
    pub drafts: BTreeSet<Option<TabId>>,
    /// Tabs whose mailbox has just been made.
    pub mailboxes: Vec<TabId>,
    pub bell: bool,
    pub notices: Vec<Notice>,
    /// What a tab's program has asked to have on the clipboard.
    pub copied: Option<(TabId, String)>,
    /// Trouble that belongs to no open tab.
    pub complaints: Vec<String>,
    /// What is newly wrong with the user's files.
    pub problems: Vec<String>,
    pub ending: Option<Ending>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Children run on, and the keeper starts the next server.
    Restart,
    Stop,
}

pub struct Workspace {
    host: Host,
    projects: Projects,
    tabs: Tabs,
    terminals: Terminals,
    /// That of the client last used.
    arrangement: Arrangement,
    rearranged: bool,
    /// What is typed on a project's empty page.
    page_draft: String,
    waits: Waits,
    past: past::Past,
    held: Vec<Held>,
    hook_calls: Vec<HookCall>,
    sleep_timers: HashMap<TabId, JoinHandle<()>>,
    /// What each agent last said of itself, by its name.
    offers: BTreeMap<String, Offers>,
    /// What the user has sent to any agent, oldest first.
    history: VecDeque<String>,
    feed: VecDeque<Notice>,
    notify_failure: Option<String>,
    receipts: requests::Receipts,
    starts: supervision::Starts,
    boxes: Boxes,
    work: supervision::Work,
    watches: watches::Watches,
    previews: previews::Previews,
    journal: Journal,
    workers: Workers,
    checkpoints: Arc<Checkpoints>,
    changes: Changes,
}

impl Workspace {
    /// Loads what was stored, and takes back the `children` that the keeper still has.
    pub fn open(host: Host, children: &[ChildId], waker: Waker<ChildId>) -> anyhow::Result<Self> {
        let path = host.paths.database();
        let loaded =
            Store::open(&path).and_then(|store| Self::load(host, store, waker)).map_err(store::explain);
        let mut workspace =
            loaded.with_context(|| format!("cannot open {}, which is left as it is", path.display()))?;
        workspace.arrangement.follow(&Strips::new(), workspace.tabs.strips());
        workspace.take_back(children);
        workspace.dial_all();
        workspace.resume_watches();
        workspace.resume_previews();
        Ok(workspace)
    }

    fn load(mut host: Host, store: Store, waker: Waker<ChildId>) -> anyhow::Result<Self> {
        let box_id: Option<String> = store.fact(journal::BOX_ID)?;
        host.box_id = box_id.clone().unwrap_or(host.box_id);
        let mut workspace = Self {
            projects: Projects::new(store.projects()?, &host.paths),
            tabs: Tabs::load(&store)?,
            terminals: Terminals::new(waker, host.signals.clone()),
            arrangement: store.fact(journal::ARRANGEMENT)?.unwrap_or_default(),
            rearranged: false,
            page_draft: store.fact(journal::PAGE_DRAFT)?.unwrap_or_default(),
            waits: Waits::default(),
            past: Default::default(),
            held: Vec::new(),
            hook_calls: Vec::new(),
            sleep_timers: HashMap::new(),
            offers: store.fact(journal::OFFERS)?.unwrap_or_default(),
            history: store.fact(journal::HISTORY)?.unwrap_or_default(),
            feed: store.feed()?.into(),
            notify_failure: None,
            work: Default::default(),
            watches: watches::Watches::load(&store)?,
            previews: previews::Previews::load(&store)?,
            receipts: requests::Receipts::new(store.receipts()?),
            starts: Default::default(),
            boxes: Boxes::new(store.fact(journal::BOXES)?.unwrap_or_default()),
            changes: Changes::default(),
            journal: Journal::new(store, host.signals.clone()),
            workers: Workers::new(host.signals.clone()),
            checkpoints: Arc::new(Checkpoints::new(host.paths.checkpoints(), host.paths.private().into())),
            host,
        };
        workspace.house_strays();
        if box_id.is_none() {
            workspace.journal.fact(journal::BOX_ID, &workspace.host.box_id);
        }
        Ok(workspace)
    }

    /// Until it hears this, the keeper stands by to bring back the version that served before.
    /// So the first commit comes after it, and makes a change of the database's format last.
    pub fn announce_readiness(&mut self) {
        self.host.keeper.order(&Order::Ready);
        self.journal.urge(Urgency::Now);
    }

    /// A tab whose project could not be read would be in no strip that anyone sees.
    fn house_strays(&mut self) {
        let is_stray = |tab: &&Tab| tab.project.is_some_and(|id| self.projects.get(id).id != id);
        for (id, folder) in
            Vec::from_iter(self.tabs.iter().filter(is_stray).map(|tab| (tab.id, tab.folder.clone())))
        {
            let project = self.project_at(&folder).unwrap_or(Project::WORKTOP);
            self.restrip(id, |tabs| tabs.rehouse(id, project));
        }
    }

    /// For other threads to wake the loop with.
    pub fn wakeup(&self) -> impl Fn() + Send + Sync + 'static {
        let signals = self.host.signals.clone();
        move || _ = signals.send(Signal::Nudge)
    }

    pub fn offers(&self, agent: &str) -> Option<&Offers> {
        self.offers.get(agent)
    }

    /// What the user has sent to any agent, newest first.
    pub fn history(&self) -> impl Iterator<Item = &str> {
        self.history.iter().rev().map(String::as_str)
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    pub fn config(&self) -> &Config {
        &self.host.config
    }

    pub fn paths(&self) -> &crate::config::Paths {
        &self.host.paths
    }

    pub fn tab(&self, id: TabId) -> Option<&Tab> {
        self.tabs.get(id)
    }

    /// Every open tab, the Commander too.
    pub fn tabs(&self) -> impl Iterator<Item = &Tab> {
        self.tabs.iter()
    }

    pub fn strips(&self) -> &Strips {
        self.tabs.strips()
    }

    pub fn strip(&self, project: ProjectId) -> &[TabId] {
        self.strips().get(&project).map_or(&[], Vec::as_slice)
    }

    pub fn projects(&self) -> &[Project] {
        self.projects.all()
    }

    pub fn project(&self, id: ProjectId) -> &Project {
        self.projects.get(id)
    }

    /// The folder that holds the settings and commands for this one.
    pub fn root_of<'a>(&'a self, folder: &'a Path) -> &'a Path {
        self.projects.root_of(folder)
    }

    pub fn arrangement(&self) -> &Arrangement {
        &self.arrangement
    }

    pub fn page_draft(&self) -> &str {
        &self.page_draft
    }

    /// Whether closing the tab would cut something short.
    pub fn is_busy(&self, tab: &Tab) -> bool {
        let shell = tab.shell.and_then(|child| self.terminals.get(child));
        tab.conversation().is_some_and(Conversation::is_busy)
            || tab.sideline.is_some()
            || shell.is_some_and(Pty::has_jobs)
    }

    /// Why nothing can be stored just now, if that is so.
    pub fn store_trouble(&self) -> Option<&str> {
        self.journal.trouble()
    }

    /// What this server found that it could not read, and has set aside.
    pub fn store_damage(&self) -> Option<&str> {
        self.journal.damage()
    }

    /// The project of `folder`, made if need be. The home folder and `/` have none of their own.
    pub fn project_at(&mut self, folder: &Path) -> Option<ProjectId> {
        self.projects.at(folder, &mut self.journal)
    }

    pub fn reconfigure(&mut self, setup: Setup) {
        // The watcher's thread may have read the files just before a request changed them.
        if setup.read_at < self.host.config_read_at {
            return;
        }
        self.host.config_read_at = setup.read_at;
        let is_new = |problem: &&String| !self.host.config.problems.contains(problem);
        self.changes.problems.extend(setup.config.problems.iter().filter(is_new).cloned());
        (self.host.config, self.host.agents) = (setup.config, setup.agents);
        if !self.host.is_outdated && self.host.binary.is_replaced() {
            self.host.is_outdated = true;
            self.changes.complaints.push(host::OUTDATED.into());
        }
        self.changes.overview = true;
        self.judge_cards_again();
        self.resume_previews();
    }

    pub fn has_changes(&self) -> bool {
        self.changes != Changes::default()
    }

    /// Whether a request has changed what the client last used should show, since this was last asked.
    pub fn take_rearrangement(&mut self) -> bool {
        std::mem::take(&mut self.rearranged)
    }

    pub fn take_changes(&mut self) -> Changes {
        self.boxes.is_behind |= self.changes.overview;
        std::mem::take(&mut self.changes)
    }

    /// Starts the terminals that now know their size, and hands what has changed to the store.
    pub fn flush(&mut self) {
        self.terminals.launch(&self.host.keeper);
        self.update_boxes();
        self.journal.flush(&self.tabs);
    }

    /// Asks for everything to be stored now, and says whether it is.
    pub fn store_everything(&mut self) -> bool {
        self.journal.hurry();
        self.flush();
        self.journal.is_idle()
    }

    pub fn end(self, ending: Ending) {
        match ending {
            Ending::Restart => self.terminals.hand_over(&self.host.keeper),
            Ending::Stop => self.host.keeper.order(&Order::Shutdown),
        }
    }

    fn conversation(&self, id: TabId) -> Option<&Conversation> {
        self.tabs.get(id)?.conversation()
    }

    fn conversation_mut(&mut self, id: TabId) -> Option<&mut Conversation> {
        self.tabs.get_mut(id)?.conversation.as_mut()
    }

    /// Notes a change to a tab's record that any screen may show.
    fn touch(&mut self, tab: TabId, urgency: Urgency) {
        self.journal.touch(tab, urgency);
        self.changes.overview = true;
    }
}
