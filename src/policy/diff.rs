//! What an edit would do to the file on disk, at a bounded cost.

use std::fs;
use std::path::Path;
use std::time::Duration;

use similar::TextDiff;

use crate::model::{Detail, Replacement, text};

const MAX_BYTES: usize = 1 << 20;
/// After this long the diff is still right, but no longer the shortest.
const TIMEOUT: Duration = Duration::from_millis(200);

/// Reads only regular files: a FIFO would block, and a device may never end.
pub fn text_of(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok()?;
    (metadata.is_file() && metadata.len() <= MAX_BYTES as u64).then(|| fs::read_to_string(path).ok())?
}

pub fn of_write(old: Option<&str>, new: &str) -> Detail {
    match old {
        _ if new.len() > MAX_BYTES => too_large(new.len()),
        Some(old) if old == new => Detail::Plain("The content stays the same.".into()),
        Some(old) => Detail::Diff(hunks(old, new)),
        None => Detail::Plain(format!("The present content cannot be shown. It all becomes:\n\n{new}")),
    }
}

/// Replacements that do not fit the file are shown by themselves, as the agent may match more loosely.
pub fn of_update(old: Option<&str>, replacements: &[Replacement]) -> Detail {
    let size = replacements.iter().map(|each| each.old.len() + each.new.len()).sum();
    if size > MAX_BYTES {
        return too_large(size);
    }
    match old.and_then(|old| replacements.iter().try_fold(old.to_owned(), apply)) {
        Some(new) => of_write(old, &new),
        None => {
            let alone = |each: &Replacement| hunks(&format!("{}\n", each.old), &format!("{}\n", each.new));
            Detail::Diff(text::unnumbered(&String::from_iter(replacements.iter().map(alone))))
        }
    }
}

fn apply(text: String, Replacement { old, new, everywhere }: &Replacement) -> Option<String> {
    let count = if *everywhere { text.matches(old).count() } else { usize::from(text.contains(old)) };
    let fits = count > 0 && text.len().saturating_add(count.saturating_mul(new.len())) <= MAX_BYTES;
    fits.then(|| text.replacen(old, new, count))
}

fn hunks(old: &str, new: &str) -> String {
    TextDiff::configure().timeout(TIMEOUT).diff_lines(old, new).unified_diff().to_string()
}

fn too_large(bytes: usize) -> Detail {
    Detail::Plain(format!("The change is too large to show: {} KiB.", bytes / 1024))
}
