//! An executable that can still be run after its file has been replaced or removed.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

pub struct Binary {
    path: PathBuf,
    file: File,
}

impl Binary {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        Ok(Self { file: File::open(&path)?, path })
    }

    /// The one that this process was started from.
    pub fn current() -> io::Result<Self> {
        Self::open(super::process::own_program()?)
    }

    pub fn is_replaced(&self) -> bool {
        self.path.exists() && !self.is_at(&self.path)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file at `path` is this very one.
    pub fn is_at(&self, path: &Path) -> bool {
        let identity = |facts: io::Result<fs::Metadata>| facts.ok().map(|facts| (facts.dev(), facts.ino()));
        identity(fs::metadata(path)) == identity(self.file.metadata())
    }

    /// Makes sure that its path leads to it, by copying it to `spare` if it has lost its place.
    pub fn rescue(&mut self, spare: &Path) -> io::Result<()> {
        if self.is_at(&self.path) {
            return Ok(());
        }
        let fresh = spare.with_extension("new");
        let mut copy = OpenOptions::new().write(true).create(true).truncate(true).mode(0o700).open(&fresh)?;
        self.file.rewind()?;
        io::copy(&mut self.file, &mut copy).inspect_err(|_| _ = fs::remove_file(&fresh))?;
        fs::rename(fresh, spare)?;
        *self = Self::open(spare.into())?;
        Ok(())
    }
}
