//! One revision of the register, which stays readable while writes go on.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rusqlite::Connection;
use yuan_shared::locked;

use super::Database;
use super::matches::revision;
use super::readers::Reader;

pub struct View {
    revision: i64,
    /// Open transactions at that revision. While there is one, SQLite cannot start its write-ahead log afresh. A view
    /// without any can be read only until the next write.
    readers: Vec<Mutex<Reader>>,
    next_reader: AtomicUsize,
}

impl View {
    /// Runs `work` on the present revision, and gives a view of it. A database in memory has no reader to spare.
    pub fn open<T, E: From<rusqlite::Error>>(
        database: &Database,
        work: impl FnOnce(&Connection) -> Result<T, E>,
    ) -> Result<(Self, T), E> {
        let first_read = |db: &Connection| Ok::<_, E>((revision(db)?, work(db)?));
        let reader = database.reader()?;
        let (revision, value) = match &reader {
            Some(reader) => first_read(reader)?,
            None => database.read(first_read)?,
        };
        let view = Self {
            revision,
            readers: reader.into_iter().map(Mutex::new).collect(),
            next_reader: AtomicUsize::new(0),
        };
        Ok((view, value))
    }

    pub fn revision(&self) -> i64 {
        self.revision
    }

    pub fn transactions(&self) -> usize {
        self.readers.len()
    }

    pub fn holds_transactions(&self) -> bool {
        !self.readers.is_empty()
    }

    pub fn end_transactions(&mut self) {
        self.readers.clear();
    }

    /// Adds readers until there are `count`, or until a write puts the revision out of reach.
    pub fn widen(&mut self, database: &Database, count: usize) -> rusqlite::Result<()> {
        while self.readers.len() < count
            && let Some(reader) = database.reader()?
            && revision(&reader)? == self.revision
        {
            self.readers.push(Mutex::new(reader));
        }
        Ok(())
    }

    /// Runs `work` on the view's revision, or gives `None` if that can no longer be read.
    pub fn read<T, E: From<rusqlite::Error>>(
        &self,
        database: &Database,
        work: impl Fn(&Connection) -> Result<T, E>,
    ) -> Result<Option<T>, E> {
        // Until something is written any reader will do, so that pages need not wait for each other.
        let unchanged = database.read(|db| {
            if revision(db)? == self.revision {
                work(db).map(Some)
            } else {
                Ok(None)
            }
        })?;
        if unchanged.is_some() || self.readers.is_empty() {
            return Ok(unchanged);
        }
        let turn = self.next_reader.fetch_add(1, Ordering::Relaxed);
        work(&locked(&self.readers[turn % self.readers.len()])).map(Some)
    }
}
