//! One client's place in a transcript. Only the items in sight are ever laid out.

mod proof;
mod report;
mod rows;
mod search;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use ratatui::layout::Size;

pub use self::rows::diff_rows;
pub use self::search::{Mark, Search, Towards};
use super::Look;
use super::highlight::Highlighter;
use super::markdown::{Aids, Growing};
use super::pictures::{Album, Gallery, Spot};
use super::wrap::Row;
use crate::config::Theme;
use crate::model::{Item, Job, ToolCall, ToolState, Transcript, Voice, WINDOW};
use crate::toolkit::jobs;
use crate::workspace::Conversation;

/// How many items' rows are kept before all are dropped.
const MOST_LAID_OUT: usize = 500;
/// How many items above the top row are held, ready for the next scroll.
const HEADROOM: usize = 64;

#[derive(Default)]
pub struct Reader {
    /// The top row, as an item and a row within it. `None` follows the end.
    top: Option<(usize, usize)>,
    /// How many rows it was scrolled above what is held. It moves up by them when that has come.
    owed: usize,
    /// The transcript's generation when `top` or `toggled` was last set.
    generation: u32,
    all_open: bool,
    /// Items that are open or folded contrary to `all_open`.
    toggled: HashSet<usize>,
    cache: RefCell<Cache>,
}

#[derive(Default)]
struct Cache {
    made_for: (u32, u16, Theme),
    items: HashMap<usize, Laid>,
}

#[derive(Default)]
struct Laid {
    /// The item's revision, whether it is open, and whether it runs on in the background.
    stamp: Option<(Option<u32>, bool, bool)>,
    head: Vec<Row>,
    head_spots: Vec<Spot>,
    body: Growing,
    /// How many highlightings had arrived when it was laid out.
    arrivals: u64,
    /// If it has pictures: whether it awaits any, and the gallery's version that it was laid out by.
    pictures: Option<(bool, u64)>,
}

impl Laid {
    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.head.iter().chain(&self.body.rows)
    }

    fn height(&self) -> usize {
        self.head.len() + self.body.rows.len()
    }
}

/// A transcript, and all that decides how it looks.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub transcript: &'a Transcript,
    pub agent: &'a str,
    pub jobs: &'a [Job],
    pub size: Size,
    pub theme: &'a Theme,
    pub opener: &'a str,
    pub highlighter: Option<&'a Highlighter>,
    pub gallery: Option<&'a Gallery>,
}

impl<'a> Page<'a> {
    pub fn of(conversation: &'a Conversation, size: Size, look: &'a Look) -> Self {
        let (transcript, agent) = (conversation.transcript(), conversation.agent_label());
        Self {
            transcript,
            agent,
            jobs: conversation.jobs(),
            size,
            theme: &look.theme,
            opener: &look.opener,
            highlighter: Some(&look.highlighter),
            gallery: Some(&look.gallery),
        }
    }

    /// The oldest item that can be laid out, which takes knowing the one before it.
    fn floor(self) -> usize {
        self.transcript.first() + usize::from(self.transcript.first() > 0)
    }

    /// Whether an item is a command that has returned with no exit status, and is a job now.
    fn runs_on(self, item: &Item) -> bool {
        matches!(item, Item::Tool { call, state: ToolState::Cut | ToolState::Background, .. }
            if call.name == ToolCall::RUN && self.jobs.iter().any(|job| jobs::is_from(job, &call.subject)))
    }

    fn album(self, item: usize) -> Option<Album<'a>> {
        let identity = (std::ptr::from_ref(self.transcript), self.transcript.generation(), item);
        Some(self.gallery?.album(BuildHasherDefault::<DefaultHasher>::new().hash_one(identity)))
    }
}

impl Reader {
    fn top(&self, page: Page<'_>) -> Option<(usize, usize)> {
        Some(self.top_in(page.transcript)?.max((page.floor(), 0)))
    }

    fn top_in(&self, transcript: &Transcript) -> Option<(usize, usize)> {
        self.top.filter(|_| self.generation == transcript.generation())
    }

    /// The oldest item that it needs, if the transcript's own window may not do. That doubles its
    /// distance from the end at each step, so a long way up takes few reads.
    pub fn need(&self, transcript: &Transcript, height: u16) -> Option<usize> {
        let depth = match self.top_in(transcript) {
            Some((top, _)) => transcript.end().saturating_sub(top) + self.owed + HEADROOM,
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
        self.owed > 0
    }

    pub fn is_scrolled(&self, page: Page<'_>) -> bool {
        self.top(page).is_some_and(|top| top < self.last_top(page))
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
        let top = self.first_row(page);
        self.pin(page, top);
        if !self.toggled.remove(&item) {
            self.toggled.insert(item);
        }
        self.scroll(page, 0);
    }

    /// Negative is up.
    pub fn scroll(&mut self, page: Page<'_>, rows: isize) {
        let rows = rows - self.top(page).map_or(0, |_| self.owed.cast_signed());
        let from = if rows < 0 { self.top(page) } else { None };
        let (top, short_by) = self.moved(page, from.unwrap_or_else(|| self.first_row(page)), rows);
        self.pin(page, top);
        self.owed = if page.floor() > 0 { short_by } else { 0 };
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

    /// The rows in sight, each with its item and its place in that.
    pub fn rows(&self, page: Page<'_>) -> Vec<((usize, usize), Row)> {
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
        self.laid(page, item, |laid| {
            let head = laid.head_spots.iter().map(|spot| (spot, Some(row)));
            let body = laid.body.spots().map(|spot| (spot, row.checked_sub(laid.head.len())));
            let crossing = |(spot, row): (&Spot, Option<usize>)| {
                row.filter(|row| spot.rows.contains(row)).map(|row| (spot.clone(), row - spot.rows.start))
            };
            head.chain(body).filter_map(crossing).collect()
        })
    }

    fn is_open(&self, page: Page<'_>, item: usize) -> bool {
        self.all_open != (self.generation == page.transcript.generation() && self.toggled.contains(&item))
    }

    fn first_row(&self, page: Page<'_>) -> (usize, usize) {
        let last = self.last_top(page);
        self.top(page).map_or(last, |top| top.min(last))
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

    fn laid<T>(&self, page: Page<'_>, at: usize, read: impl FnOnce(&Laid) -> T) -> T {
        let cache = &mut *self.cache.borrow_mut();
        let (generation, width, theme) = &cache.made_for;
        if (*generation, *width, theme) != (page.transcript.generation(), page.size.width, page.theme)
            || cache.items.len() > MOST_LAID_OUT
        {
            *cache = Cache {
                made_for: (page.transcript.generation(), page.size.width, page.theme.clone()),
                items: HashMap::new(),
            };
        }
        let Some(item) = page.transcript.item(at) else { return read(&Laid::default()) };
        let (is_open, laid) = (self.is_open(page, at), cache.items.entry(at).or_default());
        let arrivals = page.highlighter.map_or(0, Highlighter::arrivals);
        let version = |awaits| page.gallery.map_or(0, |gallery| gallery.version(awaits));
        if (std::mem::replace(&mut laid.arrivals, arrivals) != arrivals && laid.body.awaits_colours)
            || laid.pictures.is_some_and(|(awaits, laid_by)| laid_by != version(awaits))
        {
            *laid = Laid { arrivals, ..Laid::default() };
        }
        let stamp = Some((page.transcript.revision(at), is_open, page.runs_on(item)));
        if std::mem::replace(&mut laid.stamp, stamp) != stamp {
            let agent = page.transcript.former_agent(at).unwrap_or(page.agent);
            let previous = at.checked_sub(1).and_then(|before| page.transcript.item(before));
            laid.head = rows::of(item, previous, is_open, Page { agent, ..page });
            let album = page.album(at);
            match item {
                Item::Prose { voice: Voice::Reply, text } => {
                    let aids = Aids { highlighter: page.highlighter, album: album.as_ref() };
                    laid.body.extend(text, page.size.width.into(), page.theme, aids)
                }
                Item::Proof(shown) => {
                    laid.head_spots = proof::lay_out(shown, is_open, page, album.as_ref(), &mut laid.head)
                }
                _ => {}
            }
            let awaits = laid.pictures.map(|(awaits, _)| awaits).max(album.and_then(|album| album.awaits()));
            laid.pictures = awaits.map(|awaits| (awaits, version(awaits)));
        }
        read(laid)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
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
    fn only_what_is_in_sight_is_laid_out() {
        let (transcript, theme, reader) =
            (Transcript::from_iter(notes(0..100_000)), Theme::default(), Reader::default());
        assert_eq!(reader.rows(page(&transcript, &theme)).len(), 10);
        assert!(reader.cache.borrow().items.len() <= 11);
    }
}
