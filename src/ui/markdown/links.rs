//! What in a reply VCode itself can open: previews, and the files that image lines name.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use ratatui::text::Span;

use super::{OPTIONS, Writer};
use crate::config::Role;
use crate::toolkit::shots;
use crate::ui::pictures::{Spot, figure};
use crate::ui::wrap::{Row, ink, places_of};

const PREVIEW: &str = "vcode://preview/";
/// A reply's links and image lines past this many are only text.
const MOST_OPENABLE: usize = 100;

/// What the text that is being gathered can open.
#[derive(Default)]
pub(super) struct Openable {
    /// Each preview's link, with the spans that stand for it.
    previews: Vec<(String, Range<usize>)>,
    /// Each image's label and path. Those in a table wait for its end.
    figures: Vec<(String, String)>,
}

fn is_preview(address: &str) -> bool {
    address.starts_with(PREVIEW)
}

/// Each one's label and target, in the order written.
pub fn links(text: &str) -> Vec<(String, String)> {
    let (mut links, mut open) = (Vec::new(), None);
    for event in Parser::new_ext(text, OPTIONS) {
        match (event, &mut open) {
            (Event::Start(Tag::Link { dest_url, .. }), _) if is_preview(&dest_url) => {
                open = Some((String::new(), dest_url.to_string()))
            }
            (Event::Start(Tag::Image { dest_url, .. }), _) => {
                open = shots::path_in(&dest_url).map(|path| (String::new(), path))
            }
            (Event::Text(text) | Event::Code(text), Some((label, _))) => label.push_str(&text),
            (Event::End(TagEnd::Link | TagEnd::Image), _) => {
                links.extend(open.take().map(|(label, target)| (label_or_name(label, &target), target)))
            }
            _ => {}
        }
    }
    links
}

fn label_or_name(label: String, target: &str) -> String {
    if label.trim().is_empty() { target.rsplit('/').next().unwrap_or(target).into() } else { label }
}

impl Writer<'_> {
    pub(super) fn close_link(&mut self, is_image: bool) {
        let Some((address, start)) = self.links.pop() else { return };
        let start = start.min(self.inline.len());
        let label: String = self.inline[start..].iter().map(|span| &*span.content).collect();
        let Openable { previews, figures } = &self.openable;
        let may_open = self.aids.album.is_some()
            && self.openables.len() + previews.len() + figures.len() < MOST_OPENABLE;
        if let Some(path) = shots::path_in(&address).filter(|_| is_image && may_open) {
            self.openable.figures.push((label, path));
            if self.cells.is_none() {
                let kept = if ink(&self.inline[..start]) == 0 { 0 } else { start };
                self.inline.truncate(kept);
                self.openable.previews.retain(|(_, spans)| spans.end <= kept);
                self.flush();
                self.emit_figures();
            }
            return;
        }
        if label != address {
            self.push(&format!(" ({address})"), self.theme[Role::Muted]);
        }
        if may_open && is_preview(&address) && self.cells.is_none() {
            self.openable.previews.push((address, start..self.inline.len()));
        }
    }

    pub(super) fn emit_figures(&mut self) {
        let Some(album) = self.aids.album else { return };
        for (label, path) in std::mem::take(&mut self.openable.figures) {
            let (rows, spots) = figure(&label, &path, self.room(), self.theme, album);
            self.emit_openable(rows, vec![spots]);
            self.follows_figure = true;
        }
    }

    /// Emits the rows that `inline` was wrapped to.
    pub(super) fn emit_text(&mut self, inline: &[Span<'_>], rows: Vec<Row>) {
        let spots = |(address, spans): (String, Range<usize>)| {
            let stretch = ink(&inline[..spans.start])..ink(&inline[..spans.end]);
            let spot = |(row, columns)| Spot {
                rows: row..row + 1,
                columns,
                target: address.as_str().into(),
                print: None,
            };
            places_of(stretch, &rows).into_iter().map(spot).collect()
        };
        let openables = self.openable.previews.drain(..).map(spots).collect();
        self.emit_openable(rows, openables);
    }

    fn emit_openable(&mut self, rows: Vec<Row>, openables: Vec<Vec<Spot>>) {
        self.pay_gap();
        let (down, right) = (self.rows.len(), self.width - self.room());
        let moved =
            |spots: Vec<Spot>| (down, spots.into_iter().map(|spot| spot.moved(down, right)).collect());
        self.openables.extend(openables.into_iter().map(moved));
        self.emit(rows);
    }
}
