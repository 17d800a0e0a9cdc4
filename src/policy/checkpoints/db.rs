//! The store's SQLite file, and the contents of files in it.

use std::ffi::OsStr;
use std::fs::DirBuilder;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, Params, Row};
use rusqlite_migration::{M, Migrations};

use super::state::Hash;

/// Only ever added to.
const MIGRATIONS: &[M<'_>] =
    &[M::up(include_str!("schema.sql")), M::up("ALTER TABLE history ADD COLUMN noticed_ms INTEGER")];

pub fn open(folder: &Path) -> Result<Connection> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut connection = Connection::open(folder.join("checkpoints.db"))?;
    connection.execute_batch(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = NORMAL; PRAGMA auto_vacuum = INCREMENTAL;
         PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608;",
    )?;
    connection.set_prepared_statement_cache_capacity(48);
    Migrations::from_slice(MIGRATIONS).to_latest(&mut connection)?;
    Ok(connection)
}

/// The store during one transaction.
pub struct Db<'a> {
    pub connection: &'a Connection,
    /// The size of the largest file that is kept.
    pub file_bytes: u64,
}

impl Db<'_> {
    pub fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    pub fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    pub fn all<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<C> {
        Ok(self.connection.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    pub fn any(&self, sql: &str, params: impl Params) -> Result<bool> {
        Ok(self.connection.prepare_cached(sql)?.exists(params)?)
    }

    /// The one number that a query yields, or 0.
    pub fn number(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self.one(sql, params, |row| row.get::<_, Option<i64>>(0))?.flatten().unwrap_or(0))
    }

    pub fn keep(&self, content: &[u8]) -> Result<Hash> {
        let hash = *blake3::hash(content).as_bytes();
        if !self.any("SELECT 1 FROM blobs WHERE hash = ?", [hash])? {
            self.run(
                "INSERT INTO blobs VALUES (?, ?)",
                (hash, lz4_flex::block::compress_prepend_size(content)),
            )?;
        }
        Ok(hash)
    }

    pub fn content(&self, hash: Hash) -> Result<Vec<u8>> {
        self.one("SELECT packed FROM blobs WHERE hash = ?", [hash], |row| row.get::<_, Vec<u8>>(0))?
            .and_then(|packed| lz4_flex::block::decompress_size_prepended(&packed).ok())
            .filter(|content| blake3::hash(content) == hash)
            .context("its copy in the checkpoint store is damaged")
    }
}

pub fn bytes(path: &(impl AsRef<OsStr> + ?Sized)) -> &[u8] {
    path.as_ref().as_bytes()
}

pub fn path_at(row: &Row<'_>, column: usize) -> rusqlite::Result<PathBuf> {
    Ok(OsStr::from_bytes(row.get_ref(column)?.as_blob()?).into())
}

/// Parameters for `folder = ?1 OR folder > ?2 AND folder < ?3`, which selects a whole tree.
pub fn tree(folder: &Path) -> [Vec<u8>; 3] {
    [&b""[..], b"/", b"0"].map(|end| [bytes(folder), end].concat())
}
