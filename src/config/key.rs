//! Keys as keymaps spell them and as the screen names them.

use std::fmt;
use std::str::FromStr;

use termina::event::{KeyCode, KeyEvent, Modifiers};

/// One key in its single spelling: Shift is part of the character that it makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    code: KeyCode,
    modifiers: Modifiers,
}

/// Each key's spellings in a keymap, and its label on the screen.
const NAMED: &[(KeyCode, &[&str], &str)] = &[
    (KeyCode::Char(' '), &["space"], "Space"),
    (KeyCode::Enter, &["enter", "return"], "Enter"),
    (KeyCode::Tab, &["tab"], "Tab"),
    (KeyCode::Escape, &["esc", "escape"], "Esc"),
    (KeyCode::Backspace, &["backspace"], "Backspace"),
    (KeyCode::Delete, &["delete", "del"], "Delete"),
    (KeyCode::Insert, &["insert", "ins"], "Insert"),
    (KeyCode::Home, &["home"], "Home"),
    (KeyCode::End, &["end"], "End"),
    (KeyCode::PageUp, &["pageup", "pgup"], "PgUp"),
    (KeyCode::PageDown, &["pagedown", "pgdn"], "PgDn"),
    (KeyCode::Left, &["left"], "←"),
    (KeyCode::Right, &["right"], "→"),
    (KeyCode::Up, &["up"], "↑"),
    (KeyCode::Down, &["down"], "↓"),
];

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        let held =
            event.modifiers & (Modifiers::SHIFT | Modifiers::ALT | Modifiers::CONTROL | Modifiers::SUPER);
        let (code, modifiers) = match event.code {
            KeyCode::BackTab => (KeyCode::Tab, held | Modifiers::SHIFT),
            KeyCode::Char(c) if held.contains(Modifiers::SHIFT) => {
                (KeyCode::Char(c.to_ascii_uppercase()), held - Modifiers::SHIFT)
            }
            code => (code, held),
        };
        Self { code, modifiers }
    }
}

impl From<Key> for KeyEvent {
    fn from(key: Key) -> Self {
        Self::new(key.code, key.modifiers)
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(spelling: &str) -> Result<Self, String> {
        let unknown =
            || format!("`{spelling}` is not a key; write it like x, ctrl+b, alt+left, shift+enter or f5");
        let mut modifiers = Modifiers::NONE;
        let mut name = spelling.trim();
        while let Some((modifier, rest)) = name.split_once(['+', '-']).filter(|_| name.len() > 1) {
            modifiers |= match modifier.trim().to_lowercase().as_str() {
                "ctrl" | "control" | "c" => Modifiers::CONTROL,
                "alt" | "meta" | "m" => Modifiers::ALT,
                "shift" | "s" => Modifiers::SHIFT,
                _ => return Err(unknown()),
            };
            name = rest.trim();
        }
        let lower = name.to_lowercase();
        let code = match name.parse::<char>() {
            // People write Ctrl+B for what terminals send as Ctrl and a small b.
            Ok(c) if modifiers.contains(Modifiers::CONTROL) => KeyCode::Char(c.to_ascii_lowercase()),
            Ok(c) => KeyCode::Char(c),
            Err(_) => match lower.strip_prefix('f').and_then(|number| number.parse().ok()) {
                Some(number @ 1..=24) => KeyCode::Function(number),
                _ => {
                    NAMED.iter().find(|(_, names, _)| names.contains(&lower.as_str())).ok_or_else(unknown)?.0
                }
            },
        };
        Ok(KeyEvent::new(code, modifiers).into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (modifier, label) in
            [(Modifiers::ALT, "Alt+"), (Modifiers::SHIFT, "Shift+"), (Modifiers::CONTROL, "^")]
        {
            if self.modifiers.contains(modifier) {
                f.write_str(label)?;
            }
        }
        match (NAMED.iter().find(|(code, ..)| *code == self.code), self.code) {
            (Some((.., label)), _) => f.write_str(label),
            (_, KeyCode::Char(c)) if self.modifiers.contains(Modifiers::CONTROL) => {
                write!(f, "{}", c.to_uppercase())
            }
            (_, KeyCode::Char(c)) => write!(f, "{c}"),
            (_, KeyCode::Function(number)) => write!(f, "F{number}"),
            (_, other) => write!(f, "{other:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_gives_the_same_key() {
        let label = |spelling: &str| spelling.parse::<Key>().unwrap().to_string();
        assert_eq!(["ctrl+b", "Ctrl+B", "C-b", "ctrl + b"].map(label), ["^B"; 4]);
        assert_eq!(
            ["G", "shift+g", "-", "alt++", "F5", "shift+tab"].map(label),
            ["G", "G", "-", "Alt++", "F5", "Shift+Tab"]
        );
    }
}
