//! Carries out a plan. Each file is replaced atomically, and no link is followed on the way to it.

use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use rustix::fs::{self, AtFlags, Mode, OFlags};

use super::db::Db;
use super::plan::{Plan, Step};
use super::state::State;
use crate::model::random_hex;

const FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);
/// Passing through a folder takes no right to list it.
#[cfg(target_os = "linux")]
const PASSAGE: OFlags = FOLDER.union(OFlags::PATH);
#[cfg(not(target_os = "linux"))]
const PASSAGE: OFlags = FOLDER;

/// Does all that it can, and returns what failed.
pub fn apply(db: &Db<'_>, plan: &Plan) -> Vec<String> {
    let mut failures = Vec::new();
    let mut note = |path: &Path, result: Result<()>| {
        failures.extend(result.err().map(|error| format!("{}: {error:#}", path.display())));
    };
    // Folders stay writable until all that is in them is done.
    for (path, step) in plan.clear() {
        if let State::Folder { mode } = step.from {
            note(path, set_folder_mode(path, mode | 0o700));
        }
    }
    plan.clear().rev().for_each(|(path, step)| note(path, remove(path, step)));
    plan.clear().for_each(|(path, step)| note(path, create(db, path, step)));
    for (path, step) in plan.clear().rev() {
        if let State::Folder { mode } = step.to {
            note(path, set_folder_mode(path, mode));
        }
    }
    failures
}

/// Removes what a rename cannot replace.
fn remove(path: &Path, Step { from, to, .. }: &Step) -> Result<()> {
    let flags = match (from.is_folder(), to.is_folder()) {
        (true, false) => AtFlags::REMOVEDIR,
        (false, _) if from.is_file() && !to.is_file() => AtFlags::empty(),
        _ => return Ok(()),
    };
    let (parent, name) = locate(path)?;
    Ok(fs::unlinkat(parent, name, flags)?)
}

fn create(db: &Db<'_>, path: &Path, step: &Step) -> Result<()> {
    match step.to {
        State::Folder { .. } if !step.from.is_folder() => {
            let (parent, name) = locate(path)?;
            Ok(fs::mkdirat(parent, name, Mode::RWXU)?)
        }
        State::Link { target } => {
            replace(path, |parent, draft| Ok(fs::symlinkat(db.content(target)?, parent, draft)?))
        }
        State::File { mode, content } => replace(path, |parent, draft| {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let mut file = File::from(fs::openat(parent, draft, flags, Mode::RUSR | Mode::WUSR)?);
            file.write_all(&db.content(content)?)?;
            Ok(file.set_permissions(Permissions::from_mode(mode.into()))?)
        }),
        _ => Ok(()),
    }
}

fn replace(path: &Path, write: impl FnOnce(&OwnedFd, &str) -> Result<()>) -> Result<()> {
    let (parent, name) = locate(path)?;
    let draft = format!(".vcode-rewind-{}", random_hex::<6>());
    write(&parent, &draft).and_then(|()| Ok(fs::renameat(&parent, &draft, &parent, name)?)).inspect_err(
        |_| {
            // The first error is the one to report, and there may be no draft.
            let _ = fs::unlinkat(&parent, &draft, AtFlags::empty());
        },
    )
}

fn set_folder_mode(path: &Path, mode: u16) -> Result<()> {
    let (parent, name) = locate(path)?;
    let folder = File::from(fs::openat(parent, name, FOLDER, Mode::empty())?);
    Ok(folder.set_permissions(Permissions::from_mode(mode.into()))?)
}

/// The folder that a path is in, reached through real folders only, and its name there.
fn locate(path: &Path) -> Result<(OwnedFd, &OsStr)> {
    let (parent, name) = path.parent().zip(path.file_name()).context("it names no file")?;
    let root = fs::open("/", PASSAGE, Mode::empty())?;
    let descend = |folder, name| fs::openat(folder, name, PASSAGE, Mode::empty());
    Ok((parent.iter().skip(1).try_fold(root, descend)?, name))
}
