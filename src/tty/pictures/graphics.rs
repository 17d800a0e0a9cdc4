//! Which way of drawing pictures a terminal has, by its own answers.

use std::os::fd::AsFd;

use ratatui::layout::Size;

/// XTWINOPS 16, for a cell's size in pixels.
pub const CELL_QUERY: &str = "\x1b[16t";
const USUAL_CELL: Size = Size::new(10, 20);
const FIRST_KITTY_WITH_PLACEHOLDERS: [u32; 2] = [0, 28];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    Kitty,
    Iterm,
    Sixel,
    #[default]
    Blocks,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Graphics {
    by_name: Option<Protocol>,
    has_sixel: bool,
    answered_cell: Option<Size>,
    /// By the window size that the system holds, for terminals that refuse [`CELL_QUERY`].
    window_cell: Option<Size>,
}

impl Graphics {
    /// Takes an answer to XTVERSION, DA1 or [`CELL_QUERY`].
    pub fn learn(&mut self, answer: &str) {
        if let Some(name) = answer.strip_prefix(">|") {
            self.by_name = named(&name.to_lowercase());
        } else if let Some(features) = answer.strip_prefix('?').and_then(|rest| rest.strip_suffix('c')) {
            self.has_sixel = features.split(';').skip(1).any(|feature| feature == "4");
        } else if let Some(size) = answer.strip_prefix("6;").and_then(|rest| rest.strip_suffix('t')) {
            self.answered_cell = size
                .split_once(';')
                .and_then(|(high, wide)| plausible(wide.parse().ok()?, high.parse().ok()?));
        }
    }

    pub fn measure(&mut self, terminal: impl AsFd) {
        self.window_cell = rustix::termios::tcgetwinsize(terminal).ok().and_then(|window| {
            plausible(
                window.ws_xpixel.checked_div(window.ws_col)?,
                window.ws_ypixel.checked_div(window.ws_row)?,
            )
        });
    }

    /// With the pixels that it puts in a cell.
    pub fn protocol(self) -> (Protocol, Size) {
        match (self.by_name, self.answered_cell.or(self.window_cell)) {
            (Some(scaled @ (Protocol::Kitty | Protocol::Iterm)), cell) => {
                (scaled, cell.unwrap_or(USUAL_CELL))
            }
            // Sixels are not scaled to cells, so a guess would spill over.
            (None, Some(cell)) if self.has_sixel => (Protocol::Sixel, cell),
            _ => (Protocol::Blocks, Size::new(1, 2)),
        }
    }
}

fn plausible(width: u16, height: u16) -> Option<Size> {
    [width, height].iter().all(|pixels| (2..=128).contains(pixels)).then_some(Size::new(width, height))
}

/// Kitty's own query cannot tell this: terminals that have no placeholders answer it too.
fn named(name: &str) -> Option<Protocol> {
    let is_one_of = |names: &[&str]| names.iter().any(|known| name.starts_with(known));
    if let Some(version) = name.strip_prefix("kitty(") {
        let numbers = version.split(['.', ')']).map_while(|number| number.parse::<u32>().ok());
        return numbers.ge(FIRST_KITTY_WITH_PLACEHOLDERS).then_some(Protocol::Kitty);
    }
    match () {
        () if is_one_of(&["ghostty"]) => Some(Protocol::Kitty),
        () if is_one_of(&["iterm2", "wezterm", "mintty"]) => Some(Protocol::Iterm),
        // These claim sixel whether or not the terminal around them has it.
        () if is_one_of(&["tmux", "screen", "zellij"]) => Some(Protocol::Blocks),
        () => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answers_choose_the_protocol() {
        for (answers, expected) in [
            (&[">|kitty(0.41.1)", "?62;c"][..], Protocol::Kitty),
            (&[">|kitty(0.26.5)", "?62;c"], Protocol::Blocks),
            (&[">|WezTerm 20240203", "?65;4;6c", "6;20;10t"], Protocol::Iterm),
            (&[">|foot(1.21.0)", "?62;4;22c", "6;20;10t"], Protocol::Sixel),
            (&[">|tmux 3.5a", "?1;2;4c", "6;20;10t"], Protocol::Blocks),
            (&["?62;4c", "6;0;0t"], Protocol::Blocks),
            (&["?4;6c", "6;20;10t"], Protocol::Blocks),
        ] {
            let mut graphics = Graphics::default();
            answers.iter().for_each(|answer| graphics.learn(answer));
            assert_eq!(graphics.protocol().0, expected, "{answers:?}");
        }
    }
}
