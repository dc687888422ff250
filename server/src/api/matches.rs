//! The IDs and counts that recent lists matched, so that a list is scanned once however many pages are read.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use rusqlite::{Connection, Result};
use yuan_shared::locked;

use crate::database::row::Row;

const RESULTS_KEPT: usize = 32;

type Slot = Arc<Mutex<Option<Arc<Vec<i64>>>>>;

/// The most recently used first.
#[derive(Default)]
pub struct Matches(Mutex<VecDeque<(String, Slot)>>);

impl Matches {
    /// The integers that `sql` selects in this snapshot, ascending. Pages asked for at once share one scan.
    pub fn integers(&self, db: &Connection, sql: &str, parameters: &Row) -> Result<Arc<Vec<i64>>> {
        let revision: i64 = db
            .prepare_cached("SELECT revision FROM company")?
            .query_row([], |row| row.get(0))?;
        let slot = self.slot(format!("{revision} {sql} {}", parameters.fingerprint()));
        let mut slot = locked(&slot);
        if let Some(known) = &*slot {
            return Ok(known.clone());
        }
        // Sorting here leaves SQLite free to answer from whichever index covers the filters.
        let mut integers = parameters.column(db, sql)?;
        integers.sort_unstable();
        Ok(slot.insert(Arc::new(integers)).clone())
    }

    fn slot(&self, key: String) -> Slot {
        let mut recent = locked(&self.0);
        let known = recent
            .iter()
            .position(|(other, _)| *other == key)
            .and_then(|place| recent.remove(place));
        let entry = known.unwrap_or_else(|| (key, Slot::default()));
        let slot = entry.1.clone();
        recent.push_front(entry);
        recent.truncate(RESULTS_KEPT);
        slot
    }
}
