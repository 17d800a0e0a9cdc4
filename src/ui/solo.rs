//! A view of one tab and nothing else, which is how a VCode on another box shows that tab in a pane.
//! The outer one has the strip, the prefix and the notifications.

use termina::event::KeyCode;

use super::View;
use crate::api::{Refusal, RefusalKind, TabName};
use crate::config::{Command, Scope};
use crate::workspace::{Tab, Workspace};

/// The outer VCode passes these on, each as a character for private use. They only show something.
const PASSED_ON: [Command; 9] = {
    use Command::*;
    [Previews, Jobs, TogglePlan, ReadPlan, Copy, PickMode, PickModel, PickEffort, Handoff]
};
const FIRST_KEY: char = '\u{10ff00}';

pub(super) fn key_for(command: Command) -> Option<char> {
    (FIRST_KEY..).zip(PASSED_ON).find_map(|(key, each)| (each == command).then_some(key))
}

impl View {
    pub(super) fn passed_on(&self, key: KeyCode) -> Option<Command> {
        PASSED_ON.into_iter().find(|each| self.is_solo() && key_for(*each).map(KeyCode::Char) == Some(key))
    }

    pub(super) fn go_solo(&mut self, name: &TabName, workspace: &mut Workspace) -> Result<(), Refusal> {
        let id = if name.is_commander() { Some(workspace.own_commander()?) } else { name.0.parse().ok() };
        let tab = id.and_then(|id| workspace.tab(id)).ok_or_else(|| {
            RefusalKind::NotFound
                .because(format!("no open tab has the id {name}; `vcode tab list` shows them"))
        })?;
        self.solo = Some(tab.id());
        match tab.project() {
            Some(project) => self.arrangement.show(project, tab.id()),
            None => self.arrangement.commander_open = true,
        }
        Ok(())
    }

    pub fn is_solo(&self) -> bool {
        self.solo.is_some()
    }

    /// Whether a solo view's tab has closed, or its Commander has been put away.
    pub fn is_over(&self, workspace: &Workspace) -> bool {
        let is_shown = |tab: &Tab| !tab.is_commander() || self.arrangement.commander_open;
        self.solo.is_some_and(|id| !workspace.tab(id).is_some_and(is_shown))
    }

    pub(super) fn has_keys_of(&self, scope: Scope) -> bool {
        !self.is_solo() || matches!(scope, Scope::Transcript | Scope::Terminal)
    }

    /// A solo view runs only the commands that stay within its tab.
    pub(super) fn can_run(&self, command: Command) -> bool {
        use Command::*;
        match command {
            Send | Steer | NewLine | Stop | Cancel | DeleteOrClose | Editor | PasteClipboard | Paste => true,
            Find | Copy | CopyMode | PageUp | PageDown | ToggleDetails | TogglePlan | Redraw => true,
            Allow | Answer | PickMode | NextMode | PickModel | PickEffort | Handoff => true,
            ReadPlan | Previews | Jobs => true,
            Commander if self.arrangement.commander_open => true,
            _ => !self.is_solo(),
        }
    }
}
