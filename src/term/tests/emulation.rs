use ratatui::buffer::Cell;
use ratatui::style::{Color, Modifier};

use super::*;
use crate::term::{Damage, Revision};

/// Checks what each output leaves on a screen of ten columns and three rows.
#[track_caller]
fn assert_shows(cases: &[(&str, &str)]) {
    for (output, expected) in cases {
        assert_eq!(shown(&fed(10, 3, output)), *expected, "after {output:?}");
    }
}

fn cell(output: &str, x: u16, y: u16) -> Cell {
    picture(&fed(10, 3, output), Scroll::default())[(x, y)].clone()
}

#[test]
fn text_wraps_only_when_the_next_character_comes() {
    assert_shows(&[
        ("0123456789\r\na", "0123456789|a|"),
        ("0123456789a", "0123456789|a|"),
        ("0123456789\x1b[Ka", "0123456789|a|"),
        ("012345678世界", "012345678|世界|"),
        ("\x1b[?7l0123456789abc", "012345678c||"),
    ]);
}

#[test]
fn rows_are_edited_in_place() {
    assert_shows(&[
        ("abc\r\x1b[4hXY\x1b[4lZ", "XYZbc||"),
        ("abcd\x1b[2G\x1b[2P", "ad||"),
        ("abcd\x1b[2G\x1b[2@", "a  bcd||"),
        ("abcd\x1b[2G\x1b[2X", "a  d||"),
        ("abcd\x08\x08\x1b[1K", "   d||"),
        ("a\x1b[3b", "aaaa||"),
        ("世界\x1b[2Gx", " x界||"),
    ]);
}

#[test]
fn line_drawing_follows_the_selected_character_set() {
    assert_shows(&[("\x1b(0lqk\x1b(Bq", "┌─┐q||"), ("\x1b)0x\x0ex~\x0fx", "x│·x||")]);
}

#[test]
fn tab_stops_can_be_moved_and_walked_both_ways() {
    assert_shows(&[
        ("a\tb", "a       b||"),
        ("\x1b[3g\x1b[4G\x1bH\ra\tb\tc", "a  b     c||"),
        ("\x1b[10G\x1b[Za\x1b[2Zb", "b       a||"),
    ]);
}

#[test]
fn the_cursor_is_saved_indexed_and_confined() {
    assert_shows(&[
        ("a\x1b[s\r\nb\x1b[uc", "ac|b|"),
        ("a\x1bDb\x1bEc", "a| b|c"),
        ("a\x1bMb", " b|a|"),
        ("\x1b[2;3r\x1b[?6ha\x1b[9;1Hb", "|a|b"),
        ("ab\x1b[\r2Cc", "abc||"),
    ]);
}

#[test]
fn only_the_scroll_region_moves() {
    assert_shows(&[
        ("a\r\nb\r\nc\x1b[2;3r\x1b[3H\nd", "a|c|d"),
        ("a\r\nb\r\nc\x1b[1;2r\x1b[L", "|a|c"),
        ("a\r\nb\r\nc\x1b[1;2r\x1b[M", "b||c"),
        ("a\r\nb\r\nc\x1b[M", "a|b|"),
    ]);
}

#[test]
fn the_alternate_screen_leaves_the_primary_untouched() {
    assert_shows(&[
        ("a\x1b[?1049h\x1b[Hvim", "vim||"),
        ("a\x1b[?1049h\x1b[2Hvim\x1b[?1049lb", "ab||"),
        ("a\x1b[?1047hvim\r\n\x1b[?1047lb", "a|b|"),
    ]);
    assert!(fed(10, 3, "\x1b[?47h").is_alternate());
}

#[test]
fn strings_that_we_do_not_know_print_nothing() {
    assert_shows(&[("a\x1bPq#0\x1b\\b\x1b_Gi=1\x1b\\c\x1b]8;;http://x\x07d\u{9b}", "abcd||")]);
    assert_shows(&[("\x1b]133;A\x07$ \x1b]133;B\x1b\\ls\x1b]133;D;0\x07", "$ ls||")]);
}

#[test]
fn an_emoji_selector_widens_a_glyph_unless_it_is_at_the_margin() {
    assert_eq!(cursor(&fed(10, 3, "❤\u{fe0f}")), (2, 0));
    assert_shows(&[("\x1b[3;10H❤\u{fe0f}\x1b[2;10Hx", "|         x|         ❤")]);
    assert_eq!(shown(&fed(1, 1, "❤\u{fe0f}")), "❤");
}

#[test]
fn a_character_split_between_reads_survives_and_an_invalid_one_is_marked() {
    let mut terminal = fed(10, 1, "");
    for read in [&b"\xc3"[..], b"\xa9 \xc3\xa9\xff\xe4", b"x"] {
        terminal.feed(read);
    }
    assert_eq!(shown(&terminal), "é é\u{fffd}\u{fffd}x");
}

#[test]
fn colours_are_read_in_every_spelling() {
    for sgr in ["38;2;1;2;3", "38:2:1:2:3", "38:2::1:2:3"] {
        assert_eq!(cell(&format!("\x1b[{sgr}mx"), 0, 0).fg, Color::Rgb(1, 2, 3), "{sgr}");
    }
    for sgr in ["91", "38;5;9", "38:5:9"] {
        assert_eq!(cell(&format!("\x1b[{sgr}mx"), 0, 0).fg, Color::Indexed(9), "{sgr}");
    }
}

#[test]
fn a_program_can_choose_the_default_colours_and_put_them_back() {
    let chosen = "\x1b]10;rgb:f/80/1234\x07\x1b]11;#010203\x07a\x1b[31mb";
    let colors = |output: &str, x| (cell(output, x, 0).fg, cell(output, x, 0).bg);
    assert_eq!(colors(chosen, 0), (Color::Rgb(0xff, 0x80, 0x12), Color::Rgb(1, 2, 3)));
    assert_eq!(colors(chosen, 1), (Color::Indexed(1), Color::Rgb(1, 2, 3)));
    assert_eq!(colors(&format!("{chosen}\x1b]110\x07\x1b]111\x07"), 0), (Color::Reset, Color::Reset));
    assert_eq!(
        fed(9, 1, &format!("{chosen}\x1b]11;?\x07")).take_replies(),
        b"\x1b]11;rgb:0101/0202/0303\x07"
    );
}

#[test]
fn fancy_underlines_degrade_without_touching_other_attributes() {
    assert_eq!(cell("\x1b[4:3;58;5;1;9mx", 0, 0).modifier, Modifier::UNDERLINED);
    assert_eq!(cell("\x1b[4m\x1b[4:0mx", 0, 0).modifier, Modifier::empty());
}

#[test]
fn erasing_and_scrolling_leave_the_background_and_nothing_else() {
    for (edit, x, y) in
        [("\x1b[K", 9, 0), ("\n\n\n", 0, 2), ("\x1b[L", 5, 0), ("\x1b[@", 0, 0), ("\x1b[P", 9, 0)]
    {
        let cell = cell(&format!("\x1b[4;7;44m{edit}"), x, y);
        assert_eq!((cell.bg, cell.modifier), (Color::Indexed(4), Modifier::empty()), "{edit:?}");
    }
}

#[test]
fn queries_are_answered() {
    for (query, answer) in [
        ("\x1b[5n", "\x1b[0n"),
        ("\n0123456789\x1b[6n", "\x1b[2;10R"),
        ("\x1b[c\x1b[>c", "\x1b[?1;2c\x1b[>84;0;0c"),
        ("\x1b[?2026$p\x1b[?7$p\x1b[?99$p", "\x1b[?2026;2$y\x1b[?7;1$y\x1b[?99;0$y"),
        ("\x1b[?u\x1b[>7u\x1b[?u", "\x1b[?0u\x1b[?1u"),
        ("\x1b]11;?\x07", "\x1b]11;rgb:0000/0000/0000\x07"),
        ("\x1b[18t", "\x1b[8;3;10t"),
        ("\x1bP+q544e\x1b\\", "\x1bP0+r\x1b\\"),
        ("\x1b]2;ls\x07\x1b[21t\x1b]52;c;?\x07", ""),
    ] {
        assert_eq!(fed(10, 3, query).take_replies(), answer.as_bytes(), "{query:?}");
    }
}

#[test]
fn unread_answers_do_not_pile_up() {
    assert!(fed(10, 3, &"\x1b[c".repeat(10_000)).take_replies().len() <= 16 * 1024);
}

#[test]
fn titles_are_cleaned_and_capped() {
    assert_eq!(fed(10, 3, "\x1b]0;a;b\n\u{9b}c\x07").title(), "a;bc");
    assert_eq!(fed(10, 3, "\x1bkvim\x1b\\").title(), "vim");
    assert_eq!(fed(10, 3, "\x1b]2;garbage\x07\x1bc").title(), "");
    assert_eq!(fed(10, 3, &format!("\x1b]2;{}\x07", "x".repeat(1000))).title().len(), 256);
}

#[test]
fn an_endless_string_is_skipped_to_its_end() {
    let mut terminal = fed(10, 1, "\x1b]2;");
    (0..100).for_each(|_| terminal.feed(&[b'x'; 4096]));
    terminal.feed(b"\x07ok");
    assert_eq!((shown(&terminal).as_str(), terminal.title()), ("ok", ""));
    assert!(!terminal.take_bell());
}

#[test]
fn the_bell_and_the_cursors_style_are_reported() {
    let mut terminal = fed(10, 3, "\x07\x1b[5 q");
    assert!(terminal.take_bell() && !terminal.take_bell());
    assert_eq!(terminal.cursor().unwrap().shape, 5);
    terminal.feed(b"\x1b[?25l");
    assert!(terminal.cursor().is_none());
}

#[test]
fn the_replacement_character_survives_an_edit_of_its_row() {
    assert_shows(&[
        ("a\u{fffd}\u{301}b\rx", "x\u{fffd}b||"),
        ("\x1b[?1049h\u{fffd}\u{ffff}", "\u{fffd}\u{fffd}||"),
    ]);
}

#[test]
fn a_program_can_write_the_clipboard_but_neither_read_nor_clear_it() {
    for (body, copy) in
        [("c;aMOp", Some("hé")), (";aG\r\nk", Some("hi")), ("c;?", None), ("c;", None), ("c;!!", None)]
    {
        let mut terminal = fed(10, 3, &format!("\x1b]52;{body}\x1b\\"));
        assert_eq!(terminal.take_copy().as_deref(), copy, "{body:?}");
        assert_eq!((terminal.take_copy(), terminal.take_replies()), (None, Vec::new()));
    }
}

#[test]
fn a_megabyte_is_copied_in_the_smallest_reads_and_more_is_not() {
    for (triples, is_copied) in [(350_000, true), (400_000, false)] {
        let mut terminal = fed(10, 1, "\x1b]52;c;");
        (0..triples).for_each(|_| terminal.feed(b"YWJj"));
        terminal.feed(b"\x07ok");
        assert!(terminal.take_copy() == is_copied.then(|| "abc".repeat(triples)));
        assert_eq!(shown(&terminal), "ok");
    }
}

#[test]
fn a_shell_can_say_where_it_is() {
    let folder = |url: &str| Some(fed(10, 3, &format!("\x1b]7;{url}\x07")).folder()?.display().to_string());
    assert_eq!(folder("file://box/my%20caf%C3%A9").as_deref(), Some("/my café"));
    assert_eq!(["file://box", "file:///a%2", "file:///%ff", "http://box/a"].map(folder), [const { None }; 4]);
}

#[test]
fn editing_a_command_line_damages_one_row() {
    let mut terminal = fed(10, 3, "\n$ ");
    let seen = terminal.revision();
    assert_eq!(terminal.damage_since(Revision::default()), Damage::All);
    assert_eq!(terminal.damage_since(seen), Damage::None);
    terminal.feed(b"ls\x08\x1b[K");
    terminal.feed(b"\r\x1b[2C\x1b[1m\x1b[@x\x1b[P");
    assert_eq!(terminal.damage_since(seen), Damage::Row(1));
    terminal.feed(b"past the margin");
    assert_eq!(terminal.damage_since(seen), Damage::All);
}

#[test]
fn drawing_clips_to_a_small_area_and_blanks_a_large_one() {
    let terminal = fed(4, 1, "a世b");
    for (area, expected) in [(Rect::new(1, 0, 2, 1), "#a ###|######"), (Rect::new(1, 0, 9, 9), "#a世b|#")] {
        let mut buf = Buffer::filled(Rect::new(0, 0, 6, 2), Cell::new("#"));
        terminal.draw(Scroll::default(), area, &mut buf);
        assert_eq!(rows(&buf), expected);
    }
}
