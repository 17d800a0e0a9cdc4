//! The fewest bytes that turn what a terminal shows into what it should show.

use std::fmt::Write;
use std::ops::Range;
use std::time::Instant;

use crossterm::cursor::{Hide, MoveRight, MoveTo, Show};
use crossterm::terminal::{BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate};
use ratatui::buffer::{Buffer, Cell, CellWidth};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier};

use super::Palette;
use super::pictures::{Projector, Run, Strip};

/// An update shorter than this arrives in one piece, and needs no guard against flicker.
const GUARDED_FROM: usize = 256;
/// Blanks to the end of a row are erased rather than printed, when there are more than this.
const ERASED_FROM: usize = 3;

const ATTRIBUTES: [(Modifier, u8); 6] = [
    (Modifier::BOLD, 1),
    (Modifier::DIM, 2),
    (Modifier::ITALIC, 3),
    (Modifier::UNDERLINED, 4),
    (Modifier::REVERSED, 7),
    (Modifier::CROSSED_OUT, 9),
];

#[derive(Clone, Copy, Default, PartialEq)]
struct Pen {
    fg: Color,
    bg: Color,
    modifier: Modifier,
}

/// The pictures in a frame, and about how many bytes of them may go with it.
#[derive(Clone, Copy, Default)]
pub struct Pictures<'a> {
    pub strips: &'a [Strip],
    pub allowance: usize,
}

#[derive(Default)]
pub struct Painter {
    palette: Palette,
    area: Rect,
    /// Each row without the blanks at its end, which are most of most screens.
    shown: Vec<Vec<Cell>>,
    pen: Pen,
    /// That pen, before it was fitted to the palette.
    asked_pen: Option<Pen>,
    /// Where the terminal's cursor is, when we can be sure.
    at: Option<Position>,
    cursor_visible: bool,
    cursor_shape: u8,
    projector: Projector,
    out: String,
}

impl Painter {
    /// Makes the next frame start from a cleared screen.
    pub fn restart(&mut self, palette: Palette) {
        (self.palette, self.area) = (palette, Rect::ZERO);
    }

    /// When there is more of a picture to send, even if the frame stays as it is.
    pub fn pictures_due(&self, now: Instant) -> Option<Instant> {
        self.projector.due(now)
    }

    /// What frees the pictures that the terminal keeps.
    pub fn forget_pictures(&mut self) -> String {
        self.projector.forget()
    }

    pub fn palette(&self) -> Palette {
        self.palette
    }

    /// Paints `rows` of `wanted`, then leaves the cursor at a position and in a DECSCUSR shape, or hidden.
    /// A new painter, or a new size, starts from a cleared screen.
    pub fn paint(
        &mut self,
        wanted: &Buffer,
        mut rows: Range<u16>,
        cursor: Option<(Position, u8)>,
        pictures: Pictures<'_>,
    ) -> &[u8] {
        self.out.clear();
        if self.area != wanted.area {
            *self = Self {
                area: wanted.area,
                shown: vec![Vec::new(); wanted.area.height.into()],
                // Some terminals drop their images when they are cleared, and some do not.
                out: self.forget_pictures() + "\x1b[m\x1b[ q",
                palette: self.palette,
                ..Self::default()
            };
            self.set_pen(Pen::default());
            self.command(Hide);
            self.command(Clear(ClearType::All));
            rows = 0..wanted.area.height;
        }
        rows.for_each(|y| self.paint_row(wanted, y));
        self.paint_pictures(wanted, pictures);
        let is_guarded = self.out.len() >= GUARDED_FROM;
        if is_guarded {
            let body = std::mem::take(&mut self.out);
            self.command(BeginSynchronizedUpdate);
            self.show_cursor(false);
            self.out.push_str(&body);
        }
        if let Some((position, shape)) = cursor {
            self.move_to(position);
            if std::mem::replace(&mut self.cursor_shape, shape) != shape {
                _ = write!(self.out, "\x1b[{shape} q");
            }
        }
        self.show_cursor(cursor.is_some());
        if is_guarded {
            self.command(EndSynchronizedUpdate);
        }
        self.out.as_bytes()
    }

    fn paint_row(&mut self, wanted: &Buffer, y: u16) {
        let width = usize::from(wanted.area.width);
        let row = &wanted.content[usize::from(y) * width..][..width];
        let filled = &row[..row.iter().rposition(|cell| *cell != Cell::EMPTY).map_or(0, |last| last + 1)];
        let mut shown = std::mem::take(&mut self.shown[usize::from(y)]);
        let same = filled.iter().zip(&shown).take_while(|(new, old)| new == old).count();
        if same < filled.len().max(shown.len()) {
            self.paint_changes(row, &shown, Position::new(same as u16, y), filled.len());
            shown.truncate(same);
            shown.extend_from_slice(&filled[same..]);
        }
        self.shown[usize::from(y)] = shown;
    }

    fn paint_changes(&mut self, row: &[Cell], shown: &[Cell], first: Position, blank_from: usize) {
        let mut x = usize::from(first.x);
        x -= usize::from(x > 0 && row[x - 1].cell_width() > 1);
        // Printing over half of a wide character wipes its other half.
        let mut wiped_until = 0;
        while x < shown.len().max(blank_from).max(wiped_until).min(row.len()) {
            let (cell, width) = (&row[x], usize::from(row[x].cell_width()));
            if x < wiped_until || *cell != *shown.get(x).unwrap_or(&Cell::EMPTY) {
                let covered = shown.iter().enumerate().skip(x).take(width.max(1));
                wiped_until = covered.map(|(x, old)| x + usize::from(old.cell_width())).max().unwrap_or(0);
                self.move_to(Position::new(x as u16, first.y));
                if x >= blank_from && row.len() - x > ERASED_FROM {
                    self.set_pen(Pen::default());
                    self.command(Clear(ClearType::UntilNewLine));
                    break;
                }
                self.print(cell, width, row.len() - x);
            }
            x += width.max(1);
        }
    }

    fn paint_pictures(&mut self, wanted: &Buffer, Pictures { strips, allowance }: Pictures<'_>) {
        self.projector.aim(strips, wanted, Instant::now());
        let limit = self.out.len() + allowance;
        while self.out.len() < limit {
            if let Some(command) = self.projector.next_command() {
                self.out.push_str(&command);
            } else if let Some(run) = self.projector.next_run() {
                self.paint_run(&run);
            } else {
                break;
            }
        }
    }

    fn paint_run(&mut self, run: &Run) {
        self.move_to(run.at);
        if let Some(sequence) = run.sequence() {
            self.set_pen(Pen::default());
            self.out.push_str(&sequence);
        } else {
            for halves in &run.band().halves[run.columns.clone()] {
                let [upper, bg] = halves.map(|[r, g, b]| Color::Rgb(r, g, b));
                let (symbol, fg) = if upper == bg { (' ', self.pen.fg) } else { ('▀', upper) };
                self.set_pen(Pen { fg, bg, modifier: Modifier::empty() });
                self.out.push(symbol);
            }
        }
        self.at = None;
    }

    fn print(&mut self, cell: &Cell, width: usize, room: usize) {
        self.set_pen(Pen { fg: cell.fg, bg: cell.bg, modifier: cell.modifier });
        let symbol = cell.symbol();
        let is_one_column = if let &[byte @ b' '..=b'~'] = symbol.as_bytes() {
            self.out.push(byte.into());
            true
        } else {
            // The last line of defence: whatever put it in a cell, no control character goes out.
            let is_printable = !symbol.contains(char::is_control) && (1..=room).contains(&width);
            self.out.push_str(if is_printable { symbol } else { " " });
            // Terminals disagree on the width of emoji and clusters.
            width == 1 && symbol.len() <= 3 && symbol.chars().count() == 1
        };
        // They also disagree on the cursor in the last column.
        self.at = self.at.filter(|_| is_one_column && room > 1).map(|at| Position::new(at.x + 1, at.y));
    }

    fn move_to(&mut self, to: Position) {
        match self.at.replace(to) {
            Some(at) if at == to => {}
            Some(at) if at.y == to.y && at.x == to.x + 1 => self.out.push('\x08'),
            Some(at) if at.y == to.y && at.x < to.x => self.command(MoveRight(to.x - at.x)),
            _ => self.command(MoveTo(to.x, to.y)),
        }
    }

    fn show_cursor(&mut self, visible: bool) {
        match (std::mem::replace(&mut self.cursor_visible, visible), visible) {
            (false, true) => self.command(Show),
            (true, false) => self.command(Hide),
            _ => {}
        }
    }

    #[inline]
    fn set_pen(&mut self, pen: Pen) {
        if self.asked_pen.replace(pen) != Some(pen) {
            self.change_pen(pen);
        }
    }

    fn change_pen(&mut self, Pen { fg, bg, modifier }: Pen) {
        let palette = self.palette;
        let pen = Pen { fg: palette.fit(fg, palette.fg), bg: palette.fit(bg, palette.bg), modifier };
        let mut old = std::mem::replace(&mut self.pen, pen);
        if old == pen {
            return;
        }
        self.out.push_str("\x1b[");
        if pen == Pen::default() || !pen.modifier.contains(old.modifier) {
            self.out.push_str("0;");
            old = Pen::default();
        }
        for (_, code) in
            ATTRIBUTES.iter().filter(|(attribute, _)| (pen.modifier - old.modifier).contains(*attribute))
        {
            _ = write!(self.out, "{code};");
        }
        for (colour, was, base) in [(pen.fg, old.fg, 30), (pen.bg, old.bg, 40)] {
            _ = match colour {
                _ if colour == was => Ok(()),
                Color::Rgb(r, g, b) => write!(self.out, "{};2;{r};{g};{b};", base + 8),
                Color::Indexed(index @ 0..8) => write!(self.out, "{};", base + index),
                Color::Indexed(index @ 8..16) => write!(self.out, "{};", base + 52 + index),
                Color::Indexed(index) => write!(self.out, "{};5;{index};", base + 8),
                _ => write!(self.out, "{};", base + 9),
            };
        }
        if self.out.ends_with(';') {
            self.out.pop();
        }
        self.out.push('m');
    }

    fn command(&mut self, command: impl crossterm::Command) {
        _ = command.write_ansi(&mut self.out);
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU16;

    use proptest::prelude::*;
    use ratatui::style::Style;

    use super::*;

    const AREA: Rect = Rect::new(0, 0, 12, 3);

    #[test]
    fn the_echo_of_a_key_is_that_key() {
        let (mut painter, mut buffer) = (Painter::default(), Buffer::empty(AREA));
        painter.paint(&buffer, 0..3, Some((Position::new(4, 1), 0)), Pictures::default());
        buffer.set_string(4, 1, "x", Style::new());
        assert_eq!(painter.paint(&buffer, 1..2, Some((Position::new(5, 1), 0)), Pictures::default()), b"x");
    }

    #[test]
    fn an_escape_in_a_cell_never_reaches_the_terminal() {
        let mut buffer = Buffer::empty(AREA);
        buffer[(0, 0)].set_symbol("\x1b]52;");
        assert!(
            !String::from_utf8_lossy(Painter::default().paint(&buffer, 0..3, None, Pictures::default()))
                .contains("]52")
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn a_terminal_ends_up_showing_each_frame(
            frames in prop::collection::vec(prop::collection::vec(("[ab 語é]{0,7}", 0..20u8), 3), 1..6),
        ) {
            let [rows, cols] = [AREA.height, AREA.width].map(|cells| NonZeroU16::new(cells).unwrap());
            let (mut painter, mut terminal) = (Painter::default(), vt100::Parser::new(rows, cols, 0));
            for frame in frames {
                let mut buffer = Buffer::empty(AREA);
                for (y, (text, colour)) in (0..).zip(&frame) {
                    let style = Style::new().fg(Color::Indexed(*colour));
                    buffer.set_string(0, y, text, if colour % 3 == 0 { style.bold() } else { style });
                }
                terminal.process(painter.paint(&buffer, 0..3, None, Pictures::default()));
                for at in AREA.positions() {
                    let (seen, wanted) = (terminal.screen().cell(at.y, at.x).unwrap(), &buffer[at]);
                    prop_assert_eq!(seen.contents().trim(), wanted.symbol().trim(), "at {}", at);
                    if let (Color::Indexed(index), false) = (wanted.fg, wanted.symbol() == " ") {
                        prop_assert_eq!((seen.fgcolor(), seen.bold()), (vt100::Color::Idx(index), index % 3 == 0));
                    }
                }
            }
        }
    }
}
