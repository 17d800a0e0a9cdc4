//! Living in a shell tab.

use vt100::Color;

use crate::rig::keys::{BARE_ESCAPE, CTRL_B, CTRL_C, CTRL_W, PAGE_UP, UP};
use crate::rig::{Devbox, Text};

#[test]
fn a_shell_is_told_its_tab_and_nothing_of_the_outer_terminal() {
    let mut devbox = Devbox::new();
    devbox.set_env("TMUX", "/outer");
    let tab = devbox.new_tab("--shell");
    tab.send("echo $VCODE_THREAD ${TMUX:-alone} ${PATH%%:*} > facts");
    assert_eq!(
        devbox.line_in("facts"),
        format!("{} alone {}", tab.name, devbox.path("~/.vcode/bin").display())
    );
}

#[test]
fn keys_that_mean_something_in_a_transcript_go_to_the_program() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").enter("stty raw -echo; echo is-$((6 * 7)); cat -v").sees("is-42");
    terminal.press(CTRL_W).press(CTRL_C).press(UP).prefixed(CTRL_B).press(BARE_ESCAPE).sees("^W^C^[[A^B^[");
}

#[test]
fn colours_and_wide_characters_reach_the_screen() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").enter(r"printf '日本\033[1;38;2;1;2;3m%s\033[m\n' 語");
    let (column, row) = terminal.find("日本語");
    let cell = terminal.screen().cell(row, column + 4).unwrap().clone();
    assert_eq!((cell.contents(), cell.fgcolor(), cell.bold()), ("語", Color::Rgb(1, 2, 3), true));
}

#[test]
fn history_scrolls_by_key_and_wheel_and_typing_returns_to_the_end() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").enter("seq 1001 1100; echo end-$?; cat").sees("end-0");
    terminal.press(PAGE_UP).sees("25 lines up").sees("1051").loses("1100");
    terminal.wheel_up((5, 5)).sees("28 lines up");
    terminal.press("x").sees("end-0").loses("lines up");
}

#[test]
fn a_flood_of_output_can_be_interrupted() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").enter("seq -f 'flood-%.0f' 1 1000000000").sees("seq ── ~/site");
    terminal.press(CTRL_C).sees("sh>").enter("echo calm-$((6 * 7))").sees("calm-42");
}

#[test]
fn a_paste_larger_than_the_ptys_buffer_arrives_whole() {
    let devbox = Devbox::new();
    let text: String = (0..5_000).map(|number| format!("line {number}\n")).collect();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").enter("stty -echo; echo is-$((6 * 7)); cat > pasted; echo end-$?").sees("is-42");
    terminal.paste(&text).press("\x04").sees("end-0").text().lacks("line");
    assert_eq!(devbox.read("pasted").unwrap(), text);
}
