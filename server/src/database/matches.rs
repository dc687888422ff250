//! A cache of the IDs and counts that recent lists matched, so that a list is scanned once however many pages are read.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use rusqlite::{Connection, Result};
use yuan_shared::locked;

use super::values::Values;

const RESULTS_KEPT: usize = 32;

/// Locked while it is filled, so that pages asked for at once share one scan.
type Slot = Arc<Mutex<Option<Arc<Vec<i64>>>>>;

struct Entry {
    key: String,
    slot: Slot,
}

#[derive(Default)]
pub struct Matches {
    /// The most recently used first.
    recent: Mutex<VecDeque<Entry>>,
}

impl Matches {
    /// The integers that `sql` selects in this snapshot, ascending.
    pub fn integers(
        &self,
        db: &Connection,
        sql: &str,
        parameters: &Values,
    ) -> Result<Arc<Vec<i64>>> {
        let revision = revision(db)?;
        let slot = self.slot(format!("{revision} {sql} {}", parameters.fingerprint()));
        let mut slot = locked(&slot);
        if let Some(cached) = &*slot {
            return Ok(cached.clone());
        }
        // Sorting here leaves SQLite free to answer from whichever index covers the filters.
        let mut integers = parameters.column(db, sql)?;
        integers.sort_unstable();
        Ok(slot.insert(Arc::new(integers)).clone())
    }

    fn slot(&self, key: String) -> Slot {
        let mut recent = locked(&self.recent);
        let position = recent.iter().position(|entry| entry.key == key);
        let slot = match position.and_then(|position| recent.remove(position)) {
            Some(entry) => entry.slot,
            None => Slot::default(),
        };
        recent.push_front(Entry {
            key,
            slot: slot.clone(),
        });
        recent.truncate(RESULTS_KEPT);
        slot
    }
}

/// Two transactions that see the same revision see the same register.
pub fn revision(db: &Connection) -> Result<i64> {
    db.prepare_cached("SELECT revision FROM company")?
        .query_row([], |row| row.get(0))
}

/// Every write to the register calls this, so that no later snapshot is answered from the cache of an earlier one.
pub fn invalidate(db: &Connection) -> Result<()> {
    db.prepare_cached("UPDATE company SET revision = revision + 1")?
        .execute([])?;
    Ok(())
}
