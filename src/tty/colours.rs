//! What one terminal can show of the colours in a frame.

use anstyle::{Ansi256Color, RgbColor};
use anstyle_lossy::palette::VGA;
use ratatui::style::{Color, Style};
use serde::{Deserialize, Serialize};

pub type Rgb = [u8; 3];

/// Terminals that have true colour and name themselves in `TERM`, which unlike `COLORTERM` crosses SSH.
const TRUE_COLOUR_TERMS: [&str; 6] = ["direct", "kitty", "ghostty", "alacritty", "foot", "wezterm"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Depth {
    None,
    Basic,
    Indexed,
    #[default]
    True,
}

impl Depth {
    /// What a client's environment says. `variable` gives an empty text for one that is unset.
    pub fn of(variable: impl Fn(&str) -> String) -> Self {
        let term = variable("TERM");
        match () {
            () if !variable("NO_COLOR").is_empty() || term.starts_with("vt1") || term.starts_with("vt2") => {
                Self::None
            }
            // tmux takes any colour, and knows better than we do what lies beyond it.
            () if matches!(&*variable("COLORTERM"), "truecolor" | "24bit")
                || !variable("TMUX").is_empty() =>
            {
                Self::True
            }
            () if TRUE_COLOUR_TERMS.iter().any(|name| term.contains(name)) => Self::True,
            () if term.contains("256") => Self::Indexed,
            () => Self::Basic,
        }
    }
}

/// How a frame's colours become a terminal's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Palette {
    pub depth: Depth,
    /// What stands in for the terminal's own text and background colours.
    pub fg: Color,
    pub bg: Color,
}

impl Palette {
    pub fn new(depth: Depth, text: Style) -> Self {
        Self { depth, fg: text.fg.unwrap_or_default(), bg: text.bg.unwrap_or_default() }
    }

    /// On a background of ours the terminal's own cursor may not show, so it takes the text's colour.
    pub fn cursor(self) -> Option<Rgb> {
        rgb(self.fg).filter(|_| self.bg != Color::Reset && self.depth != Depth::None)
    }

    /// Gives only the default, an index or true colour.
    pub(super) fn fit(self, colour: Color, default: Color) -> Color {
        let basic = |colour| Color::Indexed(Ansi256Color::from_ansi(colour).0);
        match (numbered(if colour == Color::Reset { default } else { colour }), self.depth) {
            (_, Depth::None) => Color::Reset,
            (Color::Rgb(r, g, b), Depth::Indexed) => {
                Color::Indexed(anstyle_lossy::rgb_to_xterm(RgbColor(r, g, b)).0)
            }
            (Color::Rgb(r, g, b), Depth::Basic) => basic(anstyle_lossy::rgb_to_ansi(RgbColor(r, g, b), VGA)),
            (Color::Indexed(index), Depth::Basic) => {
                basic(anstyle_lossy::xterm_to_ansi(Ansi256Color(index), VGA))
            }
            (colour, _) => colour,
        }
    }
}

fn numbered(colour: Color) -> Color {
    use Color::*;
    #[rustfmt::skip]
    const NAMED: [Color; 16] = [
        Black, Red, Green, Yellow, Blue, Magenta, Cyan, Gray,
        DarkGray, LightRed, LightGreen, LightYellow, LightBlue, LightMagenta, LightCyan, White,
    ];
    match colour {
        Reset | Indexed(_) | Rgb(..) => colour,
        named => NAMED.iter().position(|known| *known == named).map_or(named, |index| Indexed(index as u8)),
    }
}

/// A colour's parts, if it names any but the terminal's default.
pub fn rgb(colour: Color) -> Option<Rgb> {
    match numbered(colour) {
        Color::Rgb(r, g, b) => Some([r, g, b]),
        Color::Indexed(index) => {
            Some(anstyle_lossy::xterm_to_rgb(Ansi256Color(index), VGA)).map(|RgbColor(r, g, b)| [r, g, b])
        }
        _ => None,
    }
}

pub fn is_light([r, g, b]: Rgb) -> bool {
    299 * u32::from(r) + 587 * u32::from(g) + 114 * u32::from(b) > 128_000
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environment_tells_the_depth() {
        let depth = |set: &[(&str, &str)]| {
            Depth::of(|name| set.iter().find(|pair| pair.0 == name).map_or("", |pair| pair.1).into())
        };
        assert_eq!(depth(&[("TERM", "linux")]), Depth::Basic);
        assert_eq!(depth(&[("TERM", "xterm-256color"), ("NO_COLOR", "")]), Depth::Indexed);
        assert_eq!(depth(&[("TERM", "xterm-kitty")]), Depth::True);
        assert_eq!(depth(&[("COLORTERM", "truecolor"), ("NO_COLOR", "1")]), Depth::None);
    }

    #[test]
    fn the_cursor_is_coloured_only_on_a_painted_background() {
        let text = Style::new().fg(Color::Rgb(1, 2, 3));
        assert_eq!(Palette::new(Depth::Basic, text.bg(Color::Black)).cursor(), Some([1, 2, 3]));
        assert_eq!(Palette::new(Depth::None, text.bg(Color::Black)).cursor(), None);
        assert_eq!(Palette::new(Depth::True, text).cursor(), None);
    }

    #[test]
    fn a_colour_becomes_the_nearest_that_the_terminal_has() {
        let fit = |depth| Palette { depth, ..Palette::default() }.fit(Color::Rgb(170, 0, 0), Color::Reset);
        let fitted = [Depth::True, Depth::Indexed, Depth::Basic, Depth::None].map(fit);
        assert_eq!(fitted, [Color::Rgb(170, 0, 0), Color::Indexed(124), Color::Indexed(1), Color::Reset]);
    }
}
