//! Where everything lies on the screen. Drawing, the mouse and the terminals' sizes all go by this.

use ratatui::layout::{Margin, Position, Rect};

use super::card::Card;
use super::transcript::Page;
use super::{Look, Pane, View, plan};
use crate::config::Theme;
use crate::model::{Divider, TabId};
use crate::workspace::{Conversation, Tab, Workspace};

/// With fewer columns than this there is one pane, and the popup takes the full width.
pub const WIDE: u16 = 80;
const POPUP_WIDTH: u16 = 100;
const TALLEST_BOX: u16 = 10;
const TALLEST_QUEUE: u16 = 3;
const TALLEST_LINE_TERMINAL: u16 = 12;
/// A border and a space on each side.
pub const BOXED: Margin = Margin::new(2, 1);

pub struct Geometry {
    pub strip: Rect,
    pub body: Rect,
    pub hints: Rect,
    pub panes: Vec<PaneAreas>,
    pub dividers: Vec<Divider>,
    pub popup: Option<PaneAreas>,
}

/// A part that a pane lacks is an empty rectangle.
#[derive(Clone, Copy)]
pub struct PaneAreas {
    pub tab: TabId,
    pub whole: Rect,
    pub plan: Rect,
    pub transcript: Rect,
    /// What the agent is doing, and the queued messages.
    pub activity: Rect,
    pub card: Rect,
    /// The message box, or the frame of the `!` line that has taken its place.
    pub entry: Rect,
    pub terminal: Option<Rect>,
}

pub fn cut_top(area: &mut Rect, rows: u16) -> Rect {
    let cut = Rect { height: rows.min(area.height), ..*area };
    (area.y, area.height) = (cut.bottom(), area.height - cut.height);
    cut
}

/// What its indent and margin leave of an open plan's rows.
pub fn plan_width(area: Rect) -> usize {
    area.width.saturating_sub(4).into()
}

fn cut_bottom(area: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(area.height);
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

impl Geometry {
    pub fn of(view: &View, workspace: &Workspace) -> Self {
        let mut body = Rect::from((Position::ORIGIN, view.size));
        let solo = view.solo.and_then(|id| workspace.tab(id));
        let heading = u16::from(!view.is_solo());
        let has_hints = solo.is_none_or(|tab| tab.conversation().is_some());
        let (strip, hints) = (cut_top(&mut body, heading), cut_bottom(&mut body, has_hints.into()));
        let (placed, dividers) = match (view.arrangement.layout(), &view.arrangement.shown()[..]) {
            _ if let Some(only) = view.solo => (vec![(only, body)], Vec::new()),
            (_, &[only]) => (vec![(only, body)], Vec::new()),
            (Some(layout), _) => layout.place(body),
            (None, _) => Default::default(),
        };
        let areas = |id, whole, inside| {
            Some(PaneAreas::of(workspace.tab(id)?, view.panes.get(&id)?, whole, inside, &view.look.theme))
        };
        let panes = placed.into_iter().filter_map(|(id, whole)| {
            let mut inside = whole;
            cut_top(&mut inside, heading);
            areas(id, whole, inside)
        });
        let popup = view.popup(workspace).and_then(|id| {
            let (width, height) = (
                POPUP_WIDTH.min(body.width.saturating_sub(8)),
                (body.height * 3 / 4).max(18).min(body.height),
            );
            let whole = if view.arrangement.narrow { body } else { Rect::new(1, body.y, width, height) };
            areas(id, whole, whole.inner(Margin::new(1, 1)))
        });
        Self { strip, body, hints, panes: panes.collect(), dividers, popup }
    }

    /// From the bottom of the pile to the top.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &PaneAreas> {
        self.panes.iter().chain(&self.popup)
    }

    pub fn pane(&self, tab: TabId) -> Option<&PaneAreas> {
        self.all().find(|pane| pane.tab == tab)
    }

    pub fn pane_at(&self, position: Position) -> Option<&PaneAreas> {
        self.all().rfind(|pane| pane.whole.contains(position))
    }
}

impl PaneAreas {
    fn of(tab: &Tab, pane: &Pane, whole: Rect, mut rest: Rect, theme: &Theme) -> Self {
        let listed = match pane.plan_open {
            true => plan::around_current(tab.plan(), plan_width(rest), (rest.height / 2).into(), theme).len(),
            false => 0,
        };
        let plan = cut_top(&mut rest, u16::from(!tab.plan().steps().is_empty()) + listed as u16);
        let none = Rect::ZERO;
        let face = tab.is_terminal().then_some(rest);
        let bare = Self {
            tab: tab.id(),
            whole,
            plan,
            transcript: none,
            activity: none,
            card: none,
            entry: none,
            terminal: face,
        };
        let Some(conversation) = tab.conversation() else { return bare };
        rest = Rect { height: rest.height, y: rest.y, ..rest.inner(Margin::new(1, 0)) };
        let (inner_width, height) = (rest.inner(BOXED).width.max(1), rest.height);
        let entry_rows = match tab.running_line() {
            Some(_) => (height / 2).clamp(1, TALLEST_LINE_TERMINAL),
            None if pane.search.is_some() => 1,
            None => pane.composer.height(inner_width, (height / 3).clamp(1, TALLEST_BOX)),
        };
        let entry = cut_bottom(&mut rest, if face.is_some() { 0 } else { entry_rows + 2 });
        let card_rows = conversation.shown_card().map_or(0, |(_, question)| {
            Card { question, state: &pane.card }.height(rest.width, rest.height, theme, pane.card.focused)
        });
        let card = cut_bottom(&mut rest, card_rows);
        if face.is_some() {
            // The card lies over the agent's own interface, which would repaint if it had to make room.
            return Self { card, ..bare };
        }
        let queued = conversation.queue().len().min(TALLEST_QUEUE.into()) as u16;
        let activity = cut_bottom(&mut rest, queued + u16::from(card_rows == 0));
        let terminal = tab.running_line().map(|_| entry.inner(BOXED));
        Self { transcript: rest, activity, card, entry, terminal, ..bare }
    }

    /// Where its text is: a terminal that fills it, or its transcript.
    pub fn text(&self) -> Rect {
        self.terminal.filter(|_| self.entry.is_empty()).unwrap_or(self.transcript)
    }

    pub fn page<'a>(&self, conversation: &'a Conversation, look: &'a Look) -> Page<'a> {
        Page::of(conversation, self.transcript.as_size(), look)
    }
}
