//! The IDs that recent lists matched. With them a deep page costs no more than the first, and the total is free.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use rusqlite::{Connection, Result};

use crate::database::locked;
use crate::database::row::Row;

const LISTS_KEPT: usize = 16;

type Ids = Arc<Vec<i64>>;

#[derive(Default)]
pub struct Matches(Mutex<VecDeque<(String, Arc<Mutex<Option<Ids>>>)>>);

impl Matches {
    /// The IDs that `sql` selects in this snapshot, ascending. Pages asked for at once share one scan.
    pub fn ids(&self, db: &Connection, sql: &str, parameters: &Row) -> Result<Ids> {
        let revision: i64 = db.prepare_cached("SELECT revision FROM company")?.query_row([], |row| row.get(0))?;
        let slot = self.slot(format!("{revision} {sql} {}", parameters.fingerprint()));
        let mut slot = locked(&slot);
        if let Some(ids) = &*slot {
            return Ok(ids.clone());
        }
        // Sorting here leaves SQLite free to answer from whichever index covers the filters.
        let mut ids = parameters.column(db, sql)?;
        ids.sort_unstable();
        Ok(slot.insert(Arc::new(ids)).clone())
    }

    fn slot(&self, key: String) -> Arc<Mutex<Option<Ids>>> {
        let mut recent = locked(&self.0);
        let known = recent.iter().position(|(other, _)| *other == key).and_then(|place| recent.remove(place));
        let entry = known.unwrap_or_else(|| (key, Arc::default()));
        let slot = entry.1.clone();
        recent.push_front(entry);
        recent.truncate(LISTS_KEPT);
        slot
    }
}
