//! Expands globs against the disk, since a match may be a link that leads away or look like an option.

use std::fs;
use std::path::Path;

use super::Argument;
use super::word::{WILDCARD, Word};
use crate::policy::paths::{Access, Touch};

/// How many names one glob may be tried against.
const MAX_NAMES: usize = 5000;

/// Adds the folders that the shell would list to `touches`.
pub fn expand(word: &Word, folder: &Path, touches: &mut Vec<Touch>) -> Argument {
    let (text, shape) = match word {
        Word::Text(text) => return Argument::Text(text.clone()),
        Word::Pattern { text, shape } => (text.clone(), shape),
        Word::Unknown => return Argument::Unknown,
    };
    let Some(mut paths) = matches(shape, folder, touches) else { return Argument::Unknown };
    if paths.is_empty() {
        return Argument::Text(text);
    }
    // The shape is looser than the glob, which may yet match nothing and be passed as it is.
    paths.push(text);
    if paths.iter().any(|path| path.starts_with('-')) { Argument::Unknown } else { Argument::Paths(paths) }
}

fn matches(shape: &str, folder: &Path, touches: &mut Vec<Touch>) -> Option<Vec<String>> {
    let mut paths = vec![String::new()];
    let mut names_left = MAX_NAMES;
    for (depth, part) in shape.split('/').enumerate() {
        if depth > 0 {
            paths.iter_mut().for_each(|path| path.push('/'));
        }
        if !part.contains(WILDCARD) {
            paths.iter_mut().for_each(|path| path.push_str(part));
            continue;
        }
        for parent in std::mem::take(&mut paths) {
            touches.push((Access::Read, parent.as_str().into()));
            let entries = fs::read_dir(folder.join(&parent)).into_iter().flatten().flatten();
            // Before bash 5.2, `.*` matches `..` too.
            for name in entries.map(|entry| entry.file_name()).chain(["..".into()]) {
                names_left = names_left.checked_sub(1)?;
                let name = name.to_str()?;
                if fits(name, part) {
                    paths.push(format!("{parent}{name}"));
                }
            }
        }
    }
    Some(paths)
}

fn fits(name: &str, shape: &str) -> bool {
    let hidden = name.starts_with('.') && !shape.starts_with('.');
    let mut pieces = shape.split(WILDCARD);
    let (first, last) = (pieces.next().unwrap_or_default(), pieces.next_back().unwrap_or_default());
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    !hidden
        && middle
            .and_then(|text| pieces.try_fold(text, |rest, piece| Some(rest.split_once(piece)?.1)))
            .is_some()
}
