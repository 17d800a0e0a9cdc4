//! The lists and questions that commands open, and acting on what is chosen in them.

use super::Handler;
use crate::api::TabRequest;
use crate::config::Command;
use crate::model::{Mode, Project, text};
use crate::ui::Wish;
use crate::ui::draw::glyph;
use crate::ui::overlay::{Deed, Entry, Overlay, Purpose, Verdict};
use crate::workspace::Tab;

impl Handler<'_> {
    pub(super) fn menu(&self, command: Command) -> Option<Overlay> {
        let keymap = &self.workspace.config().keymap;
        match command {
            Command::PickTab => Some(self.tab_menu()),
            Command::PickProject => Some(self.project_menu()),
            Command::PickMode => self.focus().and_then(mode_menu),
            Command::RenameTab => self
                .focus()
                .map(|tab| Overlay::question("Rename the tab", tab.title(), Purpose::Rename(tab.id()))),
            Command::Palette => Some(Overlay::commands("Run a command", keymap)),
            _ => Some(Overlay::commands("Keys", keymap)),
        }
    }

    fn tab_menu(&self) -> Overlay {
        let projects = self.workspace.projects().iter();
        let tabs = projects
            .flat_map(|project| self.workspace.strip(project.id).iter().map(move |id| (project, *id)));
        let tabs: Vec<_> =
            tabs.filter_map(|(project, id)| Some((project, self.workspace.tab(id)?))).collect();
        let selected = tabs.iter().position(|(_, tab)| Some(tab.id()) == self.view.arrangement.focus());
        let entry = |(project, tab): (&Project, &Tab)| Entry {
            label: format!("{} {}", glyph(tab).0, tab.title()),
            note: format!(
                "{} · {}",
                project.name,
                tab.conversation().map_or("shell", |_| tab.status().name())
            ),
            deed: Deed::ShowTab(tab.id()),
        };
        Overlay::list("Tabs", tabs.into_iter().map(entry).collect(), selected.unwrap_or(0))
    }

    fn project_menu(&self) -> Overlay {
        let (projects, home) = (self.workspace.projects(), self.workspace.host().paths.user_home());
        let entry = |project: &Project| Entry {
            label: format!("{} ({})", project.name, self.workspace.strip(project.id).len()),
            note: text::from_home(&project.folder, home),
            deed: Deed::ShowProject(project.id),
        };
        let selected = projects.iter().position(|project| project.id == self.view.arrangement.front);
        Overlay::list("Projects", projects.iter().map(entry).collect(), selected.unwrap_or(0))
    }

    pub(super) fn conclude(&mut self, verdict: Verdict) -> Wish {
        self.view.overlay.take_if(|_| !matches!(verdict, Verdict::Stay));
        match verdict {
            Verdict::Stay | Verdict::Leave => {}
            Verdict::Do(Deed::Run(command)) => return self.run(command),
            Verdict::Do(Deed::Request(request)) => _ = self.request(request),
            Verdict::Do(Deed::ShowTab(tab)) => self.show(Some(tab)),
            Verdict::Do(Deed::ShowProject(project)) => {
                (self.view.arrangement.front, self.view.arrangement.commander_open) = (project, false);
            }
        }
        Wish::Draw
    }
}

fn mode_menu(tab: &Tab) -> Option<Overlay> {
    let current = tab.conversation()?.mode();
    let entry = |mode: Mode| Entry {
        label: mode.name().into(),
        note: mode.meaning().into(),
        deed: Deed::Request(TabRequest::Mode { tab: tab.id().into(), mode }),
    };
    Some(Overlay::list("Permission mode", Mode::ALL.map(entry).into(), current as usize))
}
