//! `create_file`, `update_file` and `delete_file`. None overwrites a change that came after the model's last look.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::Deserialize;

use super::{Call, explained};
use crate::agents::wire;
use crate::model::{Action, Replacement};
use crate::policy::resolve;
use crate::sys::files;

const LARGEST_EDITED: u64 = 32 << 20;

#[derive(Deserialize)]
pub struct Create {
    #[serde(alias = "file_path")]
    path: String,
    content: String,
}

#[derive(Deserialize)]
pub struct Update {
    #[serde(alias = "file_path")]
    path: String,
    #[serde(alias = "old_string")]
    old: String,
    #[serde(alias = "new_string")]
    new: String,
    #[serde(default, alias = "replace_all")]
    all: bool,
}

#[derive(Deserialize)]
pub struct Delete {
    #[serde(alias = "file_path")]
    path: String,
}

/// Tells one state of a file from another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stamp {
    Missing,
    Content(blake3::Hash),
    Large { size: u64, modified: i64 },
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        match fs::metadata(path) {
            Ok(file) if file.is_file() && file.len() <= LARGEST_EDITED => {
                fs::read(path).map_or(Self::Missing, |bytes| Self::Content(blake3::hash(&bytes)))
            }
            Ok(other) => Self::Large { size: other.len(), modified: other.mtime() },
            Err(_) => Self::Missing,
        }
    }
}

/// Each file as one conversation last saw or left it. What a subagent has seen, its parent has not.
#[derive(Default)]
pub struct KnownFiles(RefCell<HashMap<PathBuf, Stamp>>);

impl KnownFiles {
    pub fn note(&self, path: &Path, stamp: Stamp) {
        self.0.borrow_mut().insert(path.canonicalize().unwrap_or_else(|_| path.into()), stamp);
    }

    fn of(&self, path: &Path) -> Option<Stamp> {
        self.0.borrow().get(&path.canonicalize().ok()?).copied()
    }
}

impl Call<'_> {
    /// Returns the place that the gate has judged. A card may stay open for long, so that is looked at again after it.
    async fn clear_to_change(&self, path: &Path, action: Action) -> Result<PathBuf, String> {
        let real = resolve(path).ok_or_else(|| format!("Where {} leads cannot be told.", path.display()))?;
        let seen = self.known_files.of(&real).unwrap_or_else(|| Stamp::of(&real));
        let check = || {
            (Stamp::of(&real) == seen && resolve(path).as_ref() == Some(&real))
                .then_some(())
                .ok_or_else(|| format!("{} has changed since you read it. Read it again.", path.display()))
        };
        check()?;
        self.pass_gate(action).await?;
        check()?;
        Ok(real)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        if path.metadata().is_ok_and(|old| !old.is_file() || old.permissions().readonly()) {
            return Err(format!("{} is read-only, or not a plain file.", path.display()));
        }
        files::replace(path, bytes, 0o666).map_err(|error| explained(path, &error))?;
        self.known_files.note(path, Stamp::Content(blake3::hash(bytes)));
        Ok(())
    }

    pub(super) async fn create(&self, Create { path, content }: Create) -> Result<String, String> {
        let path = self.path(&path);
        if self.known_files.of(&path).is_none()
            && path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0)
        {
            return Err(format!("{} exists. Read it before you write over it.", path.display()));
        }
        let real = self
            .clear_to_change(&path, Action::WriteFile { path: path.clone(), content: content.clone() })
            .await?;
        self.write(&real, content.as_bytes()).map(|()| format!("Wrote {}.", path.display()))
    }

    pub(super) async fn update(&self, Update { path, old, new, all }: Update) -> Result<String, String> {
        let path = self.path(&path);
        let apply = || {
            let file = fs::metadata(&path).map_err(|error| explained(&path, &error))?;
            if !file.is_file() || file.len() > LARGEST_EDITED {
                return Err(format!("{} is not a plain file of at most 32 MB.", path.display()));
            }
            let before = fs::read(&path).map_err(|error| explained(&path, &error))?;
            replaced(&before, &old, &new, all).map(|after| (before, after))
        };
        // The user is spared a card for an edit that cannot be made. Of a file that it has not read, the model learns nothing early.
        if self.known_files.of(&path) == Some(Stamp::of(&path)) {
            apply()?;
        }
        let replacements = vec![Replacement { old: old.clone(), new: new.clone(), everywhere: all }];
        let real =
            self.clear_to_change(&path, Action::UpdateFile { path: path.clone(), replacements }).await?;
        let (before, after) = apply()?;
        self.write(&real, &after)?;
        self.show_edited(&path, &before, &after);
        Ok(format!("Updated {}.", path.display()))
    }

    /// Gives the row the file's own lines and their numbers, unless the file is too long for that.
    fn show_edited(&self, path: &Path, before: &[u8], after: &[u8]) {
        let row =
            wire::diff(&String::from_utf8_lossy(before), &String::from_utf8_lossy(after)).and_then(|diff| {
                let diff = self.agent.secrets.hidden_in(&diff);
                wire::row(
                    &Action::Patch { paths: vec![path.into()], deleted: Vec::new(), diff },
                    &self.agent.folder,
                )
            });
        row.into_iter().for_each(|row| self.show(row));
    }

    pub(super) async fn delete(&self, Delete { path }: Delete) -> Result<String, String> {
        let path = self.path(&path);
        // The gate and the checkpoint would be about the file that it leads to.
        if path.is_symlink() {
            return Err(format!("{} is a link. The command `rm` removes one.", path.display()));
        }
        let action = Action::Patch {
            paths: vec![path.clone()],
            deleted: vec![path.clone()],
            diff: "The file is deleted.".into(),
        };
        self.clear_to_change(&path, action).await?;
        self.show(wire::named_row(
            "Delete",
            &path.strip_prefix(&self.agent.folder).unwrap_or(&path).to_string_lossy(),
        ));
        fs::remove_file(&path)
            .map(|()| format!("Deleted {}.", path.display()))
            .map_err(|error| explained(&path, &error))
    }
}

/// Works on bytes, so that all else stays as it is in any encoding. New lines end as the file's do.
fn replaced(bytes: &[u8], old: &str, new: &str, all: bool) -> Result<Vec<u8>, String> {
    if old.is_empty() {
        return Err("`old` is empty. Give the text to replace, or use create_file.".into());
    }
    let with_crlf = |text: &str| text.replace("\r\n", "\n").replace('\n', "\r\n");
    let is_mostly_crlf =
        memmem::find_iter(bytes, b"\r\n").count() * 2 > memchr::memchr_iter(b'\n', bytes).count();
    let mut spellings = [(old.to_owned(), new.to_owned()), (with_crlf(old), with_crlf(new))];
    spellings.rotate_left(usize::from(is_mostly_crlf));
    let found = spellings
        .iter()
        .map(|(old, new)| (old, new, Vec::from_iter(memmem::find_iter(bytes, old))))
        .find(|(.., places)| !places.is_empty());
    let (old, new, places) = found
        .ok_or("`old` is not in the file. It must match exactly, white space too. Read the file again.")?;
    // A second place may overlap the first.
    if !all && memmem::find(&bytes[places[0] + 1..], old.as_bytes()).is_some() {
        return Err(format!(
            "`old` is in the file {} times. Give more of what is around it, or set `all`.",
            places.len().max(2)
        ));
    }
    let (mut result, mut done) = (Vec::with_capacity(bytes.len()), 0);
    for place in places {
        result.extend_from_slice(&bytes[done..place]);
        result.extend_from_slice(new.as_bytes());
        done = place + old.len();
    }
    result.extend_from_slice(&bytes[done..]);
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_keeps_line_ends_and_all_other_bytes() {
        assert_eq!(replaced(b"\xe9\r\na\r\nb\r\nc", "a\nb", "x\ny", false).unwrap(), b"\xe9\r\nx\r\ny\r\nc");
        assert_eq!(replaced(b"a\r\nb\r\n", "a", "x\ny", false).unwrap(), b"x\r\ny\r\nb\r\n");
        assert_eq!(replaced(b"a\nb\nc\r\nd\n", "c\nd", "x\ny", false).unwrap(), b"a\nb\nx\r\ny\n");
    }

    #[test]
    fn it_is_made_only_where_it_is_plain_which_is_meant() {
        assert!(replaced(b"a a", "a", "b", false).unwrap_err().contains("2 times"));
        assert!(replaced(b"}\n}\n}\n", "}\n}", "b", false).unwrap_err().contains("2 times"));
        assert!(replaced(b"a a", "c", "b", true).unwrap_err().contains("not in the file"));
        assert_eq!(replaced(b"a a", "a", "aa", true).unwrap(), b"aa aa");
    }
}
