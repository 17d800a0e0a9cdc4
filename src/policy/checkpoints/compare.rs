//! Puts the difference between two states into lines, within a budget for a whole reply.

use std::time::{Duration, Instant};

use similar::{ChangeTag, TextDiff};

use super::Checkpoints;
use super::state::{Hash, State};
use crate::model::text;

const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_REPLY_BYTES: usize = 2 << 20;
const REPLY_TIME: Duration = Duration::from_secs(2);
/// After this long a diff is still right, but no longer the shortest.
const FILE_TIME: Duration = Duration::from_millis(200);
const TOO_MUCH: &str = "It changed, but there are too many changes to show them all.";

/// The error is the sentence that stands for what cannot be shown.
type Shown<T> = Result<T, &'static str>;

pub struct Comparer<'a> {
    store: &'a Checkpoints,
    deadline: Instant,
    room: usize,
}

impl<'a> Comparer<'a> {
    pub fn new(store: &'a Checkpoints) -> Self {
        Self { store, deadline: Instant::now() + REPLY_TIME, room: MAX_REPLY_BYTES }
    }

    /// The lines added and removed, which are none for what is not text.
    pub fn count(&self, old: State, new: State) -> (usize, usize) {
        let (Ok(old), Ok(new)) = (self.text(old), self.text(new)) else { return (0, 0) };
        let diff = TextDiff::configure().timeout(FILE_TIME).diff_lines(&old, &new);
        let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
        (count(ChangeTag::Insert), count(ChangeTag::Delete))
    }

    /// What differs besides lines, in a few words.
    pub fn detail(&self, old: State, new: State) -> Option<String> {
        let shown = |target| Some(text::one_line(&String::from_utf8_lossy(&self.content(target).ok()?), 200));
        match (old, new) {
            (State::File { mode: from, .. }, State::File { mode: to, .. })
            | (State::Folder { mode: from }, State::Folder { mode: to }) => {
                (from != to).then(|| format!("mode {from:o} → {to:o}"))
            }
            (State::Link { target: from }, State::Link { target: to }) => {
                Some(format!("link to {} → {}", shown(from)?, shown(to)?))
            }
            (_, State::Link { target }) => Some(format!("becomes a link to {}", shown(target)?)),
            (State::Link { target }, _) => Some(format!("no longer a link to {}", shown(target)?)),
            _ => None,
        }
    }

    pub fn hunks(&mut self, old: State, new: State) -> String {
        let lines = self.compare(old, new).unwrap_or_else(Into::into);
        let hunks = match self.detail(old, new) {
            Some(detail) if lines.is_empty() => format!("({detail})"),
            Some(detail) => format!("({detail})\n{lines}"),
            None if lines.is_empty() => TOO_MUCH.into(),
            None => lines,
        };
        let Some(room) = self.room.checked_sub(hunks.len()) else { return TOO_MUCH.into() };
        self.room = room;
        hunks
    }

    /// Empty if there is nothing but a [`Self::detail`] to tell.
    fn compare(&self, old: State, new: State) -> Shown<String> {
        if matches!((old, new), (State::File { content, .. }, State::File { content: same, .. }) if content == same)
        {
            return Ok(String::new());
        }
        match (self.text(old)?, self.text(new)?) {
            (from, to) if from != to => {
                Ok(TextDiff::configure().timeout(FILE_TIME).diff_lines(&from, &to).unified_diff().to_string())
            }
            _ if [old, new].iter().any(|state| matches!(state, State::Link { .. })) => Ok(String::new()),
            _ if new.is_file() => Err("An empty file was created."),
            _ => Err("An empty file was deleted."),
        }
    }

    fn text(&self, state: State) -> Shown<String> {
        let content = match state {
            State::File { content, .. } => self.content(content)?,
            State::NotKept(_) => return Err("It changed, but is too large or unreadable, and was not kept."),
            _ => Vec::new(),
        };
        if content.len() > MAX_FILE_BYTES {
            return Err("The file is too large to compare.");
        }
        String::from_utf8(content).ok().filter(|text| !text.contains('\0')).ok_or("A binary file changed.")
    }

    fn content(&self, hash: Hash) -> Shown<Vec<u8>> {
        if Instant::now() > self.deadline {
            return Err(TOO_MUCH);
        }
        self.store
            .with(|db| db.content(hash))
            .or(Err("It changed, but its copy in the store cannot be read."))
    }
}
