//! Records a program's output, and plays it to VCode and to tmux to compare what each then shows.

use std::fs;
use std::num::NonZero;

use vt100::{Cell, Color, Screen};

use crate::rig::{Devbox, Puppet, Running, Terminal, patiently};

/// How many times a replay stops for a comparison.
const CUTS: usize = 60;
/// This tmux ends with its client, and its status line names the last cut that it has reached.
/// The overrides have it draw only in ways that vt100 reads rightly.
const TMUX_SETTINGS: &str = "set -g exit-unattached on
    set -g default-command sh
    set -g terminal-overrides '*:RGB:bce@:Smulx@:Setulc@'
    set -g status-format[0] '#{pane_title}'";
/// The letters that `capture-pane` gives for lines, between shift out and shift in.
const LINE_DRAWING: [&str; 2] = ["jklmnqtuvwx", "┘┐┌└┼─├┤┴┬│"];

pub struct Recording(Vec<u8>);

impl Recording {
    /// Runs the program in a pane, so that it writes what it does for a terminal with VCode's answers.
    pub fn of(devbox: &Devbox, command: &str, drive: impl FnOnce(&Terminal)) -> Self {
        devbox.add_tools(&["script"]);
        let terminal = devbox.attach("--shell");
        terminal.sees("sh>").enter(&format!("printf '\\033c'; exec script -qfc '{command}' ~/recording"));
        drive(&terminal);
        let log = fs::read(devbox.path("~/recording")).unwrap();
        let header = memchr::memchr(b'\n', &log).unwrap();
        Self(log[header + 1..].into())
    }

    #[track_caller]
    pub fn looks_the_same_in_tmux(&self) {
        let devbox = Devbox::new();
        let vcode = devbox.attach("--shell");
        let in_vcode = Puppet::in_shell(&devbox, &vcode);
        let (columns, rows) = in_vcode.size();
        in_vcode.print("corner");
        let corner = vcode.find("corner");
        in_vcode.print("\x1bc");

        devbox.add_tools(&["tmux"]);
        devbox.write("tmux.conf", TMUX_SETTINGS);
        let tmux = Terminal::open(devbox.command("tmux -S socket -f tmux.conf"), (columns, rows + 1));
        let in_tmux = Puppet::in_shell(&devbox, tmux.sees("sh>"));

        for (number, piece) in self.pieces().enumerate() {
            // A cut may fall in a synchronised frame, which only some versions of tmux hold back.
            let output = [piece, format!("\x1b[?2026l\x1b]2;cut-{number}.\x07").as_bytes()].concat();
            in_vcode.print(&output);
            in_tmux.print(&output);
            tmux.sees(&format!("cut-{number}."));
            let theirs = captured(&devbox, (columns, rows));
            let difference = || first_difference(&vcode.screen(), corner, &theirs, &tmux.screen());
            if patiently(|| difference().is_none().then_some(())).is_none() {
                panic!("{}\nafter: {}", difference().unwrap_or_default(), piece.escape_ascii());
            }
        }
    }

    /// Each ends just before a line end or a sequence, and never amid a run of text. That may leave half of
    /// a wide character, on whose colours terminals disagree.
    fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        let is_boundary = |&at: &usize| match &self.0[at..] {
            [0x1b, b'[', rest @ ..] => {
                rest.iter().find(|byte| **byte >= b'@').is_some_and(|end| *end != b'm')
            }
            rest => rest.starts_with(b"\r"),
        };
        let starts = Vec::from_iter((0..self.0.len()).filter(is_boundary));
        let mut cuts = Vec::from_iter((1..=CUTS).map(|cut| starts[(starts.len() - 1) * cut / CUTS]));
        cuts.dedup();
        cuts.into_iter().scan(0, |from, to| Some(&self.0[std::mem::replace(from, to)..to]))
    }
}

/// tmux's own cells and cursor, which do not depend on how it would draw them in some terminal.
fn captured(devbox: &Devbox, (columns, rows): (u16, u16)) -> Screen {
    let cursor = "#{cursor_y} #{cursor_x} #{cursor_flag}";
    let mut capture = devbox.command(format!("tmux -S socket capture-pane -peN ';' display -p '{cursor}'"));
    let output = Running::start(&mut capture).finish().ok();
    let (cells, cursor) = output.rsplit_once('\n').unwrap();
    let [y, x, is_visible] = Vec::from_iter(cursor.split(' ').map(|n| n.parse::<u16>().unwrap()))[..] else {
        panic!("{cursor:?} is no cursor");
    };

    let mut parser = vt100::Parser::new(NonZero::new(rows).unwrap(), NonZero::new(columns).unwrap(), 0);
    parser.process(with_lines_drawn(cells).replace('\n', "\r\n").as_bytes());
    parser.process(
        format!("\x1b[{};{}H\x1b[?25{}", y + 1, x + 1, if is_visible == 1 { 'h' } else { 'l' }).as_bytes(),
    );
    parser.screen().clone()
}

fn with_lines_drawn(cells: &str) -> String {
    let [letters, lines] = LINE_DRAWING;
    let (mut drawn, mut is_shifted, mut in_sgr) = (String::new(), false, false);
    for c in cells.chars() {
        match (c, letters.find(c)) {
            ('\x0e' | '\x0f', _) => is_shifted = c == '\x0e',
            (_, Some(index)) if is_shifted && !in_sgr => drawn.extend(lines.chars().nth(index)),
            _ => drawn.push(c),
        }
        in_sgr = c == '\x1b' || (in_sgr && c != 'm');
    }
    drawn
}

/// Compares all of tmux's screen with the pane that starts at `left` and `top` in VCode's.
fn first_difference(
    vcode: &Screen,
    (left, top): (u16, u16),
    tmux: &Screen,
    as_drawn: &Screen,
) -> Option<String> {
    let (rows, columns) = tmux.size();
    for (x, y) in (0..rows.get()).flat_map(|y| (0..columns.get()).map(move |x| (x, y))) {
        let ours = Look::of(vcode.cell(top + y, left + x).unwrap());
        let theirs = Look::of(tmux.cell(y, x).unwrap()).with_defaults_from(as_drawn.cell(y, x).unwrap());
        if ours != theirs {
            return Some(format!("column {x}, row {y}\nVCode: {ours:?}\ntmux:  {theirs:?}"));
        }
    }
    let cursor = |screen: &Screen| (!screen.hide_cursor()).then(|| screen.cursor_position());
    let (ours, theirs) = (cursor(vcode), cursor(tmux).map(|(y, x)| (top + y, left + x)));
    (ours != theirs).then(|| format!("the cursor is at {ours:?} and should be at {theirs:?}"))
}

/// What can be seen of a cell.
#[derive(Debug, PartialEq)]
struct Look<'a> {
    text: &'a str,
    background: Color,
    foreground: Option<Color>,
    attributes: Vec<&'static str>,
}

impl<'a> Look<'a> {
    /// A capture omits the defaults that a program chose, and before tmux 3.4 a row's erased end too.
    fn with_defaults_from(self, drawn: &Cell) -> Self {
        let or = |color, default| if color == Color::Default { default } else { color };
        let foreground = self.foreground.map(|color| or(color, drawn.fgcolor()));
        Self { foreground, background: or(self.background, drawn.bgcolor()), ..self }
    }

    fn of(cell: &'a Cell) -> Self {
        let text = cell.contents().trim_matches(' ');
        let has_ink = !text.is_empty() || cell.inverse() || cell.underline();
        let attributes = [
            ("bold", cell.bold()),
            ("dim", cell.dim()),
            ("italic", cell.italic()),
            ("underlined", cell.underline()),
            ("reversed", cell.inverse()),
        ];
        Self {
            text,
            background: cell.bgcolor(),
            foreground: has_ink.then(|| cell.fgcolor()),
            attributes: attributes.iter().filter(|(_, on)| *on && has_ink).map(|(name, _)| *name).collect(),
        }
    }
}
