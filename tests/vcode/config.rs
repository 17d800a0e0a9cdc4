//! The user's own settings, keys and colours.

use vt100::{Color, MouseProtocolMode};

use crate::rig::Devbox;
use crate::rig::keys::{CTRL_A, CTRL_B};

#[test]
fn a_users_keymap_changes_the_keys_and_the_hints() {
    let devbox = Devbox::new();
    devbox.write(
        "~/.vcode/keymaps/default.toml",
        "prefix = 'ctrl+a'\n[prefixed]\nv = 'split-right'\n'%' = 'none'",
    );
    let terminal = devbox.attach("--shell");
    terminal.sees("^A v split").sees("sh>").press(CTRL_B).sees("sh> ^B");
    terminal.press(CTRL_A).press("%").press(CTRL_A).press("v").sees("┬");
    assert_eq!(devbox.titles().len(), 2);
}

#[test]
fn a_users_theme_colours_the_screen() {
    let devbox = Devbox::new();
    devbox.write("~/.vcode/config.toml", "theme = 'sea'");
    devbox.write("~/.vcode/themes/sea.toml", "accent = '#102030'");
    let terminal = devbox.attach("");
    let (column, row) = terminal.find("◆");
    assert_eq!(terminal.screen().cell(row, column).unwrap().fgcolor(), Color::Rgb(0x10, 0x20, 0x30));
}

#[test]
fn an_edit_applies_at_the_next_attach_with_no_restart() {
    let devbox = Devbox::new();
    assert_eq!(devbox.attach("").screen().mouse_protocol_mode(), MouseProtocolMode::ButtonMotion);
    devbox.write("~/.vcode/config.toml", "mouse = false");
    let terminal = devbox.attach("");
    crate::rig::eventually("the mouse to be let go", || {
        terminal.screen().mouse_protocol_mode() == MouseProtocolMode::None
    });
}
