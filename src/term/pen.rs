//! The colours and attributes that text is written in, read from and written as SGR.

use ratatui::style::{Color, Modifier};
use vt100::Color as Ink;

use super::lexer::number;

/// The attributes that vt100 can store, and the SGR parameter that sets each.
const ATTRIBUTES: [(Modifier, u8); 5] = [
    (Modifier::BOLD, 1),
    (Modifier::DIM, 2),
    (Modifier::ITALIC, 3),
    (Modifier::UNDERLINED, 4),
    (Modifier::REVERSED, 7),
];
const INTENSITY: Modifier = Modifier::BOLD.union(Modifier::DIM);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pen {
    fg: Ink,
    bg: Ink,
    attributes: Modifier,
}

impl Pen {
    pub const PLAIN: Self = Self { fg: Ink::Default, bg: Ink::Default, attributes: Modifier::empty() };

    pub fn of(cell: &vt100::Cell) -> Self {
        let mut attributes = Modifier::empty();
        attributes.set(Modifier::BOLD, cell.bold());
        attributes.set(Modifier::DIM, cell.dim());
        attributes.set(Modifier::ITALIC, cell.italic());
        attributes.set(Modifier::UNDERLINED, cell.underline());
        attributes.set(Modifier::REVERSED, cell.inverse());
        Self { fg: cell.fgcolor(), bg: cell.bgcolor(), attributes }
    }

    /// What erasing with this pen leaves: its background alone.
    pub fn eraser(self) -> Self {
        Self { bg: self.bg, ..Self::PLAIN }
    }

    pub fn paint(self, cell: &mut ratatui::buffer::Cell) {
        let color = |ink| match ink {
            Ink::Default => Color::Reset,
            Ink::Idx(index) => Color::Indexed(index),
            Ink::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
        };
        (cell.fg, cell.bg, cell.modifier) = (color(self.fg), color(self.bg), self.attributes);
    }

    pub fn apply_sgr(&mut self, params: &[u8]) {
        let mut params = params.split(|&byte| byte == b';');
        while let Some(param) = params.next() {
            let Ok(code) = u8::try_from(number(param)) else { continue };
            match code {
                0 => *self = Self::PLAIN,
                // vt100 keeps one intensity, so the later of bold and dim wins.
                1 => self.attributes = (self.attributes - INTENSITY) | Modifier::BOLD,
                2 => self.attributes = (self.attributes - INTENSITY) | Modifier::DIM,
                3 => self.attributes |= Modifier::ITALIC,
                4 | 21 => self.attributes.set(Modifier::UNDERLINED, param != b"4:0"),
                7 => self.attributes |= Modifier::REVERSED,
                22 => self.attributes -= INTENSITY,
                23 => self.attributes -= Modifier::ITALIC,
                24 => self.attributes -= Modifier::UNDERLINED,
                27 => self.attributes -= Modifier::REVERSED,
                30..=37 => self.fg = Ink::Idx(code - 30),
                38 => self.fg = extended_color(param, &mut params).unwrap_or(self.fg),
                39 => self.fg = Ink::Default,
                40..=47 => self.bg = Ink::Idx(code - 40),
                48 => self.bg = extended_color(param, &mut params).unwrap_or(self.bg),
                49 => self.bg = Ink::Default,
                // An underline's colour cannot be stored, but its arguments must not pass for attributes.
                58 => _ = extended_color(param, &mut params),
                90..=97 => self.fg = Ink::Idx(code - 90 + 8),
                100..=107 => self.bg = Ink::Idx(code - 100 + 8),
                _ => {}
            }
        }
    }

    /// Writes the sequence that selects this pen, whatever was selected before.
    pub fn write_sgr(self, out: &mut String) {
        out.push_str("\x1b[");
        for (attribute, code) in ATTRIBUTES {
            if self.attributes.contains(attribute) {
                write_params(&[code], out);
            }
        }
        write_color(self.fg, 30, out);
        write_color(self.bg, 40, out);
        out.push('m');
    }
}

/// Reads the colour after 38, 48 or 58: from `param` if it has colons, or else from what follows.
fn extended_color<'a>(param: &'a [u8], following: impl Iterator<Item = &'a [u8]>) -> Option<Ink> {
    fn read<'a>(arguments: impl Iterator<Item = &'a [u8]>) -> Option<Ink> {
        let mut arguments = arguments.map(|argument| u8::try_from(number(argument)).ok());
        match arguments.next()?? {
            5 => Some(Ink::Idx(arguments.next()??)),
            2 => {
                let (red, green, blue) = (arguments.next()?, arguments.next()?, arguments.next()?);
                Some(Ink::Rgb(red?, green?, blue?))
            }
            _ => None,
        }
    }
    let parts = param.split(|&byte| byte == b':');
    match parts.clone().count() {
        1 => read(following),
        2..=5 => read(parts.skip(1)),
        // The long form names a colour space before the components.
        _ => read(parts.clone().skip(1).take(1).chain(parts.skip(3))),
    }
}

fn write_color(ink: Ink, base: u8, out: &mut String) {
    match ink {
        Ink::Default => {}
        Ink::Idx(index @ 0..8) => write_params(&[base + index], out),
        Ink::Idx(index @ 8..16) => write_params(&[base + 60 + index - 8], out),
        Ink::Idx(index) => write_params(&[base + 8, 5, index], out),
        Ink::Rgb(red, green, blue) => write_params(&[base + 8, 2, red, green, blue], out),
    }
}

fn write_params(params: &[u8], out: &mut String) {
    for &param in params {
        out.push(';');
        write_number(param.into(), out);
    }
}

/// Several times faster than `write!`, which a flood of coloured text notices.
pub fn write_number(value: u16, out: &mut String) {
    if value >= 10 {
        write_number(value / 10, out);
    }
    out.push(char::from(b'0' + (value % 10) as u8));
}
