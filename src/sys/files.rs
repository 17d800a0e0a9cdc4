//! Reading and replacing small files, such as those that people edit.

use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::Path;
use std::{fs, process};

const LARGEST: u64 = 1 << 20;

/// `None` if there is no such file. Only a regular file is read: a FIFO would block, and a device may never end.
pub fn read_text(path: &Path) -> io::Result<Option<String>> {
    let metadata = match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        metadata => metadata?,
    };
    if !metadata.is_file() || metadata.len() > LARGEST {
        return Err(io::Error::other("it is not a plain file of at most 1 MB"));
    }
    Ok(Some(encoding_rs::UTF_8.decode(&fs::read(path)?).0.into_owned()))
}

/// `None` in place of the error for a file that is not there.
pub fn unless_gone<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Makes a folder if need be, and closes it to other users.
pub fn private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    fs::set_permissions(path, fs::Permissions::from_mode(0o700))
}

/// Replaces a file in one step, and keeps its mode. A link, as into someone's dotfiles, stays a link.
pub fn replace(path: &Path, content: impl AsRef<[u8]>, mode_if_new: u32) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    let fresh = path.with_added_extension(format!("{}-{}", process::id(), fastrand::u32(..)));
    let mut file = fs::File::options().write(true).create_new(true).mode(mode_if_new).open(&fresh)?;
    fs::metadata(&path)
        .map_or(Ok(()), |old| file.set_permissions(old.permissions()))
        .and_then(|()| file.write_all(content.as_ref()))
        .and_then(|()| fs::rename(&fresh, &path))
        .inspect_err(|_| _ = fs::remove_file(&fresh))
}

pub fn relink(link: &Path, target: &Path) -> io::Result<()> {
    let is_there = fs::read_link(link).is_ok_and(|present| present == target);
    if is_there { Ok(()) } else { swap_in(link, |fresh| symlink(target, fresh)) }
}

/// Puts what `make` makes in the place of a file or link, in one step, since running programs may be using it.
pub fn swap_in(path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let fresh = path.with_extension("new");
    _ = fs::remove_file(&fresh);
    make(&fresh).and_then(|()| fs::rename(&fresh, path)).inspect_err(|_| _ = fs::remove_file(&fresh))
}
