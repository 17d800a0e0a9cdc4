//! The one table of what a key can do. Keymaps, help, the palette and the key manual all read it.

use std::str::FromStr;

use crate::model::{Axis, Direction};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Commander,
    NewAgent,
    NewShell,
    NextTab,
    PreviousTab,
    LastTab,
    Tab(u8),
    NextNeedsYou,
    PickTab,
    PickProject,
    RenameTab,
    CloseTab,
    ReopenTab,
    Split(Axis),
    ClosePane,
    Zoom,
    NextPane,
    Focus(Direction),
    Resize(Direction),
    Send,
    NewLine,
    Stop,
    Cancel,
    DeleteOrClose,
    Allow,
    PickMode,
    NextMode,
    SwitchFace,
    TogglePlan,
    ToggleDetails,
    PageUp,
    PageDown,
    Palette,
    Redraw,
    Detach,
    Help,
}

impl Command {
    /// Each command with its name in keymaps and what it does.
    pub const TABLE: &[(Self, &str, &str)] = &[
        (Self::Commander, "commander", "Open or close the Commander"),
        (Self::NewAgent, "new-agent", "New agent tab"),
        (Self::NewShell, "new-shell", "New shell tab"),
        (Self::NextTab, "next-tab", "Next tab"),
        (Self::PreviousTab, "previous-tab", "Previous tab"),
        (Self::LastTab, "last-tab", "The tab used before this one"),
        (Self::NextNeedsYou, "next-needs-you", "Next tab that needs you"),
        (Self::PickTab, "pick-tab", "Choose a tab"),
        (Self::PickProject, "pick-project", "Choose a project"),
        (Self::RenameTab, "rename-tab", "Rename the tab"),
        (Self::CloseTab, "close-tab", "Close the tab"),
        (Self::ReopenTab, "reopen-tab", "Reopen the tab closed last"),
        (Self::Split(Axis::Right), "split-right", "Split: a shell to the right"),
        (Self::Split(Axis::Down), "split-down", "Split: a shell below"),
        (Self::ClosePane, "close-pane", "Close the pane"),
        (Self::Zoom, "zoom", "Zoom the pane in or out"),
        (Self::NextPane, "next-pane", "Next pane"),
        (Self::Allow, "allow", "Allow the card in view once"),
        (Self::PickMode, "pick-mode", "Choose the permission mode"),
        (Self::SwitchFace, "switch-face", "To or from the agent's own UI"),
        (Self::TogglePlan, "toggle-plan", "Fold or unfold the plan"),
        (Self::Palette, "palette", "Run a command by name"),
        (Self::Detach, "detach", "Detach; everything runs on"),
        (Self::Help, "help", "Show the keys"),
        (Self::Redraw, "redraw", "Draw the screen afresh"),
        (Self::Send, "send", "Send the message"),
        (Self::NewLine, "new-line", "Add a line to the message"),
        (Self::Stop, "stop", "Stop the turn, else close the Commander"),
        (Self::Cancel, "cancel", "Clear the message box, else stop the turn"),
        (Self::DeleteOrClose, "delete-or-close", "Delete a word; in an empty box, close"),
        (Self::NextMode, "next-mode", "Cycle plan, ask and acceptEdits"),
        (Self::ToggleDetails, "toggle-details", "Open or fold tool and thinking rows"),
        (Self::PageUp, "page-up", "Scroll up"),
        (Self::PageDown, "page-down", "Scroll down"),
        (Self::Focus(Direction::Left), "focus-left", "Pane to the left"),
        (Self::Focus(Direction::Right), "focus-right", "Pane to the right"),
        (Self::Focus(Direction::Up), "focus-up", "Pane above"),
        (Self::Focus(Direction::Down), "focus-down", "Pane below"),
        (Self::Resize(Direction::Left), "resize-left", "Move the divider left"),
        (Self::Resize(Direction::Right), "resize-right", "Move the divider right"),
        (Self::Resize(Direction::Up), "resize-up", "Move the divider up"),
        (Self::Resize(Direction::Down), "resize-down", "Move the divider down"),
        (Self::Tab(1), "tab-1", "Tab 1"),
        (Self::Tab(2), "tab-2", "Tab 2"),
        (Self::Tab(3), "tab-3", "Tab 3"),
        (Self::Tab(4), "tab-4", "Tab 4"),
        (Self::Tab(5), "tab-5", "Tab 5"),
        (Self::Tab(6), "tab-6", "Tab 6"),
        (Self::Tab(7), "tab-7", "Tab 7"),
        (Self::Tab(8), "tab-8", "Tab 8"),
        (Self::Tab(9), "tab-9", "Tab 9"),
    ];
}

impl FromStr for Command {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let row = Self::TABLE.iter().find(|row| row.1.eq_ignore_ascii_case(&name.replace('_', "-")));
        row.map(|row| row.0).ok_or_else(|| format!("`{name}` is not a command; the palette lists them all"))
    }
}
