//! One tab. What is serialised here is its stored record.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Conversation;
use crate::keeper::ChildId;
use crate::model::{Mode, Plan, ProjectId, Status, TabId, TabName, random_hex, slash, text};
use crate::toolkit::worktree::Worktree;

pub(super) const LONGEST_TITLE: usize = 60;

#[derive(Debug, Serialize, Deserialize)]
pub struct Tab {
    pub(super) id: TabId,
    /// Only the Commander has none.
    pub(super) project: Option<ProjectId>,
    pub(super) title: String,
    /// The title stands in until the first message gives one.
    pub(super) untitled: bool,
    pub(super) folder: PathBuf,
    pub(super) opened_by: Option<TabId>,
    /// Moments on the clock of [`super::Tabs`].
    pub(super) opened: u64,
    pub(super) used: u64,
    pub(super) closed: Option<u64>,
    /// The secret of its agent, and that of its shell and `!` lines.
    pub(super) agent_token: String,
    pub(super) user_token: String,
    pub(super) plan: Plan,
    /// A shell tab has none.
    pub(super) conversation: Option<Conversation>,
    pub(super) shell: Option<ChildId>,
    /// An agent's tab is turned to its shell.
    pub(super) shows_shell: bool,
    pub(super) sideline: Option<Sideline>,
    /// How many agents stand between it and the user.
    #[serde(default)]
    pub(super) depth: u8,
    /// The one that was made for it.
    #[serde(default)]
    pub(super) worktree: Option<Worktree>,
    /// The branch that it works on, unless that is the usual one.
    #[serde(default)]
    pub(super) branch: Option<String>,
    /// It is a portal: a terminal that shows this tab of another box.
    #[serde(default)]
    pub(super) remote: Option<TabName>,
    /// How that tab stands, and whether it is unread.
    #[serde(skip)]
    pub(super) mirrored: Option<(Status, bool)>,
}

/// A program that an agent's tab runs for the user for a while.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Sideline {
    pub child: ChildId,
    /// The command of a `!` line. With none, it is the editor of the draft.
    pub line: Option<String>,
}

impl Tab {
    pub(super) fn new(id: TabId, project: Option<ProjectId>, placeholder: &str, folder: PathBuf) -> Self {
        Self {
            id,
            project,
            title: placeholder.into(),
            untitled: true,
            folder,
            opened_by: None,
            opened: 0,
            used: 0,
            closed: None,
            agent_token: random_hex::<16>(),
            user_token: random_hex::<16>(),
            plan: Plan::default(),
            conversation: None,
            shell: None,
            shows_shell: false,
            sideline: None,
            depth: 0,
            worktree: None,
            branch: None,
            remote: None,
            mirrored: None,
        }
    }

    pub fn id(&self) -> TabId {
        self.id
    }

    pub fn project(&self) -> Option<ProjectId> {
        self.project
    }

    pub fn is_commander(&self) -> bool {
        self.project.is_none()
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn conversation(&self) -> Option<&Conversation> {
        self.conversation.as_ref()
    }

    /// The command of the `!` line, while it is in sight.
    pub fn running_line(&self) -> Option<&str> {
        self.sideline.as_ref().filter(|_| !self.is_shell())?.line.as_deref()
    }

    /// Whether it shows a shell, as its only face or in its agent's place.
    pub fn is_shell(&self) -> bool {
        self.conversation.is_none() || self.shows_shell
    }

    /// The terminals that run as the user.
    pub(super) fn users_terminals(&self) -> impl Iterator<Item = ChildId> + use<> {
        self.shell.into_iter().chain(self.sideline.as_ref().map(|sideline| sideline.child))
    }

    pub(super) fn shown_terminal(&self) -> Option<ChildId> {
        match &self.sideline {
            _ if self.is_shell() => self.shell,
            Some(sideline) => Some(sideline.child),
            None => self.conversation()?.terminal(),
        }
    }

    /// Whether a terminal fills its pane: a shell, an editor, or its agent's own interface.
    pub fn is_terminal(&self) -> bool {
        self.is_shell() || (self.shown_terminal().is_some() && self.running_line().is_none())
    }

    pub fn status(&self) -> Status {
        self.conversation()
            .map_or(self.mirrored.map_or(Status::Idle, |(status, _)| status), Conversation::status)
    }

    pub fn is_unread(&self) -> bool {
        self.conversation().map_or(self.mirrored.is_some_and(|(_, unread)| unread), Conversation::is_unread)
    }

    pub fn branch(&self) -> Option<&str> {
        self.branch.as_deref()
    }

    pub fn remote(&self) -> Option<&TabName> {
        self.remote.as_ref()
    }

    pub fn address(&self) -> TabName {
        self.remote.clone().unwrap_or_else(|| self.id.into())
    }

    /// A shell acts as the user, so it ranks with the highest.
    pub(super) fn mode(&self) -> Mode {
        self.conversation().map_or(Mode::Full, Conversation::rank)
    }

    /// A tab that nobody has named is called after its first message.
    pub(super) fn hear_first_words(&mut self, message: &str) {
        if self.untitled && slash::split(message).is_none() {
            self.entitle(message);
        }
    }

    /// Takes the first line that has words. A text with none changes nothing.
    pub(super) fn entitle(&mut self, text: &str) {
        if let Some(line) = text.lines().find(|line| !line.trim().is_empty()) {
            (self.title, self.untitled) = (text::one_line(line, LONGEST_TITLE), false);
        }
    }
}
