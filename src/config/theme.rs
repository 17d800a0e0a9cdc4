//! A style for each thing that a colour can mean.

use std::ops::Index;

use ratatui::style::{Color, Modifier, Style};

use super::file::{BuiltIn, Entry};

pub(super) const DEFAULT: &str = "terminal";
pub(super) const BUILT_IN: BuiltIn = &[
    (DEFAULT, include_str!("../../themes/terminal.toml")),
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    ("high-contrast", include_str!("../../themes/high-contrast.toml")),
    ("ember", include_str!("../../themes/ember.toml")),
    ("tide", include_str!("../../themes/tide.toml")),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// What stands in for the terminal's own colours.
    Text,
    /// VCode's mark, and whatever has the focus.
    Accent,
    Muted,
    Border,
    Selected,
    Working,
    Attention,
    Success,
    Failure,
    Heading,
    Code,
    Link,
    Added,
    Removed,
    /// These four colour code blocks.
    Keyword,
    Literal,
    Name,
    Comment,
}

const ROLES: &[(&str, Role)] = &[
    ("text", Role::Text),
    ("accent", Role::Accent),
    ("muted", Role::Muted),
    ("border", Role::Border),
    ("selected", Role::Selected),
    ("working", Role::Working),
    ("attention", Role::Attention),
    ("success", Role::Success),
    ("failure", Role::Failure),
    ("heading", Role::Heading),
    ("code", Role::Code),
    ("link", Role::Link),
    ("added", Role::Added),
    ("removed", Role::Removed),
    ("keyword", Role::Keyword),
    ("literal", Role::Literal),
    ("name", Role::Name),
    ("comment", Role::Comment),
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Theme {
    styles: [Style; ROLES.len()],
}

impl Index<Role> for Theme {
    type Output = Style;

    fn index(&self, role: Role) -> &Style {
        &self.styles[role as usize]
    }
}

impl Theme {
    pub(super) fn set(&mut self, name: &str, entry: &Entry<'_>) -> Result<(), String> {
        let Some(&(_, role)) = ROLES.iter().find(|(known, _)| *known == name) else {
            let known: Vec<_> = ROLES.iter().map(|(known, _)| *known).collect();
            return Err(format!("`{name}` is not part of a theme; there are {}", known.join(", ")));
        };
        self.styles[role as usize] = style(&entry.value::<String>()?)?;
        Ok(())
    }
}

fn style(description: &str) -> Result<Style, String> {
    let colour = |word: &str| {
        let word = if word == "default" { "reset" } else { word };
        word.parse::<Color>()
            .map_err(|_| format!("`{word}` is not a colour; use a name, 0 to 255, or #rrggbb"))
    };
    let description = description.to_lowercase();
    let mut words = description.split_whitespace();
    let mut style = Style::new();
    while let Some(word) = words.next() {
        style = match word {
            "bold" => style.add_modifier(Modifier::BOLD),
            "dim" => style.add_modifier(Modifier::DIM),
            "italic" => style.add_modifier(Modifier::ITALIC),
            "underline" => style.add_modifier(Modifier::UNDERLINED),
            "reverse" => style.add_modifier(Modifier::REVERSED),
            "on" => style.bg(colour(words.next().ok_or("`on` needs a colour after it")?)?),
            _ => style.fg(colour(word)?),
        };
    }
    Ok(style)
}
