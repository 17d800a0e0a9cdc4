//! News of tabs: the feed, the inbox, and the user's command for when nobody is attached.

use std::process::Command;
use std::time::UNIX_EPOCH;

use super::{Tab, Workspace};
use crate::api::{CardInfo, InboxItem};
use crate::model::{Notice, NoticeKind, Status, TabId, text};
use crate::store::{Change, FEED_LINES};

const SUMMARY_BYTES: usize = 4_000;

impl Workspace {
    pub(super) fn project_name(&self, tab: &Tab) -> String {
        tab.project.map(|project| self.projects.get(project).name.clone()).unwrap_or_default()
    }

    pub(super) fn raise_notice(&mut self, id: TabId, kind: NoticeKind, text: String) {
        if self.tabs.get(id).is_some()
            && let Some(notice) = self.write_in_feed(id, kind, text)
        {
            self.boxes.pass_on(&notice);
            self.changes.notices.push(notice);
        }
    }

    /// Rings no bell, and the tab may be closed.
    pub(super) fn write_in_feed(&mut self, id: TabId, kind: NoticeKind, text: String) -> Option<Notice> {
        let tab = self.tabs.record(id)?;
        let (title, project) = (tab.title.clone(), self.project_name(tab));
        let notice = Notice { at: text::now(), address: id.into(), title, project, kind, text };
        // The feed is the Commander's to read, and it knows what it has said.
        if !tab.is_commander() {
            self.feed.drain(..(self.feed.len() + 1).saturating_sub(FEED_LINES));
            self.feed.push_back(notice.clone());
            self.journal.change(Change::Notice(notice.clone()));
        }
        Some(notice)
    }

    /// Every open card and unread result on all boxes, oldest first.
    pub fn inbox(&self) -> Vec<InboxItem> {
        let mut inbox = self.own_inbox();
        inbox.extend(self.boxes.overviews().flat_map(|overview| overview.inbox.iter().cloned()));
        inbox.sort_by_key(|item| item.since);
        inbox
    }

    pub(super) fn own_inbox(&self) -> Vec<InboxItem> {
        let conversations = self.tabs.iter().filter_map(|tab| Some((tab, tab.conversation()?)));
        let mut due: Vec<_> = conversations
            .filter(|(_, open)| open.status() == Status::NeedsYou || (open.is_unread() && !open.is_busy()))
            .collect();
        due.sort_by_key(|(_, open)| open.news_at());
        let item = |(tab, open): (&Tab, &super::Conversation)| InboxItem {
            address: tab.id.into(),
            box_name: self.host.box_name.clone(),
            title: tab.title.clone(),
            project: self.project_name(tab),
            status: open.status(),
            since: open.news_at().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
            card: open.card().map(|(id, question)| CardInfo { id, question: question.clone() }),
            summary: text::abridged(open.transcript().answer(), SUMMARY_BYTES),
        };
        due.into_iter().map(item).collect()
    }

    /// For when no terminal is attached. The words reach the command as variables, never as part of it.
    pub fn notify_command(&self, notice: &Notice) -> Option<Command> {
        let line = self.config().settings.notify_command.as_ref()?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]).current_dir(self.host.paths.user_home()).envs([
            ("VCODE_TAB", &notice.address.0),
            ("VCODE_TITLE", &notice.title),
            ("VCODE_PROJECT", &notice.project),
            ("VCODE_STATUS", &notice.kind.to_string()),
            ("VCODE_TEXT", &notice.text),
        ]);
        Some(command)
    }

    pub fn notified(&mut self, ran: Result<(), String>) {
        self.notify_failure = ran.err().map(|why| format!("notify_command failed: {why}"));
    }
}
