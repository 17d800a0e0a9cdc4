//! The user's terminal, as bytes: what its input means, what to send to change its screen, and when.

mod colours;
mod decoder;
mod notifier;
mod pacer;
mod painter;
mod pictures;
mod traits;

use std::os::fd::AsFd;

use base64::prelude::{BASE64_STANDARD, Engine};
use ratatui::layout::Size;

pub use self::colours::{Depth, Palette, Rgb, is_light, rgb};
pub use self::decoder::{Decoder, Input};
pub use self::pacer::{Pacer, STATUS_QUERY};
pub use self::painter::{Painter, Pictures};
pub use self::pictures::{CELL_QUERY, Medium, Protocol, Reel, Strip, reserved};
pub use self::traits::{TRAIT_QUERIES, Traits};

/// The least room in which the screen can be drawn.
pub const SMALLEST: Size = Size::new(20, 8);
/// A size beyond any real screen is cut to this, since each cell costs memory.
const LARGEST: Size = Size::new(2_000, 1_000);

/// The alternate screen without wrapping; bracketed paste; focus reports; the keypad as keys of its
/// own; and the kitty and xterm ways of telling Shift+Enter from Enter.
pub const ENTER: &str = "\x1b[?1049h\x1b[?7l\x1b[?2004h\x1b[?1004h\x1b=\x1b[>1u\x1b[>4;2m";
/// Undoes [`ENTER`], [`mouse_reports`], [`hover_reports`] and whatever a frame that was cut short has left on.
pub const LEAVE: &str = "\x1b[?2026l\x1b[m\x1b[ q\x1b[?1003l\x1b[?1002l\x1b[?1006l\x1b[>4m\x1b[<u\x1b>\x1b[?1004l\x1b[?2004l\x1b[?7h\x1b[?1049l\x1b[?25h";

pub fn mouse_reports(wanted: bool) -> &'static str {
    if wanted { "\x1b[?1002h\x1b[?1006h" } else { "\x1b[?1002l\x1b[?1006l" }
}

/// Adds the pointer's every move to [`mouse_reports`], or goes back to clicks and drags.
pub fn hover_reports(wanted: bool) -> &'static str {
    if wanted { "\x1b[?1003h" } else { "\x1b[?1003l\x1b[?1002h" }
}

/// Colours the cursor, or gives it back the terminal's own colour.
pub fn cursor_colour(colour: Option<Rgb>) -> String {
    colour.map_or("\x1b]112\x07".into(), |[r, g, b]| format!("\x1b]12;#{r:02x}{g:02x}{b:02x}\x07"))
}

/// Puts text on the terminal's clipboard, by OSC 52.
pub fn copy(text: &str) -> String {
    format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text))
}

/// A terminal that does not know its size, such as a serial line, gets the classic one.
pub fn size(terminal: impl AsFd) -> Size {
    match rustix::termios::tcgetwinsize(terminal) {
        Ok(size) if size.ws_col > 0 && size.ws_row > 0 => {
            Size::new(size.ws_col.min(LARGEST.width), size.ws_row.min(LARGEST.height))
        }
        _ => Size::new(80, 24),
    }
}

/// Why the screen cannot be drawn at this size, if it cannot.
pub fn too_small(size: Size) -> Option<String> {
    let Size { width, height } = SMALLEST;
    (size.width < width || size.height < height).then(|| {
        format!(
            "The terminal is too small ({}×{}); enlarge it to {width}×{height} or more.",
            size.width, size.height
        )
    })
}
