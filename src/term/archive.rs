//! A terminal as the output that rebuilds it, with its history in pages, so that keeping a copy up to
//! date costs only what is new.

use std::ops::Range;

use super::Terminal;

const PAGE_LINES: usize = 128;

/// What brings the last copy up to date.
pub struct Archive {
    /// The numbers of the earlier pages that still hold.
    pub kept: Range<usize>,
    /// They are numbered on from there.
    pub pages: Vec<String>,
    /// It follows the last page.
    pub screen: String,
}

impl Terminal {
    /// How many lines of history the next [`Self::archive`] has to add.
    pub fn unarchived_lines(&self) -> usize {
        let history = self.emulator.screen.history();
        (history.first_changed()..history.closed().end).len()
    }

    pub fn archive(&mut self) -> Archive {
        let history = self.emulator.screen.history();
        let closed = history.closed();
        let kept = closed.start / PAGE_LINES..history.first_changed() / PAGE_LINES;
        let page = |number: usize| {
            let lines = closed.start.max(number * PAGE_LINES)..closed.end.min((number + 1) * PAGE_LINES);
            lines.fold(String::new(), |page, line| page + &history.line(line) + "\x1b[m\r\n")
        };
        let pages = (kept.end..closed.end.div_ceil(PAGE_LINES)).map(page).collect();
        let archive = Archive { kept, pages, screen: self.snapshot(history.is_open().into()) };
        let screen = &mut self.emulator.screen;
        screen.covered.as_mut().unwrap_or(&mut screen.page).grid.history.mark_unchanged();
        archive
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use ratatui::layout::Size;

    use super::*;

    /// One that the cases reach, and one that they do not.
    const LIMITS: [usize; 2] = [300, 10_000];

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn a_copy_kept_up_by_archives_holds_the_same_text(limit in prop::sample::select(&LIMITS[..]), steps in prop::collection::vec((0..8, 1..200u16), 1..20)) {
            let (mut terminal, mut copy) = (Terminal::new(Size::new(20, 5), limit), BTreeMap::new());
            for (step, (kind, count)) in steps.into_iter().enumerate() {
                match kind {
                    0 => terminal.resize(Size::new(10 + count % 30, 2 + count % 40)),
                    1 => terminal.feed(b"\x1b[3J"),
                    2 => terminal.feed("unended".repeat(count.into()).as_bytes()),
                    _ => (0..count).for_each(|line| terminal.feed(format!("\x1b[31m{step}\x1b[m.{line}\r\n").as_bytes())),
                }
                let Archive { kept, pages, screen } = terminal.archive();
                prop_assert_eq!(terminal.unarchived_lines(), 0);
                copy.retain(|number, _| kept.contains(number));
                copy.extend((kept.end..).zip(pages));
                let mut rebuilt = Terminal::new(terminal.size(), limit);
                copy.values().chain([&screen]).for_each(|output| rebuilt.feed(output.as_bytes()));
                let (rebuilt, original) = (rebuilt.text(usize::MAX), terminal.text(usize::MAX));
                // The oldest page may still hold lines that the limit has since pushed out.
                prop_assert!(rebuilt == original || (limit == LIMITS[0] && rebuilt.ends_with(&original)));
            }
        }
    }
}
