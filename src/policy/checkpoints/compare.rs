//! Puts the difference between two states into lines, within a budget for a whole reply.

use std::time::{Duration, Instant};

use similar::{ChangeTag, TextDiff};

use super::Checkpoints;
use super::state::{Hash, State};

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

    pub fn hunks(&mut self, old: State, new: State) -> String {
        let hunks = self.compare(old, new).unwrap_or_else(Into::into);
        let Some(room) = self.room.checked_sub(hunks.len()) else { return TOO_MUCH.into() };
        self.room = room;
        hunks
    }

    fn compare(&self, old: State, new: State) -> Shown<String> {
        match (old, new) {
            (State::File { mode: from, content }, State::File { mode: to, content: same })
                if content == same =>
            {
                Ok(format!("The mode changed from {from:o} to {to:o}."))
            }
            (_, State::Link { target }) => {
                Ok(format!("It is now a link to {}.", String::from_utf8_lossy(&self.content(target)?)))
            }
            (State::Link { .. }, State::Absent | State::Folder { .. }) => Err("The link was deleted."),
            _ => match (self.text(old)?, self.text(new)?) {
                (from, to) if from != to => Ok(TextDiff::configure()
                    .timeout(FILE_TIME)
                    .diff_lines(&from, &to)
                    .unified_diff()
                    .to_string()),
                _ if new.is_file() => Err("An empty file was created."),
                _ => Err("An empty file was deleted."),
            },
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
