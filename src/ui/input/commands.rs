//! Carrying out the commands of the keymap.

use super::Handler;
use crate::api::{NewTab, Reply, TabRequest};
use crate::config::Command;
use crate::model::{Axis, Direction, Face, Item, Layout, Mode, TabId, text};
use crate::ui::geometry::Geometry;
use crate::ui::overlay::{Body, Deed, Overlay};
use crate::ui::transcript::Reader;
use crate::ui::{Chord, Wish, menus, solo};
use crate::workspace::{Conversation, Pty, Tab};

impl Handler<'_> {
    pub(super) fn run(&mut self, command: Command) -> Wish {
        let focus = self.view.focus(self.workspace);
        let in_box = focus.is_none_or(|tab| self.workspace.pty(tab).is_none());
        self.view.completion.close();
        self.view.inbox.take_if(|_| {
            !matches!(command, Command::Inbox | Command::Allow | Command::Answer | Command::Redraw)
        });
        match command {
            _ if !self.view.can_run(command) => {
                self.view.notify("Press the prefix first: this pane shows only one tab of its box.")
            }
            _ if let Some(portal) = self.focus().filter(|tab| tab.remote().is_some()).map(Tab::id)
                && let Some(key) = solo::key_for(command) =>
            {
                self.type_into(portal, |_| key.to_string().into())
            }
            Command::Detach => return Wish::Detach,
            Command::Redraw => return Wish::Repaint,
            Command::Commander if self.view.arrangement.commander_open => self.close_popup(),
            Command::Commander => _ = self.request(TabRequest::Commander {}),
            Command::NewAgent => _ = self.open_tab(NewTab::default(), None),
            Command::NewWorktree => self.open_worktree(),
            Command::Jobs => self.list_jobs(),
            Command::NewShell => self.open_shell(None),
            Command::Split(axis) => self.open_shell(Some(axis)),
            Command::NextTab => self.step_through_strip(1),
            Command::PreviousTab => self.step_through_strip(-1),
            Command::LastTab => self.show(self.view.arrangement.layout().and_then(Layout::previous)),
            Command::Tab(number) => self.show(self.strip().get(usize::from(number) - 1).copied()),
            Command::NextNeedsYou => self.show_next_in_need(),
            Command::Inbox => self.toggle_inbox(),
            Command::CloseTab => self.close_tab(),
            Command::ReopenTab => _ = self.request(TabRequest::Reopen { tab: None }),
            Command::ClosePane => self.close_pane(),
            Command::NextPane => self.show(
                self.view.arrangement.layout().and_then(|layout| after(&layout.tabs(), layout.focus(), 1)),
            ),
            Command::Focus(direction) => {
                let body = Geometry::of(self.view, self.workspace).body;
                self.show(
                    self.view.arrangement.layout().and_then(|layout| layout.neighbour(direction, body)),
                );
            }
            Command::Resize(direction) => self.resize(direction),
            Command::PickTab
            | Command::Search
            | Command::PickProject
            | Command::PickAgent
            | Command::PickMode
            | Command::PickModel
            | Command::PickEffort
            | Command::Handoff
            | Command::Copy
            | Command::Previews
            | Command::ReadPlan
            | Command::RenameTab
            | Command::Palette
            | Command::Settings
            | Command::Help => self.open_overlay(command),
            Command::Send | Command::Steer if in_box => self.send(command == Command::Steer),
            Command::PasteClipboard => return Wish::Clipboard,
            Command::Editor if in_box => self.open_editor(),
            Command::NewLine if in_box => _ = self.edit(|composer| composer.insert("\n")),
            Command::Cancel if in_box => self.cancel(),
            Command::DeleteOrClose if in_box => self.delete_or_close(),
            Command::Send
            | Command::Steer
            | Command::Editor
            | Command::NewLine
            | Command::Cancel
            | Command::DeleteOrClose => {}
            Command::Stop => self.stop(),
            Command::Find => self.begin_search(),
            Command::Paste => _ = self.paste(&self.view.copied.0.clone()),
            Command::Answer => self.move_to_card(),
            Command::Allow => self.allow_card_in_view(),
            Command::MoveTab(step) => self.move_tab(step),
            Command::SwitchFace => self.switch_face(),
            Command::Zoom | Command::SwapPane(_) => match (command, self.view.arrangement.layout_mut()) {
                (Command::SwapPane(step), Some(layout)) => layout.swap(step),
                (_, Some(layout)) => layout.toggle_zoom(),
                (_, None) => {}
            },
            Command::CopyMode if let Some(tab) = focus => self.enter_copy_mode(tab),
            Command::SwitchShell if let Some(tab) = focus => self.switch_shell(tab),
            Command::TogglePlan if let Some(tab) = focus => self.pane(tab).plan_open ^= true,
            Command::ToggleDetails if let Some(tab) = focus => self.toggle_details(tab),
            Command::PageUp if let Some(tab) = focus => self.page(tab, -1),
            Command::PageDown if let Some(tab) = focus => self.page(tab, 1),
            // An empty page has no tab for these.
            Command::CopyMode
            | Command::SwitchShell
            | Command::TogglePlan
            | Command::ToggleDetails
            | Command::PageUp
            | Command::PageDown => {}
            Command::NextMode => self.next_mode(),
        }
        Wish::Draw
    }

    pub(super) fn strip(&self) -> &[TabId] {
        self.workspace.strip(self.view.arrangement.front)
    }

    pub(super) fn show(&mut self, tab: Option<TabId>) {
        match tab.and_then(|tab| self.workspace.tab(tab)).map(|tab| (tab.id(), tab.project())) {
            _ if self.view.is_solo() => {}
            Some((id, Some(project))) => self.view.arrangement.show(project, id),
            Some((_, None)) => self.view.arrangement.commander_open = true,
            None => {}
        }
    }

    fn step_through_strip(&mut self, step: isize) {
        self.show(self.view.arrangement.focus().and_then(|tab| after(self.strip(), tab, step)));
    }

    /// Opens a tab in the project in front, in the focused pane or a new one. Says whether it did.
    pub(super) fn open_tab(&mut self, new: NewTab, split: Option<Axis>) -> bool {
        let project = self.view.arrangement.front;
        let new = NewTab { project: Some(project.to_string()), ..new };
        let Some(Reply::Tab(tab)) = self.request(TabRequest::New(new)) else { return false };
        match split {
            Some(axis) => self.view.arrangement.split(project, axis, tab.id),
            None => self.view.arrangement.show(project, tab.id),
        }
        true
    }

    fn open_worktree(&mut self) {
        let project = Some(self.view.arrangement.front.to_string());
        let new = NewTab { project, worktree: true, ..NewTab::default() };
        self.view.aside = Some("Making a worktree…".into());
        self.view.inquire(TabRequest::New(new).into(), self.workspace);
    }

    fn list_jobs(&mut self) {
        match self.focused_conversation() {
            Some((tab, _)) => self.view.inquire(TabRequest::Jobs { tab: tab.into() }.into(), self.workspace),
            None => self.view.notify("That is for an agent's tab."),
        }
    }

    /// The new shell starts where the focused tab is, unless that is on another box.
    fn open_shell(&mut self, split: Option<Axis>) {
        let beside = self.view.arrangement.focus().and_then(|tab| self.workspace.tab(tab));
        let folder = beside.filter(|tab| tab.remote().is_none()).map(|tab| {
            self.workspace.pty(tab.id()).and_then(Pty::folder).unwrap_or_else(|| tab.folder().into())
        });
        let pane = Geometry::of(self.view, self.workspace)
            .pane(beside.map_or(TabId::new(0), Tab::id))
            .map(|pane| pane.whole);
        match (split, pane) {
            (Some(Axis::Right), Some(pane)) if pane.width < 11 => {
                self.view.notify("There is no room to split this pane.")
            }
            (Some(Axis::Down), Some(pane)) if pane.height < 6 => {
                self.view.notify("There is no room to split this pane.")
            }
            _ => {
                _ = self.open_tab(
                    NewTab {
                        shell: true,
                        folder: folder.filter(|folder| folder.is_dir()),
                        ..NewTab::default()
                    },
                    split,
                )
            }
        }
    }

    pub(super) fn close_popup(&mut self) {
        self.view.arrangement.commander_open = false;
    }

    /// Closes the focused pane's tab, after asking if it is busy or its agent has left something running.
    pub(super) fn close_tab(&mut self) {
        let Some(tab) = self.view.arrangement.focus().and_then(|tab| self.workspace.tab(tab)) else { return };
        let close = TabRequest::Close { tab: tab.id().into() };
        let left_running = tab.conversation().map(Conversation::background).unwrap_or_default();
        let question = match left_running.as_slice() {
            _ if self.workspace.is_busy(tab) => Some("is busy. Close it, and end what it is running?".into()),
            [] => None,
            [job] => Some(format!("has left {} running. Close it, and end that too?", text::quoted(job))),
            jobs => Some(format!("has left {} jobs running. Close it, and end them too?", jobs.len())),
        };
        if let Some(question) = question {
            let text = format!("{} {question}", tab.title());
            let body = Body::Confirmation { text, deed: Deed::Request(close) };
            self.view.overlay = Some(Overlay::new("Close the tab", body));
        } else {
            self.request(close);
        }
    }

    /// An agent outlives its pane. A shell goes with it, as in tmux, and so does the last pane's tab.
    fn close_pane(&mut self) {
        if self.view.arrangement.commander_open {
            return self.close_popup();
        }
        let is_agent = self.focus().is_some_and(|tab| tab.conversation().is_some() || tab.remote().is_some());
        if !(is_agent
            && self.view.arrangement.layout_mut().is_some_and(|layout| layout.close(layout.focus())))
        {
            self.close_tab();
        }
    }

    fn resize(&mut self, direction: Direction) {
        let body = Geometry::of(self.view, self.workspace).body;
        let cells = if matches!(direction, Direction::Left | Direction::Right) { 2 } else { 1 };
        if let Some(layout) = self.view.arrangement.layout_mut() {
            layout.resize(direction, cells, body);
        }
        self.view.chord = Chord::Resizing(self.now);
    }

    pub(super) fn stop(&mut self) {
        let Some(tab) = self.focus() else { return };
        let is_running = |open: &Conversation| open.is_busy() && !open.is_stopping();
        if tab.running_line().is_some() || tab.conversation().is_some_and(is_running) {
            self.request(TabRequest::Stop { tab: tab.id().into() });
        } else if tab.is_commander() {
            self.close_popup();
        }
    }

    fn move_tab(&mut self, step: isize) {
        let Some(tab) = self.view.arrangement.focus() else { return };
        let place = self.strip().iter().position(|other| *other == tab).unwrap_or(0);
        self.request(TabRequest::Move { tab: tab.into(), position: place.saturating_add_signed(step) + 1 });
    }

    fn switch_shell(&mut self, tab: TabId) {
        self.request(TabRequest::Switch { tab: tab.into() });
        let pane = self.pane(tab);
        (pane.copying, pane.history, pane.search) = Default::default();
    }

    fn switch_face(&mut self) {
        let Some((tab, open)) = self.focus().and_then(|tab| Some((tab, tab.conversation()?))) else { return };
        let has_ended = open.face() == Face::Terminal && !tab.is_terminal() && !open.is_busy();
        let agent = self.workspace.host().agents.named(open.agent());
        if has_ended && agent.is_ok_and(|agent| agent.is_gated(Face::Transcript).is_ok()) {
            self.view.overlay = Some(menus::faces_menu(tab.id()));
            return;
        }
        let is_on = open.face() == Face::Terminal && !has_ended;
        let (face, waits) = (if is_on { Face::Transcript } else { Face::Terminal }, open.is_busy());
        if self.request(TabRequest::Face { tab: tab.id().into(), face }).is_some() && waits {
            self.view.notify("The switch waits for the end of this turn.");
        }
    }

    /// `full` is left out of the round, so that no slip of a finger lands on it.
    fn next_mode(&mut self) {
        let Some((tab, conversation)) = self.focused_conversation() else {
            return;
        };
        if conversation.card().is_some() {
            // Each mode on the way round would answer the card in its own way.
            return self.open_overlay(Command::PickMode);
        }
        let mode = match conversation.mode() {
            Mode::Ask => Mode::AcceptEdits,
            Mode::AcceptEdits => Mode::Plan,
            Mode::Plan | Mode::Full => Mode::Ask,
        };
        self.request(TabRequest::Mode { tab: tab.into(), mode });
    }

    /// A proof in sight stays in sight, so that its diff is read from the start.
    fn toggle_details(&mut self, tab: TabId) {
        let areas = Geometry::of(self.view, self.workspace).pane(tab).copied();
        let conversation = self.workspace.tab(tab).and_then(Tab::conversation);
        let Some((areas, conversation)) = areas.zip(conversation) else { return };
        let page = areas.page(conversation, &self.view.look);
        let reader = &mut self.view.panes.entry(tab).or_default().reader;
        let is_proof = |item: &usize| matches!(page.transcript.item(*item), Some(Item::Proof(_)));
        let in_sight =
            |reader: &Reader| Vec::from_iter(reader.rows(page).into_iter().map(|((item, _), _)| item));
        let proof = in_sight(reader).into_iter().find(is_proof);
        if let Some(proof) = proof {
            reader.toggle(page, proof);
        }
        reader.toggle_all();
        reader.scroll(page, 0);
        // A proof offers this key for its diff, which the rows that open above it would push out of sight.
        while let Some(proof) = proof.filter(|_| reader.is_scrolled(page)) {
            match in_sight(reader).partition_point(|item| *item < proof) {
                0 => break,
                above => reader.scroll(page, above.cast_signed()),
            }
        }
    }

    fn page(&mut self, tab: TabId, direction: isize) {
        let Some(&areas) = Geometry::of(self.view, self.workspace).pane(tab) else { return };
        let height = areas.text().height;
        self.scroll(tab, direction * height.saturating_sub(2).max(1) as isize);
    }

    /// Scrolls a transcript or a shell's history. Negative is up.
    pub(super) fn scroll(&mut self, tab: TabId, rows: isize) {
        let Some(&areas) = Geometry::of(self.view, self.workspace).pane(tab) else { return };
        let pane = self.view.panes.entry(tab).or_default();
        if let Some(copying) = &mut pane.copying {
            copying.mode.scroll(rows);
        } else if let Some(conversation) =
            self.workspace.tab(tab).filter(|tab| !tab.is_terminal()).and_then(Tab::conversation)
        {
            pane.reader.scroll(areas.page(conversation, &self.view.look), rows);
        } else if let Some(pty) = self.workspace.pty(tab) {
            pane.history = pty.terminal().scrolled(pane.history, rows);
        }
    }
}

/// The tab `step` places on from `tab`, going round.
fn after(tabs: &[TabId], tab: TabId, step: isize) -> Option<TabId> {
    let at = tabs.iter().position(|other| *other == tab)?.cast_signed();
    Some(tabs[(at + step).rem_euclid(tabs.len().cast_signed()).cast_unsigned()])
}
