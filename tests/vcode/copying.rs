//! Copy mode and selecting with the mouse. With no display, what is copied goes out by OSC 52.

use crate::rig::keys::{ENTER, PAGE_UP};
use crate::rig::{Devbox, FAKE};

#[test]
fn a_search_finds_a_line_in_history_and_vi_keys_copy_from_there() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").enter("echo error: bad $((6 * 7)) here; seq 300").sees("299");
    terminal.prefixed("[").sees("copy ").enter("?bad 42").sees("error: bad 42 here");
    terminal.press("v2e").press("y").is_sent("bad 42").sees("Sent 6 characters").sees("299");
    terminal.press("echo got-").prefixed("]").press(ENTER).sees("sh> echo got-bad 42");
}

#[test]
fn the_picture_holds_still_while_the_program_goes_on() {
    let devbox = Devbox::new();
    let (tab, terminal) = (devbox.new_tab("--shell"), devbox.attach(""));
    terminal.sees("sh>").enter("seq 3").sees("1 $");
    tab.prints("3").prints("sh>");
    terminal.prefixed("[").sees("copy ");
    tab.send("seq 1000 1100").prints("1100");
    terminal.press("kVky").is_sent("2\n3").sees("1100");
}

#[test]
fn a_search_that_finds_nothing_says_so_also_from_a_scrolled_view() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").enter("seq 300").sees("299").press(PAGE_UP).sees("lines up");
    terminal.enter("/absent").sees("No match.").press("q").sees("299");
}

#[test]
fn a_drag_copies_a_wrapped_line_whole_and_a_double_click_a_path() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").enter("printf 'START%0150dEND at /a/%s.rs:3, ok\\n' 0 b").sees("/a/b.rs");
    let (from, (column, row)) = (terminal.find("START00"), terminal.find("0END"));
    terminal.drag(from, (column + 3, row)).is_sent(&format!("START{}END", "0".repeat(150)));
    let path = terminal.find("b.rs:3");
    terminal.click_at(path).click_at(path).is_sent("/a/b.rs:3");
}

#[test]
fn a_drag_in_a_transcript_copies_from_its_pane_alone() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt hello");
    terminal.sees("Fine").prefixed("%").sees("sh>").enter("seq 20").sees("19");
    let (column, row) = terminal.find("Fine");
    terminal.drag((column, row - 1), (column + 30, row)).is_sent("Claude\nFine");
}

#[test]
fn copy_mode_in_a_transcript_holds_that_transcript_whatever_was_last_drawn() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt hello");
    terminal.sees("Fine").prefixed("c").sees("sh>");
    terminal.press("\x021\x02[").sees("q leave").sees("Fine").press("q").loses("q leave");
    terminal.prefixed(":").press("with vi").sees("│ with vi").press(ENTER).sees("q leave").loses("Commands");
}
