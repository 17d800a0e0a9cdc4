//! Desktop notifications, in the form that a terminal is known to take.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::model::text;

const LONGEST_TITLE: usize = 80;
const LONGEST_TEXT: usize = 180;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notifier {
    /// A sequence that a terminal does not know is dropped without a sign, so the bell is the default.
    #[default]
    Bell,
    Osc9,
    Osc99,
    Osc777,
}

impl Notifier {
    /// From a terminal's name, in any of the forms that it gives it.
    pub(super) fn named(name: &str) -> Option<Self> {
        const KNOWN: [(&str, Notifier); 8] = [
            ("tmux", Notifier::Bell),
            ("screen", Notifier::Bell),
            ("zellij", Notifier::Bell),
            ("kitty", Notifier::Osc99),
            ("ghostty", Notifier::Osc777),
            ("wezterm", Notifier::Osc777),
            ("foot", Notifier::Osc777),
            ("iterm", Notifier::Osc9),
        ];
        let name = name.to_lowercase();
        KNOWN.into_iter().find_map(|(known, notifier)| name.contains(known).then_some(notifier))
    }

    pub(super) fn of(variable: impl Fn(&str) -> String) -> Self {
        // A multiplexer inherits the variables of the terminal around it, and passes on only the bell.
        let is_nested = ["TMUX", "STY", "ZELLIJ"].into_iter().any(|name| !variable(name).is_empty());
        let mut names = ["TERM", "TERM_PROGRAM", "LC_TERMINAL"].into_iter().map(variable);
        names.find_map(|name| Self::named(&name)).filter(|_| !is_nested).unwrap_or_default()
    }

    pub fn notification(self, title: &str, body: &str) -> String {
        let (title, body) = (text::one_line(title, LONGEST_TITLE), text::one_line(body, LONGEST_TEXT));
        match self {
            Self::Bell => "\x07".into(),
            // A number at the start would make it one of ConEmu's commands.
            Self::Osc9 => format!("\x1b]9;VCode · {title} · {body}\x1b\\"),
            Self::Osc777 => {
                let [title, body] = [title, body].map(|field| field.replace(';', ","));
                format!("\x1b]777;notify;{title};{body}\x1b\\")
            }
            Self::Osc99 => {
                // One that reuses an id replaces the earlier notification.
                let id = crate::model::random_hex::<4>();
                let [title, body] = [title, body].map(|field| BASE64_STANDARD.encode(field));
                format!("\x1b]99;i={id}:d=0:e=1;{title}\x1b\\\x1b]99;i={id}:p=body:e=1;{body}\x1b\\")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_terminal_that_is_known_and_not_behind_a_multiplexer_gets_more_than_a_bell() {
        for (variables, expected) in [
            (&[("TERM", "xterm-256color")][..], Notifier::Bell),
            (&[("TERM", "xterm-kitty")], Notifier::Osc99),
            (&[("TERM", "xterm-256color"), ("TERM_PROGRAM", "WezTerm")], Notifier::Osc777),
            (&[("LC_TERMINAL", "iTerm2")], Notifier::Osc9),
            (&[("LC_TERMINAL", "iTerm2"), ("TERM", "tmux-256color")], Notifier::Bell),
            (&[("TERM", "xterm-kitty"), ("TMUX", "/tmp/t,1,0")], Notifier::Bell),
        ] {
            let value =
                |name: &str| variables.iter().find(|set| set.0 == name).map_or("", |set| set.1).into();
            assert_eq!(Notifier::of(value), expected, "{variables:?}");
        }
    }

    #[test]
    fn no_text_ends_the_sequence_or_adds_a_field() {
        let nasty = "4;a\x07\x1b\\\u{9c}\n";
        assert_eq!(Notifier::Osc777.notification(nasty, "b;c"), "\x1b]777;notify;4,a␇␛\\�;b,c\x1b\\");
        assert_eq!(Notifier::Osc9.notification(nasty, "b"), "\x1b]9;VCode · 4;a␇␛\\� · b\x1b\\");
        assert_eq!(Notifier::Osc99.notification(nasty, nasty).matches(char::is_control).count(), 4);
    }
}
