//! The rows of the items that have been laid out, kept until what they were made from changes.

use std::collections::HashMap;

use super::{Page, proof, rows};
use crate::config::Theme;
use crate::model::{Item, Voice};
use crate::ui::highlight::Highlighter;
use crate::ui::markdown::{Aids, Growing};
use crate::ui::pictures::Spot;
use crate::ui::wrap::Row;

/// How many items' rows are kept before all are dropped.
const MOST_LAID_OUT: usize = 500;

#[derive(Default)]
pub(super) struct Cache {
    made_for: (u32, u16, Theme),
    items: HashMap<usize, Laid>,
}

#[derive(Default)]
pub(super) struct Laid {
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

impl Cache {
    /// `None` for an item that is not held.
    pub fn laid(&mut self, page: Page<'_>, at: usize, is_open: bool) -> Option<&Laid> {
        let (generation, width, theme) = &self.made_for;
        if (*generation, *width, theme) != (page.transcript.generation(), page.size.width, page.theme)
            || self.items.len() > MOST_LAID_OUT
        {
            let made_for = (page.transcript.generation(), page.size.width, page.theme.clone());
            *self = Self { made_for, items: HashMap::new() };
        }
        let item = page.transcript.item(at)?;
        let laid = self.items.entry(at).or_default();
        laid.drop_if_overtaken(page);
        let stamp = Some((page.transcript.revision(at), is_open, page.runs_on(item)));
        if std::mem::replace(&mut laid.stamp, stamp) != stamp {
            laid.lay_out(page, (at, item), is_open);
        }
        Some(laid)
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.items.len()
    }
}

impl Laid {
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.head.iter().chain(&self.body.rows)
    }

    pub fn height(&self) -> usize {
        self.head.len() + self.body.rows.len()
    }

    /// The spots that cross a row, each with which of its own rows that is.
    pub fn spots(&self, row: usize) -> Vec<(Spot, usize)> {
        let head = self.head_spots.iter().map(|spot| (spot, Some(row)));
        let body = self.body.spots().map(|spot| (spot, row.checked_sub(self.head.len())));
        let crossing = |(spot, row): (&Spot, Option<usize>)| {
            row.filter(|row| spot.rows.contains(row)).map(|row| (spot.clone(), row - spot.rows.start))
        };
        head.chain(body).filter_map(crossing).collect()
    }

    /// Starts afresh once colours or pictures that it was laid out without have come.
    fn drop_if_overtaken(&mut self, page: Page<'_>) {
        let arrivals = page.highlighter.map_or(0, Highlighter::arrivals);
        if (std::mem::replace(&mut self.arrivals, arrivals) != arrivals && self.body.awaits_colours)
            || self.pictures.is_some_and(|(awaits, laid_by)| laid_by != gallery_version(page, awaits))
        {
            *self = Self { arrivals, ..Self::default() };
        }
    }

    fn lay_out(&mut self, page: Page<'_>, (at, item): (usize, &Item), is_open: bool) {
        let agent = page.transcript.former_agent(at).unwrap_or(page.agent);
        let previous = at.checked_sub(1).and_then(|before| page.transcript.item(before));
        self.head = rows::of(item, previous, is_open, Page { agent, ..page });
        let album = page.album(at);
        match item {
            Item::Prose { voice: Voice::Reply, text } => {
                let aids = Aids { highlighter: page.highlighter, album: album.as_ref() };
                self.body.extend(text, page.size.width.into(), page.theme, aids)
            }
            Item::Proof(shown) => {
                self.head_spots = proof::lay_out(shown, is_open, page, album.as_ref(), &mut self.head)
            }
            _ => {}
        }
        let awaits = self.pictures.map(|(awaits, _)| awaits).max(album.and_then(|album| album.awaits()));
        self.pictures = awaits.map(|awaits| (awaits, gallery_version(page, awaits)));
    }
}

fn gallery_version(page: Page<'_>, awaits: bool) -> u64 {
    page.gallery.map_or(0, |gallery| gallery.version(awaits))
}
