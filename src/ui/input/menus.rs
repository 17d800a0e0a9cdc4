//! Opening lists and questions, and acting on what is chosen in them.

use super::Handler;
use crate::api::{Decision, Request, SettingsRequest, TabRequest};
use crate::config::Command;
use crate::ui::overlay::{Deed, Verdict};
use crate::ui::{Wish, menus};

impl Handler<'_> {
    pub(super) fn open_overlay(&mut self, command: Command) {
        self.view.overlay = self.view.menu(command, self.workspace);
        match (&self.view.overlay, self.view.focus(self.workspace)) {
            (None, _) => self.view.notify("That is for an agent's tab."),
            // The list fills when the agent has said what it offers.
            (Some(menu), Some(tab))
                if menu.is_empty_list() && matches!(command, Command::PickModel | Command::PickEffort) =>
            {
                self.request(TabRequest::Wake { tab: tab.into() });
            }
            _ => {}
        }
    }

    pub(super) fn conclude(&mut self, verdict: Verdict) -> Wish {
        self.view.overlay.take_if(|_| !matches!(verdict, Verdict::Stay));
        let Verdict::Do(deed) = verdict else { return Wish::Draw };
        match *deed {
            Deed::Nothing => {}
            Deed::Inquire(request) => self.view.inquire(request, self.workspace),
            Deed::Run(command) => return self.run(command),
            Deed::Answer { tab, card, words } | Deed::Deny { tab, card, words }
                if !self.is_open(tab, card) =>
            {
                self.view.notify("That card is gone. Your words are in the message box.");
                self.edit(|composer| composer.insert(&words));
            }
            Deed::Deny { tab, card, words } => self.decide(
                tab,
                card,
                Decision::Deny { reason: Some(words).filter(|words| !words.is_empty()) },
            ),
            Deed::Request(request) => _ = self.request(request),
            Deed::Open(new) => _ = self.open_tab(new, None),
            Deed::Answer { tab, card, words } => self.answer_query(tab, card, Some(words)),
            Deed::Setting(setting) => self.view.overlay = Some(menus::setting_menu(setting, self.workspace)),
            Deed::Set { name, value } => {
                self.request(Request::Settings(SettingsRequest::Set { name: name.into(), value }));
                self.view.overlay = Some(menus::settings_menu(name, self.workspace));
            }
            Deed::Copy(text) => self.view.copy(text),
            Deed::ShowTab(tab) => self.show(Some(tab)),
            Deed::ShowProject(project) => {
                (self.view.arrangement.front, self.view.arrangement.commander_open) = (project, false)
            }
        }
        Wish::Draw
    }
}
