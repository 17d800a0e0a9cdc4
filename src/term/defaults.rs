//! The colours that a program chooses, by OSC 10 and 11, for cells that have none of their own.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;

pub type Rgb = [u8; 3];

/// Where one is `None`, the user's terminal decides.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct DefaultColours {
    pub foreground: Option<Rgb>,
    pub background: Option<Rgb>,
}

impl DefaultColours {
    pub fn or(self, [foreground, background]: [Rgb; 2]) -> [Rgb; 2] {
        [self.foreground.unwrap_or(foreground), self.background.unwrap_or(background)]
    }

    pub fn fill_in(self, area: Rect, buf: &mut Buffer) {
        if self == Self::default() {
            return;
        }
        for position in area.intersection(buf.area).positions() {
            let cell = &mut buf[position];
            for (color, default) in [(&mut cell.fg, self.foreground), (&mut cell.bg, self.background)] {
                if let (Color::Reset, Some([red, green, blue])) = (*color, default) {
                    *color = Color::Rgb(red, green, blue);
                }
            }
        }
    }
}

/// Reads X11's `#rrggbb` and `rgb:r/g/b`.
pub fn parse(color: &str) -> Option<Rgb> {
    if let Some(hex) = color.strip_prefix('#').filter(|hex| hex.len() == 6) {
        let [_, rgb @ ..] = u32::from_str_radix(hex, 16).ok()?.to_be_bytes();
        return Some(rgb);
    }
    let component = |hex: &str| u8::from_str_radix(hex.repeat(2).get(..2)?, 16).ok();
    color.strip_prefix("rgb:")?.split('/').map(component).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The OSC that sets a colour, which is also the answer to a query for it.
pub fn osc(number: u8, [red, green, blue]: Rgb, terminator: &str) -> String {
    format!("\x1b]{number};rgb:{red:02x}{red:02x}/{green:02x}{green:02x}/{blue:02x}{blue:02x}{terminator}")
}
