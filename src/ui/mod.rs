//! One client's view of the workspace: what it shows, and what its keys and clicks do.
//! It changes the workspace only through requests, and drawing changes neither.

mod card;
mod completion;
mod composer;
mod copying;
mod draw;
mod errands;
mod frame;
mod fuzzy;
mod geometry;
mod highlight;
mod input;
mod inquiry;
mod look;
mod markdown;
mod menus;
mod overlay;
mod transcript;
mod wrap;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ratatui::layout::{Position, Size};

use self::card::{Card, CardState};
use self::completion::Completion;
use self::composer::Composer;
use self::copying::Copying;
use self::errands::Wakeup;
pub use self::frame::Frame;
use self::geometry::Geometry;
pub use self::look::Look;
use self::overlay::Overlay;
use self::transcript::{Reader, Search};
use crate::api::attach::Opening;
use crate::api::{Refusal, Reply, TabRequest, ViewRequest};
use crate::model::{Arrangement, Divider, Strips, TabId};
use crate::term::Scroll;
use crate::tty::{self, Traits};
use crate::workspace::{Tab, Workspace};

/// A pause this long after the prefix shows the choices.
const HESITATION: Duration = Duration::from_millis(600);

pub struct View {
    size: Size,
    arrangement: Arrangement,
    /// The strips that `arrangement` was last made to fit.
    strips: Strips,
    panes: HashMap<TabId, Pane>,
    /// The message box of a project's empty page.
    page_box: Composer,
    overlay: Option<Overlay>,
    inquiry: Option<inquiry::Inquiry>,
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
    popup: Popup,
    last_deletion: Option<Instant>,
}

/// What this client alone knows about a tab.
#[derive(Default)]
struct Pane {
    composer: Composer,
    reader: Reader,
    search: Option<Search>,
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

impl View {
    /// A new client's view, which starts from the layout last used.
    pub fn open(
        workspace: &mut Workspace,
        size: Size,
        traits: Traits,
        opening: Opening,
    ) -> Result<Self, Refusal> {
        let mut arrangement = Arrangement::clone(workspace.arrangement());
        arrangement.commander_open = false;
        let problems = workspace.config().problems.clone();
        let mut overlay = (!problems.is_empty()).then(|| Overlay::problems(&problems));
        let mut notice = None;
        match opening {
            Opening::Resume(shown) => (arrangement, overlay) = (shown, None),
            Opening::Project { ref folder } | Opening::Continue { ref folder } => {
                let project = folder.as_deref().and_then(|folder| workspace.project_at(folder));
                arrangement.front = project.unwrap_or(arrangement.front);
                if matches!(opening, Opening::Continue { .. }) {
                    let front = arrangement.front;
                    let conversations = workspace
                        .tabs()
                        .filter(|tab| tab.project() == Some(front) && tab.conversation().is_some());
                    match conversations.max_by_key(|tab| tab.last_used()) {
                        Some(latest) => arrangement.show(front, latest.id()),
                        None => notice = Some("This project has no open conversation to continue.".into()),
                    }
                }
            }
            Opening::New(new) => {
                if let Reply::Tab(info) = workspace.perform(TabRequest::New(new))?
                    && let Some(project) = workspace.tab(info.id).and_then(Tab::project)
                {
                    arrangement.show(project, info.id);
                }
            }
        }
        let wakeup: Wakeup = Arc::new(workspace.wakeup());
        let mut view = Self {
            size,
            arrangement,
            strips: Strips::new(),
            panes: HashMap::new(),
            page_box: Composer::default(),
            overlay,
            inquiry: None,
            completion: Completion::new(wakeup.clone()),
            look: Look::new(traits, wakeup),
            copied: Default::default(),
            next_second: None,
            chord: Chord::None,
            drag: None,
            clicks: None,
            aside: None,
            notice,
            popup: Popup::Unused,
            last_deletion: None,
        };
        view.follow(workspace);
        view.save(workspace);
        Ok(view)
    }

    pub fn arrangement(&self) -> &Arrangement {
        &self.arrangement
    }

    pub fn resize(&mut self, size: Size) {
        self.size = size;
        self.arrangement.narrow = size.width < geometry::WIDE;
    }

    /// Takes up the arrangement that a request has made.
    pub fn adopt(&mut self, workspace: &Workspace) {
        self.arrangement = workspace.arrangement().clone();
        self.resize(self.size);
    }

    pub fn notify(&mut self, notice: impl ToString) {
        self.notice = Some(notice.to_string());
    }

    /// Catches up with the workspace: tabs that came and went, drafts from other clients, cards that are gone.
    pub fn follow(&mut self, workspace: &mut Workspace) {
        if self.strips != *workspace.strips() || self.strips.is_empty() {
            self.arrangement.follow(&self.strips, workspace.strips());
            self.strips = workspace.strips().clone();
            self.panes.retain(|id, _| workspace.tab(*id).is_some());
        }
        self.arrangement.narrow = self.size.width < geometry::WIDE;
        self.arrangement.commander_open &= workspace.commander().is_some();
        if self.arrangement.commander_open {
            self.popup = Popup::Open;
        } else if self.popup == Popup::Open {
            self.popup = Popup::Closed(Instant::now());
        }
        self.page_box.adopt(workspace.page_draft());
        self.look.follow(workspace.config());
        self.follow_offers(workspace);
        self.next_second = None;
        for id in self.visible(workspace) {
            let pane = self.panes.entry(id).or_default();
            let Some(conversation) = workspace.tab(id).and_then(Tab::conversation) else { continue };
            pane.composer.adopt(conversation.draft());
            let card = conversation.shown_card().map_or(0, |(card, _)| card);
            if pane.card.card != card {
                pane.card = CardState { card, ..CardState::default() };
            }
            let to_go = conversation.elapsed().map(|span| Duration::from_secs(span.as_secs() + 1) - span);
            self.next_second =
                self.next_second.into_iter().chain(to_go.map(|to_go| Instant::now() + to_go)).min();
            if conversation.is_unread() {
                _ = workspace.perform(TabRequest::Seen { tab: id.into() });
            }
        }
        if self.panes.values().any(|pane| pane.copying.is_some()) {
            for areas in Geometry::of(self, workspace).all() {
                let copying = self.panes.get_mut(&areas.tab).and_then(|pane| pane.copying.as_mut());
                if let Some(copying) = copying {
                    copying.mode.resize(areas.text().as_size());
                }
            }
        }
    }

    pub fn look(&self) -> &Look {
        &self.look
    }

    /// Takes what the terminal has said of itself. Says whether that changes how things look.
    pub fn learn(&mut self, answer: &str, workspace: &Workspace) -> bool {
        let before = (self.look.theme.clone(), self.look.palette);
        self.look.traits.learn(answer);
        self.look.follow(workspace.config());
        before != (self.look.theme.clone(), self.look.palette)
    }

    /// Shows what is newly wrong with the user's files, and takes that down once they are mended.
    pub fn report(&mut self, new: &[String], workspace: &Workspace) {
        let all = &workspace.config().problems;
        if !new.is_empty() && !all.is_empty() {
            self.notify(new.join("\n"));
        }
        self.overlay.take_if(|overlay| all.is_empty() && matches!(overlay.body, overlay::Body::Text { .. }));
    }

    /// Fills menus that were opened before their agent had said what it offers.
    fn follow_offers(&mut self, workspace: &Workspace) {
        if let Some(command) = self
            .overlay
            .as_ref()
            .filter(|overlay| overlay.is_empty_list())
            .and_then(|overlay| overlay.opened_by)
        {
            self.overlay = self.menu(command, workspace);
        }
        let conversation = self.focus(workspace).and_then(|id| workspace.tab(id)?.conversation());
        if let Some(word) = self.completion.word().filter(|word| word.starts_with('/')).map(str::to_owned) {
            self.completion
                .offer_commands(&word, conversation.and_then(|open| workspace.offers(open.agent())));
        }
    }

    fn card<'a>(&'a self, tab: TabId, workspace: &'a Workspace) -> Option<Card<'a>> {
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

    /// Makes this the layout last used.
    fn save(&self, workspace: &mut Workspace) {
        if self.arrangement != *workspace.arrangement() {
            _ = workspace.perform(ViewRequest::Save { arrangement: self.arrangement.clone() });
        }
    }

    /// The tabs on the screen, the Commander's included.
    pub fn visible(&self, workspace: &Workspace) -> Vec<TabId> {
        self.arrangement.shown().into_iter().chain(self.popup(workspace)).collect()
    }

    fn popup(&self, workspace: &Workspace) -> Option<TabId> {
        self.arrangement.commander_open.then(|| workspace.commander().map(Tab::id))?
    }

    /// The tab that gets the keys. An empty page has none.
    pub fn focus(&self, workspace: &Workspace) -> Option<TabId> {
        self.popup(workspace).or(self.arrangement.focus())
    }

    /// Whether an Escape would go to a shell's program rather than act on VCode.
    pub fn types_into_shell(&self, workspace: &Workspace) -> bool {
        self.focus(workspace).and_then(|id| workspace.tab(id)).is_some_and(Tab::is_terminal)
    }

    /// The room that each terminal on the screen has.
    pub fn terminal_sizes(&self, workspace: &Workspace) -> Vec<(TabId, Size)> {
        if tty::too_small(self.size).is_some() {
            return Vec::new();
        }
        let geometry = Geometry::of(self, workspace);
        geometry.all().filter_map(|pane| Some((pane.tab, pane.terminal?.as_size()))).collect()
    }

    fn hesitation(&self) -> Option<Instant> {
        match self.chord {
            Chord::Prefixed(since) => Some(since + HESITATION),
            _ => None,
        }
    }

    /// When [`Self::tick`] has something to do, unless an errand comes back first.
    pub fn deadline(&self) -> Option<Instant> {
        self.hesitation().into_iter().chain(self.next_second).min()
    }

    pub fn tick(&mut self, now: Instant) -> Wish {
        let is_due = self.deadline().is_some_and(|deadline| deadline <= now);
        if self.hesitation().is_some_and(|deadline| deadline <= now) {
            self.chord = Chord::Hesitating;
        }
        if is_due | self.collect_answer() | self.completion.collect() | self.look.highlighter.collect() {
            Wish::Draw
        } else {
            Wish::Nothing
        }
    }
}
