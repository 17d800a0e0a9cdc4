//! Reading what `git diff` says of the files that it knows.

use std::collections::HashMap;

use super::TOO_LARGE;
use crate::model::{Fate, ProvenFile};

/// The options whose output `files` reads. Past 400 × 400 pairs, git finds only the renames that are cheap to find.
pub const FORM: [&str; 6] = ["--raw", "--numstat", "--patch", "-z", "--find-renames", "-l400"];

pub fn files(output: &str) -> Vec<ProvenFile> {
    let (lists, patch) = output.split_once("\0\0").unwrap_or((output, ""));
    let (mut fields, mut patches) = (lists.split('\0').peekable(), patches(patch).into_iter());
    let mut described = HashMap::new();
    while let Some(file) =
        fields.next_if(|field| field.starts_with(':')).and_then(|raw| describe(raw, &mut fields))
    {
        described.insert(file.path.clone(), file);
    }
    let counted = || {
        let [added, removed, path] = fields.next()?.splitn(3, '\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        // A rename's two names follow as fields of their own.
        let path = if path.is_empty() { fields.nth(1)? } else { path };
        Some(ProvenFile {
            path: path.into(),
            added: added.parse().unwrap_or(0),
            removed: removed.parse().unwrap_or(0),
            is_binary: added == "-",
            hunks: patches.next().unwrap_or_else(|| TOO_LARGE.into()),
            ..described.remove(path).unwrap_or_default()
        })
    };
    std::iter::from_fn(counted).collect()
}

/// `raw` is `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, and its names come next.
fn describe<'a>(raw: &str, names: &mut impl Iterator<Item = &'a str>) -> Option<ProvenFile> {
    let [old_mode, new_mode, _, _, status] = raw[1..].split(' ').collect::<Vec<_>>()[..] else { return None };
    let fate = match status.chars().next()? {
        'A' => Fate::New,
        'D' => Fate::Deleted,
        'R' => Fate::Renamed { from: names.next()?.into() },
        _ => Fate::Edited,
    };
    let has_new_mode = old_mode != new_mode && !matches!(fate, Fate::New | Fate::Deleted);
    Some(ProvenFile { path: names.next()?.into(), fate, has_new_mode, ..ProvenFile::default() })
}

/// Each file's hunks, or else the headers that say what has changed.
fn patches(patch: &str) -> Vec<String> {
    let mut found: Vec<(&str, String)> = Vec::new();
    for part in patch.trim_start_matches("diff --git ").split("\ndiff --git ") {
        let (name, rest) = part.split_once('\n').unwrap_or((part, ""));
        let headers =
            || rest.lines().filter(|line| !line.starts_with("index ")).collect::<Vec<_>>().join(", ");
        let hunks = rest
            .find("\n@@")
            .map_or_else(headers, |at| format!("{}\n", rest[at + 1..].trim_end_matches('\n')));
        // A file that becomes a link comes twice.
        match found.last_mut().filter(|(earlier, _)| *earlier == name) {
            Some((_, earlier)) => earlier.push_str(&hunks),
            None => found.push((name, hunks)),
        }
    }
    found.into_iter().map(|(_, hunks)| hunks).collect()
}
