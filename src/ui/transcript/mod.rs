//! One client's place in a transcript. Only the items in sight are ever laid out.

mod cache;
mod page;
mod proof;
mod report;
mod rows;
mod search;

use std::cell::RefCell;
use std::collections::HashSet;

use self::cache::{Cache, Laid};
pub use self::page::Page;
pub use self::rows::diff_rows;
pub use self::search::{Mark, Search, Towards};
use super::pictures::Spot;
use super::wrap::Row;
use crate::model::{Transcript, WINDOW};

/// How many items above the top row are held, ready for the next scroll.
const HEADROOM: usize = 64;

#[derive(Default)]
pub struct Reader {
    /// The top row, as an item and a row within it. `None` follows the end.
    top: Option<(usize, usize)>,
    /// How many rows it was scrolled beyond what is held, negative for up. It moves by them when that has come.
    owed: isize,
    /// The transcript's generation when `top` or `toggled` was last set.
    generation: u32,
    all_open: bool,
    /// Items that are open or folded contrary to `all_open`.
    toggled: HashSet<usize>,
    cache: RefCell<Cache>,
}

impl Reader {
    fn top(&self, transcript: &Transcript) -> Option<(usize, usize)> {
        self.top.filter(|_| self.generation == transcript.generation())
    }

    /// Whether its place was let go while it was out of sight, and has yet to come back.
    fn is_adrift(&self, page: Page<'_>) -> bool {
        self.top(page.transcript).is_some_and(|(item, _)| item < page.floor())
    }

    /// The oldest item that it needs, if the transcript's own window may not do. That doubles its
    /// distance from the end at each step, so a long way up takes few reads.
    pub fn need(&self, transcript: &Transcript, height: u16) -> Option<usize> {
        let depth = match self.top(transcript) {
            Some((top, _)) => {
                transcript.end().saturating_sub(top) + self.owed.min(0).unsigned_abs() + HEADROOM
            }
            None => Some(usize::from(height) + 1).filter(|rows| *rows > WINDOW)?,
        };
        Some(transcript.end().saturating_sub(depth.next_power_of_two()))
    }

    /// Goes on with a scroll that had to wait for older items.
    pub fn catch_up(&mut self, page: Page<'_>) {
        if self.is_behind() {
            self.scroll(page, 0);
        }
    }

    pub fn is_behind(&self) -> bool {
        self.owed != 0
    }

    pub fn is_scrolled(&self, page: Page<'_>) -> bool {
        self.top(page.transcript).is_some_and(|top| top < self.last_top(page))
    }

    pub fn follow_end(&mut self) {
        (self.top, self.owed) = (None, 0);
    }

    pub fn toggle_all(&mut self) {
        self.all_open ^= true;
        self.toggled.clear();
    }

    /// Opens or folds an item without moving it on the screen.
    pub fn toggle(&mut self, page: Page<'_>, item: usize) {
        if !self.is_adrift(page) {
            self.pin(page, self.first_row(page));
        }
        if !self.toggled.remove(&item) {
            self.toggled.insert(item);
        }
        self.scroll(page, 0);
    }

    /// Negative is up.
    pub fn scroll(&mut self, page: Page<'_>, rows: isize) {
        let rows = rows + self.top(page.transcript).map_or(0, |_| self.owed);
        if self.is_adrift(page) {
            self.owed = rows;
            // If the store cannot give the place back, paging down must still lead somewhere.
            if rows > 2 * page.size.height as isize {
                self.follow_end();
            }
            return;
        }
        let from = if rows < 0 { self.top(page.transcript) } else { None };
        let (top, short_by) = self.moved(page, from.unwrap_or_else(|| self.first_row(page)), rows);
        self.pin(page, top);
        self.owed = if page.floor() > 0 { -short_by.cast_signed() } else { 0 };
        if top >= self.last_top(page) {
            self.follow_end();
        }
    }

    fn pin(&mut self, page: Page<'_>, top: (usize, usize)) {
        if std::mem::replace(&mut self.generation, page.transcript.generation()) != self.generation {
            self.toggled.clear();
        }
        (self.top, self.owed) = (Some(top), 0);
    }

    /// Scrolls to a row within an item, unless it is in sight already.
    fn bring_into_sight(&mut self, page: Page<'_>, place: (usize, usize)) {
        if !self.rows(page).iter().any(|(shown, _)| *shown == place) {
            self.pin(page, place);
            self.scroll(page, -(page.size.height as isize) / 2);
        }
    }

    /// The rows in sight, each with its item and its place in that. There are none until its place is held.
    pub fn rows(&self, page: Page<'_>) -> Vec<((usize, usize), Row)> {
        if self.is_adrift(page) {
            return Vec::new();
        }
        let (first, mut skipped) = self.first_row(page);
        let mut rows = Vec::new();
        for item in first..page.transcript.end() {
            let wanted = usize::from(page.size.height) - rows.len();
            if wanted == 0 {
                break;
            }
            let skip = std::mem::take(&mut skipped);
            let placed = |(at, row): (usize, &Row)| ((item, at), row.clone());
            self.laid(page, item, |laid| {
                rows.extend(laid.rows().enumerate().skip(skip).take(wanted).map(placed))
            });
        }
        rows
    }

    /// The spots that cross a row of an item, each with which of its own rows that is.
    pub fn spots(&self, page: Page<'_>, (item, row): (usize, usize)) -> Vec<(Spot, usize)> {
        self.laid(page, item, |laid| laid.spots(row))
    }

    fn is_open(&self, page: Page<'_>, item: usize) -> bool {
        self.all_open != (self.generation == page.transcript.generation() && self.toggled.contains(&item))
    }

    fn first_row(&self, page: Page<'_>) -> (usize, usize) {
        let last = self.last_top(page);
        self.top(page.transcript).map_or(last, |top| top.min(last))
    }

    /// The top row when the end is in sight.
    fn last_top(&self, page: Page<'_>) -> (usize, usize) {
        self.moved(page, (page.transcript.end(), 0), -(page.size.height as isize)).0
    }

    /// Where a row gets to, and by how many rows that falls short at the top.
    fn moved(&self, page: Page<'_>, (mut item, row): (usize, usize), by: isize) -> ((usize, usize), usize) {
        let height = |item| self.laid(page, item, Laid::height).cast_signed();
        let mut row = row.cast_signed() + by;
        while row < 0 && item > page.floor() {
            item -= 1;
            row += height(item);
        }
        while item < page.transcript.end() && row >= height(item) {
            row -= height(item);
            item += 1;
        }
        ((item, row.max(0).cast_unsigned()), row.min(0).unsigned_abs())
    }

    fn laid<T: Default>(&self, page: Page<'_>, item: usize, read: impl FnOnce(&Laid) -> T) -> T {
        self.cache.borrow_mut().laid(page, item, self.is_open(page, item)).map(read).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use ratatui::layout::Size;

    use super::*;
    use crate::config::Theme;
    use crate::model::Event;

    fn notes(numbers: std::ops::Range<usize>) -> impl Iterator<Item = Event> {
        numbers.map(|number| Event::info(number.to_string()))
    }

    fn page<'a>(transcript: &'a Transcript, theme: &'a Theme) -> Page<'a> {
        Page {
            transcript,
            agent: "Agent",
            jobs: &[],
            size: Size::new(40, 10),
            theme,
            opener: "click",
            highlighter: None,
            gallery: None,
        }
    }

    #[test]
    fn new_output_does_not_drag_a_scrolled_view_down() {
        let (mut transcript, theme, mut reader) =
            (Transcript::from_iter(notes(0..50)), Theme::default(), Reader::default());
        reader.scroll(page(&transcript, &theme), -7);
        let before = reader.rows(page(&transcript, &theme));
        notes(50..60).for_each(|event| transcript.apply(event));
        assert_eq!(reader.rows(page(&transcript, &theme)), before);
        reader.scroll(page(&transcript, &theme), 1_000);
        assert!(!reader.is_scrolled(page(&transcript, &theme)));
        assert_eq!(reader.rows(page(&transcript, &theme)).last().unwrap().0.0, 59);
    }

    #[test]
    fn scrolling_through_a_window_ends_where_it_would_in_the_whole() {
        let (whole, theme) = (Transcript::from_iter(notes(0..1_500)), Theme::default());
        proptest!(crate::seeded(40), |(moves in proptest::collection::vec((-700..300_isize, any::<bool>()), 1..12))| {
            let (mut window, mut ours, mut theirs) = (Transcript::from_iter(notes(0..1_500)), Reader::default(), Reader::default());
            // Past the very top, a scroll that is owed and one that was cut short differ.
            let mut height = 0;
            for (rows, is_answered) in moves {
                let rows = rows.max(-2_900 - height);
                height = (height + rows).min(0);
                window.shed(ours.need(&window, 10).unwrap_or(usize::MAX));
                ours.scroll(page(&window, &theme), rows);
                theirs.scroll(page(&whole, &theme), rows);
                if is_answered {
                    window.take_in(Transcript::from_iter(notes(0..1_500)));
                    window.shed(ours.need(&window, 10).unwrap_or(usize::MAX));
                    ours.catch_up(page(&window, &theme));
                    prop_assert_eq!(ours.rows(page(&window, &theme)), theirs.rows(page(&whole, &theme)));
                }
            }
        });
    }

    #[test]
    fn a_place_that_was_let_go_shows_nothing_else_meanwhile_and_keeps_its_scrolls() {
        let (all, theme) = (|| Transcript::from_iter(notes(0..1_500)), Theme::default());
        for rows in [-5, 0, 5] {
            let (mut window, mut ours, mut theirs) = (all(), Reader::default(), Reader::default());
            ours.scroll(page(&window, &theme), -2_000);
            theirs.scroll(page(&window, &theme), -2_000 + rows);
            window.shed(usize::MAX);
            ours.scroll(page(&window, &theme), rows);
            assert_eq!(ours.rows(page(&window, &theme)), []);

            window.take_in(all());
            window.shed(ours.need(&window, 10).unwrap());
            ours.catch_up(page(&window, &theme));
            assert_eq!(ours.rows(page(&window, &theme)), theirs.rows(page(&window, &theme)));
        }
    }

    #[test]
    fn paging_down_from_a_place_that_never_comes_back_leads_to_the_end() {
        let (mut window, theme, mut reader) =
            (Transcript::from_iter(notes(0..1_500)), Theme::default(), Reader::default());
        reader.scroll(page(&window, &theme), -2_000);
        window.shed(usize::MAX);
        (0..3).for_each(|_| reader.scroll(page(&window, &theme), 9));
        assert_eq!(reader.rows(page(&window, &theme)).last().unwrap().0.0, 1_499);
    }

    #[test]
    fn find_skips_no_match_among_items_that_were_let_go() {
        let (all, theme) = (|| Transcript::from_iter(notes(0..1_500)), Theme::default());
        let (mut window, mut reader, mut search) = (all(), Reader::default(), Search::default());
        search.edit(|query| query.insert("99"));
        (0..18).for_each(|_| search.step(Towards::Older, &mut reader, page(&window, &theme)));
        window.shed(usize::MAX);
        search.step(Towards::Newer, &mut reader, page(&window, &theme));
        window.take_in(all());
        search.catch_up(&mut reader, page(&window, &theme));
        assert_eq!(search.found().unwrap().0, 799);
    }

    #[test]
    fn only_what_is_in_sight_is_laid_out() {
        let (transcript, theme, reader) =
            (Transcript::from_iter(notes(0..100_000)), Theme::default(), Reader::default());
        assert_eq!(reader.rows(page(&transcript, &theme)).len(), 10);
        assert!(reader.cache.borrow().len() <= 11);
    }
}
