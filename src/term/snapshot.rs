//! Writes a terminal's state as the output that would rebuild it.

use ratatui::layout::Position;

use super::charset::Charsets;
use super::defaults;
use super::emulator::Emulator;
use super::grid::Grid;
use super::history::History;
use super::modes::{Mode, Modes};
use super::screen::{Page, Screen, default_tab_stops};
use super::styled;

pub fn snapshot(emulator: &Emulator, history_lines: usize) -> String {
    let screen = &emulator.screen;
    let mut script = Script { out: String::new(), width: screen.size().width };
    script.history(screen.history(), history_lines);
    if let Some(primary) = &screen.covered {
        script.page(primary);
        script.move_to(primary.grid.cursor);
        script.push("\x1b[?47h\x1b[H");
    }
    script.page(&screen.page);
    script.tab_stops(&screen.tab_stops);
    script.cursor(screen);
    script.modes(screen);
    script.push(&format!("\x1b[{} q\x1b[>4;{}m", emulator.cursor_shape, emulator.modify_other_keys));
    script.push(&format!("\x1b]2;{}\x07", emulator.title));
    for (number, color) in
        [(10, emulator.chosen_colours.foreground), (11, emulator.chosen_colours.background)]
    {
        script.out.extend(color.map(|color| defaults::osc(number, color, "\x07")));
    }
    script.out
}

struct Script {
    out: String,
    width: u16,
}

impl Script {
    fn push(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn move_to(&mut self, at: Position) {
        self.push(&format!("\x1b[{};{}H", at.y + 1, at.x + 1));
    }

    fn history(&mut self, history: &History, count: usize) {
        let mut lines = history.last(count);
        let open = if history.is_open() { lines.next_back() } else { None };
        for line in lines {
            self.line(&line);
            self.push("\r\n");
        }
        if let Some(line) = open {
            let used = self.line(&line);
            self.force_wrap(used);
        }
    }

    /// Writes a line of history, and returns the width of its last row.
    fn line(&mut self, line: &str) -> u16 {
        let mut used = 0;
        for mut row in styled::wrap(line, self.width) {
            // An emoji that only its selector widens would otherwise squeeze into the last column.
            if (1..self.width).contains(&used) {
                self.force_wrap(used);
            }
            used = row.width();
            row.finish(used);
            self.push(row.as_str());
        }
        used
    }

    /// Makes a row of `used` columns wrap whatever the next one holds, with a space that does not fit.
    fn force_wrap(&mut self, used: u16) {
        // History's open line falls short if a wide glyph that made it wrap early was overwritten.
        self.push(&" ".repeat((self.width - 1).saturating_sub(used).into()));
        self.push(if used < self.width { "\u{3000}\r\x1b[2P" } else { " \r\x1b[P" });
    }

    fn page(&mut self, page: &Page) {
        self.rows(&page.grid);
        for &disambiguates in page.kitty.entries() {
            self.push(&format!("\x1b[>{}u", u8::from(disambiguates)));
        }
        if page.saved.origin {
            self.push("\x1b[?6h");
        }
        self.move_to(page.saved.position);
        page.saved.pen.write_sgr(&mut self.out);
        self.charsets(page.saved.charsets);
        self.push("\x1b7\x1b[?6l\x1b[m");
        self.charsets(Charsets::default());
    }

    /// Writes every row, which scrolls exactly the history before them off the screen.
    fn rows(&mut self, grid: &Grid) {
        let height = grid.size().height;
        for y in 0..height {
            let row = grid.row(y);
            self.push(row.text.as_str());
            match row.wrapped_at {
                _ if y + 1 == height => {}
                Some(_) => self.force_wrap(row.text.width()),
                None => self.push("\r\n"),
            }
        }
    }

    fn tab_stops(&mut self, stops: &[bool]) {
        if stops != default_tab_stops(self.width) {
            self.push("\x1b[3g");
            for (column, _) in (1..).zip(stops).filter(|&(_, &stop)| stop) {
                self.push(&format!("\x1b[{column}G\x1bH"));
            }
        }
    }

    fn cursor(&mut self, screen: &Screen) {
        self.push(&format!("\x1b[{};{}r", screen.region.start + 1, screen.region.end));
        if screen.modes.has(Mode::Origin) {
            self.push("\x1b[?6h");
        }
        let Position { x, y } = screen.cursor();
        let row = y.saturating_sub(screen.addressable_rows().start);
        if x < self.width {
            self.move_to(Position::new(x, row));
        } else {
            // Only writing to the last column leaves a wrap pending.
            let mut text = screen.page.grid.row(y).text;
            text.pad_to(self.width);
            self.move_to(Position::new(0, row));
            self.push(text.as_str());
        }
        screen.pen.write_sgr(&mut self.out);
        self.charsets(screen.charsets);
    }

    fn modes(&mut self, screen: &Screen) {
        // The origin was set with the cursor.
        for mode in Mode::ALL.into_iter().filter(|&mode| mode != Mode::Origin) {
            let on = screen.modes.has(mode);
            if on != Modes::default().has(mode) {
                self.push(&format!("\x1b[?{}{}", mode as u16, if on { 'h' } else { 'l' }));
            }
        }
        if screen.inserting {
            self.push("\x1b[4h");
        }
    }

    fn charsets(&mut self, charsets: Charsets) {
        let [g0, g1] = charsets.graphics.map(|graphics| if graphics { '0' } else { 'B' });
        self.push(&format!("\x1b({g0}\x1b){g1}{}", if charsets.shifted { '\x0e' } else { '\x0f' }));
    }
}
