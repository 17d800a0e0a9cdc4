//! The terminal is tested from outside: bytes in, and what a pane would show out.

mod emulation;
mod history;
mod holding;
mod input;
mod properties;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect, Size};
use unicode_width::UnicodeWidthStr;

use super::{Scroll, Terminal};

fn fed(width: u16, height: u16, output: &str) -> Terminal {
    let mut terminal = Terminal::new(Size::new(width, height), 1000);
    terminal.feed(output.as_bytes());
    terminal
}

fn picture(terminal: &Terminal, scroll: Scroll) -> Buffer {
    let mut buf = Buffer::empty(Rect::from((Position::ORIGIN, terminal.size())));
    terminal.draw(scroll, buf.area, &mut buf);
    buf
}

/// The rows of a picture without their trailing blanks, joined by `|`.
fn rows(buf: &Buffer) -> String {
    let row = |y| {
        let mut text = String::new();
        let mut x = 0;
        while let Some(cell) = buf.cell((x, y)) {
            text.push_str(cell.symbol());
            x += cell.symbol().width().max(1) as u16;
        }
        text.trim_end().to_owned()
    };
    (0..buf.area.height).map(row).collect::<Vec<_>>().join("|")
}

fn shown(terminal: &Terminal) -> String {
    rows(&picture(terminal, Scroll::default()))
}

fn cursor(terminal: &Terminal) -> (u16, u16) {
    terminal.cursor().unwrap().position.into()
}
