//! Splitting, zooming, resizing and focusing, by key and by mouse.

use insta::assert_snapshot;

use crate::rig::keys::{CTRL_LEFT, DOWN, LEFT, RIGHT, UP};
use crate::rig::{Devbox, Terminal};

/// Opens a shell by key, and gives it a prompt that tells it from the others.
fn open(terminal: &Terminal, key: &str, name: &str) {
    terminal.prefixed(key).sees("sh>").enter(&format!(r"PS1='{name}> '; printf '\033[H\033[J'")).loses("sh>");
    terminal.sees(&format!("{name}>"));
}

fn side_by_side(devbox: &Devbox) -> Terminal<'_> {
    let terminal = devbox.attach("");
    open(&terminal, "c", "left");
    open(&terminal, "%", "right");
    terminal
}

#[test]
fn splits_share_the_screen_and_each_shell_knows_its_size() {
    let devbox = Devbox::new();
    let terminal = side_by_side(&devbox);
    open(&terminal, "\"", "below");
    terminal.enter("PS1=; stty size").sees("13 50");
    assert_snapshot!(terminal.snapshot());
}

#[test]
fn arrows_and_o_move_the_focus() {
    let devbox = Devbox::new();
    let terminal = side_by_side(&devbox);
    open(&terminal, "\"", "below");
    terminal.prefixed(UP).press("1").sees("right> 1");
    terminal.prefixed(DOWN).press("2").sees("below> 2");
    terminal.prefixed(LEFT).press("3").sees("left> 3");
    terminal.prefixed("o").press("4").sees("right> 14");
}

#[test]
fn a_click_moves_the_focus() {
    let devbox = Devbox::new();
    let terminal = side_by_side(&devbox);
    terminal.click("left>").press("1").sees("left> 1");
    terminal.click("right>").press("2").sees("right> 2");
}

#[test]
fn zoom_gives_a_pane_the_whole_screen_and_takes_it_back() {
    let devbox = Devbox::new();
    let terminal = side_by_side(&devbox);
    terminal.prefixed("zstty size\r").sees("27 100").sees("zoomed").loses("left>");
    terminal.prefixed("zstty size\r").sees("27 50").sees("left>").loses("zoomed");
}

#[test]
fn the_resize_key_repeats_without_the_prefix() {
    let devbox = Devbox::new();
    let terminal = side_by_side(&devbox);
    terminal.prefixed(&CTRL_LEFT.repeat(3)).sees(&format!("left>{}│", " ".repeat(38)));
    terminal.enter("stty size").sees("27 56");
}

#[test]
fn dragging_a_divider_resizes_both_panes() {
    let devbox = Devbox::new();
    let terminal = side_by_side(&devbox);
    terminal.drag((49, 10), (30, 10)).sees(&format!("left>{}│", " ".repeat(25)));
    terminal.prefixed(LEFT).enter("stty size").sees("27 30");
    terminal.prefixed(RIGHT).enter("stty size").sees("27 69");
}

#[test]
fn a_pane_goes_when_its_shell_exits_or_x_closes_it() {
    let devbox = Devbox::new();
    let terminal = side_by_side(&devbox);
    terminal.enter("exit").loses("right>").enter("stty size").sees("27 100");
    open(&terminal, "%", "again");
    terminal.prefixed("x").loses("again>");
    assert_eq!(devbox.titles(), ["sh"]);
}

#[test]
fn a_phone_shows_one_pane_and_a_wider_screen_brings_the_other_back() {
    let devbox = Devbox::new();
    let terminal = side_by_side(&devbox);
    terminal.resize((40, 15)).sees(" ◆ │").sees("right>");
    assert_snapshot!(terminal.text());
    terminal.prefixed("o").sees("left>").loses("right>");
    terminal.resize(Terminal::USUAL_SIZE).sees("left>").sees("right>");
}
