//! The small windows that take every key while they are up.

use termina::event::{KeyCode, KeyEvent, Modifiers};

use super::composer::Composer;
pub use super::deed::{Deed, Purpose};
use super::dialog::Dialog;
use super::look::Look;
use super::{View, fuzzy};
use crate::config::{Command, Keymap, Role, Scope};
use crate::model::TabId;

pub const WIDEST: u16 = 84;

pub struct Overlay {
    pub title: String,
    pub body: Body,
    pub opened_by: Option<Command>,
    /// It lists what a transcript has, and awaits the older part of that.
    pub is_partial: bool,
}

pub enum Body {
    /// Typing narrows the list.
    List {
        entries: Vec<Entry>,
        filter: Composer,
        selected: usize,
    },
    Question {
        answer: Composer,
        purpose: Purpose,
    },
    Confirmation {
        text: String,
        deed: Deed,
    },
    Dialog(Dialog),
    Text {
        text: String,
    },
}

pub struct Entry {
    /// A tab's number and status glyph, as the strip has them.
    pub badge: Option<(usize, (&'static str, Role))>,
    pub label: String,
    pub note: String,
    /// A second row, which all of a list's entries have or none.
    pub excerpt: Option<String>,
    pub deed: Deed,
}

impl Entry {
    pub fn new(label: impl Into<String>, note: impl Into<String>, deed: Deed) -> Self {
        Self { badge: None, label: label.into(), note: note.into(), excerpt: None, deed }
    }

    /// The note only explains the label, so it gets the room that the label leaves.
    pub fn is_note_optional(&self) -> bool {
        matches!(self.deed, Deed::Setting(_))
    }
}

pub enum Verdict {
    Stay,
    Leave,
    Do(Box<Deed>),
}

impl Overlay {
    pub fn new(title: &str, body: Body) -> Self {
        Self { title: title.into(), body, opened_by: None, is_partial: false }
    }

    pub fn is_empty_list(&self) -> bool {
        matches!(&self.body, Body::List { entries, .. } if entries.is_empty())
    }

    /// Its entries are the workspace's answer to what is typed, so typing does not narrow them.
    pub fn is_search(&self) -> bool {
        self.opened_by == Some(Command::Search)
    }

    pub fn typed(&self) -> &str {
        match &self.body {
            Body::List { filter: typed, .. } | Body::Question { answer: typed, .. } => typed.text(),
            Body::Confirmation { .. } | Body::Dialog(_) | Body::Text { .. } => "",
        }
    }

    pub fn list(title: &str, entries: Vec<Entry>, selected: usize) -> Self {
        Self::new(title, Body::List { entries, filter: Composer::default(), selected })
    }

    pub fn question(title: &str, start: &str, purpose: Purpose) -> Self {
        Self::new(title, Body::Question { answer: Composer::holding(start), purpose })
    }

    pub fn problems(problems: &[String]) -> Self {
        let text = format!(
            "{}\n\nThe rest has loaded. A change applies as soon as you save it.",
            problems.join("\n")
        );
        Self::new("Some settings were skipped", Body::Text { text })
    }

    /// Every command with its keys. Choosing one runs it, so help and the palette are the same list.
    pub fn commands(title: &str, keymap: &Keymap, look: &Look) -> Self {
        let entry = |&(command, _, meaning): &(Command, &str, &str)| {
            let scopes = [Scope::Global, Scope::Prefixed, Scope::Transcript];
            let keys: Vec<_> = scopes
                .into_iter()
                .flat_map(|scope| keymap.keys(scope, command))
                .map(|keys| look.as_pressed(keys))
                .collect();
            Entry::new(meaning, keys.join(", "), Deed::Run(command))
        };
        Self::list(title, Command::TABLE.iter().map(entry).collect(), 0)
    }

    /// The entries that fit the filter, the best first.
    pub fn matches(&self) -> Vec<&Entry> {
        let Body::List { entries, filter, .. } = &self.body else { return Vec::new() };
        if self.is_search() {
            return entries.iter().collect();
        }
        let texts: Vec<_> = entries.iter().map(|entry| format!("{} {}", entry.label, entry.note)).collect();
        fuzzy::best(filter.text(), texts.iter().map(String::as_str), entries.len())
            .into_iter()
            .map(|at| &entries[at])
            .collect()
    }

    /// The tab that choosing now would show.
    pub fn previewed(&self, view: &View) -> Option<TabId> {
        let Body::List { selected, .. } = self.body else { return None };
        match self.matches().get(selected)?.deed {
            Deed::ShowTab(tab) => Some(tab),
            Deed::ShowProject(project) => view.arrangement.focus_in(project),
            _ => None,
        }
    }

    pub fn choose(&self, at: usize) -> Verdict {
        if let Body::Dialog(dialog) = &self.body {
            return dialog.choose(at);
        }
        self.matches().get(at).map_or(Verdict::Stay, |entry| Verdict::Do(entry.deed.clone().into()))
    }

    pub fn select_by(&mut self, step: isize) {
        let last = self.matches().len().saturating_sub(1);
        match &mut self.body {
            Body::List { selected, .. } => *selected = selected.saturating_add_signed(step).min(last),
            Body::Dialog(dialog) => dialog.scroll(step),
            _ => {}
        }
    }

    pub fn paste(&mut self, text: &str) {
        if let Body::List { filter: typed, .. } | Body::Question { answer: typed, .. } = &mut self.body {
            typed.insert(&text.replace(['\r', '\n'], " "));
        }
        self.select_by(isize::MIN);
    }

    pub fn press(&mut self, key: KeyEvent) -> Verdict {
        let ctrl = key.modifiers.contains(Modifiers::CONTROL);
        match (&mut self.body, key.code) {
            (_, KeyCode::Escape) | (Body::Text { .. }, KeyCode::Enter) => return Verdict::Leave,
            (_, KeyCode::Char('c' | 'g')) if ctrl => return Verdict::Leave,
            (Body::Dialog(dialog), _) => return dialog.press(key),
            (Body::Confirmation { deed, .. }, KeyCode::Char('y' | 'Y')) => {
                return Verdict::Do(deed.clone().into());
            }
            (Body::Confirmation { .. }, KeyCode::Char('n' | 'N')) => return Verdict::Leave,
            (Body::Confirmation { .. } | Body::Text { .. }, _) => {}
            (
                Body::Question {
                    answer,
                    purpose: Purpose::Answer { .. } | Purpose::Reply(_) | Purpose::Folder(_),
                },
                KeyCode::Enter,
            ) if answer.text().trim().is_empty() => {}
            (Body::Question { answer, purpose }, KeyCode::Enter) => {
                return Verdict::Do(purpose.deed(answer.text().trim()).into());
            }
            (Body::Question { answer, .. }, _) => answer.press(key),
            (&mut Body::List { selected, .. }, KeyCode::Enter) => return self.choose(selected),
            (Body::List { .. }, KeyCode::Up | KeyCode::BackTab) => self.select_by(-1),
            (Body::List { .. }, KeyCode::Down | KeyCode::Tab) => self.select_by(1),
            (Body::List { .. }, KeyCode::Char(c @ ('p' | 'n'))) if ctrl => {
                self.select_by(if c == 'p' { -1 } else { 1 })
            }
            (Body::List { .. }, KeyCode::PageUp) => self.select_by(-10),
            (Body::List { .. }, KeyCode::PageDown) => self.select_by(10),
            (Body::List { filter, selected, .. }, _) => {
                filter.press(key);
                *selected = 0;
            }
        }
        Verdict::Stay
    }
}
