//! Turns reads that may end anywhere into whole tokens, and keeps a synchronised frame back until it ends.

use std::borrow::Cow;
use std::mem;
use std::time::Duration;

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
    pub fn read(&mut self, bytes: &[u8], mut handle: impl FnMut(Token)) {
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
            self.split(&text, &mut handle);
        } else {
            self.unfinished.push_str(&text);
            // Lexing a long string again at each read would take quadratic time.
            if !opens_string(&self.unfinished) || ends_string(&text) {
                let text = mem::take(&mut self.unfinished);
                self.split(&text, &mut handle);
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
    pub fn release(&mut self, mut handle: impl FnMut(Token)) {
        match self.hold() {
            Some(Hold::Frame(_)) => self.end_frame(&mut handle),
            Some(Hold::String(_)) => self.unfinished = String::new(),
            None => {}
        }
    }

    fn split(&mut self, mut text: &str, handle: &mut impl FnMut(Token)) {
        loop {
            if let Some(frame) = &mut self.frame {
                if !extend_frame(frame, &mut text) {
                    break;
                }
                self.end_frame(handle);
            }
            self.hold_number += 1;
            if !handle_until_frame(&mut text, handle) {
                break;
            }
            self.frame = Some(String::new());
        }
        self.unfinished = text.into();
    }

    fn end_frame(&mut self, handle: &mut impl FnMut(Token)) {
        let Some(mut frame) = self.frame.take() else { return };
        // A string at the very end was closed by the ESC of a token that is not here.
        frame.push('\x1b');
        let mut rest = frame.as_str();
        // Frames do not nest.
        while handle_until_frame(&mut rest, handle) {}
    }
}

/// Takes whole tokens off `text`, and says whether it stopped because one began a frame.
fn handle_until_frame(text: &mut &str, handle: &mut impl FnMut(Token)) -> bool {
    while let Some(token) = next_token(text) {
        let begins_frame = switches_frames(&token, b'h');
        handle(token);
        if begins_frame {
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
        has_ended = switches_frames(&token, b'l');
    }
    frame.push_str(&start[..start.len() - text.len()]);
    has_ended || frame.len() > MAX_FRAME
}

#[inline]
fn switches_frames(token: &Token, action: u8) -> bool {
    matches!(token, Token::Csi(csi @ Csi { private: Some(b'?'), intermediate: None, .. })
        if csi.action == action && csi.numbers().any(|mode| mode == SYNCHRONIZED_OUTPUT))
}

fn partial_char_len(bytes: &[u8]) -> usize {
    let is_partial = |tail| str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    (1..=bytes.len().min(3)).find(|len| is_partial(&bytes[bytes.len() - len..])).unwrap_or(0)
}
