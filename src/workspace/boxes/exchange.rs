//! Taking in what another box says. It names only its own tabs, and its words stay words.

use crate::api::link::{Message, Overview};
use crate::api::{Notice, TabName};
use crate::model::{TabId, text};
use crate::workspace::Workspace;

const MOST_TABS: usize = 2_000;
const LONGEST_NAME: usize = 200;
const LONGEST_SCREEN_LINE: usize = 4_000;

fn tidy<'a>(names: impl IntoIterator<Item = &'a mut String>) {
    names.into_iter().for_each(|name| *name = text::one_line(name, LONGEST_NAME));
}

fn address_on(box_name: &str, address: &TabName) -> Option<TabName> {
    address.0.parse::<TabId>().ok().map(|id| TabName::from(id).on(box_name))
}

fn overview_of(box_name: &str, mut overview: Overview) -> Overview {
    overview.tabs.truncate(MOST_TABS);
    for tab in overview.tabs.iter_mut().chain(&mut overview.commander) {
        (tab.address, tab.box_name) = (TabName::from(tab.id).on(box_name), box_name.into());
        tidy([&mut tab.title, &mut tab.project, &mut tab.agent]);
        tidy([&mut tab.branch, &mut tab.model, &mut tab.effort].into_iter().flatten());
    }
    overview.inbox.truncate(MOST_TABS);
    overview.inbox.retain_mut(|item| {
        let Some(address) = address_on(box_name, &item.address) else { return false };
        (item.address, item.box_name) = (address, box_name.into());
        tidy([&mut item.title, &mut item.project]);
        true
    });
    overview
}

fn notice_of(box_name: &str, mut notice: Notice) -> Option<Notice> {
    tidy([&mut notice.title, &mut notice.project]);
    Some(Notice {
        address: address_on(box_name, &notice.address)?,
        text: Notice::gist(&notice.text),
        ..notice
    })
}

/// The line names its box as we do.
fn screen_of(box_name: &str, line: &str) -> Option<String> {
    let (_, rest) = line.split_once(" (")?;
    Some(format!("[screen: box {box_name} ({}", text::one_line(rest, LONGEST_SCREEN_LINE)))
}

impl Workspace {
    pub(super) fn hear_box(&mut self, key: u64, message: Message) {
        let Some(peer) = self.boxes.keyed(key).filter(|peer| peer.outlet.is_some()) else { return };
        peer.watchdog.take().inspect(|timer| timer.abort());
        // A box that has reached us has the user: it has their screen, and tells them its own news.
        let (name, has_user) = (peer.name.clone(), peer.record.is_none());
        match message {
            Message::Call(call) => self.serve_guest(key, *call),
            Message::Cancel { number } => {
                peer.serving.remove(&number).inspect(|task| task.abort());
                self.changes.overview = true;
            }
            Message::Answer { number, result } => self.hear_answer(key, number, result),
            Message::NeedsCard { number, question, pins } => self.hold_for_box(key, number, *question, pins),
            Message::Overview(overview) => self.hear_overview(key, overview_of(&name, *overview)),
            Message::Withdrawn if has_user => {
                peer.overview = None;
                self.boxes.screen_elsewhere = None;
                self.mirror_portals();
            }
            Message::Notice(notice) if !has_user => self.changes.notices.extend(notice_of(&name, notice)),
            Message::Screen(line) if has_user => self.boxes.screen_elsewhere = screen_of(&name, &line),
            Message::Heard | Message::Withdrawn | Message::Notice(_) | Message::Screen(_) => {}
        }
    }
}
