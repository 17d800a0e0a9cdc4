//! Opening lists and questions, and acting on what is chosen in them.

use super::Handler;
use crate::api::{Decision, ProjectRequest, Reply, Request, SettingsRequest, TabRequest};
use crate::config::Command;
use crate::model::ProjectId;
use crate::ui::card::Holder;
use crate::ui::overlay::{Body, Deed, Overlay, Purpose, Verdict};
use crate::ui::{Wish, projects, settings};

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
        let closed = self.view.overlay.take_if(|_| !matches!(verdict, Verdict::Stay));
        let Verdict::Do(deed) = verdict else { return Wish::Draw };
        match *deed {
            Deed::Nothing => {}
            Deed::Inquire(request) => self.view.inquire(request, self.workspace),
            Deed::Run(command) => return self.run(command),
            Deed::Answer { holder, card, words } | Deed::Deny { holder, card, words }
                if !self.is_open(holder, card) =>
            {
                match holder {
                    Holder::Pane(_) => {
                        self.view.notify("That card is gone. Your words are in the message box.");
                        self.edit(|composer| composer.insert(&words));
                    }
                    Holder::Inbox(_) => {
                        self.view.notify(format!("That card is gone, so this was not sent: {words}"))
                    }
                }
            }
            Deed::Deny { holder, card, words } => self.decide(
                holder,
                card,
                Decision::Deny { reason: Some(words).filter(|words| !words.is_empty()) },
            ),
            Deed::Request(request) => _ = self.request(request),
            Deed::Open(new) => _ = self.open_tab(new, None),
            Deed::Answer { holder, card, words } => self.answer_query(holder, card, Some(words)),
            Deed::Setting(setting) => {
                self.view.overlay = Some(settings::setting_menu(setting, self.workspace))
            }
            Deed::Set { name, value } => {
                self.request(Request::Settings(SettingsRequest::Set { name: name.into(), value }));
                self.view.overlay = Some(settings::settings_menu(name, self.workspace));
            }
            Deed::Copy(text) => {
                self.view.copy(text);
                // A dialog has more to copy, or to scan.
                self.view.overlay = closed.filter(|overlay| matches!(overlay.body, Body::Dialog(_)));
            }
            Deed::ShowTab(tab) => self.show(Some(tab)),
            Deed::Visit(tab) => _ = self.visit(tab),
            Deed::Jump(hit) => self.jump(hit, closed.as_ref().map_or("", Overlay::typed)),
            Deed::Reply { tab, words } => self.reply(tab, words),
            Deed::Ask { title, start, purpose } => {
                self.view.overlay = Some(Overlay::question(title, &start, purpose))
            }
            Deed::Confirm { title, text, deed } => {
                self.view.overlay = Some(Overlay::new(title, Body::Confirmation { text, deed: *deed }))
            }
            Deed::ShowProject(project) => self.show_project(project),
            Deed::Project(project) => self.view.overlay = Some(projects::edit_menu(project, self.workspace)),
            Deed::AddFolder { project, typed } => self.add_folder(project, &typed),
            Deed::ChangeProject(request) => {
                let is_removal = matches!(request, ProjectRequest::Remove { .. });
                if self.request(request).is_some() && !is_removal {
                    self.view.overlay =
                        Some(projects::edit_menu(self.view.arrangement.front, self.workspace));
                }
            }
        }
        Wish::Draw
    }

    fn show_project(&mut self, project: ProjectId) {
        (self.view.arrangement.front, self.view.arrangement.commander_open) = (project, false)
    }

    /// A folder that is refused is asked for again, so that a slip can be mended.
    fn add_folder(&mut self, project: Option<ProjectId>, typed: &str) {
        let folder = projects::folder(typed, self.workspace.host().paths.user_home());
        let request = match project {
            Some(project) => projects::edit(project, None, Some(folder), None),
            None => ProjectRequest::Add { name: None, folders: vec![folder] },
        };
        match (self.request(request), project) {
            (None, _) => {
                self.view.overlay = Some(Overlay::question(projects::FOLDER, typed, Purpose::Folder(project)))
            }
            (Some(_), Some(project)) => {
                self.view.overlay = Some(projects::edit_menu(project, self.workspace))
            }
            (Some(Reply::Projects(made)), None) => made.iter().for_each(|new| self.show_project(new.id)),
            (Some(_), None) => {}
        }
    }
}
