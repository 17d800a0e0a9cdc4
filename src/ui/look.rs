//! How things look on one client's terminal.

use ratatui::layout::Size;

use super::errands::Wakeup;
use super::highlight::Highlighter;
use super::pictures::Gallery;
use crate::config::{Command, Config, Keymap, Paths, Role, Scope, Theme};
use crate::tty::{self, Depth, Medium, Palette, Rgb, Traits};

/// The prefix that a stock tmux keeps for itself, and passes on when it is pressed twice.
const TMUX_PREFIX: &str = "^B ";

pub struct Look {
    pub traits: Traits,
    pub theme: Theme,
    pub palette: Palette,
    pub highlighter: Highlighter,
    pub gallery: Gallery,
    /// How to open what is folded, such as `^O or click`.
    pub opener: String,
}

impl Look {
    pub fn new(traits: Traits, paths: Paths, wakeup: Wakeup) -> Self {
        Self {
            traits,
            theme: Theme::default(),
            palette: Palette::default(),
            highlighter: Highlighter::new(wakeup.clone()),
            gallery: Gallery::new(paths, wakeup),
            opener: String::new(),
        }
    }

    pub fn follow(&mut self, config: &Config, screen: Size) {
        self.theme.clone_from(if self.traits.bg.is_some_and(tty::is_light) {
            &config.theme_on_light
        } else {
            &config.theme
        });
        self.palette = Palette::new(self.traits.depth_under(config.settings.colors), self.theme[Role::Text]);
        self.gallery.follow(self.medium(), screen);
        let key = self.key(&config.keymap, Scope::Transcript, Command::ToggleDetails);
        self.opener = key.map_or("click".into(), |key| key + " or click");
    }

    /// How pictures are drawn. Without colour they are not.
    pub fn medium(&self) -> Option<Medium> {
        let (protocol, cell) = self.traits.graphics.protocol();
        let paper = tty::rgb(self.palette.bg).or(self.traits.bg).unwrap_or_default();
        (self.palette.depth != Depth::None).then_some(Medium { protocol, cell, paper })
    }

    /// The text and background colours that a program in a pane is really shown in, if they are known.
    pub fn ink_and_paper(&self) -> Option<[Rgb; 2]> {
        Some([tty::rgb(self.palette.fg).or(self.traits.fg)?, tty::rgb(self.palette.bg).or(self.traits.bg)?])
    }

    /// The keys to press on this terminal for a command.
    pub fn key(&self, keymap: &Keymap, scope: Scope, command: Command) -> Option<String> {
        keymap.shortest(scope, command).map(|keys| self.as_pressed(keys))
    }

    /// A keymap's keys as they must be pressed on this terminal.
    pub fn as_pressed(&self, keys: String) -> String {
        if self.traits.inside_tmux && keys.starts_with(TMUX_PREFIX) {
            format!("{TMUX_PREFIX}{keys}")
        } else {
            keys
        }
    }
}
