//! A project's panes: a tree of splits whose leaves each show a different tab.

use ratatui::layout::{Position, Rect};
use serde::{Deserialize, Serialize};

use super::TabId;

/// The whole of a split, in the units of its `share`.
const WHOLE: u32 = 10_000;
/// The fewest cells that resizing leaves to either side of a split.
const SMALLEST: u16 = 3;

/// The way that a split's two sides follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    Right,
    Down,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    root: Node,
    focus: TabId,
    previous: Option<TabId>,
    zoomed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Node {
    Pane(TabId),
    Split { axis: Axis, share: u32, sides: Box<[Node; 2]> },
}

/// The line between a split's sides: a column of its own, or the lower side's title row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divider {
    pub axis: Axis,
    pub line: Rect,
    whole: Rect,
    /// The sides to take from the root to reach the split.
    path: Vec<usize>,
}

impl Layout {
    pub fn new(tab: TabId) -> Self {
        Self { root: Node::Pane(tab), focus: tab, previous: None, zoomed: false }
    }

    pub fn focus(&self) -> TabId {
        self.focus
    }

    pub fn previous(&self) -> Option<TabId> {
        self.previous
    }

    pub fn is_zoomed(&self) -> bool {
        self.zoomed
    }

    /// Every tab with a pane, in reading order, zoomed or not.
    pub fn tabs(&self) -> Vec<TabId> {
        self.root.tabs()
    }

    /// Focuses the tab's pane, or puts it in the focused one.
    pub fn show(&mut self, tab: TabId) {
        if self.root.pane(tab).is_some() {
            self.zoomed &= tab == self.focus;
        } else if let Some(pane) = self.root.pane(self.focus) {
            *pane = Node::Pane(tab);
        }
        self.move_focus(tab);
    }

    /// Gives `tab` half of the focused pane. If it had another pane, that one closes.
    pub fn split(&mut self, axis: Axis, tab: TabId) {
        if tab == self.focus {
            return;
        }
        self.close(tab);
        let sides = Box::new([Node::Pane(self.focus), Node::Pane(tab)]);
        if let Some(pane) = self.root.pane(self.focus) {
            *pane = Node::Split { axis, share: WHOLE / 2, sides };
        }
        self.zoomed = false;
        self.move_focus(tab);
    }

    /// Removes the tab's pane, unless it is the only one. Says whether it did.
    pub fn close(&mut self, tab: TabId) -> bool {
        let Some(heir) = self.root.remove(tab) else { return false };
        if self.focus == tab {
            self.focus = heir;
            self.zoomed = false;
        }
        self.zoomed &= matches!(self.root, Node::Split { .. });
        true
    }

    /// Trades the focused pane's place for that of the pane `step` on from it, going round.
    pub fn swap(&mut self, step: isize) {
        let (tabs, focus) = (self.tabs(), self.focus);
        let at = tabs.iter().position(|tab| *tab == focus).unwrap_or(0).cast_signed();
        self.root.swap(focus, tabs[(at + step).rem_euclid(tabs.len().cast_signed()).cast_unsigned()]);
        self.zoomed = false;
    }

    pub fn toggle_zoom(&mut self) {
        self.zoomed = !self.zoomed && matches!(self.root, Node::Split { .. });
    }

    fn move_focus(&mut self, tab: TabId) {
        if tab != self.focus {
            self.previous = Some(std::mem::replace(&mut self.focus, tab));
        }
    }

    /// Where each pane and divider lies when nothing is zoomed. A pane's first row is its title.
    pub fn place(&self, area: Rect) -> (Vec<(TabId, Rect)>, Vec<Divider>) {
        let mut placed = Default::default();
        self.root.place(area, &mut Vec::new(), &mut placed);
        placed
    }

    /// The pane that shares the longest edge with the focused one on that side.
    pub fn neighbour(&self, direction: Direction, area: Rect) -> Option<TabId> {
        let (panes, _) = self.place(area);
        let &(_, from) = panes.iter().find(|(tab, _)| *tab == self.focus)?;
        let beyond = match direction {
            Direction::Left => Rect { x: from.x.checked_sub(2)?, width: 1, ..from },
            Direction::Right => Rect { x: from.right() + 1, width: 1, ..from },
            Direction::Up => Rect { y: from.y.checked_sub(1)?, height: 1, ..from },
            Direction::Down => Rect { y: from.bottom(), height: 1, ..from },
        };
        let touching = panes.into_iter().rev().filter(|(_, pane)| pane.intersects(beyond));
        touching.max_by_key(|(_, pane)| pane.intersection(beyond).area()).map(|(tab, _)| tab)
    }

    /// Moves the divider nearest to the focused pane by `cells`.
    pub fn resize(&mut self, direction: Direction, cells: u16, area: Rect) {
        let (panes, dividers) = self.place(area);
        let Some(&(_, pane)) = panes.iter().find(|(tab, _)| *tab == self.focus) else { return };
        let axis =
            if matches!(direction, Direction::Left | Direction::Right) { Axis::Right } else { Axis::Down };
        let around = dividers.iter().filter(|divider| divider.axis == axis && divider.whole.intersects(pane));
        let Some(divider) = around.max_by_key(|divider| divider.path.len()) else { return };
        let shift = |at: u16| match direction {
            Direction::Left | Direction::Up => at.saturating_sub(cells),
            Direction::Right | Direction::Down => at.saturating_add(cells),
        };
        self.drag(divider, Position::new(shift(divider.line.x), shift(divider.line.y)));
    }

    pub fn drag(&mut self, divider: &Divider, to: Position) {
        let (offset, room) = match divider.axis {
            Axis::Right => (to.x.saturating_sub(divider.whole.x), divider.whole.width.saturating_sub(1)),
            Axis::Down => (to.y.saturating_sub(divider.whole.y), divider.whole.height),
        };
        let split = divider.path.iter().try_fold(&mut self.root, |node, &side| match node {
            Node::Split { sides, .. } => Some(&mut sides[side]),
            Node::Pane(_) => None,
        });
        if let Some(Node::Split { share, .. }) = split
            && room >= 2 * SMALLEST
        {
            *share = (u32::from(offset.clamp(SMALLEST, room - SMALLEST)) * WHOLE).div_ceil(room.into());
        }
    }
}

impl Node {
    fn tabs(&self) -> Vec<TabId> {
        match self {
            Self::Pane(tab) => vec![*tab],
            Self::Split { sides, .. } => sides.iter().flat_map(Self::tabs).collect(),
        }
    }

    fn pane(&mut self, wanted: TabId) -> Option<&mut Self> {
        match self {
            Self::Pane(tab) => (*tab == wanted).then_some(self),
            Self::Split { sides, .. } => sides.iter_mut().find_map(|side| side.pane(wanted)),
        }
    }

    fn swap(&mut self, a: TabId, b: TabId) {
        match self {
            Self::Pane(tab) if *tab == a => *tab = b,
            Self::Pane(tab) if *tab == b => *tab = a,
            Self::Pane(_) => {}
            Self::Split { sides, .. } => sides.iter_mut().for_each(|side| side.swap(a, b)),
        }
    }

    /// Returns the nearest of the tabs that take over the removed pane's room.
    fn remove(&mut self, tab: TabId) -> Option<TabId> {
        let Self::Split { sides, .. } = self else { return None };
        let Some(gone) = sides.iter().position(|side| *side == Self::Pane(tab)) else {
            return sides.iter_mut().find_map(|side| side.remove(tab));
        };
        *self = sides[1 - gone].clone();
        let heirs = self.tabs();
        if gone == 0 { heirs.first().copied() } else { heirs.last().copied() }
    }

    fn place(&self, area: Rect, path: &mut Vec<usize>, placed: &mut (Vec<(TabId, Rect)>, Vec<Divider>)) {
        let (axis, share, sides) = match self {
            Self::Pane(tab) => return placed.0.push((*tab, area)),
            Self::Split { axis, share, sides } => (*axis, (*share).min(WHOLE), sides),
        };
        let part = |room: u16| (u32::from(room) * share / WHOLE) as u16;
        let (halves, line) = match axis {
            Axis::Right => {
                let room = area.width.saturating_sub(1);
                let first = Rect { width: part(room), ..area };
                let line = Rect { x: first.right(), width: area.width - room, ..area };
                ([first, Rect { x: line.right(), width: room - first.width, ..area }], line)
            }
            Axis::Down => {
                let first = Rect { height: part(area.height), ..area };
                let second = Rect { y: first.bottom(), height: area.height - first.height, ..area };
                ([first, second], Rect { height: second.height.min(1), ..second })
            }
        };
        placed.1.push(Divider { axis, line, whole: area, path: path.clone() });
        for (side, half) in halves.into_iter().enumerate() {
            path.push(side);
            sides[side].place(half, path, placed);
            path.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const AREA: Rect = Rect::new(0, 1, 101, 40);
    const DIRECTIONS: [Direction; 4] = [Direction::Left, Direction::Right, Direction::Up, Direction::Down];

    fn tab(number: u32) -> TabId {
        TabId::new(number)
    }

    /// Tab 1 on the left, 2 above 3 on the right.
    fn three_panes() -> Layout {
        let mut layout = Layout::new(tab(1));
        layout.split(Axis::Right, tab(2));
        layout.split(Axis::Down, tab(3));
        layout
    }

    #[test]
    fn focus_moves_to_the_pane_on_that_side() {
        let found = DIRECTIONS.map(|direction| three_panes().neighbour(direction, AREA));
        assert_eq!(found, [Some(tab(1)), None, Some(tab(2)), None]);
    }

    #[test]
    fn resizing_moves_the_divider_by_exactly_the_cells_asked() {
        let mut layout = three_panes();
        layout.resize(Direction::Left, 7, AREA);
        layout.resize(Direction::Down, 1, AREA);
        assert_eq!(layout.place(AREA).0[2].1, Rect::new(44, 22, 57, 19));
    }

    #[test]
    fn closing_a_pane_hands_its_room_and_the_focus_to_its_sibling() {
        let mut layout = three_panes();
        assert!(layout.close(tab(3)));
        assert_eq!((layout.focus(), layout.place(AREA).0[1].1.height), (tab(2), 40));
    }

    proptest! {
            #![proptest_config(crate::seeded(200))]

            #[test]
            fn panes_always_tile_the_area_and_show_each_tab_once(
                steps in prop::collection::vec((0..7, 0..8u32), 0..40), width in 0..200u16, height in 0..60u16,
            ) {
                let area = Rect::new(0, 1, width, height);
                let mut layout = Layout::new(tab(0));
                for (step, n) in steps {
                    match step {
                        0 => layout.split(Axis::Right, tab(n)),
                        1 => layout.split(Axis::Down, tab(n)),
                        2 => layout.show(tab(n)),
                        3 => _ = layout.close(tab(n)),
                        4 => layout.toggle_zoom(),
    5 => layout.swap(n as isize - 4),
                        _ => layout.resize(DIRECTIONS[n as usize % 4], 9, area),
                    }
                }
                let (panes, dividers) = layout.place(area);
                let columns = dividers.iter().filter(|divider| divider.axis == Axis::Right).map(|divider| divider.line);
                let cells: Vec<_> = panes.iter().map(|(_, pane)| *pane).chain(columns).flat_map(Rect::positions).collect();
                prop_assert_eq!(cells.len() as u32, area.area());
                prop_assert_eq!(cells.iter().collect::<std::collections::HashSet<_>>().len(), cells.len());
                let tabs: std::collections::HashSet<_> = layout.tabs().into_iter().collect();
                prop_assert!(tabs.len() == panes.len() && tabs.contains(&layout.focus()));
            }
        }
}
