//! Shows the screen and its history: as cells for a pane, or as plain text.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::copy::CopyMode;
use super::glyph::Glyph;
use super::screen::Screen;
use super::styled::{self, Styled};

/// Where a view starts: at the live screen, or at a row of history that new output does not move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scroll(Option<Anchor>);

impl Scroll {
    pub fn is_live(self) -> bool {
        self.0.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Anchor {
    line: usize,
    /// Which of the rows that the line wraps to.
    row: usize,
}

pub fn draw(screen: &Screen, scroll: Scroll, area: Rect, buf: &mut Buffer) {
    let Anchor { line, row } = anchor(screen, scroll);
    let history = (line..screen.history().numbers().end).flat_map(|line| rows_of(screen, line)).skip(row);
    let mut areas = area.rows();
    for (text, area) in history.zip(&mut areas) {
        paint(styled::glyphs(text.as_str()), area, buf);
    }
    for (area, y) in areas.zip(0..u16::MAX) {
        paint(screen.page.grid.glyphs(y), area, buf);
    }
}

pub fn draw_row(screen: &Screen, y: u16, area: Rect, buf: &mut Buffer) {
    if y < area.height {
        paint(screen.page.grid.glyphs(y), Rect { y: area.y.saturating_add(y), height: 1, ..area }, buf);
    }
}

pub fn scrolled(screen: &Screen, from: Scroll, rows: isize) -> Scroll {
    let lines = screen.history().numbers();
    let Anchor { mut line, row } = anchor(screen, from);
    let height = |line| rows_of(screen, line).len().cast_signed();
    let mut row = row.cast_signed().saturating_add(rows);
    while row < 0 && line > lines.start {
        line -= 1;
        row += height(line);
    }
    while line < lines.end && row >= height(line) {
        row -= height(line);
        line += 1;
    }
    Scroll((line < lines.end).then_some(Anchor { line, row: row.max(0).cast_unsigned() }))
}

pub fn lines_back(screen: &Screen, scroll: Scroll) -> usize {
    let lines = screen.history().numbers();
    scroll.0.map_or(0, |anchor| lines.end.saturating_sub(anchor.line).min(lines.len()))
}

pub fn text(screen: &Screen, last_lines: usize) -> String {
    let history = screen.history();
    let mut open = history.is_open() && screen.covered.is_none();
    let mut shown: Vec<String> = history.last(open.into()).map(|line| styled::plain(&line)).collect();
    let older = history.last(usize::MAX).rev().skip(shown.len()).map(|line| styled::plain(&line));
    for row in (0..screen.size().height).map(|y| screen.page.grid.row(y)) {
        let text = styled::plain(row.text.as_str());
        match shown.last_mut() {
            Some(line) if open => line.push_str(&text),
            _ => shown.push(text),
        }
        open = row.wrapped_at.is_some();
    }

    let newest_first = shown.into_iter().rev().chain(older).skip_while(|line| line.trim_end().is_empty());
    let lines: Vec<String> = newest_first.take(last_lines).collect();
    lines.iter().rev().map(|line| line.trim_end_matches(' ')).collect::<Vec<_>>().join("\n")
}

pub fn still(screen: &Screen, scroll: Scroll) -> CopyMode {
    let (history, size, is_primary) = (screen.history(), screen.size(), screen.covered.is_none());
    let mut lines: Vec<String> = history.last(if is_primary { usize::MAX } else { 0 }).collect();
    let mut open = history.is_open() && is_primary;
    let Anchor { line, row } = anchor(screen, scroll);
    let top = match lines.last() {
        Some(_) if !scroll.is_live() => (line - history.numbers().start, row),
        Some(last) if open => (lines.len() - 1, styled::wrap(last, size.width).len()),
        _ => (lines.len(), 0),
    };
    for y in 0..size.height {
        let mut row = screen.page.grid.row(y);
        row.finish();
        match lines.last_mut() {
            Some(line) if open => line.push_str(row.text.as_str()),
            _ => lines.push(row.text.as_str().into()),
        }
        open = row.wrapped_at.is_some();
    }
    let top = (top.0.min(lines.len() - 1), top.1);
    CopyMode::new(
        lines,
        size,
        top,
        if scroll.is_live() { screen.cursor() } else { Position::new(0, size.height - 1) },
    )
}

/// Where `scroll` points now that lines may have been forgotten or rewrapped. The live screen is the
/// line after history's last.
fn anchor(screen: &Screen, scroll: Scroll) -> Anchor {
    let lines = screen.history().numbers();
    match scroll.0 {
        Some(Anchor { line, row }) if lines.contains(&line) => {
            Anchor { line, row: row.min(rows_of(screen, line).len() - 1) }
        }
        Some(Anchor { line, .. }) if line < lines.start => Anchor { line: lines.start, row: 0 },
        _ => Anchor { line: lines.end, row: 0 },
    }
}

fn rows_of(screen: &Screen, line: usize) -> Vec<Styled> {
    styled::wrap_trimmed(&screen.history().line(line), screen.size().width)
}

/// Sets every cell of `area`, which is one row high.
pub fn paint<'a>(glyphs: impl Iterator<Item = Glyph<'a>>, area: Rect, buf: &mut Buffer) {
    let visible = area.intersection(buf.area);
    if visible.is_empty() {
        return;
    }
    let start = buf.index_of(visible.x, visible.y);
    let cells = &mut buf.content[start..][..visible.width.into()];
    cells.iter_mut().for_each(|cell| cell.reset());
    let mut x = area.x;
    for glyph in glyphs {
        if glyph.width > visible.right() - x {
            break;
        }
        if let Some(index) = x.checked_sub(visible.x) {
            glyph.pen.paint(cells[usize::from(index)].set_symbol(glyph.symbol));
        }
        x += glyph.width;
    }
}
