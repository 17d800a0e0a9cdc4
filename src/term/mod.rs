//! A pane's terminal: a program's output goes in, and a picture, text and answers come out.
//!
//! Output passes from `reader` (whole tokens and frames) through `emulator` (what each means) and `screen` (margins
//! and wrapping) to `grid` (rows), which keeps edited rows in vt100's `cells` and old ones in `history`.
//! Nothing here does I/O, except [`term_name`].

mod archive;
mod cells;
mod charset;
mod copy;
mod defaults;
mod emulator;
mod glyph;
mod grid;
mod history;
mod keys;
mod lexer;
mod modes;
mod mouse;
mod osc;
mod pen;
mod queries;
mod reader;
mod screen;
mod snapshot;
mod styled;
mod tape;
mod terminfo;
#[cfg(test)]
mod tests;
mod view;

use std::mem;
use std::path::Path;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect, Size};
use termina::event::{KeyEvent, MouseEvent};

pub use self::archive::Archive;
pub use self::copy::{CopyMode, Extent, Motion};
use self::emulator::Emulator;
use self::grid::Grid;
use self::history::History;
use self::keys::{Keyboard, Protocol};
use self::modes::Mode;
pub use self::reader::Hold;
use self::reader::Reader;
pub use self::terminfo::term_name;
pub use self::view::Scroll;

/// Larger than any display, and small enough that a bogus size cannot exhaust memory.
const MAX_SIZE: Size = Size::new(2000, 1000);

/// A moment in a terminal's life. The default is before any, so everything has changed since.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision(u64);

/// What must be drawn again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    None,
    /// Only this row and the cursor's place in it may have changed.
    Row(u16),
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub position: Position,
    /// The DECSCUSR parameter, from 0 to 6.
    pub shape: u8,
}

pub struct Terminal {
    reader: Reader,
    emulator: Emulator,
    revision: u64,
    /// The last revision that reached beyond the cursor's row.
    broad_revision: u64,
}

impl Terminal {
    pub fn new(size: Size, history_lines: usize) -> Self {
        let grid = Grid::new(clamp(size), History::new(history_lines));
        Self { reader: Reader::default(), emulator: Emulator::new(grid), revision: 1, broad_revision: 1 }
    }

    /// Takes the program's output, which may be cut anywhere.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.reader.read(bytes, &mut self.emulator);
        self.advance_revision();
    }

    /// What the output is waiting for the end of. Its owner calls [`Self::release`] if that takes too long.
    pub fn hold(&self) -> Option<Hold> {
        self.reader.hold()
    }

    pub fn release(&mut self) {
        self.reader.release(&mut self.emulator);
        self.advance_revision();
    }

    fn advance_revision(&mut self) {
        self.revision += 1;
        if self.emulator.take_beyond_row() {
            self.broad_revision = self.revision;
        }
    }

    /// The answers to the program's queries, to be written to its input.
    pub fn take_replies(&mut self) -> Vec<u8> {
        mem::take(&mut self.emulator.replies)
    }

    pub fn take_bell(&mut self) -> bool {
        mem::take(&mut self.emulator.bell)
    }

    /// The newest desktop notification that the program asked for, by OSC 9 or 777.
    pub fn take_notification(&mut self) -> Option<String> {
        self.emulator.notification.take()
    }

    /// The newest text that the program asked to have on the clipboard, by OSC 52.
    pub fn take_copy(&mut self) -> Option<String> {
        self.emulator.copy.take()
    }

    pub fn size(&self) -> Size {
        self.emulator.screen.size()
    }

    /// Reflows the primary screen, and crops the alternate one.
    pub fn resize(&mut self, size: Size) {
        if clamp(size) != self.size() {
            self.emulator.screen.resize(clamp(size));
        }
        self.revision += 1;
        self.broad_revision = self.revision;
    }

    /// The title that the program set, without control characters; empty if it set none.
    pub fn title(&self) -> &str {
        &self.emulator.title
    }

    /// Where the shell last said it was, by OSC 7. That may be on another machine.
    pub fn folder(&self) -> Option<&Path> {
        self.emulator.folder.as_deref()
    }

    pub fn is_alternate(&self) -> bool {
        self.emulator.screen.covered.is_some()
    }

    /// Whether the program pages for itself. Some, such as dialog and git's pager, do so on the primary
    /// screen. They ask for application cursor keys, and unlike a shell that does, not for bracketed paste.
    pub fn is_full_screen(&self) -> bool {
        self.is_alternate() || (self.has(Mode::ApplicationCursor) && !self.has(Mode::BracketedPaste))
    }

    pub fn revision(&self) -> Revision {
        Revision(self.revision)
    }

    pub fn damage_since(&self, Revision(seen): Revision) -> Damage {
        if seen == self.revision {
            Damage::None
        } else if (self.broad_revision..self.revision).contains(&seen) {
            Damage::Row(self.emulator.screen.cursor().y)
        } else {
            Damage::All
        }
    }

    /// The cursor, unless it is hidden.
    pub fn cursor(&self) -> Option<Cursor> {
        let Position { x, y } = self.emulator.screen.cursor();
        let position = Position::new(x.min(self.size().width - 1), y);
        self.has(Mode::CursorVisible).then_some(Cursor { position, shape: self.emulator.cursor_shape })
    }

    /// Sets every cell of `area`, clipping the picture or filling around it with blanks.
    pub fn draw(&self, scroll: Scroll, area: Rect, buf: &mut Buffer) {
        view::draw(&self.emulator.screen, scroll, area, buf);
        self.emulator.chosen_colours.fill_in(area, buf);
    }

    /// Draws one row of what [`Self::draw`] would put in `area` for the live screen.
    pub fn draw_row(&self, row: u16, area: Rect, buf: &mut Buffer) {
        view::draw_row(&self.emulator.screen, row, area, buf);
        if let Some(area) = area.rows().nth(row.into()) {
            self.emulator.chosen_colours.fill_in(area, buf);
        }
    }

    /// The view `rows` further down, or up into history if that is negative, as far as there is any.
    pub fn scrolled(&self, from: Scroll, rows: isize) -> Scroll {
        view::scrolled(&self.emulator.screen, from, rows)
    }

    /// How many logical lines above the live screen the view starts.
    pub fn lines_back(&self, scroll: Scroll) -> usize {
        view::lines_back(&self.emulator.screen, scroll)
    }

    /// The last logical lines of history and the screen, without trailing blanks or a final newline.
    pub fn text(&self, last_lines: usize) -> String {
        view::text(&self.emulator.screen, last_lines)
    }

    /// A still of the screen and its history, seen from `scroll`.
    pub fn copy_mode(&self, scroll: Scroll) -> CopyMode {
        view::still(&self.emulator.screen, scroll)
    }

    /// The text and background colours to tell a program that asks.
    pub fn set_colours(&mut self, colours: [[u8; 3]; 2]) {
        self.emulator.colours = colours;
    }

    /// Output that rebuilds this terminal, and this much of its history, in a new one of the same size.
    pub fn snapshot(&self, history_lines: usize) -> String {
        snapshot::snapshot(&self.emulator, history_lines)
    }

    pub fn wants_mouse(&self) -> bool {
        self.emulator.screen.modes.mouse_tracking().is_some()
    }

    /// Whether the program follows the pointer even while no button is down.
    pub fn wants_hover(&self) -> bool {
        self.has(Mode::MouseMotion)
    }

    pub fn encode_key(&self, key: KeyEvent) -> Vec<u8> {
        let protocol = match self.emulator.modify_other_keys {
            _ if self.emulator.screen.page.kitty.disambiguates() => Protocol::Kitty,
            0 => Protocol::Legacy,
            1 => Protocol::ModifyLossyKeys,
            _ => Protocol::ModifyAllKeys,
        };
        let (application_cursor, application_keypad) =
            (self.has(Mode::ApplicationCursor), self.has(Mode::ApplicationKeypad));
        Keyboard { protocol, application_cursor, application_keypad }.encode(key).into_bytes()
    }

    pub fn takes_pastes(&self) -> bool {
        self.has(Mode::BracketedPaste)
    }

    /// Line ends become CR. Other controls but tab are dropped, so the text can neither end the bracket
    /// nor send a signal.
    pub fn encode_paste(&self, text: &str) -> Vec<u8> {
        let mut text = text.replace("\r\n", "\r").replace('\n', "\r");
        text.retain(|c| !c.is_control() || matches!(c, '\r' | '\t'));
        if self.takes_pastes() { format!("\x1b[200~{text}\x1b[201~") } else { text }.into_bytes()
    }

    /// Takes zero-based coordinates in the pane. Empty if the program does not want the event.
    pub fn encode_mouse(&self, mouse: MouseEvent) -> Vec<u8> {
        mouse::encode(mouse, self.emulator.screen.modes).unwrap_or_default()
    }

    pub fn encode_focus(&self, focused: bool) -> Vec<u8> {
        match (self.has(Mode::FocusEvents), focused) {
            (false, _) => Vec::new(),
            (true, true) => b"\x1b[I".to_vec(),
            (true, false) => b"\x1b[O".to_vec(),
        }
    }

    fn has(&self, mode: Mode) -> bool {
        self.emulator.screen.modes.has(mode)
    }
}

fn clamp(size: Size) -> Size {
    Size::new(size.width.clamp(1, MAX_SIZE.width), size.height.clamp(1, MAX_SIZE.height))
}
