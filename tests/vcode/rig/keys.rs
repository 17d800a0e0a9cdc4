//! What a terminal sends for the keys that have no character.

pub const ENTER: &str = "\r";
pub const TAB: &str = "\t";
/// As kitty sends it, so that the key after it cannot be taken for Alt and that key.
pub const ESCAPE: &str = "\x1b[27u";
pub const BARE_ESCAPE: &str = "\x1b";
pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const CTRL_LEFT: &str = "\x1b[1;5D";
pub const PAGE_UP: &str = "\x1b[5~";
pub const PAGE_DOWN: &str = "\x1b[6~";
pub const SHIFT_TAB: &str = "\x1b[Z";
pub const CTRL_SPACE: &str = "\0";
pub const CTRL_A: &str = "\x01";
pub const CTRL_B: &str = "\x02";
pub const CTRL_C: &str = "\x03";
pub const CTRL_F: &str = "\x06";
pub const CTRL_G: &str = "\x07";
pub const CTRL_S: &str = "\x13";
pub const CTRL_O: &str = "\x0f";
pub const CTRL_W: &str = "\x17";
