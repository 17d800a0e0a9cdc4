use proptest::prelude::*;

use super::*;
use crate::term::{Scroll, Terminal};

fn frozen(output: &str) -> CopyMode {
    let mut terminal = Terminal::new(Size::new(10, 3), 100);
    terminal.feed(output.replace('\n', "\r\n").as_bytes());
    terminal.copy_mode(Scroll::default())
}

#[test]
fn a_wrapped_coloured_line_from_history_is_copied_as_one_plain_line() {
    let mut mode = frozen("\x1b[31mhttps://a.example/語/path\x1b[m\na\nb\nc\n");
    assert!(mode.find(&Regex::new("http").unwrap(), true));
    mode.select(Extent::Characters);
    mode.go(Motion::WordEnd(true));
    assert_eq!(mode.text(), "https://a.example/語/path");
}

#[test]
fn words_are_vis_words() {
    let mut mode = frozen("let x.y\n  z");
    mode.go(Motion::Oldest);
    let mut under_cursor = |motion| {
        mode.go(motion);
        mode.glyphs(mode.cursor.line)[mode.cursor.at].symbol.to_owned()
    };
    let walk = [
        Motion::NextWord(false),
        Motion::NextWord(false),
        Motion::NextWord(true),
        Motion::WordBack(true),
        Motion::WordEnd(true),
    ];
    assert_eq!(walk.map(&mut under_cursor), ["x", ".", "z", "x", "y"]);
}

#[test]
fn lines_and_blocks_are_selected_whole() {
    let mut mode = frozen("abc\ndef\nghi");
    mode.point_at(Position::new(1, 0));
    mode.select(Extent::Block);
    mode.point_at(Position::new(2, 1));
    assert_eq!(mode.text(), "bc\nef");
    mode.select(Extent::Lines);
    assert_eq!(mode.text(), "abc\ndef");
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn the_cursor_is_always_in_sight(output in "[ab .語\n]{0,80}", steps in prop::collection::vec((0..16usize, 0..12u16), 0..30)) {
        use Motion::*;
        let motions = [Left, Right, Rows(1), Rows(-2), NextWord(false), WordEnd(true), WordBack(false), LineEnd, Newest, NextParagraph, Swap];
        let (mut mode, pattern) = (frozen(&output), Regex::new("a| ").unwrap());
        for (step, n) in steps {
            match step {
                11 => mode.scroll(n as isize - 6),
                12 => mode.resize(Size::new(n + 2, n % 4)),
                13 => mode.select_word(),
                14 => _ = mode.find(&pattern, n % 2 == 0),
                15 => mode.point_at(Position::new(n, n % 3)),
                _ => mode.go(motions[step]),
            }
            let area = Rect::from((Position::ORIGIN, mode.size));
            prop_assert!(mode.draw(area, &mut Buffer::empty(area), Style::new(), None).is_some_and(|at| area.contains(at)));
            prop_assert!(mode.text().trim().len() <= output.len());
        }
    }
}
