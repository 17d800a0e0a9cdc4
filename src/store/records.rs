//! Reading records. One that cannot be read costs only itself, and is kept.

use rusqlite::Params;
use serde::de::DeserializeOwned;

use super::Store;

impl Store {
    /// The records that `query` selects from `table`, each after its key as text.
    pub(super) fn records<T: DeserializeOwned>(
        &self,
        table: &str,
        query: &str,
        params: impl Params,
    ) -> anyhow::Result<Vec<T>> {
        let (mut records, mut damaged) = (Vec::new(), Vec::new());
        let mut query = self.db.prepare_cached(query)?;
        let mut rows = query.query(params)?;
        while let Some(row) = rows.next()? {
            let stored = row.get_ref(1)?.as_bytes()?;
            match serde_json::from_slice(stored) {
                Ok(record) => records.push(record),
                Err(_) => damaged.push((row.get::<_, String>(0)?, stored.to_vec())),
            }
        }
        damaged.iter().try_for_each(|(key, record)| self.set_aside(table, key, record))?;
        Ok(records)
    }

    /// The row itself stays until it is overwritten, for a version that can read it. Only what is no JSON goes.
    fn set_aside(&self, table: &str, key: &str, record: &[u8]) -> rusqlite::Result<()> {
        let copy = "INSERT OR IGNORE INTO set_aside (source, key, record) VALUES (?, ?, CAST(? AS TEXT))";
        if self.db.execute(copy, (table, key, record))? > 0 {
            self.newly_set_aside.borrow_mut().push(format!("{table}/{key}"));
        }
        if table == "feed" {
            self.db.execute("DELETE FROM feed WHERE number = ? AND NOT json_valid(record)", [key])?;
        }
        Ok(())
    }

    /// What to tell the user, if reading has met damage that was not known before.
    pub fn damage(&self) -> Option<String> {
        let names = self.newly_set_aside.borrow();
        let (file, first) = (self.db.path()?, names.first()?);
        let others = if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
        Some(format!("VCode cannot read the record {first}{others}; see the table set_aside in {file}"))
    }
}
