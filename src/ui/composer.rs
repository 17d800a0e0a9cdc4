//! A box to type in.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::Widget;
use ratatui_textarea::{CursorMove, DataCursor, Input, Key, TextArea, WrapMode};
use termina::event::{KeyCode, KeyEvent, Modifiers};
use unicode_segmentation::UnicodeSegmentation;

use crate::model::text;

/// A paste of more lines or bytes than this becomes a chip.
const CHIP_FROM: (usize, usize) = (10, 1_500);

pub struct Composer {
    area: TextArea<'static>,
    /// The same text in one piece, with each chip replaced by what it stands for.
    text: String,
    /// Large pastes, each with the label that stands for it in the box.
    chips: Vec<(String, String)>,
    /// How many messages back the text was recalled from, while it is unedited.
    recalled: Option<usize>,
}

impl Default for Composer {
    fn default() -> Self {
        Self::holding("")
    }
}

fn text_area<'a>(lines: impl Iterator<Item = &'a str>) -> TextArea<'static> {
    let mut area = TextArea::from(lines);
    area.set_wrap_mode(WrapMode::WordOrGlyph);
    area.set_cursor_line_style(Style::new());
    area.set_cursor_style(Style::new());
    area.move_cursor(CursorMove::Bottom);
    area.move_cursor(CursorMove::End);
    area
}

impl Composer {
    pub fn holding(text: &str) -> Self {
        Self { area: text_area(text.split('\n')), text: text.into(), chips: Vec::new(), recalled: None }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text as the box shows it, if that hides anything.
    pub fn without_pastes(&self) -> Option<String> {
        (!self.chips_in_box().is_empty()).then(|| self.area.lines().join("\n"))
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn differs_from(&self, draft: &str) -> bool {
        self.text != draft
    }

    /// Takes up a draft that was changed elsewhere.
    pub fn adopt(&mut self, draft: &str) {
        if self.differs_from(draft) {
            *self = Self::holding(draft);
        }
    }

    fn edit(&mut self, change: impl FnOnce(&mut TextArea<'static>) -> bool) {
        let (before, was_at) = (self.chips_in_box(), self.area.cursor());
        if change(&mut self.area) {
            let after = self.chips_in_box();
            before
                .iter()
                .filter(|label| !after.contains(label))
                .for_each(|label| remove_remains(&mut self.area, label));
            let shown = self.area.lines().join("\n");
            (self.text, self.recalled) = (expanded(&shown, &self.chips), None);
        }
        self.leave_chip(was_at);
    }

    fn chips_in_box(&self) -> Vec<String> {
        let labels = self.chips.iter().map(|(label, _)| label);
        labels.filter(|label| self.area.lines().iter().any(|line| line.contains(*label))).cloned().collect()
    }

    /// The cursor passes over a chip as over one character.
    fn leave_chip(&mut self, was_at: DataCursor) {
        let step = if (self.area.cursor().0, self.area.cursor().1) < (was_at.0, was_at.1) {
            CursorMove::Back
        } else {
            CursorMove::Forward
        };
        let is_inside = |area: &TextArea<'_>, label: &str| {
            let (before, after) = around_cursor(area);
            (1..label.len()).any(|cut| before.ends_with(&label[..cut]) && after.starts_with(&label[cut..]))
        };
        while self.chips.iter().any(|(label, _)| is_inside(&self.area, label)) {
            self.area.move_cursor(step);
        }
    }

    pub fn insert(&mut self, text: &str) {
        self.edit(|area| area.insert_str(text::printable(text)));
    }

    pub fn paste(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let size = match text.lines().count() {
            lines if lines > CHIP_FROM.0 => format!("{lines} lines"),
            _ if text.len() > CHIP_FROM.1 => format!("{} characters", text.chars().count()),
            _ => return self.insert(&text),
        };
        let label = format!("[Paste {}: {size}]", self.chips.len() + 1);
        self.chips.push((label.clone(), text));
        self.insert(&label);
    }

    pub fn word_before_cursor(&self) -> String {
        around_cursor(&self.area).0.rsplit(char::is_whitespace).next().unwrap_or_default().into()
    }

    pub fn replace_before_cursor(&mut self, old: &str, new: &str) {
        self.edit(|area| {
            old.chars().for_each(|_| _ = area.delete_char());
            area.insert_str(text::printable(new))
        });
    }

    /// Empties the box in a way that Ctrl+Z undoes.
    pub fn clear(&mut self) {
        self.edit(TextArea::clear);
    }

    pub fn delete_word(&mut self) {
        self.edit(TextArea::delete_word);
    }

    /// Edits as a shell's line editor would.
    pub fn press(&mut self, event: KeyEvent) {
        let [ctrl, alt, shift] =
            [Modifiers::CONTROL, Modifiers::ALT, Modifiers::SHIFT].map(|held| event.modifiers.contains(held));
        let key = match event.code {
            KeyCode::Char('u') if ctrl => return self.edit(TextArea::delete_line_by_head),
            KeyCode::Char('z') if ctrl => return self.edit(TextArea::undo),
            KeyCode::Backspace if !ctrl && !alt => return self.edit(delete_grapheme),
            KeyCode::Char(c) if c.is_control() => return,
            KeyCode::Char(c) => Key::Char(c),
            KeyCode::Backspace => return self.delete_word(),
            KeyCode::Left | KeyCode::Right if alt => {
                return self.press(KeyEvent::new(event.code, Modifiers::CONTROL));
            }
            KeyCode::Delete => Key::Delete,
            KeyCode::Left => Key::Left,
            KeyCode::Right => Key::Right,
            KeyCode::Up => Key::Up,
            KeyCode::Down => Key::Down,
            KeyCode::Home => Key::Home,
            KeyCode::End => Key::End,
            _ => return,
        };
        self.edit(|area| area.input(Input { key, ctrl, alt, shift }));
    }

    pub fn recalled(&self) -> Option<usize> {
        self.recalled
    }

    /// Steps through `history`, newest first, if the box holds nothing of the user's own. Says whether it did.
    pub fn recall<'a>(&mut self, key: KeyCode, mut history: impl Iterator<Item = &'a str>) -> bool {
        let back = match (key, self.recalled) {
            (KeyCode::Up, None) if self.is_empty() => Some(0),
            (KeyCode::Up, Some(back)) if self.area.cursor().0 == 0 => Some(back + 1),
            (KeyCode::Down, Some(back)) if self.area.cursor().0 + 1 == self.area.lines().len() => {
                back.checked_sub(1)
            }
            _ => return false,
        };
        if let Some(text) = back.map_or(Some(""), |back| history.nth(back)) {
            *self = Self { recalled: back, ..Self::holding(text) };
        }
        true
    }

    /// How many rows the text needs at this width, up to `most`.
    pub fn height(&self, width: u16, most: u16) -> u16 {
        let lines = self.area.lines();
        if matches!(lines, [only] if only.len() < width.into() && !only.contains('\t')) {
            return 1;
        }
        // The widget tells its height only by where its cursor ends up, once it has been drawn.
        let enough = 4 * usize::from(width) * usize::from(most);
        let head = lines.iter().take(most.into()).map(|line| &line[..line.floor_char_boundary(enough)]);
        let (mut sample, area) = (text_area(head), Rect::new(0, 0, width, 1));
        sample.render(area, &mut Buffer::empty(area));
        sample.move_cursor(CursorMove::End);
        (sample.screen_cursor().row + 1).min(most.into()) as u16
    }

    /// Returns where the cursor is.
    pub fn draw(&self, area: Rect, buffer: &mut Buffer) -> Position {
        self.area.render(area, buffer);
        let (cursor, (top, left)) = (self.area.screen_cursor(), self.area.scroll_offset());
        let offset =
            |at: usize, scrolled: u16, room: u16| at.saturating_sub(scrolled.into()).min(room.into()) as u16;
        Position::new(
            area.x + offset(cursor.col, left, area.width),
            area.y + offset(cursor.row, top, area.height),
        )
    }
}

/// The cursor's line, cut at the cursor.
fn around_cursor<'a>(area: &'a TextArea<'a>) -> (&'a str, &'a str) {
    let DataCursor(row, column) = area.cursor();
    let line = &area.lines()[row];
    line.split_at(line.char_indices().nth(column).map_or(line.len(), |(at, _)| at))
}

/// The widget deletes by code point, which would leave half of an emoji.
fn delete_grapheme(area: &mut TextArea<'_>) -> bool {
    let last = around_cursor(area).0.graphemes(true).next_back().filter(|_| !area.is_selecting());
    (0..last.map_or(1, |last| last.chars().count())).filter(|_| area.delete_char()).count() > 0
}

/// Deleting any of a chip deletes all of it.
fn remove_remains(area: &mut TextArea<'_>, label: &str) {
    let (before, after) = around_cursor(area);
    let behind = (1..label.len()).rfind(|&cut| before.ends_with(&label[..cut])).unwrap_or(0);
    let ahead =
        (1..label.len()).find(|&cut| after.starts_with(&label[cut..])).map_or(0, |cut| label.len() - cut);
    (0..behind).for_each(|_| area.move_cursor(CursorMove::Back));
    area.delete_str(behind + ahead);
}

/// What a chip stands for is not searched for labels in its turn.
fn expanded(shown: &str, chips: &[(String, String)]) -> String {
    match chips {
        [] => shown.into(),
        [(label, text), others @ ..] => {
            shown.split(label).map(|part| expanded(part, others)).collect::<Vec<_>>().join(text)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backspace_takes_a_whole_emoji() {
        let mut composer = Composer::holding("a👩‍💻");
        composer.press(KeyCode::Backspace.into());
        assert_eq!(composer.text(), "a");
    }

    #[test]
    fn a_large_paste_is_one_chip_that_sends_whole_and_deletes_whole() {
        let (mut composer, log) = (Composer::holding("see "), "line\n".repeat(1_000));
        composer.paste(&log);
        assert_eq!(
            (composer.area.lines(), composer.text()),
            (&["see [Paste 1: 1000 lines]".to_owned()][..], &*format!("see {log}"))
        );
        assert_eq!(composer.height(40, 10), 1);
        composer.press(KeyCode::Left.into());
        composer.insert("<");
        assert_eq!(composer.text(), format!("see <{log}"));
        composer.press(KeyCode::Delete.into());
        assert_eq!(composer.text(), "see <");
    }

    #[test]
    fn the_box_grows_with_lines_and_with_wrapping() {
        let height = |text: &str| Composer::holding(text).height(10, 4);
        assert_eq!(["", "a\nb", "one two three four", &"x\n".repeat(1_000)].map(height), [1, 2, 2, 4]);
    }

    #[test]
    fn history_never_replaces_what_was_typed() {
        let history = || ["newest", "oldest"].into_iter();
        let mut composer = Composer::default();
        (0..3).for_each(|_| _ = composer.recall(KeyCode::Up, history()));
        assert_eq!(composer.text(), "oldest");
        composer.insert("!");
        assert!(!composer.recall(KeyCode::Down, history()));
    }
}
