//! Everything that lasts, in one SQLite file. It knows rows and JSON, never what they mean.

mod records;
mod search;
mod writer;

use std::cell::RefCell;
use std::path::Path;

use anyhow::{anyhow, bail};
use rusqlite::{Connection, ErrorCode, params};
use serde::de::DeserializeOwned;

pub use self::search::Passage;
pub use self::writer::{Job, Writer};
use crate::model::{Depth, Event, Notice, Project, ProjectId, TabId, Transcript};

/// Only ever added to: a released database must open in every later version.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1-first.sql"),
    include_str!("migrations/2-feed-search-receipts.sql"),
    include_str!("migrations/3-set-aside.sql"),
];

const TAB_REMOVAL: [&str; 6] = [
    "DELETE FROM search WHERE rowid IN (SELECT number FROM passages WHERE tab = ?)",
    "DELETE FROM passages WHERE tab = ?",
    "DELETE FROM events WHERE tab = ?",
    "DELETE FROM feed WHERE record ->> 'address' = ?",
    "DELETE FROM receipts WHERE instr(reply, ?)",
    "DELETE FROM tabs WHERE id = ?",
];

pub const FEED_LINES: usize = 500;
pub const RECEIPTS: usize = 2_000;

pub struct Store {
    db: Connection,
    /// The format that the file has, until a commit has made the newest one last.
    outdated: Option<usize>,
    /// Of the last commit.
    durability: Option<Durability>,
    newly_set_aside: RefCell<Vec<String>>,
}

#[derive(Debug)]
pub enum Change {
    Project(Project),
    ProjectRemoved(ProjectId),
    Notice(Notice),
    Passage(Passage),
    /// A call's key, and its reply as JSON.
    Receipt(String, String),
    /// A tab's record, as JSON.
    Tab(TabId, String),
    /// With its events, passages, lines of the feed and the replies that name it.
    TabRemoved(TabId),
    Events(TabId, Vec<Event>),
    /// A named value, as JSON.
    Fact(&'static str, String),
}

/// What a commit has to survive. Every commit survives a crash of the server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Durability {
    #[default]
    Crash,
    PowerLoss,
}

/// Says an error of SQLite's once, with the way out if the file is damaged.
pub fn explain(error: anyhow::Error) -> anyhow::Error {
    let Some(cause) = error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()) else {
        return error;
    };
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            anyhow!(
                "{cause}; move it away to start afresh, and `sqlite3 FILE .recover` may save what it holds"
            )
        }
        _ => anyhow!("{cause}"),
    }
}

impl Store {
    /// An older format is migrated in a transaction that only the first [`Self::commit`] ends. Until then the
    /// version that wrote the file can still open it.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let db = Connection::open(path)?;
        // One server at a time owns the file, which spares SQLite its shared-memory index.
        db.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version as usize > MIGRATIONS.len() {
            bail!("it was written by a newer VCode; install that version again");
        }
        // A database that is only now being made holds nothing worth waiting for the disk over.
        db.pragma_update(None, "synchronous", if version == 0 { "OFF" } else { "NORMAL" })?;
        db.pragma_update(None, "journal_mode", "WAL")?;
        let outdated = Some(version as usize).filter(|format| *format < MIGRATIONS.len());
        let mut store = Self { db, outdated, durability: None, newly_set_aside: RefCell::default() };
        store.migrate()?;
        if version == 0 {
            store.keep_format()?;
        }
        Ok(store)
    }

    /// It may be needed again, since SQLite rolls a transaction back when the disk is full.
    fn migrate(&self) -> rusqlite::Result<()> {
        let Some(format) = self.outdated.filter(|_| self.db.is_autocommit()) else { return Ok(()) };
        let (steps, newest) = (MIGRATIONS[format..].concat(), MIGRATIONS.len());
        self.db
            .execute_batch(&format!("BEGIN; {steps} PRAGMA user_version = {newest};"))
            .inspect_err(|_| _ = self.db.execute_batch("ROLLBACK"))
    }

    fn keep_format(&mut self) -> rusqlite::Result<()> {
        if self.outdated.is_some() {
            self.migrate()?;
            self.db.execute_batch("COMMIT")?;
            self.outdated = None;
        }
        Ok(())
    }

    pub fn projects(&self) -> anyhow::Result<Vec<Project>> {
        self.records("projects", "SELECT id, record FROM projects ORDER BY rowid", [])
    }

    pub fn tabs<T: DeserializeOwned>(&self) -> anyhow::Result<Vec<T>> {
        self.records("tabs", "SELECT id, record FROM tabs ORDER BY rowid", [])
    }

    pub fn feed(&self) -> anyhow::Result<Vec<Notice>> {
        self.records("feed", "SELECT CAST(number AS TEXT), record FROM feed ORDER BY number", [])
    }

    pub fn receipts(&self) -> anyhow::Result<Vec<(String, String)>> {
        let recent =
            "SELECT key, json_array(key, reply) FROM receipts WHERE at > unixepoch() - 600 ORDER BY rowid";
        self.records("receipts", recent, [])
    }

    /// Reads back from the end, and no further than it must.
    pub fn transcript(&self, tab: TabId, depth: Depth) -> anyhow::Result<Transcript> {
        self.events(tab, |newest_first| depth.fold(newest_first))
    }

    /// Has `read` go through a tab's events, newest first. `None` is one that is damaged.
    pub fn events<T>(
        &self,
        tab: TabId,
        read: impl FnOnce(&mut dyn Iterator<Item = anyhow::Result<Option<Event>>>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let event = |row: &rusqlite::Row<'_>| {
            Ok(row.get_ref(0)?.as_bytes().ok().and_then(|json| serde_json::from_slice(json).ok()))
        };
        let mut query =
            self.db.prepare_cached("SELECT event FROM events WHERE tab = ? ORDER BY number DESC")?;
        read(&mut query.query_and_then([tab.to_string()], event)?)
    }

    pub fn fact<T: DeserializeOwned>(&self, name: &str) -> anyhow::Result<Option<T>> {
        Ok(self.records("facts", "SELECT name, value FROM facts WHERE name = ?", [name])?.pop())
    }

    /// Stores all of the changes or none.
    pub fn commit(&mut self, changes: &[Change], durability: Durability) -> anyhow::Result<()> {
        self.keep_format()?;
        if self.durability != Some(durability) {
            let synchronous = if durability == Durability::PowerLoss { "FULL" } else { "NORMAL" };
            self.db.pragma_update(None, "synchronous", synchronous)?;
            self.durability = Some(durability);
        }
        let transaction = self.db.transaction()?;
        let put = |table: &str, key: &str, value: &str| {
            let column = if table == "facts" { "value" } else { "record" };
            let upsert =
                format!("INSERT INTO {table} VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {column} = ?2");
            transaction.prepare_cached(&upsert)?.execute([key, value])
        };
        let keep_newest = |table: &str, count: usize| {
            let delete = format!("DELETE FROM {table} WHERE rowid <= last_insert_rowid() - {count}");
            transaction.prepare_cached(&delete)?.execute([]).map(drop)
        };
        for change in changes {
            match change {
                Change::ProjectRemoved(id) => {
                    _ = transaction.execute("DELETE FROM projects WHERE id = ?", [id.to_string()])?
                }
                Change::Notice(notice) => {
                    transaction
                        .prepare_cached("INSERT INTO feed (record) VALUES (?)")?
                        .execute([serde_json::to_string(notice)?])?;
                    keep_newest("feed", FEED_LINES)?;
                }
                Change::Receipt(key, reply) => {
                    transaction
                        .prepare_cached("INSERT INTO receipts (key, reply) VALUES (?, ?)")?
                        .execute([key, reply])?;
                    keep_newest("receipts", RECEIPTS)?;
                }
                Change::Passage(passage) => search::add(&transaction, passage)?,
                Change::Project(project) => {
                    _ = put("projects", &project.id.to_string(), &serde_json::to_string(project)?)?
                }
                Change::Tab(id, record) => _ = put("tabs", &id.to_string(), record)?,
                Change::TabRemoved(id) => {
                    for delete in TAB_REMOVAL {
                        transaction.execute(delete, [id.to_string()])?;
                    }
                }
                Change::Fact(name, value) => _ = put("facts", name, value)?,
                Change::Events(tab, events) => {
                    let mut insert =
                        transaction.prepare_cached("INSERT INTO events (tab, event) VALUES (?, ?)")?;
                    for event in events {
                        insert.execute(params![tab.to_string(), serde_json::to_string(event)?])?;
                    }
                }
            }
        }
        Ok(transaction.commit()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Voice;

    #[test]
    fn what_was_committed_is_there_after_reopening() {
        let folder = tempfile::tempdir().unwrap();
        let (path, tab) = (folder.path().join("db"), TabId::new(1));
        let said = vec![
            Event::Said { voice: Voice::Reply, text: "a'; --".into() },
            Event::More { text: "b".into() },
        ];
        let changes = [Change::Tab(tab, "1".into()), Change::Tab(tab, "2".into()), Change::Events(tab, said)];
        Store::open(&path).unwrap().commit(&changes, Durability::PowerLoss).unwrap();

        let store = Store::open(&path).unwrap();
        assert_eq!(store.tabs::<u8>().unwrap(), [2]);
        assert_eq!(store.transcript(tab, Depth::WHOLE).unwrap().answer(), "a'; --b");
    }

    #[test]
    fn one_damaged_event_costs_only_its_own_row() {
        let folder = tempfile::tempdir().unwrap();
        let (mut store, tab) = (Store::open(&folder.path().join("db")).unwrap(), TabId::new(1));
        store
            .commit(&[Change::Events(tab, vec![Event::info("a"), Event::info("b")])], Durability::Crash)
            .unwrap();
        store.db.execute("UPDATE events SET event = '{' WHERE number = 1", []).unwrap();
        assert_eq!(store.transcript(tab, Depth::WHOLE).unwrap().held().len(), 2);
    }

    #[test]
    fn a_damaged_record_is_left_out_kept_and_reported_once() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("db");
        let mut store = Store::open(&path).unwrap();
        let [one, two] = [(1, "{"), (2, "2")].map(|(id, record)| Change::Tab(TabId::new(id), record.into()));
        store.commit(&[one, two, Change::Fact("draft", "[".into())], Durability::Crash).unwrap();
        assert_eq!((store.tabs::<u8>().unwrap(), store.fact::<u8>("draft").unwrap()), (vec![2], None));
        assert!(store.damage().unwrap().contains("and 1 more"));
        store.commit(&[Change::Fact("draft", "1".into())], Durability::Crash).unwrap();
        drop(store);

        let store = Store::open(&path).unwrap();
        assert_eq!((store.tabs::<u8>().unwrap(), store.damage()), (vec![2], None));
        let kept = "SELECT group_concat(record ORDER BY rowid) FROM set_aside";
        assert_eq!(store.db.query_row(kept, [], |row| row.get::<_, String>(0)).unwrap(), "{,[");
    }

    #[test]
    fn a_migration_lasts_only_from_the_first_commit_even_if_it_was_rolled_back_before() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("db");
        let first = format!("{} PRAGMA user_version = 1;", MIGRATIONS[0]);
        Connection::open(&path).unwrap().execute_batch(&first).unwrap();
        assert!(Store::open(&path).unwrap().feed().unwrap().is_empty());

        let mut store = Store::open(&path).unwrap();
        assert_eq!(store.outdated, Some(1));
        store.db.execute_batch("ROLLBACK").unwrap();
        store.commit(&[Change::Receipt("key".into(), "1".into())], Durability::Crash).unwrap();
        drop(store);
        let store = Store::open(&path).unwrap();
        assert_eq!((store.outdated, store.receipts().unwrap().len()), (None, 1));
    }

    #[test]
    fn a_newer_versions_database_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("db");
        Connection::open(&path).unwrap().pragma_update(None, "user_version", 99).unwrap();
        let before = std::fs::read(&path).unwrap();
        assert!(Store::open(&path).err().unwrap().to_string().contains("newer VCode"));
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}
