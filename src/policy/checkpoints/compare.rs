//! Puts the difference between two states into lines, within a budget for a whole reply.

use std::time::{Duration, Instant};

use anyhow::Result;
use similar::{ChangeTag, TextDiff};

use super::db::Db;
use super::state::State;

const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_REPLY_BYTES: usize = 2 << 20;
const REPLY_TIME: Duration = Duration::from_secs(2);
/// After this long a diff is still right, but no longer the shortest.
const FILE_TIME: Duration = Duration::from_millis(200);

pub struct Comparer<'a> {
    db: &'a Db<'a>,
    deadline: Instant,
    room: usize,
}

/// Both texts, or the sentence that stands for them.
type Texts = Result<[String; 2], &'static str>;

impl<'a> Comparer<'a> {
    pub fn new(db: &'a Db<'a>) -> Self {
        Self { db, deadline: Instant::now() + REPLY_TIME, room: MAX_REPLY_BYTES }
    }

    /// The lines added and removed, which are none for what is not text.
    pub fn count(&self, old: State, new: State) -> Result<(usize, usize)> {
        let Ok([old, new]) = self.texts(old, new)? else { return Ok((0, 0)) };
        let diff = TextDiff::configure().timeout(FILE_TIME).diff_lines(&old, &new);
        let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
        Ok((count(ChangeTag::Insert), count(ChangeTag::Delete)))
    }

    pub fn hunks(&mut self, old: State, new: State) -> Result<String> {
        let hunks = match (old, new) {
            (State::File { mode: from, content }, State::File { mode: to, content: same })
                if content == same =>
            {
                format!("The mode changed from {from:o} to {to:o}.")
            }
            (_, State::Link { target }) => {
                format!("It is now a link to {}.", String::from_utf8_lossy(&self.db.content(target)?))
            }
            (State::Link { .. }, State::Absent | State::Folder { .. }) => "The link was deleted.".into(),
            _ => match self.texts(old, new)? {
                Err(sentence) => sentence.into(),
                Ok([from, to]) if from != to => {
                    TextDiff::configure().timeout(FILE_TIME).diff_lines(&from, &to).unified_diff().to_string()
                }
                Ok(_) if new.is_file() => "An empty file was created.".into(),
                Ok(_) => "An empty file was deleted.".into(),
            },
        };
        let Some(room) = self.room.checked_sub(hunks.len()) else { return Ok(TOO_MUCH.into()) };
        self.room = room;
        Ok(hunks)
    }

    fn texts(&self, old: State, new: State) -> Result<Texts> {
        if Instant::now() > self.deadline {
            return Ok(Err(TOO_MUCH));
        }
        let (old, new) = (self.text(old)?, self.text(new)?);
        Ok(old.and_then(|old| Ok([old, new?])))
    }

    fn text(&self, state: State) -> Result<Result<String, &'static str>> {
        let content = match state {
            State::File { content, .. } => self.db.content(content)?,
            State::NotKept(_) => {
                return Ok(Err("It changed, but is too large or unreadable, and was not kept."));
            }
            _ => Vec::new(),
        };
        if content.len() > MAX_FILE_BYTES {
            return Ok(Err("The file is too large to compare."));
        }
        Ok(String::from_utf8(content)
            .ok()
            .filter(|text| !text.contains('\0'))
            .ok_or("A binary file changed."))
    }
}

const TOO_MUCH: &str = "It changed, but there are too many changes to show them all.";
