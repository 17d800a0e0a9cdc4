//! Cuts the terminal's input into whole sequences, however the link splits them, for termina to name.

use std::time::{Duration, Instant};

use memchr::memmem;
use termina::event::{KeyCode, KeyEvent, KeyEventKind, KeyEventState, Modifiers, MouseEvent};
use termina::{Event, Parser};

use super::pacer::STATUS_REPORT;

const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
const LONGEST_SEQUENCE: usize = 256;
const LARGEST_PASTE: usize = 16 << 20;

/// A key's own bytes come closer together than this, unless the link splits them.
const ONE_KEY: Duration = Duration::from_millis(10);
/// How long a link may hold back the rest of a sequence.
const SLOW_LINK: Duration = Duration::from_millis(250);
/// After this much silence, the end of a paste or sequence is not coming.
const LOST: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Key(KeyEvent),
    Mouse(MouseEvent),
    Paste(String),
    PasteTooLarge,
    Focus(bool),
    /// The body of an OSC or DCS string or of a CSI report, with which the terminal answers a query.
    Answer(String),
}

#[derive(Default)]
pub struct Decoder {
    pending: Vec<u8>,
    last_read: Option<Instant>,
    paste: Option<Paste>,
    status_reported: bool,
}

#[derive(Default)]
struct Paste {
    bytes: Vec<u8>,
    too_large: bool,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8], now: Instant) -> Vec<Input> {
        let mut inputs = Vec::new();
        let is_later = self.last_read.replace(now).is_some_and(|last| now - last > ONE_KEY);
        // A quick typist's Escape and next key are not one key with Alt.
        if is_later
            && self.pending == [ESC]
            && self.paste.is_none()
            && !matches!(bytes.first(), Some(b'[' | b'O' | b']' | b'P'))
        {
            inputs.extend(self.give_up());
        }
        self.pending.extend(bytes);
        let mut used = 0;
        while let Some(length) = self.step(used, &mut inputs) {
            used += length;
        }
        self.pending.drain(..used);
        inputs
    }

    /// Whether the terminal has answered a status query since this was last asked. That is no input.
    pub fn take_status_report(&mut self) -> bool {
        std::mem::take(&mut self.status_reported)
    }

    /// When to call [`Self::give_up`]. A lone Escape that would stop a turn is worth a longer doubt
    /// than one that a program in a pane is waiting for.
    pub fn deadline(&self, escape_is_harmless: bool) -> Option<Instant> {
        let wait = match self.pending[..] {
            _ if self.paste.is_some() => LOST,
            [] => return None,
            [ESC] if escape_is_harmless => ONE_KEY,
            [ESC] | [ESC, _] => SLOW_LINK,
            _ => LOST,
        };
        Some(self.last_read? + wait)
    }

    /// Takes an unfinished sequence for what it is so far.
    pub fn give_up(&mut self) -> Option<Input> {
        let pending = std::mem::take(&mut self.pending);
        match (self.paste.take(), &pending[..]) {
            (Some(mut paste), rest) => {
                paste.push(rest);
                Some(paste.finish())
            }
            (None, [ESC]) => Some(Input::Key(KeyCode::Escape.into())),
            (None, &[ESC, key @ (b'[' | b'O' | b']' | b'P')]) => {
                Some(Input::Key(KeyEvent::new(KeyCode::Char(key.into()), Modifiers::ALT)))
            }
            _ => None,
        }
    }

    /// Decodes one thing from `pending[at..]`, and says how long it was.
    fn step(&mut self, at: usize, inputs: &mut Vec<Input>) -> Option<usize> {
        let rest = &self.pending[at..];
        if let Some(paste) = &mut self.paste {
            let end = memmem::find(rest, PASTE_END);
            let text = end.unwrap_or(rest.len().saturating_sub(PASTE_END.len() - 1));
            paste.push(&rest[..text]);
            inputs.extend(self.paste.take_if(|_| end.is_some()).map(Paste::finish));
            return Some(text + end.map_or(0, |_| PASTE_END.len())).filter(|&length| length > 0);
        }
        let sequence = &rest[..sequence_length(rest)?];
        match sequence {
            PASTE_START => self.paste = Some(Paste::default()),
            STATUS_REPORT => self.status_reported = true,
            _ => inputs.extend(name(sequence)),
        }
        Some(sequence.len())
    }
}

impl Paste {
    fn push(&mut self, bytes: &[u8]) {
        self.too_large |= self.bytes.len() + bytes.len() > LARGEST_PASTE;
        if !self.too_large {
            self.bytes.extend(bytes);
        }
    }

    fn finish(self) -> Input {
        if self.too_large {
            Input::PasteTooLarge
        } else {
            Input::Paste(String::from_utf8_lossy(&self.bytes).into())
        }
    }
}

/// The length of the sequence or character that `bytes` starts with, once all of it is there.
fn sequence_length(bytes: &[u8]) -> Option<usize> {
    let length = match *bytes {
        [] | [ESC] => return None,
        [ESC, b'[', b'M', ..] => 6,
        [ESC, b'[', b'[', ..] => 4,
        [ESC, b'[', ref body @ ..] => {
            let end = body.iter().take(LONGEST_SEQUENCE).position(|byte| !(0x20..0x40).contains(byte));
            match end {
                Some(end) => 2 + end + usize::from((0x40..0x7f).contains(&body[end])),
                None => 2 + LONGEST_SEQUENCE,
            }
        }
        [ESC, b'O', ..] => 3,
        [ESC, b']' | b'P'] => return None,
        [ESC, b']' | b'P', b'0'..=b'9', ref body @ ..] | [ESC, b'P', b'>', ref body @ ..] => {
            match body.iter().take(LONGEST_SEQUENCE).position(|byte| *byte < 0x20) {
                Some(end) => 3 + end + if body[end] == ESC { 2 } else { 1 },
                None => 3 + LONGEST_SEQUENCE,
            }
        }
        // Escape and then the prefix, or a second Escape, is far likelier than Alt with Ctrl.
        [ESC, control, ..] if control < 0x20 && !matches!(control, b'\r' | b'\t' | 0x08) => 1,
        [ESC, ref key @ ..] => 1 + character_length(key)?,
        _ => character_length(bytes)?,
    };
    (length <= bytes.len()).then_some(length)
}

fn character_length(bytes: &[u8]) -> Option<usize> {
    let head = &bytes[..bytes.len().min(4)];
    match str::from_utf8(head) {
        Err(error) if error.valid_up_to() == 0 => error.error_len(),
        _ => Some(head[0].leading_ones().max(1) as usize),
    }
}

fn name(sequence: &[u8]) -> Option<Input> {
    let mut parser = Parser::default();
    match sequence {
        // termina would wait for the end of a string that these only seem to begin.
        &[ESC, key @ (b']' | b'P')] => {
            return Some(Input::Key(KeyEvent::new(KeyCode::Char(key.into()), Modifiers::ALT)));
        }
        // In application mode, a keypad key is SS3 and the character 64 after its own.
        &[ESC, b'O', letter @ (b'M' | b'X' | b'j'..=b'y')] => {
            let code = match letter {
                b'M' => KeyCode::Enter,
                b'X' => KeyCode::Char('='),
                _ => KeyCode::Char((letter - 64).into()),
            };
            return Some(Input::Key(KeyEvent { state: KeyEventState::KEYPAD, ..code.into() }));
        }
        [ESC, b']' | b'P', body @ ..] => {
            return Some(Input::Answer(
                str::from_utf8(body).ok()?.trim_end_matches(['\x07', '\x1b', '\\']).into(),
            ));
        }
        // The terminal's features, and the size of its cells.
        [ESC, b'[', b'?', .., b'c'] | [ESC, b'[', b'6', b';', .., b't'] => {
            return Some(Input::Answer(str::from_utf8(&sequence[2..]).ok()?.into()));
        }
        // xterm's modifyOtherKeys says the same as the kitty form, in another order.
        [ESC, b'[', b'2', b'7', b';', fields @ .., b'~'] => {
            let (modifiers, key) = str::from_utf8(fields).ok()?.split_once(';')?;
            parser.parse(format!("\x1b[{key};{modifiers}u").as_bytes(), false);
        }
        _ => parser.parse(sequence, false),
    }
    match parser.pop()? {
        Event::Key(key) if key.kind != KeyEventKind::Release => {
            let modifiers = key.modifiers - Modifiers::CAPS_LOCK - Modifiers::NUM_LOCK;
            // As in xterm, Num Lock makes the keypad ordinary keys.
            let state = if key.state.contains(KeyEventState::NUM_LOCK) {
                KeyEventState::empty()
            } else {
                key.state & KeyEventState::KEYPAD
            };
            Some(Input::Key(KeyEvent { state, ..KeyEvent::new(key.code, modifiers) }))
        }
        Event::Mouse(mouse) => Some(Input::Mouse(mouse)),
        Event::FocusIn => Some(Input::Focus(true)),
        Event::FocusOut => Some(Input::Focus(false)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn key(code: KeyCode, modifiers: Modifiers) -> Input {
        Input::Key(KeyEvent::new(code, modifiers))
    }

    /// Feeds the parts `gap` apart, and gives up on a sequence when the server would.
    fn decode<'a>(parts: impl IntoIterator<Item = &'a [u8]>, gap: Duration) -> Vec<Input> {
        let (mut decoder, mut now, mut inputs) = (Decoder::default(), Instant::now(), Vec::new());
        for part in parts {
            now += gap;
            if decoder.deadline(false).is_some_and(|deadline| deadline <= now) {
                inputs.extend(decoder.give_up());
            }
            inputs.extend(decoder.feed(part, now));
        }
        inputs.into_iter().chain(decoder.give_up()).collect()
    }

    fn whole(bytes: &[u8]) -> Vec<Input> {
        decode([bytes], Duration::ZERO)
    }

    #[test]
    fn a_sequence_split_anywhere_by_a_slow_link_is_still_one_input() {
        for sequence in [
            "\x1b[A",
            "\x1bOB",
            "\x1b[<0;12;7M",
            "\x1b[1;5C",
            "語",
            "\x1b]11;rgb:0/0/0\x1b\\",
            "\x1bP1$r0m\x1b\\",
            "\x1b[200~a\r\x1bb\x1b[201~",
        ] {
            let bytes = sequence.as_bytes();
            assert_eq!(whole(bytes).len(), 1, "{sequence:?}");
            assert_eq!(decode(bytes.chunks(1), Duration::from_millis(200)), whole(bytes), "{sequence:?}");
        }
    }

    #[test]
    fn shift_enter_is_told_from_enter_in_both_dialects() {
        assert_eq!(whole(b"\x1b[13;2u\x1b[27;2;13~"), vec![key(KeyCode::Enter, Modifiers::SHIFT); 2]);
    }

    #[test]
    fn escape_before_another_key_is_still_escape() {
        let [escape, x] = [KeyCode::Escape, KeyCode::Char('x')].map(|code| key(code, Modifiers::NONE));
        assert_eq!(decode([&b"\x1b"[..], b"x"], Duration::from_millis(50)), [escape.clone(), x]);
        assert_eq!(whole(b"\x1b\x1b"), [escape.clone(), escape]);
        assert_eq!(whole(b"\x1bx"), [key(KeyCode::Char('x'), Modifiers::ALT)]);
    }

    #[test]
    fn an_unknown_report_swallows_no_key() {
        assert_eq!(whole(b"\x1b[?2026;2$z\x1b[>1;2cx"), [key(KeyCode::Char('x'), Modifiers::NONE)]);
    }

    #[test]
    fn a_status_report_is_noted_once_and_is_no_input() {
        let mut decoder = Decoder::default();
        assert_eq!(decoder.feed(b"\x1b\x1b[0nx", Instant::now()), whole(b"\x1b\x1b[zx"));
        assert!(decoder.take_status_report());
        assert!(!decoder.take_status_report());
    }

    proptest! {
        #![proptest_config(crate::seeded(2_000))]

        #[test]
        fn any_bytes_decode_alike_however_they_are_split(
            parts in prop::collection::vec(prop::collection::vec(prop_oneof![
                prop::sample::select(&b"\x1b\x1b\x1b[[[<>?;;:00127~uMmROPc "[..]), any::<u8>(),
            ], 1..8), 0..12),
        ) {
            prop_assert_eq!(decode(parts.iter().map(Vec::as_slice), Duration::ZERO), whole(&parts.concat()));
        }
    }
}
