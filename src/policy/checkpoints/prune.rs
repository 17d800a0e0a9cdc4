//! Keeps the store within its size, by dropping the oldest checkpoints and all that only they need.

use std::path::PathBuf;

use anyhow::Result;

use super::db::{Db, path_at};

/// A folder's scan ends a moment before the checkpoint that rests on it is dated.
const SCAN_SLACK_SECONDS: i64 = 60;

impl Db<'_> {
    pub fn size(&self) -> Result<u64> {
        let pages = self.number("PRAGMA page_count", [])? - self.number("PRAGMA freelist_count", [])?;
        Ok((pages * self.number("PRAGMA page_size", [])?).try_into()?)
    }

    /// Drops checkpoints, a quarter at a time, until `target` is met or only the newest is left.
    pub fn prune(&self, target: u64) -> Result<()> {
        let oldest = "DELETE FROM points WHERE rowid IN
                      (SELECT rowid FROM points ORDER BY rowid LIMIT (SELECT (count(*) + 2) / 4 FROM points))";
        self.sweep()?;
        while self.size()? > target && self.run(oldest, [])? > 0 {
            self.sweep()?;
        }
        // Each row that is asked for gives one page back to the file system.
        self.all("PRAGMA incremental_vacuum", [], |_| Ok(()))
    }

    /// Drops what no checkpoint or open window needs.
    fn sweep(&self) -> Result<()> {
        let now = self.moment()?;
        let earliest = |column: &str, now: i64| {
            let sql = format!(
                "SELECT min(x) FROM (SELECT ? x UNION SELECT {column} FROM points UNION SELECT {column} FROM windows)"
            );
            self.number(&sql, [now])
        };
        let seq = earliest("seq", now.seq)?;
        self.run("DELETE FROM history WHERE seq <= ?", [seq])?;
        self.run("DELETE FROM claims WHERE seq <= ?", [seq])?;
        self.run(
            "DELETE FROM tracked WHERE tab NOT IN (SELECT tab FROM points UNION SELECT tab FROM windows)",
            [],
        )?;
        self.run("DELETE FROM roots WHERE scanned < ?", [earliest("at", now.at)? - SCAN_SLACK_SECONDS])?;

        let paths = |sql| self.all::<_, Vec<PathBuf>>(sql, [], |row| path_at(row, 0));
        let roots = paths("SELECT path FROM roots")?;
        for folder in paths("SELECT folder FROM listings UNION SELECT folder FROM entries")? {
            if !roots.iter().any(|root| folder.starts_with(root)) {
                self.unlist(&folder)?;
            }
        }
        let unused = "DELETE FROM blobs WHERE hash NOT IN (SELECT substr(state, 4) FROM entries
                      UNION ALL SELECT substr(old, 4) FROM history UNION ALL SELECT substr(new, 4) FROM history)";
        self.run(unused, []).map(drop)
    }
}
