use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::term::emulator::Emulator;
use crate::term::grid::Grid;
use crate::term::history::History;
use crate::term::{Cursor, Damage};

/// What logs and compilers print. Pieces are separated by `|`.
const FLOOD: &str = "a|word |0123456789abc|  |é|世|界和平|😀|❤\u{fe0f}|e\u{301}|\t|\r\n|\r\n|\r\n|\
    \x1b[m|\x1b[1;31m|\x1b[7m|\x1b[44m|\x1b[38;2;1;2;3m|\x1b[K";
const ROW_EDITS: &str = "\r|\x08|\x07|\u{fe0f}|\u{200d}|\u{fffd}|\x1b[1K|\x1b[2K|\x1b[@|\x1b[3@|\x1b[P|\x1b[2P|\
    \x1b[2X|\x1b[C|\x1b[2D|\x1b[5G|\x1b[Z|\x0e|\x0f";
const SCREEN_EDITS: &str = "\n|\x1b[A|\x1b[2B|\x1b[H|\x1b[2;3H|\x1b[99;99H|\x1b[J|\x1b[1J|\x1b[2J|\x1b[3J|\x1b[L|\
    \x1b[2M|\x1b[S|\x1b[2T|\x1bM|\x1bE|\x1b7|\x1b8|\x1b[r|\x1b[1;2r|\x1b[2;4r|\x1b[4h|\x1b[4l|\x1b[?6h|\x1b[?6l|\
    \x1b[?7l|\x1b[?7h|\x1b[?25l|\x1b[?1049h|\x1b[?1049l|\x1b[?47h|\x1b[?47l|\x1b)0|\x1bH|\x1b[3g|\x1b[!p|\x1bc|\
    \x1b[?1002;1006;2004h|\x1b[>1u|\x1b[3 q|\x1b=|\x1b]2;é\x07|\x1bkt\x1b\\|\x1b[6n|\x1b[1\nC|\
    \x1b]11;#102030\x07|\x1b]111\x07";

fn pieces(list: &'static str) -> impl Strategy<Value = &'static str> {
    select(list.split('|').collect::<Vec<_>>())
}

fn joined(piece: impl Strategy<Value = &'static str>, most: usize) -> impl Strategy<Value = String> {
    vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}

fn flood(most: usize) -> impl Strategy<Value = String> {
    joined(pieces(FLOOD), most)
}

fn output(most: usize) -> impl Strategy<Value = String> {
    joined(prop_oneof![4 => pieces(FLOOD), 1 => pieces(ROW_EDITS), 1 => pieces(SCREEN_EDITS)], most)
}

/// Rows that are drawn again from their start, among other output.
fn redraws() -> impl Strategy<Value = String> {
    let row = (pieces("\r|\x1b[H|\x1b[2H"), flood(5), output(3));
    vec(row.prop_map(|(start, text, more)| format!("{start}{text}\x1b[K{more}")), 0..20)
        .prop_map(|rows| rows.concat())
}

/// Output with arbitrary bytes and pieces of sequences mixed in.
fn noise() -> impl Strategy<Value = Vec<u8>> {
    let fragments = pieces(
        "\x1b[?2026h|\x1b[?2026l|\x1b|\x1b[|\x1b[?|\x1b]|\x1bP|;|:|0|2|38|65535|99999|b|m|r|H|L|S|@|I",
    );
    let piece = prop_oneof![
        output(6).prop_map(String::into_bytes),
        joined(fragments, 6).prop_map(String::into_bytes),
        vec(any::<u8>(), 0..4),
    ];
    vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

fn size(least: u16) -> impl Strategy<Value = Size> {
    (least..14, least..6).prop_map(Size::from)
}

/// A terminal that sends every character through vt100.
fn without_deferral(size: Size) -> Terminal {
    let mut terminal = Terminal::new(size, 0);
    terminal.emulator = Emulator::new(Grid::emulating(terminal.size(), History::new(1000)));
    terminal
}

fn observed(terminal: &Terminal) -> (Buffer, Buffer, String, Option<Cursor>, &str) {
    let [live, earlier] = [0, -3].map(|rows| picture(terminal, terminal.scrolled(Scroll::default(), rows)));
    (live, earlier, terminal.text(usize::MAX), terminal.cursor(), terminal.title())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn deferred_rows_in_any_chunks_equal_emulated_rows(
        size in size(1),
        bytes in prop_oneof![prop_oneof![flood(150), output(150), redraws()].prop_map(Vec::from), noise()],
        chunks in vec(1..40_usize, 1..8),
    ) {
        let mut plain = without_deferral(size);
        plain.feed(&bytes);
        let mut fast = Terminal::new(size, 1000);
        let mut rest = &bytes[..];
        for &len in chunks.iter().cycle().take(bytes.len()) {
            fast.feed(rest.split_off(..len.min(rest.len())).unwrap());
        }
        prop_assert_eq!(observed(&fast), observed(&plain));
        prop_assert_eq!(fast.snapshot(usize::MAX), plain.snapshot(usize::MAX));
        prop_assert_eq!(fast.take_replies(), plain.take_replies());
    }

    #[test]
    fn redrawing_the_damaged_row_gives_the_whole_picture(
        size in size(1),
        start in output(40),
        edits in vec(output(3), 20),
    ) {
        let mut terminal = fed(size.width, size.height, &start);
        for edit in edits {
            let (seen, mut buf) = (terminal.revision(), picture(&terminal, Scroll::default()));
            edit.bytes().for_each(|byte| terminal.feed(&[byte]));
            match terminal.damage_since(seen) {
                Damage::None => {}
                Damage::Row(row) => terminal.draw_row(row, buf.area, &mut buf),
                Damage::All => continue,
            }
            prop_assert_eq!(buf, picture(&terminal, Scroll::default()));
        }
    }

    #[test]
    fn a_snapshot_behaves_like_the_original(size in size(1), before in output(100), after in output(20)) {
        let mut original = fed(size.width, size.height, &before);
        let mut copy = fed(size.width, size.height, &original.snapshot(usize::MAX));
        prop_assert_eq!(copy.take_replies(), b"");
        let screen = |terminal: &Terminal| (picture(terminal, Scroll::default()), terminal.cursor());
        // A line that spans history and the screen may gain blanks where it crosses.
        let words = |terminal: &Terminal| terminal.text(usize::MAX).replace(' ', "");
        prop_assert_eq!(copy.title(), original.title());
        for output in ["", &after] {
            original.feed(output.as_bytes());
            copy.feed(output.as_bytes());
            prop_assert_eq!(screen(&copy), screen(&original));
            prop_assert_eq!(words(&copy), words(&original));
        }
    }

    #[test]
    fn resizing_never_changes_the_text(output in flood(80), sizes in vec(size(0), 1..5)) {
        let mut terminal = fed(10, 4, &output);
        let text = terminal.text(usize::MAX);
        for size in sizes {
            terminal.resize(size);
            prop_assert_eq!(&terminal.text(usize::MAX), &text);
        }
    }

    #[test]
    fn noise_and_resizes_draw_no_control_character(
        limit in 0..5_usize,
        steps in vec((noise(), size(0)), 1..4),
    ) {
        let mut terminal = Terminal::new(Size::new(7, 3), limit);
        let mut scroll = Scroll::default();
        for (bytes, size) in steps {
            terminal.feed(&bytes);
            terminal.resize(size);
            prop_assert!(!rows(&picture(&terminal, scroll)).contains(char::is_control));
            prop_assert!(!terminal.text(9).contains(|c: char| c.is_control() && c != '\n'));
            Terminal::new(size, limit).feed(terminal.snapshot(limit).as_bytes());
            scroll = terminal.scrolled(scroll, -2);
        }
    }
}
