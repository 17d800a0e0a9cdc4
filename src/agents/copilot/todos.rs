//! Copilot's to-dos, which are rows in its session's database. Over ACP it never sends them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use serde_json::{Value, json};

use crate::agents::wire::string;
use crate::model::{LONGEST_STEP, MOST_STEPS};

/// Whether a call may write them.
pub(super) fn are_written_by(input: &Value) -> bool {
    let query = string(&input["query"]).to_lowercase();
    query.contains("todos")
        && ["insert", "update", "delete", "replace"].iter().any(|verb| query.contains(verb))
}

pub(super) fn read(session: &str) -> Option<Value> {
    let settings = std::env::var_os("COPILOT_HOME").map(PathBuf::from);
    let settings = settings.or_else(|| Some(std::env::home_dir()?.join(".copilot")))?;
    rows(&settings.join("session-state").join(session).join("session.db")).ok()
}

fn rows(database: &Path) -> rusqlite::Result<Value> {
    let database = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // The model could put a view in the table's place, which might take any time to read.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    database.busy_timeout(Duration::ZERO)?;
    let query = format!(
        "SELECT substr(title, 1, {LONGEST_STEP}), status FROM todos ORDER BY rowid LIMIT {MOST_STEPS}"
    );
    let mut query = database.prepare(&query)?;
    let rows = query.query_map([], |row| {
        Ok(json!({ "title": row.get::<_, Option<String>>(0)?, "status": row.get::<_, Option<String>>(1)? }))
    })?;
    rows.collect()
}
