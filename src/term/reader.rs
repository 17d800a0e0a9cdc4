//! Turns reads that may end anywhere into whole tokens.

use std::borrow::Cow;
use std::mem;

use super::lexer::{MAX_STRING, Token, next_token};

/// Opens a string that means nothing to us.
const IGNORED_STRING: &str = "\x1b_";

#[derive(Default)]
pub struct Reader {
    /// The unfinished sequence or character at the end of the last read.
    held: Vec<u8>,
}

impl Reader {
    pub fn read(&mut self, bytes: &[u8], mut handle: impl FnMut(Token)) {
        let mut joined = mem::take(&mut self.held);
        let bytes = if joined.is_empty() {
            bytes
        } else {
            joined.extend_from_slice(bytes);
            &joined
        };
        let (whole, partial_char) = bytes.split_at(bytes.len() - partial_char_len(bytes));
        // Strict validation is much faster than the lossy kind, and nearly always enough.
        let text = str::from_utf8(whole).map_or_else(|_| String::from_utf8_lossy(whole), Cow::Borrowed);

        let mut rest = &*text;
        while let Some(token) = next_token(&mut rest) {
            handle(token);
        }
        let unfinished = if rest.len() > MAX_STRING { IGNORED_STRING } else { rest };
        self.held = [unfinished.as_bytes(), partial_char].concat();
    }
}

fn partial_char_len(bytes: &[u8]) -> usize {
    let is_partial = |tail| str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
    (1..=bytes.len().min(3)).find(|len| is_partial(&bytes[bytes.len() - len..])).unwrap_or(0)
}
