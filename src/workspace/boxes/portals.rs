//! Portals: tabs here whose terminal shows a tab of another box, drawn by the server there.

use super::dialing::Occasion;
use super::ssh;
use crate::api::{Refusal, RefusalKind, TabName};
use crate::keeper::Program;
use crate::model::TabId;
use crate::workspace::requests::COMMANDER_TITLE;
use crate::workspace::{Tab, Urgency, Workspace};

impl Workspace {
    /// Its terminal runs from now on.
    pub(in crate::workspace) fn open_portal(&mut self, address: &TabName) -> Result<TabId, Refusal> {
        let (box_name, name) = address.parts().unwrap_or(("", address.clone()));
        let peer = self.boxes.named(box_name)?;
        if peer.overview.is_none() {
            let (refusal, key) = (peer.unreachable(""), peer.key);
            self.dial(key, Occasion::Command);
            return Err(refusal);
        }
        if peer.record.is_none() {
            return Err(RefusalKind::Invalid
                .because(format!("only {box_name} can show its tabs; `vcode box add` it here to see them")));
        }
        let id = match self.remote_tab(address) {
            Some(tab) if !name.is_commander() && !tab.project.is_empty() => {
                let (address, title) = (tab.address.clone(), tab.title.clone());
                self.portal(address, Some(self.arrangement.front), &title)
            }
            None if !name.is_commander() => {
                return Err(RefusalKind::NotFound
                    .because(format!("no single tab is called `{address}`; `vcode tab list` shows them")));
            }
            _ => self.portal(TabName::commander().on(box_name), None, COMMANDER_TITLE),
        };
        if self.tabs.get(id).is_some_and(|tab| tab.shell.is_none()) {
            self.start_shell(id).map_err(|why| RefusalKind::Invalid.because(why))?;
        }
        self.mirror_portals();
        Ok(id)
    }

    fn portal(&mut self, address: TabName, project: Option<crate::model::ProjectId>, title: &str) -> TabId {
        if let Some(open) = self.tabs.portal_to(&address) {
            return open.id;
        }
        let id = self.tabs.unused_id();
        let tab = Tab {
            remote: Some(address),
            untitled: false,
            ..Tab::new(id, project, title, self.host.paths.worktop())
        };
        self.restrip(id, |tabs| tabs.add(tab));
        id
    }

    /// What a portal runs in a shell's place.
    pub(in crate::workspace) fn portal_program(
        &self,
        address: &TabName,
        shell: Program,
    ) -> Result<Program, String> {
        let (box_name, tab) = address
            .parts()
            .filter(|(_, tab)| tab.0.chars().all(|c| c.is_ascii_alphanumeric()))
            .ok_or("it has no address")?;
        let record = self.boxes.named(box_name).ok().and_then(|peer| peer.record.as_ref());
        let args = ssh::portal_args(record.ok_or(format!("there is no box {box_name} any more"))?, &tab.0);
        Ok(Program { path: "/bin/sh".into(), args, ..shell })
    }

    pub(super) fn mirror_portals(&mut self) {
        // The mark shows how the Commander stands even before its popup has been opened.
        let commander = self.workstation().map(|name| TabName::commander().on(name));
        if let Some(address) = commander.filter(|address| self.remote_tab(address).is_some()) {
            self.portal(address, None, COMMANDER_TITLE);
        }
        let look = |tab: &Tab| {
            Some((
                tab.id,
                self.remote_tab(tab.remote()?).map(|far| (far.title.clone(), (far.status, far.unread))),
            ))
        };
        for (id, far) in self.tabs.iter().filter_map(look).collect::<Vec<_>>() {
            let Some(tab) = self.tabs.get_mut(id) else { continue };
            tab.mirrored = far.as_ref().map(|(_, standing)| *standing);
            if let Some((title, _)) = far.filter(|(title, _)| *title != tab.title) {
                tab.entitle(&title);
                self.touch(id, Urgency::Leisure);
            }
        }
        self.changes.overview = true;
    }

    pub(super) fn close_portals_to(&mut self, box_name: &str) {
        let leads_there =
            |tab: &&Tab| tab.remote().and_then(TabName::parts).is_some_and(|(name, _)| name == box_name);
        self.tabs
            .iter()
            .filter(leads_there)
            .map(Tab::id)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| self.close(id));
    }
}
