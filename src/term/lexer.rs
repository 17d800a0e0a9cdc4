//! Splits a program's output into runs of text, controls and escape sequences, without copying.

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
const ESC: u8 = 0x1b;

/// A sequence other than a string is abandoned after this many bytes.
const MAX_SEQUENCE: usize = 256;
/// A longer string is skipped. Those that we act on are short, and images are not.
const MAX_STRING: usize = 2048;
/// The exception: OSC 52, with room for a mebibyte in base64 and its line breaks.
const MAX_COPY: usize = 1408 * 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Text(&'a str),
    Control(u8),
    Escape {
        intermediate: Option<u8>,
        action: u8,
    },
    Csi(Csi<'a>),
    Osc {
        body: &'a str,
        terminator: &'static str,
    },
    Dcs(&'a str),
    /// GNU screen's `ESC k`.
    Title(&'a str),
    /// A whole sequence with controls in the middle of it, which take effect first.
    Interrupted(&'a str),
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Csi<'a> {
    /// One of `<=>?`, before the parameters.
    pub private: Option<u8>,
    pub params: &'a [u8],
    pub intermediate: Option<u8>,
    pub action: u8,
}

impl Csi<'_> {
    /// The parameters, of which an omitted one is zero.
    pub fn numbers(&self) -> impl Iterator<Item = u16> {
        self.params.split(|&byte| byte == b';').map(number)
    }

    pub fn number(&self, index: usize) -> u16 {
        self.numbers().nth(index).unwrap_or(0)
    }

    /// A parameter for which zero means one.
    pub fn count(&self, index: usize) -> u16 {
        self.number(index).max(1)
    }
}

/// The value of the leading digits.
pub fn number(param: &[u8]) -> u16 {
    let digits = param.iter().take_while(|byte| byte.is_ascii_digit());
    digits.fold(0, |value: u16, digit| value.saturating_mul(10).saturating_add((digit - b'0').into()))
}

/// Takes the first token off `input`. An unfinished sequence is left there.
#[inline]
pub fn next_token<'a>(input: &mut &'a str) -> Option<Token<'a>> {
    let bytes = input.as_bytes();
    let (token, len) = match *bytes.first()? {
        ESC => match *bytes.get(1)? {
            b'[' => csi(input)?,
            _ if opens_string(input) => string(input)?,
            _ => escape(bytes)?,
        },
        byte if byte.is_ascii_control() => (Token::Control(byte), 1),
        _ => {
            let len = bytes.iter().position(u8::is_ascii_control).unwrap_or(bytes.len());
            (Token::Text(&input[..len]), len)
        }
    };
    *input = &input[len..];
    Some(token)
}

fn escape(bytes: &[u8]) -> Option<(Token<'static>, usize)> {
    let is_intermediate = |at: usize| at < MAX_SEQUENCE && matches!(bytes[at], 0x20..=0x2f);
    let end = (1..bytes.len()).find(|&at| !is_intermediate(at))?;
    Some(match bytes[1..=end] {
        [action @ 0x30..=0x7e] => (Token::Escape { intermediate: None, action }, 2),
        [first, action @ 0x30..=0x7e] => (Token::Escape { intermediate: Some(first), action }, 3),
        [.., 0x30..=0x7e] => (Token::Ignored, end + 1),
        _ => (Token::Ignored, end),
    })
}

#[inline]
fn csi(input: &str) -> Option<(Token<'_>, usize)> {
    let bytes = input.as_bytes();
    let private = bytes.get(2).copied().filter(|byte| matches!(byte, b'<'..=b'?'));
    let start = 2 + usize::from(private.is_some());
    let is_param = |at: usize| at < MAX_SEQUENCE && matches!(bytes[at], b'0'..=b';');
    let end = (start..bytes.len()).find(|&at| !is_param(at))?;
    let (intermediate, action, len) = match bytes[end..] {
        [action @ 0x40..=0x7e, ..] => (None, action, end + 1),
        [first @ 0x20..=0x2f, action @ 0x40..=0x7e, ..] => (Some(first), action, end + 2),
        _ => return irregular_csi(input, end),
    };
    Some((Token::Csi(Csi { private, params: &bytes[start..end], intermediate, action }), len))
}

#[cold]
fn irregular_csi(input: &str, from: usize) -> Option<(Token<'_>, usize)> {
    let bytes = input.as_bytes();
    let ends = |at: usize| at > MAX_SEQUENCE || matches!(bytes[at], CAN | SUB | ESC | 0x40..=0x7e | 0x80..);
    let end = (from..bytes.len()).find(|&at| ends(at))?;
    Some(match bytes[end] {
        0x40..=0x7e if bytes[from..end].iter().any(u8::is_ascii_control) => {
            (Token::Interrupted(&input[..=end]), end + 1)
        }
        0x40..=0x7e => (Token::Ignored, end + 1),
        _ => (Token::Ignored, end),
    })
}

pub fn opens_string(input: &str) -> bool {
    matches!(input.as_bytes(), [ESC, b']' | b'P' | b'k' | b'X' | b'^' | b'_', ..])
}

pub fn ends_string(text: &str) -> bool {
    string_end(text.as_bytes()).is_some()
}

/// Whether a string, from its ESC on, is too long to be acted on.
pub fn is_overlong(string: &str) -> bool {
    string.len() > if string.starts_with("\x1b]52;") { MAX_COPY } else { MAX_STRING }
}

fn string_end(bytes: &[u8]) -> Option<usize> {
    memchr::memchr3(BEL, ESC, CAN, bytes)
}

/// Any ESC ends a string, so the usual terminator, `ESC \`, is left to be a token of its own.
fn string(input: &str) -> Option<(Token<'_>, usize)> {
    let bytes = input.as_bytes();
    let end = 2 + string_end(&bytes[2..])?;
    let body = &input[2..end];
    let token = match (bytes[1], bytes[end]) {
        _ if is_overlong(&input[..end]) => Token::Ignored,
        (b']', BEL) => Token::Osc { body, terminator: "\x07" },
        (b']', ESC) => Token::Osc { body, terminator: "\x1b\\" },
        (b'P', ESC) => Token::Dcs(body),
        (b'k', BEL | ESC) => Token::Title(body),
        _ => Token::Ignored,
    };
    Some((token, end + usize::from(bytes[end] != ESC)))
}
