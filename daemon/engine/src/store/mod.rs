//! The state database. Reads never open it.

pub mod audit;
pub mod ledger;

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};
use yuan_shared::{Error, Home, Result, files, locked};

use crate::Host;
use crate::run::blocking;

/// Each release's changes, in order. The database's `user_version` counts those applied.
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];
const BUSY_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Store {
    home: Home,
    host: Host,
    connection: Arc<Mutex<Option<Connection>>>,
}

impl Store {
    pub fn new(home: Home, host: Host) -> Self {
        Self {
            home,
            host,
            connection: Arc::default(),
        }
    }

    pub fn exists(&self) -> bool {
        self.home.database().is_ok_and(|path| path.exists())
    }

    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.clone();
        blocking(move || {
            let path = store.home.database()?;
            let mut slot = locked(&store.connection);
            // Writing on to a deleted file would record nothing.
            let connection = match slot.take().filter(|_| path.exists()) {
                Some(connection) => slot.insert(connection),
                None => slot.insert(store.open(&path)?),
            };
            work(connection).map_err(|cause| failure(&path, &cause))
        })
        .await
    }

    fn open(&self, path: &Path) -> Result<Connection> {
        if !path.exists() {
            files::open_private(path)?;
        }
        let fail = |cause| failure(path, &cause);
        let mut connection = Connection::open(path).map_err(fail)?;
        connection.busy_timeout(BUSY_PATIENCE).map_err(fail)?;
        let version = |connection: &Connection| {
            connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
        };
        let found = version(&connection).map_err(fail)? as usize;
        if found > MIGRATIONS.len() {
            return Err(files::too_new(path));
        }
        if found < MIGRATIONS.len() {
            // An older daemon may be using the old tables. An empty database has none.
            let life = self.home.life_lock()?;
            let needs_lock = found > 0 && self.host == Host::Client;
            let _life = needs_lock
                .then(|| {
                    files::try_lock(&life)?
                        .ok_or_else(|| files::unavailable(path, "an older daemon is using it"))
                })
                .transpose()?;
            // Changing the journal does not wait for other processes by itself.
            let started = Instant::now();
            while let Err(cause) = connection.pragma_update(None, "journal_mode", "wal") {
                if cause.sqlite_error_code() != Some(ErrorCode::DatabaseBusy)
                    || started.elapsed() > BUSY_PATIENCE
                {
                    return Err(fail(cause));
                }
                std::thread::sleep(Duration::from_millis(5));
            }
            let mut migrate = || {
                let transaction =
                    connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
                for (done, migration) in (1u32..)
                    .zip(MIGRATIONS)
                    .skip(version(&transaction)? as usize)
                {
                    transaction.execute_batch(migration)?;
                    transaction.pragma_update(None, "user_version", done)?;
                }
                transaction.commit()
            };
            migrate().map_err(fail)?;
        }
        connection
            .pragma_update(None, "synchronous", "normal")
            .map_err(fail)?;
        Ok(connection)
    }
}

/// Commits `work` so that it survives a power cut. Other changes survive only a crash of the process.
pub(crate) fn durably<T>(
    connection: &mut Connection,
    work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    connection.pragma_update(None, "synchronous", "full")?;
    let result = connection
        .transaction_with_behavior(TransactionBehavior::Immediate)
        .and_then(|transaction| {
            let result = work(&transaction)?;
            transaction.commit().map(|()| result)
        });
    connection.pragma_update(None, "synchronous", "normal")?;
    result
}

fn failure(path: &Path, cause: &rusqlite::Error) -> Error {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
            files::damaged(path, cause)
        }
        _ => files::unavailable(path, cause),
    }
}

/// A stored time, in RFC 3339.
pub(crate) fn shown_time(milliseconds: i64) -> Timestamp {
    Timestamp::from_second(milliseconds / 1000).unwrap_or_default()
}
