//! Encodes a key as the bytes that a program expects for it.

use termina::event::{KeyCode, KeyEvent, KeyEventKind, KeyEventState, Modifiers};

const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const CONTROL: Modifiers = Modifiers::CONTROL;

/// How the program wants the keys that the legacy encoding confuses.
#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Legacy,
    /// xterm's modifyOtherKeys 1: a sequence only where the legacy bytes would lose a modifier.
    ModifyLossyKeys,
    /// xterm's modifyOtherKeys 2.
    ModifyAllKeys,
    /// kitty's disambiguated escape codes.
    Kitty,
}

#[derive(Clone, Copy)]
pub struct Keyboard {
    pub protocol: Protocol,
    pub application_cursor: bool,
    pub application_keypad: bool,
}

impl Keyboard {
    pub fn encode(self, key: KeyEvent) -> String {
        if key.kind == KeyEventKind::Release {
            return String::new();
        }
        let modifiers = key.modifiers - Modifiers::CAPS_LOCK - Modifiers::NUM_LOCK;
        let kitty = self.protocol == Protocol::Kitty;
        if self.application_keypad
            && key.state.contains(KeyEventState::KEYPAD)
            && modifiers.is_empty()
            && !kitty
            && let Some(letter) = keypad_letter(key.code)
        {
            return format!("\x1bO{letter}");
        }
        match key.code {
            KeyCode::Char(c) => self.character(c, modifiers),
            KeyCode::Null => self.character(' ', modifiers | CONTROL),
            KeyCode::Enter => self.character('\r', modifiers),
            KeyCode::Tab => self.character('\t', modifiers),
            KeyCode::BackTab => self.character('\t', modifiers | SHIFT),
            KeyCode::Backspace => self.character('\x7f', modifiers),
            KeyCode::Escape => self.character('\x1b', modifiers),
            KeyCode::Up => self.arrow('A', modifiers),
            KeyCode::Down => self.arrow('B', modifiers),
            KeyCode::Right => self.arrow('C', modifiers),
            KeyCode::Left => self.arrow('D', modifiers),
            KeyCode::KeypadBegin => self.arrow('E', modifiers),
            KeyCode::Home if modifiers.is_empty() && !kitty => numbered(1, modifiers, '~'),
            KeyCode::End if modifiers.is_empty() && !kitty => numbered(4, modifiers, '~'),
            KeyCode::Home => lettered('H', modifiers),
            KeyCode::End => lettered('F', modifiers),
            KeyCode::Insert => numbered(2, modifiers, '~'),
            KeyCode::Delete => numbered(3, modifiers, '~'),
            KeyCode::PageUp => numbered(5, modifiers, '~'),
            KeyCode::PageDown => numbered(6, modifiers, '~'),
            KeyCode::Function(number) => self.function(number, modifiers),
            _ => String::new(),
        }
    }

    fn arrow(self, letter: char, modifiers: Modifiers) -> String {
        if self.application_cursor && modifiers.is_empty() && self.protocol != Protocol::Kitty {
            format!("\x1bO{letter}")
        } else {
            lettered(letter, modifiers)
        }
    }

    fn function(self, number: u8, modifiers: Modifiers) -> String {
        const KITTY_F13: u32 = 57376;
        const F5_TO_F12: [u32; 8] = [15, 17, 18, 19, 20, 21, 23, 24];
        let kitty = self.protocol == Protocol::Kitty;
        match number {
            // `CSI R` would pass for a cursor report.
            3 if kitty => numbered(13, modifiers, '~'),
            1..=4 if modifiers.is_empty() && !kitty => format!("\x1bO{}", char::from(b'O' + number)),
            1..=4 => lettered(char::from(b'O' + number), modifiers),
            5..=12 => numbered(F5_TO_F12[usize::from(number - 5)], modifiers, '~'),
            13..=35 if kitty => numbered(KITTY_F13 + u32::from(number - 13), modifiers, 'u'),
            // In terminfo, each further dozen is the first with other modifiers.
            13..=63 => {
                let dozen =
                    [SHIFT, CONTROL, CONTROL | SHIFT, ALT, ALT | SHIFT][usize::from(number - 13) / 12];
                self.function((number - 1) % 12 + 1, modifiers | dozen)
            }
            _ => String::new(),
        }
    }

    fn character(self, c: char, modifiers: Modifiers) -> String {
        let shifted = if modifiers.contains(SHIFT) { single(c.to_uppercase()).unwrap_or(c) } else { c };
        let is_text = !c.is_control() && (modifiers - SHIFT).is_empty();
        // These are how 0x1c to 0x1f reach us, whichever keys made them; the same bytes lose nothing.
        let is_ambiguous = modifiers - ALT == CONTROL && matches!(c, '4'..='7');
        let is_backtab = c == '\t' && modifiers == SHIFT;
        let xterm = || format!("\x1b[27;{};{}~", parameter(modifiers), u32::from(shifted));
        match self.protocol {
            _ if is_text || is_ambiguous => legacy(shifted, modifiers),
            Protocol::Kitty if c == '\x1b' || !modifiers.is_empty() => {
                let unshifted = single(c.to_lowercase()).unwrap_or(c);
                let shift = if unshifted == c { Modifiers::NONE } else { SHIFT };
                numbered(unshifted.into(), modifiers | shift, 'u')
            }
            Protocol::ModifyAllKeys if !modifiers.is_empty() && !is_backtab => xterm(),
            Protocol::ModifyLossyKeys if loses_modifier(c, modifiers) && !is_backtab => xterm(),
            _ => legacy(shifted, modifiers),
        }
    }
}

/// In application mode, a keypad key is SS3 and the character 64 after its own.
fn keypad_letter(code: KeyCode) -> Option<char> {
    match code {
        KeyCode::Enter => Some('M'),
        KeyCode::Char(c @ '*'..='9') => Some(char::from(c as u8 + 64)),
        _ => None,
    }
}

fn legacy(c: char, modifiers: Modifiers) -> String {
    let prefix = if modifiers.contains(ALT) { "\x1b" } else { "" };
    match c {
        '\t' if modifiers.contains(SHIFT) => format!("{prefix}\x1b[Z"),
        _ if modifiers.contains(CONTROL) => format!("{prefix}{}", control_code(c).unwrap_or(c)),
        _ => format!("{prefix}{c}"),
    }
}

fn control_code(c: char) -> Option<char> {
    Some(match c {
        '@'..='_' | 'a'..='z' => char::from(c as u8 & 0x1f),
        ' ' | '2' | '`' => '\0',
        '3'..='7' => char::from(c as u8 - b'3' + 0x1b),
        '~' => '\x1e',
        '/' | '-' => '\x1f',
        '8' | '?' => '\x7f',
        '\x7f' => '\x08',
        _ => return None,
    })
}

fn loses_modifier(c: char, modifiers: Modifiers) -> bool {
    (modifiers.contains(CONTROL) && control_code(c).is_none())
        || (modifiers.contains(SHIFT) && c.is_control())
}

fn single(mut chars: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if chars.len() == 1 { chars.next() } else { None }
}

/// termina's modifier bits are the protocol's.
fn parameter(modifiers: Modifiers) -> u8 {
    1 + modifiers.bits()
}

fn lettered(letter: char, modifiers: Modifiers) -> String {
    if modifiers.is_empty() { format!("\x1b[{letter}") } else { numbered(1, modifiers, letter) }
}

fn numbered(number: u32, modifiers: Modifiers, end: char) -> String {
    if modifiers.is_empty() {
        format!("\x1b[{number}{end}")
    } else {
        format!("\x1b[{number};{}{end}", parameter(modifiers))
    }
}
