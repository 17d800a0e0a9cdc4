use super::*;

fn numbered(lines: std::ops::Range<usize>) -> String {
    lines.map(|number| format!("{number}\r\n")).collect()
}

fn resized(mut terminal: Terminal, width: u16, height: u16) -> Terminal {
    terminal.resize(Size::new(width, height));
    terminal
}

#[test]
fn text_joins_wrapped_rows_and_drops_trailing_blank_lines() {
    let terminal = fed(5, 3, "one\r\n\x1b[31mab世界和平 cd\r\nend\r\n\r\n");
    assert_eq!(terminal.text(9), "one\nab世界和平 cd\nend");
    assert_eq!(terminal.text(1), "end");
}

#[test]
fn the_oldest_lines_are_forgotten() {
    assert_eq!(fed(9, 2, &numbered(0..5000)).text(usize::MAX).lines().next(), Some("3999"));
}

#[test]
fn an_endless_line_takes_bounded_memory() {
    let mut terminal = Terminal::new(Size::new(200, 2), 10);
    (0..100).for_each(|_| terminal.feed(&[b'x'; 10_000]));
    assert!(terminal.snapshot(usize::MAX).len() < 200_000);
}

#[test]
fn clearing_saves_the_screen_and_only_ed_3_forgets() {
    for clear in ["\x1b[H\x1b[J", "\x1b[H\x1b[2J", "\x1bc"] {
        let terminal = fed(9, 3, &format!("old{clear}new"));
        assert_eq!((shown(&terminal).as_str(), terminal.text(9).as_str()), ("new||", "old\nnew"));
    }
    assert_eq!(fed(9, 3, "old\x1b[H\x1b[2J\x1b[3Jnew").text(9), "new");
}

#[test]
fn only_rows_that_leave_the_top_of_the_primary_screen_are_kept() {
    assert_eq!(fed(9, 3, "\x1b[3Hbar\x1b[1;2ra\r\nb\r\nc").text(9), "a\nb\nc\nbar");
    assert_eq!(fed(9, 3, "bar\x1b[2;3r\na\r\nb\r\nc").text(9), "bar\nb\nc");
    assert_eq!(fed(9, 2, "\x1b[?1049ha\r\nb\r\nc\x1b[?1049l").text(9), "");
}

#[test]
fn scrolling_moves_by_rows_and_stops_at_both_ends() {
    let terminal = fed(4, 2, "abcdefghij\r\n1\r\n2\r\n3");
    let up = terminal.scrolled(Scroll::default(), -3);
    assert_eq!(rows(&picture(&terminal, up)), "efgh|ij");
    assert_eq!(terminal.lines_back(up), 2);
    assert_eq!(rows(&picture(&terminal, terminal.scrolled(up, isize::MIN))), "abcd|efgh");
    assert_eq!(rows(&picture(&terminal, terminal.scrolled(up, 2))), "1|2");
    assert!(terminal.scrolled(up, 3).is_live() && terminal.scrolled(up, isize::MAX).is_live());
}

#[test]
fn new_output_does_not_move_a_scrolled_view_until_its_line_is_forgotten() {
    let mut terminal = fed(9, 2, &numbered(0..10));
    let up = terminal.scrolled(Scroll::default(), -5);
    terminal.feed(numbered(10..500).as_bytes());
    assert_eq!(rows(&picture(&terminal, up)), "4|5");
    terminal.feed(numbered(500..2000).as_bytes());
    assert_eq!(rows(&picture(&terminal, up)), "999|1000");
}

#[test]
fn narrowing_then_widening_restores_the_screen_and_the_cursor() {
    let narrow = resized(fed(10, 3, "abcdefgh\r\n世界和平\r\n$ "), 3, 3);
    assert_eq!((shown(&narrow).as_str(), cursor(&narrow)), ("和|平|$", (2, 2)));
    let wide = resized(resized(narrow, 0, 0), 10, 3);
    assert_eq!((shown(&wide).as_str(), cursor(&wide)), ("abcdefgh|世界和平|$", (2, 2)));
}

#[test]
fn growing_brings_back_history_but_not_what_was_cleared() {
    assert_eq!(shown(&resized(fed(9, 2, &numbered(0..4)), 9, 4)), "1|2|3|");
    assert_eq!(shown(&resized(fed(9, 2, "old\x1b[H\x1b[Ja\r\nb"), 9, 4)), "a|b||");
}

#[test]
fn the_primary_screen_reflows_under_the_alternate_one() {
    let mut terminal = resized(fed(8, 3, "abcdef\r\n$ \x1b[?1049h\x1b[Hediting"), 4, 3);
    assert_eq!(shown(&terminal), "edit||");
    terminal.feed(b"\x1b[?1049lx");
    assert_eq!(shown(&terminal), "abcd|ef|$ x");
}

#[test]
fn a_snapshot_keeps_styled_history_and_input_modes() {
    let original = fed(4, 2, "\x1b[1;31ma b 世界\r\n1\r\n2\x1b[?1002;1004h\x1b[>1u");
    let copy = fed(4, 2, &original.snapshot(9));
    let top = |terminal: &Terminal| picture(terminal, terminal.scrolled(Scroll::default(), -9));
    assert_eq!(top(&copy), top(&original));
    assert!(copy.wants_mouse() && !copy.encode_focus(true).is_empty());
    assert_eq!(copy.encode_key(termina::event::KeyCode::Escape.into()), b"\x1b[27u");
}

#[test]
fn a_snapshot_takes_only_as_much_history_as_asked() {
    assert_eq!(fed(9, 2, &fed(9, 2, &numbered(0..9)).snapshot(2)).text(99), "6\n7\n8");
}
