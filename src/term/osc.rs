//! What a program tells its terminal by an operating system command.

use std::path::PathBuf;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::defaults::{self, Rgb};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub enum Osc<'a> {
    Title(&'a str),
    Folder(PathBuf),
    /// `None` puts the default back.
    Foreground(Option<Rgb>),
    Background(Option<Rgb>),
    Notification(String),
    Copy(String),
}

impl<'a> Osc<'a> {
    pub fn parse(body: &'a str) -> Option<Self> {
        let (command, rest) = body.split_once(';').unwrap_or((body, ""));
        Some(match command {
            "0" | "2" => Self::Title(rest),
            "7" => Self::Folder(path_in(rest)?),
            // With a number first, OSC 9 is one of ConEmu's commands, such as a progress bar.
            "9" if !rest.is_empty() && rest.split(';').next()?.parse::<u8>().is_err() => {
                Self::Notification(rest.into())
            }
            "10" => Self::Foreground(Some(defaults::parse(rest)?)),
            "11" => Self::Background(Some(defaults::parse(rest)?)),
            "52" => Self::Copy(copied_text(rest.split_once(';')?.1)?),
            "110" => Self::Foreground(None),
            "111" => Self::Background(None),
            "777" => Self::Notification(rest.strip_prefix("notify;")?.replacen(';', ": ", 1)),
            _ => return None,
        })
    }
}

/// `None` for a request to read the clipboard or to clear it: a program may do neither.
fn copied_text(base64: &str) -> Option<String> {
    // The `base64` command breaks its output into lines.
    let digits = Vec::from_iter(base64.bytes().filter(|byte| !byte.is_ascii_whitespace()));
    let bytes = BASE64.decode(digits).ok().filter(|bytes| !bytes.is_empty())?;
    Some(String::from_utf8_lossy(&bytes).into())
}

fn path_in(url: &str) -> Option<PathBuf> {
    let host_and_path = url.strip_prefix("file://")?;
    let mut pieces = host_and_path[host_and_path.find('/')?..].split('%');
    let mut path = Vec::from(pieces.next()?);
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        path.push(u8::from_str_radix(hex, 16).ok()?);
        path.extend(rest.bytes());
    }
    String::from_utf8(path).ok().map(PathBuf::from)
}
