use termina::event::{KeyCode, KeyEvent, Modifiers, MouseButton, MouseEvent, MouseEventKind as Kind};
use termina::{Event, Parser};

use super::*;

/// What a program that wrote `setup` receives when the user's terminal sends `typed`.
fn received(setup: &str, typed: &str) -> String {
    let mut parser = Parser::default();
    parser.parse(typed.as_bytes(), false);
    let Some(Event::Key(key)) = parser.pop() else { panic!("{typed:?} is not a key") };
    String::from_utf8(fed(9, 9, setup).encode_key(key)).unwrap()
}

fn mouse(setup: &str, kind: Kind, column: u16) -> Vec<u8> {
    fed(9, 9, setup).encode_mouse(MouseEvent { kind, column, row: 1, modifiers: Modifiers::NONE })
}

#[test]
fn every_byte_passes_through_alone_and_after_alt() {
    for c in ('\0'..='\x7f').chain(['é', 'É', 'ß', '世']) {
        assert_eq!(received("", &c.to_string()), c.to_string());
        // After ESC, these start a sequence rather than end one.
        if !matches!(c, '\x1b' | 'O' | 'P' | '[' | ']') {
            assert_eq!(received("", &format!("\x1b{c}")), format!("\x1b{c}"));
        }
    }
}

#[test]
fn the_keys_that_terminfo_names_round_trip() {
    let mut keys = Vec::from(["[Z", "[1~", "[4~"].map(String::from));
    keys.extend("ABCDPQRS".chars().map(|letter| format!("O{letter}")));
    for number in [2, 3, 5, 6, 15, 17, 18, 19, 20, 21, 23, 24] {
        keys.push(format!("[{number}~"));
        keys.extend((2..=8).map(|modifiers| format!("[{number};{modifiers}~")));
    }
    for letter in "ABCDFHPQS".chars() {
        keys.extend((2..=8).map(|modifiers| format!("[1;{modifiers}{letter}")));
    }
    for key in keys.iter().map(|key| format!("\x1b{key}")) {
        assert_eq!(received("\x1b[?1h\x1b=", &key), key);
    }
}

#[test]
fn other_spellings_become_terminfos() {
    assert_eq!(received("", "\x1bOA"), "\x1b[A");
    assert_eq!(received("", "\x1b[H"), "\x1b[1~");
    assert_eq!(received("", "\x1b[13;2u"), "\r");
    assert_eq!(received("", "\x1b[97;4u"), "\x1bA");
    assert_eq!(received("", "\x1b[97;1:3u"), "");
    let f27 = KeyEvent::new(KeyCode::Function(27), Modifiers::NONE);
    assert_eq!(fed(9, 9, "").encode_key(f27), b"\x1b[1;5R");
}

#[test]
fn kitty_disambiguation_applies_while_it_is_pushed_on_this_screen() {
    for (typed, expected) in [
        ("\x1b", "\x1b[27u"),
        ("\x03", "\x1b[99;5u"),
        ("\x1bA", "\x1b[97;4u"),
        ("\x1b[13;2u", "\x1b[13;2u"),
        ("\x1b[Z", "\x1b[9;2u"),
        ("\x1f", "\x1f"),
        ("\r", "\r"),
        ("A", "A"),
    ] {
        assert_eq!(received("\x1b[>1u", typed), expected);
    }
    assert_eq!(received("\x1b[>1u\x1b[<u", "\x03"), "\x03");
    assert_eq!(received("\x1b[?1049h\x1b[>1u\x1b[?1049l", "\x03"), "\x03");
}

#[test]
fn modify_other_keys_follows_its_level() {
    assert_eq!(received("\x1b[>4;1m", "\x03"), "\x03");
    assert_eq!(received("\x1b[>4;1m", "\x1b[13;2u"), "\x1b[27;2;13~");
    assert_eq!(received("\x1b[>4;2m", "\x03"), "\x1b[27;5;99~");
    assert_eq!(received("\x1b[>4;2m\x1b[>4m", "\x03"), "\x03");
}

#[test]
fn the_keypad_has_sequences_of_its_own_only_in_application_mode() {
    let (seven, enter) = ("\x1b[57406u", "\x1b[57414u");
    assert_eq!([seven, enter, "7"].map(|key| received("\x1b=", key)), ["\x1bOw", "\x1bOM", "7"]);
    assert_eq!([seven, enter].map(|key| received("\x1b=\x1b>", key)), ["7", "\r"]);
}

#[test]
fn a_paste_cannot_end_its_bracket() {
    assert_eq!(fed(9, 9, "").encode_paste("a\r\nb\n\tc"), b"a\rb\r\tc");
    assert_eq!(fed(9, 9, "\x1b[?2004h").encode_paste("a\x1b[201~\u{9b}\x03"), b"\x1b[200~a[201~\x1b[201~");
}

#[test]
fn a_program_gets_only_the_mouse_events_it_asked_for() {
    let left = MouseButton::Left;
    assert!(!fed(9, 9, "\x1b[?1002h\x1b[?1002l").wants_mouse());
    assert_eq!(mouse("", Kind::Down(left), 0), b"");
    assert_eq!(mouse("\x1b[?9h", Kind::Up(left), 0), b"");
    assert_eq!(mouse("\x1b[?1000;1006h", Kind::Drag(left), 0), b"");
    assert_eq!(mouse("\x1b[?1002;1006h", Kind::Drag(left), 0), b"\x1b[<32;1;2M");
    assert_eq!(mouse("\x1b[?1002;1006h", Kind::Moved, 0), b"");
    assert_eq!(mouse("\x1b[?1003;1006h", Kind::Moved, 0), b"\x1b[<35;1;2M");
}

#[test]
fn mouse_encodings_reach_as_far_as_they_can() {
    assert_eq!(mouse("\x1b[?1000;1006h", Kind::Up(MouseButton::Right), 299), b"\x1b[<2;300;2m");
    assert_eq!(mouse("\x1b[?1000h", Kind::Up(MouseButton::Right), 0), b"\x1b[M#!\"");
    assert_eq!(mouse("\x1b[?1000h", Kind::ScrollUp, 299), b"");
    assert_eq!(mouse("\x1b[?1000;1005h", Kind::ScrollUp, 299), "\x1b[M`\u{14c}\"".as_bytes());
}

#[test]
fn focus_is_reported_on_request() {
    assert_eq!(fed(9, 9, "").encode_focus(true), b"");
    assert_eq!(fed(9, 9, "\x1b[?1004h").encode_focus(false), b"\x1b[O");
}
