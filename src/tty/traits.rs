//! What we learn about one terminal: from its client's environment at first, then from its own answers.

use serde::{Deserialize, Serialize};

use super::colours::{Depth, Rgb};
use super::notifier::Notifier;
use super::pictures::Graphics;
use crate::config::Colors;

/// Asks for the terminal's name, features, cell size, and text and background colours, then sets a
/// true colour and asks what was kept of it.
pub const TRAIT_QUERIES: &str =
    "\x1b[>q\x1b[c\x1b[16t\x1b]10;?\x1b\\\x1b]11;?\x1b\\\x1b[48;2;1;2;3m\x1bP$qm\x1b\\\x1b[m";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traits {
    pub depth: Depth,
    pub inside_tmux: bool,
    #[serde(default)]
    pub notifier: Notifier,
    pub fg: Option<Rgb>,
    pub bg: Option<Rgb>,
    #[serde(skip)]
    pub graphics: Graphics,
}

impl Traits {
    pub fn from_env() -> Self {
        let variable = |name: &str| std::env::var(name).unwrap_or_default();
        // Set by some terminals that answer no query: its last field is the background's number.
        let is_light = matches!(variable("COLORFGBG").rsplit(';').next(), Some("7" | "15"));
        let (fg, bg) = is_light.then_some(([0; 3], [255; 3])).unzip();
        Self {
            depth: Depth::of(variable),
            inside_tmux: !variable("TMUX").is_empty(),
            notifier: Notifier::of(variable),
            fg,
            bg,
            graphics: Graphics::default(),
        }
    }

    pub fn depth_under(&self, setting: Colors) -> Depth {
        match setting {
            Colors::Auto => self.depth,
            Colors::True => Depth::True,
            Colors::Indexed => Depth::Indexed,
            Colors::Basic => Depth::Basic,
            Colors::None => Depth::None,
        }
    }

    /// Takes the body of an answer that the terminal has sent.
    pub fn learn(&mut self, answer: &str) {
        self.graphics.learn(answer);
        match answer.split_once(";rgb") {
            Some(("10", colour)) => self.fg = parse(colour).or(self.fg),
            Some(("11", colour)) => self.bg = parse(colour).or(self.bg),
            // Unlike most variables, its name comes through SSH.
            _ if let Some(name) = answer.strip_prefix(">|") => {
                self.notifier = Notifier::named(name).unwrap_or_default()
            }
            _ if self.depth != Depth::None
                && answer.starts_with("1$r")
                && answer.replace(':', ";").contains("1;2;3m") =>
            {
                self.depth = Depth::True;
            }
            _ => {}
        }
    }
}

/// X11's `:r/g/b`, each with one to four hex digits.
fn parse(colour: &str) -> Option<Rgb> {
    let part = |digits: &str| u8::from_str_radix(digits.repeat(2).get(..2)?, 16).ok();
    let mut parts = colour.split_once(':')?.1.split('/').map(part);
    Some([parts.next()??, parts.next()??, parts.next()??])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_give_the_colours_and_prove_true_colour() {
        let mut traits = Traits { depth: Depth::Indexed, ..Traits::default() };
        ["11;rgb:fdfd/f6f6/e3e3", "10;rgba:1/2/3/f", "10;rgb:zz", "1$r0;48;5;16m"]
            .into_iter()
            .for_each(|answer| traits.learn(answer));
        assert_eq!(
            (traits.fg, traits.bg, traits.depth),
            (Some([0x11, 0x22, 0x33]), Some([0xfd, 0xf6, 0xe3]), Depth::Indexed)
        );
        traits.learn("1$r0;48:2::1:2:3m");
        assert_eq!(traits.depth, Depth::True);
    }
}
