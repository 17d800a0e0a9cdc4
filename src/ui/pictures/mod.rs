//! Pictures in a transcript: the rows that each takes, and what a click there opens.

mod gallery;
mod render;

use std::ops::Range;
use std::rc::Rc;

use ratatui::text::Span;

use self::gallery::Found;
pub use self::gallery::{Album, Gallery, Print};
use super::wrap::Row;
use crate::config::{Role, Theme};
use crate::model::text;

/// The least that is kept of a name, to make room for why it cannot be shown.
const SHORTEST_NAME: usize = 8;

/// Cells that a click opens, which may show a picture.
#[derive(Clone)]
pub struct Spot {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub target: Rc<str>,
    pub print: Option<Print>,
}

impl Spot {
    pub fn moved(self, down: usize, right: usize) -> Self {
        let shift = |range: Range<usize>, by| range.start + by..range.end + by;
        Self { rows: shift(self.rows, down), columns: shift(self.columns, right), ..self }
    }
}

/// A caption with blank rows under it for its picture, or one row that says why there is none.
pub fn figure(
    label: &str,
    path: &str,
    width: usize,
    theme: &Theme,
    album: &Album<'_>,
) -> (Vec<Row>, Vec<Spot>) {
    let name = path.rsplit('/').next().unwrap_or(path);
    let (glyph, print) = match album.find(path, width) {
        Found::Picture(print) => ("▣", print),
        Found::Video => ("▶", None),
        Found::Fault(fault) => {
            let cause = fault.cause();
            let name = text::one_line(name, width.saturating_sub(cause.len() + 4).max(SHORTEST_NAME));
            let line = text::one_line(&format!("✗ {name}: {cause}"), width);
            return (vec![Span::styled(line, theme[Role::Attention]).into()], Vec::new());
        }
    };
    let label = text::one_line(if label.trim().is_empty() { name } else { label }, width.saturating_sub(2));
    let mut rows = vec![Row::from(vec![
        Span::styled(format!("{glyph} "), theme[Role::Muted]),
        Span::styled(label, theme[Role::Link]),
    ])];
    let mut spots = vec![Spot { rows: 0..1, columns: 0..rows[0].width(), target: path.into(), print: None }];
    if let Some(Print { cells, .. }) = print {
        rows.resize(1 + usize::from(cells.height), Row::default());
        spots.push(Spot { rows: 1..rows.len(), columns: 0..cells.width.into(), target: path.into(), print });
    }
    (rows, spots)
}
