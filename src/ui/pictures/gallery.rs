//! One client's pictures. Files are measured when they are laid out and decoded when they come into
//! sight, off the loop and one errand at a time.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use ratatui::layout::Size;

use super::render;
use crate::config::Paths;
use crate::toolkit::shots::{self, Fault};
use crate::tty::{Medium, Reel};
use crate::ui::errands::{Errands, Wakeup};

const MOST_MEASURED: usize = 5_000;
/// Past either of these, the reels longest out of sight are dropped.
const MOST_REELS: usize = 32;
const MOST_BYTES: usize = 32 << 20;
/// The rows of a screen that a picture leaves for the rest.
const OTHER_ROWS: u16 = 12;
const LEAST_ROOM: u16 = 4;

/// A picture's contents at one size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Print {
    digest: blake3::Hash,
    may_move: bool,
    pub cells: Size,
}

pub enum Found {
    /// With no print until it has been measured, or where there is no colour.
    Picture(Option<Print>),
    Video,
    Fault(Fault),
}

#[derive(Clone)]
enum Measure {
    Awaited,
    Picture { digest: blake3::Hash, may_move: bool, pixels: (u32, u32) },
    Video,
    Fault(Fault),
}

/// An item and a path in it. Agents reuse names, so each item reads the file afresh.
type Mention = (u64, String);

struct Kept {
    print: Print,
    reel: Arc<Reel>,
    /// It is only the first frame so far.
    is_partial: bool,
}

enum Done {
    Measured(Vec<(Mention, Measure)>),
    Rendered(Medium, Kept),
    Spoiled(String, blake3::Hash, Fault),
}

pub struct Gallery {
    paths: Paths,
    /// `None` where there is no colour.
    medium: Option<Medium>,
    tallest: u16,
    measures: RefCell<HashMap<Mention, Measure>>,
    unmeasured: RefCell<Vec<Mention>>,
    /// The last drawn is last.
    reels: RefCell<Vec<Kept>>,
    errands: Errands<Done>,
    is_busy: Cell<bool>,
    arrivals: u64,
    upsets: u64,
}

/// The gallery as one item uses it while it is laid out.
pub struct Album<'a> {
    gallery: &'a Gallery,
    item: u64,
    /// What the layout depends on: nothing, measures that are in, or some that are awaited.
    awaits: Cell<Option<bool>>,
}

impl Gallery {
    pub fn new(paths: Paths, wake_loop: Wakeup) -> Self {
        Self {
            paths,
            medium: None,
            tallest: 0,
            measures: RefCell::default(),
            unmeasured: RefCell::default(),
            reels: RefCell::default(),
            errands: Errands::new(wake_loop),
            is_busy: Cell::new(false),
            arrivals: 0,
            upsets: 0,
        }
    }

    pub fn follow(&mut self, medium: Option<Medium>, screen: Size) {
        let tallest = screen.height.saturating_sub(OTHER_ROWS).max(LEAST_ROOM);
        if self.medium != medium {
            self.reels.get_mut().clear();
        }
        self.upsets += u64::from((self.medium, self.tallest) != (medium, tallest));
        (self.medium, self.tallest) = (medium, tallest);
    }

    /// Changes when a layout with pictures has to be done again.
    pub fn version(&self, awaits: bool) -> u64 {
        self.upsets + if awaits { self.arrivals } else { 0 }
    }

    pub fn album(&self, item: u64) -> Album<'_> {
        Album { gallery: self, item, awaits: Cell::new(None) }
    }

    /// `None` means not yet: ask again when [`Self::collect`] says so.
    pub fn reel(&self, print: Print, path: &str) -> Option<Arc<Reel>> {
        let mut reels = self.reels.borrow_mut();
        let kept = reels.iter().rposition(|kept| kept.print == print).map(|at| reels.remove(at));
        if kept.as_ref().is_none_or(|kept| kept.is_partial) {
            self.order(print, path, kept.is_some());
        }
        let reel = kept.as_ref().map(|kept| kept.reel.clone());
        reels.extend(kept);
        reel
    }

    fn order(&self, print: Print, path: &str, is_in_full: bool) {
        let Some(medium) = self.medium.filter(|_| !self.is_busy.replace(true)) else { return };
        let (path, paths) = (path.to_owned(), self.paths.clone());
        let render = if is_in_full { render::animation } else { render::still };
        self.errands.run(move || {
            let shot = || shots::find(&path, &paths)?.ok_or(Fault::Damaged);
            match guarded(|| render(&shot()?, print.cells, medium)) {
                Ok(reel) => {
                    Done::Rendered(medium, Kept { print, reel, is_partial: print.may_move && !is_in_full })
                }
                Err(fault) => Done::Spoiled(path, print.digest, fault),
            }
        });
    }

    fn order_measures(&self) {
        if self.unmeasured.borrow().is_empty() || self.is_busy.replace(true) {
            return;
        }
        let (mentions, paths) = (self.unmeasured.take(), self.paths.clone());
        let measure = move |mention: Mention| {
            let measure = match guarded(|| shots::find(&mention.1, &paths)) {
                Ok(Some(shot)) => Measure::Picture {
                    digest: blake3::hash(&shot.bytes),
                    may_move: render::may_move(&shot),
                    pixels: shot.pixels,
                },
                Ok(None) => Measure::Video,
                Err(fault) => Measure::Fault(fault),
            };
            (mention, measure)
        };
        self.errands.run(|| Done::Measured(mentions.into_iter().map(measure).collect()));
    }

    /// Says whether anything has arrived.
    pub fn collect(&mut self) -> bool {
        let Some(done) = self.errands.collect().pop() else { return false };
        self.is_busy.set(false);
        match done {
            Done::Measured(measures) => {
                self.measures.get_mut().extend(measures);
                self.arrivals += 1;
            }
            Done::Rendered(medium, kept) if self.medium == Some(medium) => self.keep(kept),
            Done::Rendered(..) => {}
            Done::Spoiled(path, spoiled, fault) => {
                for (_, measure) in
                    self.measures.get_mut().iter_mut().filter(|((_, named), _)| *named == path)
                {
                    if matches!(measure, Measure::Picture { digest, .. } if *digest == spoiled) {
                        *measure = Measure::Fault(fault.clone());
                    }
                }
                self.upsets += 1;
            }
        }
        self.order_measures();
        true
    }

    fn keep(&mut self, new: Kept) {
        let reels = self.reels.get_mut();
        reels.retain(|kept| kept.print != new.print);
        let (mut count, mut bytes) = (reels.len(), reels.iter().map(|kept| kept.reel.bytes()).sum::<usize>());
        // A frame shares the reels that are in sight, and to drop one would only order it again.
        reels.retain(|kept| {
            let goes = (count >= MOST_REELS || bytes > MOST_BYTES) && Arc::strong_count(&kept.reel) == 1;
            if goes {
                (count, bytes) = (count - 1, bytes - kept.reel.bytes());
            }
            !goes
        });
        reels.push(new);
    }
}

impl Album<'_> {
    pub(super) fn find(&self, path: &str, width: usize) -> Found {
        let (gallery, mention) = (self.gallery, (self.item, path.to_owned()));
        let mut measures = gallery.measures.borrow_mut();
        if measures.len() > MOST_MEASURED {
            measures.retain(|(item, _), measure| *item == self.item || matches!(measure, Measure::Awaited));
        }
        let measure = measures.entry(mention).or_insert_with_key(|mention| {
            gallery.unmeasured.borrow_mut().push(mention.clone());
            gallery.order_measures();
            Measure::Awaited
        });
        self.awaits.set(self.awaits.get().max(Some(matches!(measure, Measure::Awaited))));
        let room = Size::new(width.try_into().unwrap_or(u16::MAX), gallery.tallest);
        match measure.clone() {
            Measure::Awaited => Found::Picture(None),
            Measure::Picture { digest, may_move, pixels } => {
                Found::Picture(gallery.medium.map(|medium| Print {
                    digest,
                    may_move,
                    cells: medium.fit(pixels, room),
                }))
            }
            Measure::Video => Found::Video,
            Measure::Fault(fault) => Found::Fault(fault),
        }
    }

    /// `None` if no picture was asked for.
    pub fn awaits(&self) -> Option<bool> {
        self.awaits.get()
    }
}

/// A file that makes a decoder panic must not leave the gallery waiting for ever.
fn guarded<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Fault::Damaged))
}
