//! Random keys, clicks and sizes. Whatever they come to, nothing may panic or refuse to draw.

use fastrand::Rng;

use crate::rig::keys::*;
use crate::rig::{Devbox, FAKE, Terminal};

const AFTER_PREFIX: &[&str] = &[
    " ",
    "a",
    "c",
    "n",
    "l",
    "1",
    "2",
    TAB,
    "y",
    "m",
    "P",
    ",",
    "&",
    "u",
    "w",
    "g",
    "%",
    "%",
    "\"",
    "\"",
    "x",
    "z",
    "o",
    "[",
    "?",
    LEFT,
    UP,
    CTRL_LEFT,
    "\x1b[1;5A",
    "\x1b[1;5B",
    "\x1b[1;5C",
];
const KEYS: &[&str] = &[
    ENTER,
    ENTER,
    ESCAPE,
    TAB,
    SHIFT_TAB,
    UP,
    DOWN,
    LEFT,
    RIGHT,
    PAGE_UP,
    PAGE_DOWN,
    CTRL_B,
    CTRL_O,
    CTRL_W,
    "\n",
    "\x7f",
    "y",
    "please-ask\r",
    "please-babble\r",
    "please-die\r",
    "!x\r",
    "日本語 👩‍👩‍👧 e\u{301}",
];

fn act(terminal: &Terminal, random: &mut Rng) {
    let (rows, columns) = terminal.screen().size();
    let place = |random: &mut Rng| (random.u16(..=columns.get()), random.u16(..=rows.get()));
    match random.u8(..20) {
        0 => terminal.resize((random.u16(18..45), random.u16(7..16))),
        1 => terminal.resize((random.u16(78..130), random.u16(8..40))),
        2 | 3 => terminal.click_at(place(random)),
        4 => terminal.drag(place(random), place(random)),
        5 => terminal.wheel_up(place(random)),
        6 => terminal.paste(&"a long\tline 語\r".repeat(random.usize(..40))),
        7..13 => terminal.prefixed(random.choice(AFTER_PREFIX).unwrap()),
        _ => terminal.press(random.choice(KEYS).unwrap()),
    };
}

#[test]
fn no_input_breaks_the_screen() {
    let mut devbox = Devbox::with(&FAKE);
    // Nothing that is typed here should run.
    devbox.set_env("SHELL", "cat");
    let mut random = Rng::with_seed(2027);
    let (mut terminal, server) = (devbox.attach("--prompt please-ask"), devbox.server());
    for _ in 0..600 {
        act(&terminal, &mut random);
        // The round trip also lets each state be drawn.
        assert_eq!(devbox.server(), server);
        if !terminal.process().is_alive() {
            terminal.exits(0);
            terminal = devbox.attach("");
        }
    }
}
