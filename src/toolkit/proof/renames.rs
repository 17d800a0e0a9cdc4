//! Letting git pair a deleted file with a new one that has not been added.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::sys::run;
use crate::toolkit::git::{self, LIMITS, git};

/// Of the new files that are compared, for one and for all. The others are shown as new.
const FILE_BYTES: u64 = 1 << 20;
const ALL_BYTES: u64 = 8 << 20;

/// A copy of the index that knows of the new files. The repository itself is not written to.
pub struct ScratchIndex {
    folder: PathBuf,
}

impl ScratchIndex {
    pub fn with<'a>(root: &Path, new: impl Iterator<Item = &'a String>) -> Option<Self> {
        let names = small_files(root, new);
        (!names.is_empty()).then_some(())?;
        let real = root.join(git(root, &["rev-parse", "--git-path", "index"]).ok()?.trim_end_matches('\n'));
        let folder = std::env::temp_dir().join(format!("vcode-index-{:016x}", fastrand::u64(..)));
        DirBuilder::new().mode(0o700).create(&folder).ok()?;
        let scratch = Self { folder };
        // By the index's own time, git knows which files to read though they look unchanged.
        let written = real.metadata().ok()?.modified().ok()?;
        fs::copy(real, scratch.file())
            .and_then(|_| File::open(scratch.file())?.set_modified(written))
            .ok()?;
        let quietly =
            ["-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false", "--literal-pathspecs"];
        let add = ["add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"];
        let mut add = git::command(root, &[&quietly[..], &add].concat());
        scratch.lend_to(&mut add);
        add.env("GIT_OBJECT_DIRECTORY", &scratch.folder);
        run::run(add, names.as_bytes(), &LIMITS).ok()?.succeeded().then_some(scratch)
    }

    pub fn lend_to(&self, git: &mut Command) {
        git.env("GIT_INDEX_FILE", self.file());
    }

    fn file(&self) -> PathBuf {
        self.folder.join("index")
    }
}

impl Drop for ScratchIndex {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}

/// Their names, each ended by a NUL.
fn small_files<'a>(root: &Path, paths: impl Iterator<Item = &'a String>) -> String {
    let (mut names, mut room) = (String::new(), ALL_BYTES);
    for path in paths {
        let about = root.join(path).symlink_metadata().ok();
        if let Some(about) = about.filter(|about| about.is_file() && about.len() <= room.min(FILE_BYTES)) {
            room -= about.len();
            names.extend([path, "\0"]);
        }
    }
    names
}
