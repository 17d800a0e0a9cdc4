use super::*;

const BEGIN: &str = "\x1b[?2026h";
const END: &str = "\x1b[?2026l";

#[test]
fn a_frame_appears_whole_wherever_a_read_ends() {
    let output = format!("{BEGIN}\rnéw\x1b[K{END}{BEGIN}\rnext");
    let end = output.find(END).unwrap() + END.len();
    for cut in 0..output.len() {
        let mut terminal = fed(10, 1, "older");
        let (first, second) = output.as_bytes().split_at(cut);
        terminal.feed(first);
        assert_eq!(shown(&terminal), if cut < end { "older" } else { "néw" }, "at {cut}");
        terminal.feed(second);
        assert_eq!(shown(&terminal), "néw");
    }
}

#[test]
fn a_frame_may_begin_twice_and_share_its_sequences_with_other_modes() {
    let mut terminal = fed(10, 1, &format!("\x1b[?25;2026ha{BEGIN}b"));
    assert_eq!(shown(&terminal), "");
    terminal.feed(b"\x1b[?2026;25l");
    assert_eq!((shown(&terminal).as_str(), terminal.cursor(), terminal.hold()), ("ab", None, None));
}

#[test]
fn a_released_frame_loses_nothing() {
    let mut terminal = fed(10, 1, &format!("{BEGIN}a\x1b]2;title\x1b"));
    terminal.release();
    assert_eq!((shown(&terminal).as_str(), terminal.title()), ("a", "title"));
    terminal.feed(b"\\b");
    assert_eq!(shown(&terminal), "ab");
}

#[test]
fn a_frame_without_end_is_not_kept_without_bound() {
    let mut terminal = fed(10, 1, &format!("{BEGIN}a"));
    let padding = format!("\x1b_{}\x07", "x".repeat(1000));
    (0..3000).for_each(|_| terminal.feed(padding.as_bytes()));
    assert_eq!((shown(&terminal).as_str(), terminal.hold()), ("a", None));
}

#[test]
fn a_hold_stays_the_same_until_another_begins() {
    for (begin, end) in [(BEGIN, END), ("\x1b]2;", "\x07")] {
        let mut terminal = fed(10, 1, begin);
        let first = terminal.hold().unwrap();
        terminal.feed(&[b'x'; 5000]);
        assert_eq!(terminal.hold(), Some(first));
        terminal.feed(format!("{end}{begin}").as_bytes());
        assert!(terminal.hold().is_some_and(|second| second != first));
    }
}

#[test]
fn a_released_string_swallows_no_more() {
    let mut terminal = fed(10, 1, "\x1b]2;lost");
    terminal.release();
    terminal.feed(b"ok");
    assert_eq!((shown(&terminal).as_str(), terminal.title()), ("ok", ""));
}
