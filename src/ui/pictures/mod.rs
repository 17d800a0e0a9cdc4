//! Pictures in a transcript: the rows that each takes, and what a click there opens.

mod gallery;
mod render;

use std::ops::Range;
use std::rc::Rc;

use ratatui::text::Span;

use self::gallery::Found;
pub use self::gallery::{Album, Gallery, Print};
use super::wrap::{Row, indented, wrap_text};
use crate::config::{Role, Theme};
use crate::model::text;

const LONGEST_NAME: usize = 40;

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

/// A caption with blank rows under it for its picture, or else why there is none.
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
            let words = format!("{}: {}", text::one_line(name, LONGEST_NAME), fault.cause());
            let style = theme[Role::Attention];
            let rows = wrap_text(&words, style, width.saturating_sub(2));
            return (indented(rows, &Span::styled("✗ ", style), &"  ".into()), Vec::new());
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
