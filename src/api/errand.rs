//! The calls that are made all day, in a form that costs the caller next to nothing. It sends its words as they are,
//! and the server parses them and words the answer. When the server has anything else to say it hangs up, and the
//! caller makes the call over HTTP with the same key. `src/runner` shares this file, so it uses only `core`.
//!
//! Each way goes a length and then that many bytes: key, token and words, each ended by NUL, and the text to print.

/// What an errand starts with on the API's socket, and no other caller does.
pub const FIRST_BYTE: u8 = b'!';
pub const KEY_LENGTH: usize = 32;
pub const LONGEST: usize = 2 << 10;
pub const LONGEST_ANSWER: usize = 1 << 20;
/// After so long a silence the caller turns to HTTP, which can tell a busy server from one that hangs.
pub const PATIENCE_SECONDS: u64 = 2;

pub type Length = u32;
const LENGTH: usize = size_of::<Length>();

/// The server decides what it runs. This only spares other calls the asking.
pub fn is_worth_trying<'a>(mut words: impl Iterator<Item = &'a [u8]>) -> bool {
    matches!((words.next(), words.next()), (Some(b"todo"), _) | (Some(b"tab"), Some(b"list")))
}

/// What to send, unless it would not fit.
pub fn compose<'a, 'b>(room: &'a mut [u8], fields: impl Iterator<Item = &'b [u8]>) -> Option<&'a [u8]> {
    let (head, body) = room.split_first_chunk_mut::<{ 1 + LENGTH }>()?;
    let length = fill(body, fields.flat_map(|field| field.iter().chain(&[0])))?;
    let [a, b, c, d] = Length::try_from(length).ok()?.to_be_bytes();
    *head = [FIRST_BYTE, a, b, c, d];
    room.get(..1 + LENGTH + length)
}

/// How many bytes there were, unless there was no room for them.
pub fn fill<'a>(room: &mut [u8], mut bytes: impl Iterator<Item = &'a u8>) -> Option<usize> {
    bytes.try_fold(0, |count, &byte| {
        *room.get_mut(count)? = byte;
        Some(count + 1)
    })
}

/// The text, once all of it has come.
pub fn answer_in(received: &[u8]) -> Option<&[u8]> {
    let (length, text) = received.split_first_chunk()?;
    text.get(..Length::from_be_bytes(*length) as usize)
}
