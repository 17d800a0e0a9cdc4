//! Printing and cursor movement: the rules of margins, wrapping and tab stops, over two grids.

use std::mem;
use std::ops::Range;

use ratatui::layout::{Position, Size};

use super::charset::Charsets;
use super::glyph::{REPLACEMENT, char_width};
use super::grid::Grid;
use super::history::History;
use super::modes::{KittyStack, Mode, Modes};
use super::pen::Pen;

/// What DECSC saves.
#[derive(Clone, Copy, Default)]
pub struct SavedCursor {
    pub position: Position,
    pub pen: Pen,
    pub charsets: Charsets,
    pub origin: bool,
}

/// What the primary and the alternate screen each have to themselves.
pub struct Page {
    pub grid: Grid,
    pub saved: SavedCursor,
    pub kitty: KittyStack,
}

impl Page {
    fn new(grid: Grid) -> Self {
        Self { grid, saved: SavedCursor::default(), kitty: KittyStack::default() }
    }

    fn resize(&mut self, size: Size, fit: fn(&mut Grid, Size)) {
        // The cursor that was saved on the way to the alternate screen must move with its text.
        let saved_here = self.saved.position == self.grid.cursor;
        fit(&mut self.grid, size);
        let Position { x, y } = if saved_here { self.grid.cursor } else { self.saved.position };
        self.saved.position = Position::new(x.min(size.width), y.min(size.height - 1));
    }
}

pub struct Screen {
    /// The page on show.
    pub page: Page,
    /// The primary page, while the alternate one covers it.
    pub covered: Option<Page>,
    pub pen: Pen,
    pub charsets: Charsets,
    pub modes: Modes,
    pub inserting: bool,
    /// The rows that scroll.
    pub region: Range<u16>,
    pub tab_stops: Vec<bool>,
    /// Set when printing wraps, for the caller to notice and reset.
    pub wrapped: bool,
}

impl Screen {
    pub fn new(grid: Grid) -> Self {
        let size = grid.size();
        Self {
            page: Page::new(grid),
            covered: None,
            pen: Pen::PLAIN,
            charsets: Charsets::default(),
            modes: Modes::default(),
            inserting: false,
            region: 0..size.height,
            tab_stops: default_tab_stops(size.width),
            wrapped: false,
        }
    }

    pub fn size(&self) -> Size {
        self.page.grid.size()
    }

    pub fn cursor(&self) -> Position {
        self.page.grid.cursor
    }

    pub fn primary(&self) -> &Page {
        self.covered.as_ref().unwrap_or(&self.page)
    }

    pub fn history(&self) -> &History {
        &self.primary().grid.history
    }

    pub fn resize(&mut self, size: Size) {
        if size.width != self.size().width {
            self.tab_stops = default_tab_stops(size.width);
        }
        self.region = 0..size.height;
        match &mut self.covered {
            Some(primary) => {
                primary.resize(size, Grid::reflow);
                self.page.resize(size, Grid::crop);
            }
            None => self.page.resize(size, Grid::reflow),
        }
    }

    #[inline]
    pub fn print(&mut self, text: &str) {
        if self.inserting || self.charsets.draws_lines() {
            for c in text.chars() {
                self.print_unicode(self.charsets.translate(c).encode_utf8(&mut [0; 4]));
            }
        } else if text.is_ascii() {
            self.print_ascii(text);
        } else {
            self.print_unicode(text);
        }
    }

    fn print_ascii(&mut self, mut text: &str) {
        while !text.is_empty() {
            self.make_room(1);
            let (run, rest) = text.split_at(text.len().min(self.room().into()));
            self.write(run, run.len() as u16);
            text = rest;
        }
    }

    fn print_unicode(&mut self, mut text: &str) {
        loop {
            let (run, width) = fitting_run(text, self.room());
            if width > 0 {
                self.write(run, width);
            }
            text = &text[run.len()..];
            let Some(c) = text.chars().next() else { return };
            let (symbol, rest) = text.split_at(c.len_utf8());
            match char_width(c) {
                None if c.is_control() => {}
                None => self.print_unicode(REPLACEMENT),
                Some(0) => self.page.grid.add_mark(c),
                Some(width) if width > self.size().width => {}
                Some(width) => {
                    self.make_room(width);
                    self.write(symbol, width);
                }
            }
            text = rest;
        }
    }

    /// The columns between the cursor and the margin.
    fn room(&self) -> u16 {
        self.size().width - self.cursor().x
    }

    #[inline]
    fn make_room(&mut self, width: u16) {
        if width <= self.room() {
            return;
        }
        if self.modes.has(Mode::Autowrap) {
            // Below the scroll region, the last row has no next one: it is written over.
            if self.cursor().y + 1 < self.size().height || self.region.end == self.size().height {
                self.page.grid.mark_wrapped();
            }
            self.page.grid.cursor.x = 0;
            // As in tmux, a row that wrapping brings in does not take the background.
            self.descend(Pen::PLAIN);
            self.wrapped = true;
        } else {
            self.page.grid.cursor.x = self.size().width - width;
        }
    }

    #[inline]
    fn write(&mut self, text: &str, width: u16) {
        if self.inserting {
            self.page.grid.insert_cells(width, Pen::PLAIN);
        }
        self.page.grid.write(text, width, self.pen);
        if self.room() == 0 && !self.modes.has(Mode::Autowrap) {
            self.page.grid.cursor.x -= 1;
        }
    }

    pub fn line_feed(&mut self) {
        self.descend(self.pen);
    }

    fn descend(&mut self, pen: Pen) {
        let below = self.cursor().y + 1;
        if below == self.region.end {
            self.page.grid.scroll_up(self.region.clone(), pen);
        } else if below < self.size().height {
            self.page.grid.cursor.y = below;
        }
    }

    pub fn reverse_line_feed(&mut self) {
        if self.cursor().y == self.region.start {
            self.page.grid.insert_rows(self.region.clone(), 1, self.pen);
        } else {
            self.page.grid.cursor.y = self.cursor().y.saturating_sub(1);
        }
    }

    /// The rows that a program can address.
    pub fn addressable_rows(&self) -> Range<u16> {
        if self.modes.has(Mode::Origin) { self.region.clone() } else { 0..self.size().height }
    }

    pub fn move_to_column(&mut self, x: u16) {
        self.page.grid.cursor.x = x.min(self.size().width - 1);
    }

    pub fn move_to(&mut self, x: u16, y: u16) {
        let rows = self.addressable_rows();
        self.page.grid.cursor.y = y.saturating_add(rows.start).min(rows.end - 1);
        self.move_to_column(x);
    }

    pub fn move_up(&mut self, count: u16) {
        let Position { x, y } = self.cursor();
        let top = if y >= self.region.start { self.region.start } else { 0 };
        self.page.grid.cursor.y = y.saturating_sub(count).max(top);
        self.move_to_column(x);
    }

    pub fn move_down(&mut self, count: u16) {
        let Position { x, y } = self.cursor();
        let end = if y < self.region.end { self.region.end } else { self.size().height };
        self.page.grid.cursor.y = y.saturating_add(count).min(end - 1);
        self.move_to_column(x);
    }

    pub fn tab_forward(&mut self, count: u16) {
        if self.room() > 0 {
            let mut stops = (self.cursor().x + 1..self.size().width).filter(|&x| self.is_tab_stop(x));
            let stop = stops.nth(usize::from(count) - 1);
            self.move_to_column(stop.unwrap_or(u16::MAX));
        }
    }

    pub fn tab_back(&mut self, count: u16) {
        let stop = (0..self.cursor().x).filter(|&x| self.is_tab_stop(x)).nth_back(usize::from(count) - 1);
        self.move_to_column(stop.unwrap_or(0));
    }

    fn is_tab_stop(&self, x: u16) -> bool {
        self.tab_stops[usize::from(x)]
    }

    pub fn set_tab_stop(&mut self, on: bool) {
        if let Some(stop) = self.tab_stops.get_mut(usize::from(self.page.grid.cursor.x)) {
            *stop = on;
        }
    }

    pub fn save_cursor(&mut self) {
        let (position, origin) = (self.cursor(), self.modes.has(Mode::Origin));
        self.page.saved = SavedCursor { position, pen: self.pen, charsets: self.charsets, origin };
    }

    pub fn restore_cursor(&mut self) {
        let SavedCursor { position, pen, charsets, origin } = self.page.saved;
        (self.pen, self.charsets) = (pen, charsets);
        self.modes.set(Mode::Origin, origin);
        self.move_to(position.x, position.y.saturating_sub(self.addressable_rows().start));
    }

    pub fn enter_alternate(&mut self) {
        if self.covered.is_none() {
            let grid = self.page.grid.alternate();
            self.covered = Some(mem::replace(&mut self.page, Page::new(grid)));
        }
    }

    pub fn leave_alternate(&mut self) {
        if let Some(mut primary) = self.covered.take() {
            primary.grid.cursor = self.cursor();
            self.page = primary;
        }
    }

    /// DECSTR: resets how text is written, and leaves the text.
    pub fn soft_reset(&mut self) {
        for mode in [
            Mode::ApplicationCursor,
            Mode::ApplicationKeypad,
            Mode::Origin,
            Mode::Autowrap,
            Mode::CursorVisible,
        ] {
            self.modes.set(mode, Modes::default().has(mode));
        }
        (self.pen, self.charsets, self.page.saved) = Default::default();
        self.inserting = false;
        self.region = 0..self.size().height;
    }

    /// RIS: resets everything but history.
    pub fn reset(&mut self) {
        self.leave_alternate();
        self.soft_reset();
        self.modes = Modes::default();
        self.tab_stops = default_tab_stops(self.size().width);
        self.page.kitty = KittyStack::default();
        self.page.grid.clear(Pen::PLAIN);
        self.move_to(0, 0);
    }
}

pub fn default_tab_stops(width: u16) -> Vec<bool> {
    (0..width).map(|x| x % 8 == 0).collect()
}

/// The longest start of `text` that has only ordinary characters and fits in `room`, and its width.
fn fitting_run(text: &str, room: u16) -> (&str, u16) {
    let mut total = 0;
    for (at, c) in text.char_indices() {
        match char_width(c) {
            Some(width @ 1..) if width <= room - total => total += width,
            _ => return (&text[..at], total),
        }
    }
    (text, total)
}
