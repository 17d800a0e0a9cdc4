//! One drawn screen: its cells, what a click on each would hit, and which terminals it shows.

use std::ops::Range;
use std::rc::Rc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::card::{Choice, Holder};
use crate::config::Command;
use crate::model::TabId;
use crate::term::{Damage, Revision, Scroll, Terminal};
use crate::tty::Strip;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Frame {
    pub buffer: Buffer,
    /// With its DECSCUSR shape.
    pub cursor: Option<(Position, u8)>,
    pub strips: Vec<Strip>,
    /// What each [`Target::Link`] opens.
    pub(super) links: Vec<Rc<str>>,
    /// Later ones lie on top.
    pub(super) targets: Vec<(Rect, Target)>,
    /// The live terminals that nothing covers, which can be redrawn on their own.
    pub(super) terminals: Vec<Clear>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Command(Command),
    Tab(TabId),
    Item(TabId, usize),
    /// The label of a message that another tab sent.
    Sender(TabId, usize),
    Choice {
        holder: Holder,
        card: u64,
        choice: Choice,
    },
    /// A row of the open list.
    Entry(usize),
    /// A row of the inbox.
    News(usize),
    /// A row of the message box's menu.
    Suggestion(usize),
    /// A preview's link, a picture or a video.
    Link(usize),
    /// Hides what lies beneath.
    Cover,
}

pub(super) struct Clear {
    pub tab: TabId,
    pub area: Rect,
    pub revision: Revision,
    pub has_cursor: bool,
}

impl Frame {
    pub(super) fn target_at(&self, position: Position) -> Option<Target> {
        self.area_at(position).map(|(_, target)| target)
    }

    pub(super) fn shows_card(&self, held_by: Holder, id: u64) -> bool {
        self.targets.iter().any(
            |(_, target)| matches!(*target, Target::Choice { holder, card, .. } if (holder, card) == (held_by, id)),
        )
    }

    pub(super) fn area_at(&self, position: Position) -> Option<(Rect, Target)> {
        self.targets.iter().rfind(|(area, _)| area.contains(position)).copied()
    }

    pub(super) fn place_cursor(&mut self, terminal: &Terminal, area: Rect) {
        let on_screen =
            |at: Position| Position::new(area.x + at.x.min(area.width.saturating_sub(1)), area.y + at.y);
        let cursor = terminal.cursor().map(|cursor| (on_screen(cursor.position), cursor.shape));
        self.cursor = cursor.filter(|(at, _)| area.contains(*at));
    }

    /// Brings one terminal up to date and returns the rows that changed. `None` calls for a whole new frame.
    pub fn refresh(&mut self, tab: TabId, workspace: &Workspace) -> Option<Range<u16>> {
        let terminal = workspace.pty(tab)?.terminal();
        let shown = self.terminals.iter_mut().find(|shown| shown.tab == tab)?;
        let (area, has_cursor) = (shown.area, shown.has_cursor);
        let rows = match terminal.damage_since(std::mem::replace(&mut shown.revision, terminal.revision())) {
            Damage::None => 0..0,
            Damage::Row(row) if row >= area.height => 0..0,
            Damage::Row(row) => {
                terminal.draw_row(row, area, &mut self.buffer);
                area.y + row..area.y + row + 1
            }
            Damage::All => {
                terminal.draw(Scroll::default(), area, &mut self.buffer);
                area.top()..area.bottom()
            }
        };
        if has_cursor {
            self.place_cursor(terminal, area);
        }
        Some(rows)
    }
}
