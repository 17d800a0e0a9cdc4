//! Hands the emulator whole tokens and whole synchronised frames, from reads that may end anywhere.

use std::borrow::Cow;
use std::mem;
use std::time::Duration;

use super::emulator::Emulator;
use super::lexer::{Csi, Token, ends_string, is_overlong, next_token, opens_string};
use super::modes::SYNCHRONIZED_OUTPUT;

/// Opens a string that means nothing to us.
const IGNORED_STRING: &str = "\x1b_";
/// A frame of more bytes than this is shown as it comes.
const MAX_FRAME: usize = 2 << 20;

/// Output that waits for an end which may never come. The number tells one wait from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Frame(u64),
    /// An OSC or the like, which swallows all that follows it.
    String(u64),
}

impl Hold {
    /// How long the end is worth waiting for.
    pub fn patience(self) -> Duration {
        match self {
            Self::Frame(_) => Duration::from_secs(1),
            // An image may be crossing a slow link.
            Self::String(_) => Duration::from_secs(5),
        }
    }
}

#[derive(Default)]
pub struct Reader {
    partial_char: Vec<u8>,
    /// The sequence that the last read left unfinished.
    unfinished: String,
    /// The whole tokens of the open frame.
    frame: Option<String>,
    hold_number: u64,
}

impl Reader {
    pub fn read(&mut self, bytes: &[u8], emulator: &mut Emulator) {
        let mut joined = mem::take(&mut self.partial_char);
        let bytes = if joined.is_empty() {
            bytes
        } else {
            joined.extend_from_slice(bytes);
            &joined
        };
        let (whole, partial_char) = bytes.split_at(bytes.len() - partial_char_len(bytes));
        self.partial_char = partial_char.into();
        // Strict validation is much faster than the lossy kind, and nearly always enough.
        let text = str::from_utf8(whole).map_or_else(|_| String::from_utf8_lossy(whole), Cow::Borrowed);

        if self.unfinished.is_empty() {
            self.split(&text, emulator);
        } else {
            self.unfinished.push_str(&text);
            // Lexing a long string again at each read would take quadratic time.
            if !opens_string(&self.unfinished) || ends_string(&text) {
                let text = mem::take(&mut self.unfinished);
                self.split(&text, emulator);
            }
        }
        if is_overlong(&self.unfinished) {
            self.unfinished = IGNORED_STRING.into();
        }
    }

    pub fn hold(&self) -> Option<Hold> {
        match self.frame {
            Some(_) => Some(Hold::Frame(self.hold_number)),
            None => opens_string(&self.unfinished).then_some(Hold::String(self.hold_number)),
        }
    }

    /// Ends the current hold: a frame is handled as far as it goes, and a string is dropped.
    pub fn release(&mut self, emulator: &mut Emulator) {
        match self.hold() {
            Some(Hold::Frame(_)) => self.end_frame(emulator),
            Some(Hold::String(_)) => self.unfinished = String::new(),
            None => {}
        }
    }

    fn split(&mut self, mut text: &str, emulator: &mut Emulator) {
        loop {
            if let Some(frame) = &mut self.frame {
                if !extend_frame(frame, &mut text) {
                    break;
                }
                self.end_frame(emulator);
            }
            self.hold_number += 1;
            if !handle_until_frame(&mut text, emulator) {
                break;
            }
            self.frame = Some(String::new());
        }
        self.unfinished = text.into();
    }

    fn end_frame(&mut self, emulator: &mut Emulator) {
        let Some(mut frame) = self.frame.take() else { return };
        // A string at the very end was closed by the ESC of a token that is not here.
        frame.push('\x1b');
        let mut rest = frame.as_str();
        // Frames do not nest.
        while handle_until_frame(&mut rest, emulator) {}
    }
}

/// Takes whole tokens off `text`, and says whether it stopped because one began a frame.
fn handle_until_frame(text: &mut &str, emulator: &mut Emulator) -> bool {
    while let Some(token) = next_token(text) {
        emulator.handle(token);
        if matches!(token, Token::Control(b'\r') | Token::Csi(Csi { action: b'H', .. })) {
            emulator.screen.page.grid.foresee(text);
        }
        if mem::take(&mut emulator.began_frame) {
            return true;
        }
    }
    false
}

/// Moves whole tokens from `text` to `frame`, and says whether the frame is over.
fn extend_frame(frame: &mut String, text: &mut &str) -> bool {
    let start = *text;
    let mut has_ended = false;
    while !has_ended && let Some(token) = next_token(text) {
        has_ended = ends_frame(token);
    }
    frame.push_str(&start[..start.len() - text.len()]);
    has_ended || frame.len() > MAX_FRAME
}

fn ends_frame(token: Token) -> bool {
    matches!(token, Token::Csi(csi @ Csi { private: Some(b'?'), intermediate: None, action: b'l', .. })
        if csi.numbers().any(|mode| mode == SYNCHRONIZED_OUTPUT))
}

fn partial_char_len(bytes: &[u8]) -> usize {
    let is_partial = |tail| str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    (1..=bytes.len().min(3)).find(|len| is_partial(&bytes[bytes.len() - len..])).unwrap_or(0)
}
