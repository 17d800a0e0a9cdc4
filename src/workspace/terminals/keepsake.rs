//! The copy of a terminal that the keeper holds in its memory, for the next server.

use std::time::{Duration, Instant};

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec;

use crate::keeper::{ChildId, Keepsake, Order, Page};
use crate::term::{Archive, Terminal};

pub(super) const MANY_LINES: usize = 2_000;
/// With more new lines than that, a terminal is copied no more often than this.
const FLOOD_PACE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Custody {
    updated: Option<Instant>,
}

impl Custody {
    /// What brings the copy up to date. `None` in a flood, most of which is gone again before long.
    pub fn update(&mut self, child: ChildId, terminal: &mut Terminal, now: Instant) -> Option<Order> {
        if terminal.unarchived_lines() > MANY_LINES
            && self.updated.is_some_and(|then| now - then < FLOOD_PACE)
        {
            return None;
        }
        self.updated = Some(now);
        Some(pack(child, terminal.archive()))
    }
}

/// Of Deflate's levels. Even this one packs tighter than the history's own LZ4, and a copy is seldom unpacked.
const FASTEST: u8 = 1;

pub(super) fn pack(child: ChildId, Archive { kept, pages, screen }: Archive) -> Order {
    let pages = pages.iter().map(|page| Page(compress_to_vec(page.as_bytes(), FASTEST).into()));
    Order::Remember { child, memo: screen, kept, pages: pages.collect() }
}

/// The output that rebuilds the terminal.
pub(super) fn unpack(Keepsake { memo, pages }: Keepsake) -> impl Iterator<Item = Vec<u8>> {
    let unpacked = |page: Page| decompress_to_vec(&page.0).ok();
    pages.into_iter().filter_map(unpacked).chain([memo.into_bytes()])
}

#[cfg(test)]
mod tests {
    use ratatui::layout::Size;

    use super::*;

    #[test]
    fn a_flood_is_copied_every_few_seconds_and_a_trickle_costs_only_its_last_page() {
        let (mut custody, start) = (Custody::default(), Instant::now());
        let mut terminal = Terminal::new(Size::new(80, 24), 10_000);
        let mut pages_after = |lines: usize, second| {
            terminal.feed("line\r\n".repeat(lines).as_bytes());
            match custody.update(ChildId::random(), &mut terminal, start + Duration::from_secs(second))? {
                Order::Remember { pages, .. } => Some(pages.len()),
                other => panic!("{other:?}"),
            }
        };
        assert_eq!(pages_after(5_000, 0), Some(39));
        assert_eq!(pages_after(5_000, 1), None);
        assert_eq!(pages_after(0, 3), Some(40));
        assert_eq!(pages_after(1, 4), Some(1));
    }
}
