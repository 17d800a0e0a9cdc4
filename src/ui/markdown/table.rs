//! A table squeezed into the width at hand.

use pulldown_cmark::Alignment;
use ratatui::text::Span;

use crate::config::{Role, Theme};
use crate::ui::wrap::{Row, wrap};

const BETWEEN: &str = " │ ";
const BETWEEN_WIDTH: usize = 3;
const NARROWEST_COLUMN: usize = 4;

type Cell = Vec<Span<'static>>;

pub(super) struct Cells {
    alignments: Vec<Alignment>,
    /// Row by row, the heading first.
    cells: Vec<Cell>,
}

impl Cells {
    pub fn new(alignments: Vec<Alignment>) -> Self {
        Self { alignments, cells: Vec::new() }
    }

    pub fn push(&mut self, cell: Cell) {
        self.cells.push(cell);
    }

    pub fn rows(&self, width: usize, theme: &Theme) -> Vec<Row> {
        let columns = self.alignments.len().max(1);
        let Some(widths) = self.widths(columns, width) else { return self.records(columns, width) };
        let mut rows = Vec::new();
        for (number, cells) in self.cells.chunks(columns).enumerate() {
            let wrapped: Vec<_> = cells.iter().zip(&widths).map(|(cell, &width)| wrap(cell, width)).collect();
            for at in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
                let mut row = Row::default();
                for ((cell, width), alignment) in wrapped.iter().zip(&widths).zip(&self.alignments) {
                    let part = cell.get(at).cloned().unwrap_or_default();
                    let spare = width.saturating_sub(part.width());
                    let before = match alignment {
                        Alignment::Right => spare,
                        Alignment::Center => spare / 2,
                        Alignment::Left | Alignment::None => 0,
                    };
                    row.push_span(" ".repeat(before));
                    row.extend(part.spans);
                    row.extend([
                        Span::raw(" ".repeat(spare - before)),
                        Span::styled(BETWEEN, theme[Role::Border]),
                    ]);
                }
                row.spans.pop();
                rows.push(row);
            }
            if number == 0 {
                let rule: Vec<_> = widths.iter().map(|&width| "─".repeat(width)).collect();
                rows.push(Span::styled(rule.join("─┼─"), theme[Role::Border]).into());
            }
        }
        rows
    }

    /// Each column's width, with the widest cut down until all fit. `None` if they cannot.
    fn widths(&self, columns: usize, width: usize) -> Option<Vec<usize>> {
        let room = width.checked_sub((columns - 1) * BETWEEN_WIDTH)?;
        let mut wanted = vec![2; columns];
        for (at, cell) in self.cells.iter().enumerate() {
            wanted[at % columns] = wanted[at % columns].max(cell.iter().map(Span::width).sum());
        }
        let fits = |cap: &usize| wanted.iter().map(|wanted| wanted.min(cap)).sum::<usize>() <= room;
        let cap = (NARROWEST_COLUMN..=room).rev().find(fits)?;
        Some(wanted.into_iter().map(|wanted| wanted.min(cap)).collect())
    }

    /// With no room for columns, each cell gets a row, after its heading.
    fn records(&self, columns: usize, width: usize) -> Vec<Row> {
        let (headings, body) = self.cells.split_at(columns.min(self.cells.len()));
        let field =
            |(heading, cell): (&Cell, &Cell)| wrap(&[&heading[..], &[": ".into()], cell].concat(), width);
        let records: Vec<Vec<Row>> =
            body.chunks(columns).map(|cells| headings.iter().zip(cells).flat_map(field).collect()).collect();
        records.join(&Row::default())
    }
}
