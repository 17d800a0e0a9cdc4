//! One client's view of the workspace: what it shows, and what its keys and clicks do.
//! It changes the workspace only through requests, and drawing changes neither.

mod card;
mod completion;
mod composer;
mod copying;
mod deed;
mod dialog;
mod draw;
mod errands;
mod following;
mod frame;
mod fuzzy;
mod geometry;
mod highlight;
mod inbox;
mod input;
mod inquiry;
mod look;
mod markdown;
mod menus;
mod opening;
mod overlay;
mod past;
mod pictures;
mod plan;
mod preview;
mod projects;
mod search;
mod settings;
mod solo;
mod timing;
mod transcript;
mod wrap;

use std::collections::HashMap;
use std::time::Instant;

use ratatui::layout::{Position, Size};

use self::card::{Card, CardState, Holder};
use self::completion::Completion;
use self::composer::Composer;
use self::copying::Copying;
pub use self::frame::Frame;
use self::geometry::Geometry;
use self::inbox::Inbox;
pub use self::look::Look;
use self::overlay::Overlay;
use self::transcript::{Reader, Search};
use crate::api::{Hit, TabName};
use crate::model::{Arrangement, Divider, Strips, TabId};
use crate::term::Scroll;
use crate::tty;
use crate::workspace::{Tab, Workspace};

pub struct View {
    size: Size,
    arrangement: Arrangement,
    /// The one tab that fills the terminal, when this view is a pane of another VCode's.
    solo: Option<TabId>,
    /// The terminal has not said that the user is in another window.
    has_focus: bool,
    /// The strips that `arrangement` was last made to fit.
    strips: Strips,
    panes: HashMap<TabId, Pane>,
    /// The message box of a project's empty page.
    page_box: Composer,
    overlay: Option<Overlay>,
    /// Lies over the panes, and under an overlay.
    inbox: Option<Inbox>,
    inquiries: Vec<inquiry::Inquiry>,
    /// The words of the last search of all conversations.
    searched: String,
    /// The hit that was chosen, and the words that found it.
    sought: Option<(Hit, String)>,
    folders: projects::Folders,
    /// The menu of the focused message box.
    completion: Completion,
    look: Look,
    /// What was copied last, and whether the clipboard has yet to get it.
    copied: (String, bool),
    /// When the time shown for a running turn next changes.
    next_second: Option<Instant>,
    chord: Chord,
    drag: Option<Drag>,
    /// The last click on text, and how many it made in a row.
    clicks: Option<(Instant, Position, u8)>,
    /// Takes the place of the hints until the next key.
    aside: Option<String>,
    /// Shown until the next key.
    notice: Option<String>,
    /// The last notice about the user's files.
    reported: Option<String>,
    popup: Popup,
    last_deletion: Option<Instant>,
}

/// What this client alone knows about a tab.
#[derive(Default)]
struct Pane {
    composer: Composer,
    reader: Reader,
    search: Option<Search>,
    /// What a search of all conversations has led to.
    hit: Option<transcript::Mark>,
    card: CardState,
    plan_open: bool,
    history: Scroll,
    copying: Option<Copying>,
}

/// How far the user is into a sequence of keys.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Chord {
    None,
    Prefixed(Instant),
    /// Still after the prefix, with the choices on show.
    Hesitating,
    /// Just resized a pane: the same keys go on doing so with no prefix.
    Resizing(Instant),
}

/// The Commander's popup as it was last seen, whoever opened or closed it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Popup {
    Unused,
    Open,
    Closed(Instant),
}

#[derive(Clone)]
enum Drag {
    /// A tab's label in the strip.
    Tab(TabId),
    /// The button is down on text: a move selects, and letting go opens or folds `item`.
    Pressed {
        tab: TabId,
        at: Position,
        item: Option<usize>,
    },
    Selecting(TabId),
    Divider(Divider),
    /// The program in this tab's terminal saw the button go down, and gets the rest too.
    Terminal(TabId),
}

/// What the view needs of whoever holds its terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wish {
    Nothing,
    Draw,
    /// Draw on a cleared screen.
    Repaint,
    /// Draw, and paste what the client's clipboard holds.
    Clipboard,
    Detach,
}

/// Whether `tab` shows the one with this address and project. A Commander has no project, and a portal knows it only by its box.
pub fn shows(tab: &Tab, address: &TabName, project: &str) -> bool {
    let box_of = |address: &TabName| address.parts().map(|(name, _)| name.to_owned());
    let own = tab.address();
    own == *address || (tab.is_commander() && project.is_empty() && box_of(&own) == box_of(address))
}

impl View {
    pub fn arrangement(&self) -> &Arrangement {
        &self.arrangement
    }

    pub fn resize(&mut self, size: Size) {
        self.size = size;
        self.arrangement.narrow = size.width < geometry::WIDE;
    }

    pub fn measure_cells(&mut self, terminal: impl std::os::fd::AsFd) {
        self.look.traits.graphics.measure(terminal);
    }

    pub fn notify(&mut self, notice: impl ToString) {
        self.notice = Some(notice.to_string());
    }

    pub fn look(&self) -> &Look {
        &self.look
    }

    fn card<'a>(&'a self, holder: Holder, workspace: &'a Workspace) -> Option<Card<'a>> {
        let tab = match holder {
            Holder::Pane(tab) => tab,
            Holder::Inbox(_) => return self.inbox.as_ref().filter(|inbox| inbox.holder() == holder)?.card(),
        };
        let ((id, question), state) =
            (workspace.tab(tab)?.conversation()?.shown_card()?, &self.panes.get(&tab)?.card);
        (state.card == id).then_some(Card { question, state })
    }

    fn copy(&mut self, text: String) {
        self.aside = Some(format!("Sent {} characters to the clipboard.", text.chars().count()));
        self.copied = (text, true);
    }

    /// What the user has just copied.
    pub fn take_copied(&mut self) -> Option<&str> {
        std::mem::take(&mut self.copied.1).then_some(&self.copied.0)
    }

    /// The tabs on the screen, the Commander's included.
    pub fn visible(&self, workspace: &Workspace) -> Vec<TabId> {
        match self.solo {
            Some(tab) => vec![tab],
            None => self.arrangement.shown().into_iter().chain(self.popup(workspace)).collect(),
        }
    }

    /// The tabs that the user can be taken to be reading. A solo view leaves that to the one around it.
    pub fn watched(&self, workspace: &Workspace) -> Vec<TabId> {
        match self.popup(workspace) {
            _ if !self.has_focus || self.is_solo() || self.inbox.is_some() => Vec::new(),
            Some(commander) if self.arrangement.narrow => vec![commander],
            _ => self.visible(workspace),
        }
    }

    fn popup(&self, workspace: &Workspace) -> Option<TabId> {
        (self.arrangement.commander_open && !self.is_solo()).then(|| workspace.commander().map(Tab::id))?
    }

    /// The tab that gets the keys. An empty page has none.
    pub fn focus(&self, workspace: &Workspace) -> Option<TabId> {
        self.solo.or(self.popup(workspace)).or(self.arrangement.focus())
    }

    /// Whether an Escape would go to a shell's program rather than act on VCode.
    pub fn types_into_shell(&self, workspace: &Workspace) -> bool {
        self.inbox.is_none()
            && self.focus(workspace).and_then(|id| workspace.tab(id)).is_some_and(Tab::is_terminal)
    }

    /// The room that each terminal on the screen has.
    pub fn terminal_sizes(&self, workspace: &Workspace) -> Vec<(TabId, Size)> {
        if tty::too_small(self.size).is_some() {
            return Vec::new();
        }
        let geometry = Geometry::of(self, workspace);
        geometry.all().filter_map(|pane| Some((pane.tab, pane.terminal?.as_size()))).collect()
    }
}
