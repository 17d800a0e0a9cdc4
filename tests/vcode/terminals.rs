//! What a program in a pane may ask of its terminal.

use std::time::{Duration, Instant};

use vt100::MouseProtocolMode;

use crate::rig::keys::PAGE_UP;
use crate::rig::{Devbox, FAKE, Puppet, eventually};

const BEGIN_FRAME: &str = "\x1b[?2026h";
const END_FRAME: &str = "\x1b[?2026l";

#[test]
fn half_of_a_synchronised_frame_is_never_drawn() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    let program = Puppet::in_shell(&devbox, &terminal);
    let sent = Instant::now();
    // One read ends a frame and begins the next, and a split redraws everything.
    program.print(format!("{BEGIN_FRAME}whole{END_FRAME}{BEGIN_FRAME} top"));
    let screen = terminal.sees("whole").prefixed("%").sees("sh>").text();
    // On a machine that stalls, the frame's time may be up.
    assert!(!screen.contains("whole top") || sent.elapsed() >= Duration::from_secs(1), "{screen}");
    program.print(format!(" bottom{END_FRAME}"));
    terminal.sees("whole top bottom");
}

#[test]
fn a_frame_that_never_ends_is_shown_after_a_second() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    let (program, start) = (Puppet::in_shell(&devbox, &terminal), Instant::now());
    program.print(format!("{BEGIN_FRAME}unfinished"));
    terminal.sees("unfinished");
    assert!(start.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_program_that_exits_amid_a_frame_loses_none_of_it() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--agent claude");
    terminal.enter(r"!printf '\033[?2026hlast-%s\033]52;c;aGk=\007' words").sees("last-words");
    eventually("the copy", || terminal.clipboard() == "aGk=");
}

#[test]
fn a_programs_copy_reaches_only_the_client_that_has_it_in_focus_and_is_never_read_back() {
    let devbox = Devbox::new();
    let here = devbox.attach("--shell");
    let program = Puppet::in_shell(&devbox, &here);
    let elsewhere = devbox.attach("--shell");
    let base64 = "YWJj".repeat(300_000);
    program.print(format!("\x1b]52;c;{base64}\x07\x1b]52;c;?\x07\x1b[5n")).has_read("\x1b[0n");
    eventually("the copy", || here.clipboard() == base64);
    assert_eq!(elsewhere.enter("echo is-$((6 * 7))").sees("is-42").clipboard(), "");
}

#[test]
fn the_focus_is_reported_as_it_moves_between_panes_and_windows() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    let program = Puppet::in_shell(&devbox, &terminal);
    program.print("\x1b[?1004hready");
    terminal.sees("ready").prefixed("%").sees("sh>").prefixed("o");
    program.has_read("\x1b[O\x1b[I");
    terminal.press("\x1b[O");
    program.has_read("\x1b[O\x1b[I\x1b[O");
}

#[test]
fn the_pointer_is_followed_only_while_a_program_wants_it() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    let program = Puppet::in_shell(&devbox, &terminal);
    program.print("\x1b[?1003;1006h\x1b[2;5Hhere");
    let (column, row) = terminal.find("here");
    assert_eq!(terminal.screen().mouse_protocol_mode(), MouseProtocolMode::AnyMotion);
    terminal.press(&format!("\x1b[<35;{};{}M", column + 1, row + 1));
    program.has_read("\x1b[<35;5;2M").print("\x1b[?1003l enough");
    assert_eq!(terminal.sees("enough").screen().mouse_protocol_mode(), MouseProtocolMode::ButtonMotion);
}

#[test]
fn page_up_goes_to_a_pager_on_the_primary_screen_and_not_to_a_line_editor() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    let program = Puppet::in_shell(&devbox, &terminal);
    program.print("\r\n".repeat(100)).print("\x1b[?1hpager");
    terminal.sees("pager").press(PAGE_UP);
    program.has_read(PAGE_UP).print("\x1b[?2004h prompt");
    terminal.sees("prompt").press(PAGE_UP).loses("prompt");
}

#[test]
fn the_keypad_types_its_characters_unless_a_program_asks_for_more() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    let program = Puppet::in_shell(&devbox, &terminal);
    let seven_and_enter = "\x1bOw\x1bOM";
    terminal.press(seven_and_enter);
    program.has_read("7\r").print("\x1b=ready");
    terminal.sees("ready").press(seven_and_enter);
    program.has_read(&format!("7\r{seven_and_enter}"));
}
