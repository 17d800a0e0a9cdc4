//! Answers to a program's questions about its terminal.
//!
//! An answer arrives as if typed, so none repeats text that the program's output chose.

use super::defaults::{self, Rgb};
use super::emulator::Emulator;
use super::lexer::Csi;
use super::modes::{Mode, SYNCHRONIZED_OUTPUT};
use super::screen::Screen;

pub fn answer_csi(emulator: &Emulator, csi: Csi) -> Option<String> {
    let screen = &emulator.screen;
    let size = screen.size();
    Some(match (csi.private, csi.number(0), csi.intermediate, csi.action) {
        (None, 5, None, b'n') => "\x1b[0n".into(),
        (None, 6, None, b'n') => format!("\x1b[{}R", cursor_report(screen)),
        (Some(b'?'), 6, None, b'n') => format!("\x1b[?{}R", cursor_report(screen)),
        // The device attributes are tmux's, like the terminfo entry.
        (None, 0, None, b'c') => "\x1b[?1;2c".into(),
        (Some(b'>'), 0, None, b'c') => "\x1b[>84;0;0c".into(),
        (Some(b'>'), 0, None, b'q') => concat!("\x1bP>|VCode ", env!("CARGO_PKG_VERSION"), "\x1b\\").into(),
        (None, 18, None, b't') => format!("\x1b[8;{};{}t", size.height, size.width),
        (Some(b'?'), _, None, b'u') => format!("\x1b[?{}u", u8::from(screen.page.kitty.disambiguates())),
        (Some(b'?'), 4, None, b'm') => format!("\x1b[>4;{}m", emulator.modify_other_keys),
        (None, mode, Some(b'$'), b'p') => {
            format!("\x1b[{mode};{}$y", mode_report((mode == 4).then_some(screen.inserting)))
        }
        (Some(b'?'), mode, Some(b'$'), b'p') => {
            format!("\x1b[?{mode};{}$y", mode_report(private_mode(screen, mode)))
        }
        _ => return None,
    })
}

pub fn answer_osc(body: &str, terminator: &str, [text, background]: [Rgb; 2]) -> Option<String> {
    match body {
        "10;?" => Some(defaults::osc(10, text, terminator)),
        "11;?" => Some(defaults::osc(11, background, terminator)),
        _ => None,
    }
}

/// Declines DECRQSS and XTGETTCAP, so that the program does not wait for them.
pub fn answer_dcs(body: &str) -> Option<String> {
    match body.get(..2)? {
        "$q" => Some("\x1bP0$r\x1b\\".into()),
        "+q" => Some("\x1bP0+r\x1b\\".into()),
        _ => None,
    }
}

fn cursor_report(screen: &Screen) -> String {
    let row = screen.cursor().y.saturating_sub(screen.addressable_rows().start);
    format!("{};{}", row + 1, (screen.cursor().x + 1).min(screen.size().width))
}

fn private_mode(screen: &Screen, number: u16) -> Option<bool> {
    match number {
        47 | 1047 | 1049 => Some(screen.covered.is_some()),
        SYNCHRONIZED_OUTPUT => Some(false),
        _ => Mode::from_number(number).map(|mode| screen.modes.has(mode)),
    }
}

fn mode_report(state: Option<bool>) -> u8 {
    match state {
        None => 0,
        Some(true) => 1,
        Some(false) => 2,
    }
}
