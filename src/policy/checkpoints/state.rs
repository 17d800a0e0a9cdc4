//! What a path holds, and the stamp that tells cheaply whether it may have changed.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hasher};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

pub type Hash = [u8; blake3::OUT_LEN];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    Absent,
    /// Something is there, but nobody has looked at it.
    Ignored,
    Folder {
        mode: u16,
    },
    File {
        mode: u16,
        content: Hash,
    },
    Link {
        target: Hash,
    },
    /// Too large, unreadable, or a special file.
    NotKept(Stamp),
}

impl State {
    pub fn is_folder(self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    /// Whether a user would count it among files.
    pub fn is_file(self) -> bool {
        matches!(self, Self::File { .. } | Self::Link { .. } | Self::NotKept(_))
    }
}

impl ToSql for State {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let (tag, mode, rest): (u8, u16, &[u8]) = match self {
            Self::Absent => (b'-', 0, &[]),
            Self::Ignored => (b'i', 0, &[]),
            Self::Folder { mode } => (b'd', *mode, &[]),
            Self::File { mode, content } => (b'f', *mode, content),
            Self::Link { target } => (b'l', 0, target),
            Self::NotKept(stamp) => (b'n', 0, &stamp.to_le_bytes()),
        };
        Ok([&[tag][..], &mode.to_le_bytes(), rest].concat().into())
    }
}

impl FromSql for State {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let (&[tag, low, high], rest) =
            value.as_blob()?.split_first_chunk().ok_or(FromSqlError::InvalidType)?;
        let mode = u16::from_le_bytes([low, high]);
        let state = match tag {
            b'-' => Some(Self::Absent),
            b'i' => Some(Self::Ignored),
            b'd' => Some(Self::Folder { mode }),
            b'f' => rest.try_into().ok().map(|content| Self::File { mode, content }),
            b'l' => rest.try_into().ok().map(|target| Self::Link { target }),
            b'n' => rest.try_into().ok().map(|stamp| Self::NotKept(Stamp::from_le_bytes(stamp))),
            _ => None,
        };
        state.ok_or(FromSqlError::InvalidType)
    }
}

/// A digest of metadata. Should a later Rust hash differently, files are merely read once more.
pub type Stamp = i64;

pub fn digest(value: impl std::hash::Hash) -> Stamp {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish().cast_signed()
}

pub fn stamp(metadata: &Metadata) -> Stamp {
    if !metadata.is_file() && !metadata.is_symlink() {
        return digest(metadata.mode());
    }
    let times = [metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec()];
    digest((metadata.mode(), metadata.ino(), metadata.len(), times))
}

/// Whether it changed so lately that another write could fall in the same tick of the file system's clock.
pub fn is_racy(metadata: &Metadata) -> bool {
    let changed = Duration::new(metadata.ctime().max(0).cast_unsigned(), metadata.ctime_nsec() as u32);
    let tick = Duration::from_millis(if metadata.ctime_nsec() == 0 { 2100 } else { 50 });
    !metadata.is_dir() && now().abs_diff(changed) < tick
}

pub fn permissions(metadata: &Metadata) -> u16 {
    (metadata.mode() & 0o7777) as u16
}

pub fn now() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}
