//! Reading and replacing the small text files that people edit.

use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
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
