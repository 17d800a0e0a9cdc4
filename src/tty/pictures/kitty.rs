//! Kitty's graphics protocol with Unicode placeholders: an image is sent once, and text stands for its cells.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicU32, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use ratatui::layout::Size;

const PLACEHOLDER: char = '\u{10EEEE}';
/// What fills the protocol's 4,096 characters of base64.
const CHUNK: usize = 3 * 1024;
/// The protocol's first hundred marks for numbering rows and columns.
#[rustfmt::skip]
const NUMERALS: &[RangeInclusive<u32>] = &[
    0x305..=0x305, 0x30d..=0x30e, 0x310..=0x310, 0x312..=0x312, 0x33d..=0x33f, 0x346..=0x346, 0x34a..=0x34c,
    0x350..=0x352, 0x357..=0x357, 0x35b..=0x35b, 0x363..=0x36f, 0x483..=0x487, 0x592..=0x595, 0x597..=0x599,
    0x59c..=0x5a1, 0x5a8..=0x5a9, 0x5ab..=0x5ac, 0x5af..=0x5af, 0x5c4..=0x5c4, 0x610..=0x617, 0x657..=0x65b,
    0x65d..=0x65e, 0x6d6..=0x6dc, 0x6df..=0x6e2, 0x6e4..=0x6e4, 0x6e7..=0x6e8, 0x6eb..=0x6ec, 0x730..=0x730,
    0x732..=0x733, 0x735..=0x736, 0x73a..=0x73a, 0x73d..=0x73d, 0x73f..=0x741, 0x743..=0x743, 0x745..=0x745,
    0x747..=0x747, 0x749..=0x74a,
];

pub struct Upload {
    pub id: u32,
    /// Text may be sent between these, but no other graphics command.
    pub chunks: Vec<String>,
}

impl Upload {
    pub fn of(png: &[u8], cells: Size) -> Self {
        static MADE: AtomicU32 = AtomicU32::new(0);
        // A placeholder's colour is its id, so that has 24 bits, and is never 0.
        let id = MADE.fetch_add(1, Ordering::Relaxed) % 0xff_ffff + 1;
        let first = format!("a=T,U=1,f=100,i={id},c={},r={},", cells.width, cells.height);
        let chunk = |(at, bytes): (usize, &[u8])| {
            let (keys, more) = (if at == 0 { &first[..] } else { "" }, (at + 1) * CHUNK < png.len());
            format!("\x1b_G{keys}q=2,m={};{}\x1b\\", u8::from(more), BASE64_STANDARD.encode(bytes))
        };
        Self { id, chunks: png.chunks(CHUNK).enumerate().map(chunk).collect() }
    }
}

/// A placeholder with no numerals goes on from the one to its left.
pub fn placeholders(id: u32, row: usize, columns: Range<usize>) -> String {
    let numeral = |number| NUMERALS.iter().cloned().flatten().nth(number).and_then(char::from_u32);
    let first: String =
        [Some(PLACEHOLDER), numeral(row), numeral(columns.start)].into_iter().flatten().collect();
    let ([_, r, g, b], rest) = (id.to_be_bytes(), columns.skip(1).map(|_| PLACEHOLDER).collect::<String>());
    format!("\x1b[38;2;{r};{g};{b}m{first}{rest}\x1b[39m")
}

/// Frees an image, and abandons any upload that is under way.
pub fn delete(id: u32) -> String {
    format!("\x1b_Ga=d,d=I,i={id},q=2\x1b\\")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tty::Medium;

    #[test]
    fn every_row_and_column_of_the_largest_picture_has_a_numeral() {
        let Size { width, height } = Medium::LARGEST;
        assert!(NUMERALS.iter().cloned().flatten().count() >= width.max(height).into());
    }
}
