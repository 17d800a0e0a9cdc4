//! Telling whether the code is still what a proof was made of.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::diff::Listing;
use super::is_code;

/// A larger file is known by its length and time.
const MOST_BYTES_READ: u64 = 8 << 20;

/// It goes by content rather than times, so that committing or merging the work changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Basis {
    root: PathBuf,
    fork: String,
    digest: String,
}

impl Basis {
    pub(super) fn of(root: &Path, listing: &Listing) -> Self {
        let mut digest = blake3::Hasher::new();
        for path in BTreeSet::from_iter(listing.paths().filter(|path| is_code(Path::new(path)))) {
            let content = content(&root.join(path)).unwrap_or_default();
            digest.update(format!("{path}\0{content}\0").as_bytes());
        }
        Self { root: root.into(), fork: listing.fork.clone(), digest: digest.finalize().to_string() }
    }

    /// A worktree that has been removed was merged, and outdates nothing.
    pub fn is_outdated(&self) -> bool {
        Listing::since(&self.root, &self.fork).is_ok_and(|now| Self::of(&self.root, &now) != *self)
    }
}

fn content(path: &Path) -> io::Result<String> {
    let about = path.symlink_metadata()?;
    Ok(match about.len() {
        _ if about.is_symlink() => path.read_link()?.display().to_string(),
        length @ ..=MOST_BYTES_READ if about.is_file() => {
            let mut bytes = blake3::Hasher::new();
            io::copy(&mut io::Read::take(File::open(path)?, length), &mut bytes)?;
            bytes.finalize().to_string()
        }
        length => format!("{length} {:?}", about.modified()?),
    })
}
