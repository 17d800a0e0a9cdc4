//! Carries out each token of a program's output.

use std::mem;
use std::path::PathBuf;

use ratatui::layout::Position;

use super::defaults::DefaultColours;
use super::grid::Grid;
use super::lexer::{Csi, Token, next_token};
use super::modes::{Mode, SYNCHRONIZED_OUTPUT};
use super::osc::Osc;
use super::queries;
use super::screen::Screen;

const MAX_TITLE_CHARS: usize = 256;
/// A program that asks and never reads gets no more answers than fit in this many bytes.
const MAX_REPLIES: usize = 16 * 1024;

pub struct Emulator {
    pub screen: Screen,
    pub title: String,
    pub folder: Option<PathBuf>,
    pub chosen_colours: DefaultColours,
    pub cursor_shape: u8,
    /// xterm's modifyOtherKeys level, from 0 to 2.
    pub modify_other_keys: u16,
    pub replies: Vec<u8>,
    pub bell: bool,
    /// Text and background.
    pub colours: [[u8; 3]; 2],
    pub notification: Option<String>,
    pub copy: Option<String>,
    /// Set when a synchronised frame begins, for the reader to notice and reset.
    pub began_frame: bool,
    /// Whether a token may have changed something other than the cursor's row and column.
    beyond_row: bool,
    /// What REP repeats.
    last_char: Option<char>,
}

impl Emulator {
    pub fn new(grid: Grid) -> Self {
        Self {
            screen: Screen::new(grid),
            title: String::new(),
            folder: None,
            chosen_colours: DefaultColours::default(),
            cursor_shape: 0,
            modify_other_keys: 0,
            replies: Vec::new(),
            bell: false,
            colours: [[0xe5; 3], [0; 3]],
            notification: None,
            copy: None,
            began_frame: false,
            beyond_row: false,
            last_char: None,
        }
    }

    /// Whether anything since the last call reached beyond the cursor's row.
    pub fn take_beyond_row(&mut self) -> bool {
        mem::take(&mut self.beyond_row) | mem::take(&mut self.screen.wrapped)
    }

    #[inline]
    pub fn handle(&mut self, token: Token) {
        match token {
            Token::Text(text) => {
                self.screen.print(text);
                self.last_char = text.chars().next_back();
            }
            Token::Control(byte) => self.control(byte),
            Token::Csi(csi @ Csi { private: None, intermediate: None, .. }) => self.row_csi(csi),
            _ => self.rare(token),
        }
    }

    fn rare(&mut self, token: Token) {
        self.beyond_row = true;
        match token {
            Token::Escape { intermediate, action } => self.escape(intermediate, action),
            Token::Csi(csi) => self.extended_csi(csi),
            Token::Osc { body, terminator } => match Osc::parse(body) {
                Some(Osc::Title(title)) => self.set_title(title),
                Some(Osc::Folder(folder)) => self.folder = Some(folder),
                Some(Osc::Foreground(color)) => self.chosen_colours.foreground = color,
                Some(Osc::Background(color)) => self.chosen_colours.background = color,
                Some(Osc::Notification(text)) => self.notification = Some(text),
                Some(Osc::Copy(text)) => self.copy = Some(text),
                None => {
                    self.reply(queries::answer_osc(body, terminator, self.chosen_colours.or(self.colours)))
                }
            },
            Token::Dcs(body) => self.reply(queries::answer_dcs(body)),
            Token::Title(title) => self.set_title(title),
            Token::Interrupted(sequence) => self.untangle(sequence),
            Token::Text(_) | Token::Control(_) | Token::Ignored => {}
        }
    }

    fn untangle(&mut self, sequence: &str) {
        let (controls, rest): (String, String) = sequence[1..].chars().partition(char::is_ascii_control);
        controls.bytes().for_each(|byte| self.control(byte));
        if let Some(token) = next_token(&mut format!("\x1b{rest}").as_str()) {
            self.handle(token);
        }
    }

    fn control(&mut self, byte: u8) {
        let screen = &mut self.screen;
        match byte {
            0x07 => self.bell = true,
            0x08 => screen.move_to_column(screen.cursor().x.saturating_sub(1)),
            b'\t' => screen.tab_forward(1),
            b'\n' | 0x0b | 0x0c => {
                screen.line_feed();
                self.beyond_row = true;
            }
            b'\r' => screen.move_to_column(0),
            0x0e => screen.charsets.shifted = true,
            0x0f => screen.charsets.shifted = false,
            _ => {}
        }
    }

    fn escape(&mut self, intermediate: Option<u8>, action: u8) {
        let screen = &mut self.screen;
        match (intermediate, action) {
            (None, b'7') => screen.save_cursor(),
            (None, b'8') => screen.restore_cursor(),
            (None, b'=' | b'>') => screen.modes.set(Mode::ApplicationKeypad, action == b'='),
            (None, b'D') => screen.line_feed(),
            (None, b'E') => {
                screen.move_to_column(0);
                screen.line_feed();
            }
            (None, b'H') => screen.set_tab_stop(true),
            (None, b'M') => screen.reverse_line_feed(),
            (None, b'c') => {
                screen.reset();
                (self.title, self.chosen_colours, self.cursor_shape, self.modify_other_keys) =
                    Default::default();
            }
            (None, b'g') => self.bell = true,
            (Some(b'('), set) => screen.charsets.graphics[0] = set == b'0',
            (Some(b')'), set) => screen.charsets.graphics[1] = set == b'0',
            _ => {}
        }
    }

    /// The sequences that stay in the cursor's row.
    fn row_csi(&mut self, csi: Csi) {
        let screen = &mut self.screen;
        let (Position { x, y }, pen) = (screen.cursor(), screen.pen);
        match csi.action {
            b'm' => screen.pen.apply_sgr(csi.params),
            b'K' => self.erase_in_row(csi.number(0)),
            b'X' => screen.page.grid.erase(y, x..x.saturating_add(csi.count(0)), pen),
            b'@' => screen.page.grid.insert_cells(csi.count(0), pen),
            b'P' => screen.page.grid.delete_cells(csi.count(0), pen),
            b'C' | b'a' => screen.move_to_column(x.saturating_add(csi.count(0))),
            b'D' => screen.move_to_column(x.saturating_sub(csi.count(0))),
            b'G' | b'`' => screen.move_to_column(csi.count(0) - 1),
            b'I' => screen.tab_forward(csi.count(0)),
            b'Z' => screen.tab_back(csi.count(0)),
            _ => self.screen_csi(csi),
        }
    }

    fn screen_csi(&mut self, csi: Csi) {
        self.beyond_row = true;
        let screen = &mut self.screen;
        let (Position { x, y }, pen, region) = (screen.cursor(), screen.pen, screen.region.clone());
        let count = csi.count(0);
        match csi.action {
            b'A' => screen.move_up(count),
            b'B' | b'e' => screen.move_down(count),
            b'E' => {
                screen.move_down(count);
                screen.move_to_column(0);
            }
            b'F' => {
                screen.move_up(count);
                screen.move_to_column(0);
            }
            b'H' | b'f' => screen.move_to(csi.count(1) - 1, count - 1),
            b'd' => screen.move_to(x, count - 1),
            b'J' => self.erase_in_screen(csi.number(0)),
            b'L' if region.contains(&y) => screen.page.grid.insert_rows(y..region.end, count, pen),
            b'M' if region.contains(&y) => screen.page.grid.delete_rows(y..region.end, count, pen),
            b'S' => region
                .clone()
                .take(count.into())
                .for_each(|_| screen.page.grid.scroll_up(region.clone(), pen)),
            b'T' => screen.page.grid.insert_rows(region, count, pen),
            b'b' => self.repeat(count),
            b'g' if csi.number(0) == 0 => screen.set_tab_stop(false),
            b'g' if csi.number(0) == 3 => screen.tab_stops.fill(false),
            b'h' | b'l' if csi.numbers().any(|mode| mode == 4) => screen.inserting = csi.action == b'h',
            b'r' => self.set_region(count - 1, csi.number(1)),
            b's' => screen.save_cursor(),
            b'u' => screen.restore_cursor(),
            _ => self.reply(queries::answer_csi(self, csi)),
        }
    }

    /// The sequences with a private marker or an intermediate byte.
    fn extended_csi(&mut self, csi: Csi) {
        let first = csi.number(0);
        match (csi.private, csi.intermediate, csi.action) {
            (Some(b'?'), None, b'h' | b'l') => {
                csi.numbers().for_each(|mode| self.set_mode(mode, csi.action == b'h'))
            }
            (Some(b'?'), None, b'J') => self.erase_in_screen(first),
            (Some(b'?'), None, b'K') => self.erase_in_row(first),
            (Some(b'>'), None, b'm') if matches!(first, 0 | 4) => {
                self.modify_other_keys = csi.number(1).min(2)
            }
            (Some(b'>'), None, b'n') if first == 4 => self.modify_other_keys = 0,
            (Some(b'>'), None, b'u') => self.screen.page.kitty.push(first),
            (Some(b'<'), None, b'u') => self.screen.page.kitty.pop(csi.count(0)),
            (Some(b'='), None, b'u') => self.screen.page.kitty.change(first, csi.number(1)),
            (None, Some(b' '), b'q') if first <= 6 => self.cursor_shape = first as u8,
            (None, Some(b'!'), b'p') => self.screen.soft_reset(),
            _ => self.reply(queries::answer_csi(self, csi)),
        }
    }

    fn set_mode(&mut self, number: u16, on: bool) {
        let screen = &mut self.screen;
        match (number, on) {
            (47 | 1047, true) => screen.enter_alternate(),
            (47 | 1047, false) => screen.leave_alternate(),
            (SYNCHRONIZED_OUTPUT, true) => self.began_frame = true,
            (1048, true) => screen.save_cursor(),
            (1048, false) => screen.restore_cursor(),
            (1049, true) => {
                screen.save_cursor();
                screen.enter_alternate();
            }
            // Scripts leave the alternate screen just in case, and expect the cursor to stay.
            (1049, false) if screen.covered.is_some() => {
                screen.leave_alternate();
                screen.restore_cursor();
            }
            _ => {
                let Some(mode) = Mode::from_number(number) else { return };
                screen.modes.set(mode, on);
                if mode == Mode::Origin {
                    screen.move_to(0, 0);
                }
            }
        }
    }

    fn erase_in_row(&mut self, part: u16) {
        let Position { x, y } = self.screen.cursor();
        let columns = match part {
            0 => x..u16::MAX,
            1 => 0..x + 1,
            2 => 0..u16::MAX,
            _ => return,
        };
        self.screen.page.grid.erase(y, columns, self.screen.pen);
    }

    fn erase_in_screen(&mut self, part: u16) {
        let (cursor, height, pen) = (self.screen.cursor(), self.screen.size().height, self.screen.pen);
        let grid = &mut self.screen.page.grid;
        match part {
            // This is how our terminfo entry spells `clear`.
            0 if cursor == Position::ORIGIN => grid.clear(pen),
            0 => {
                grid.erase_rows(cursor.y + 1..height, pen);
                self.erase_in_row(part);
            }
            1 => {
                grid.erase_rows(0..cursor.y, pen);
                self.erase_in_row(part);
            }
            2 => grid.clear(pen),
            3 => grid.history.clear(),
            _ => {}
        }
    }

    fn set_region(&mut self, top: u16, bottom: u16) {
        let height = self.screen.size().height;
        let region = top..if bottom == 0 { height } else { bottom.min(height) };
        if region.len() > 1 {
            self.screen.region = region;
            self.screen.move_to(0, 0);
        }
    }

    /// Repeats at most a row's worth, so that a few bytes cannot ask for much work.
    fn repeat(&mut self, count: u16) {
        if let Some(c) = self.last_char {
            self.screen.print(&c.to_string().repeat(count.min(self.screen.size().width).into()));
        }
    }

    fn set_title(&mut self, title: &str) {
        self.title = title.chars().filter(|c| !c.is_control()).take(MAX_TITLE_CHARS).collect();
    }

    fn reply(&mut self, answer: Option<String>) {
        if let Some(answer) = answer.filter(|answer| self.replies.len() + answer.len() <= MAX_REPLIES) {
            self.replies.extend_from_slice(answer.as_bytes());
        }
    }
}
