//! Opening the state database, and working on it off the runtime's threads.

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rusqlite::{Connection, TransactionBehavior};
use rusqlite_migration::M;
use yuan_shared::{Home, Result, database, files, locked};

use crate::clock::Clock;
use crate::host::Host;
use crate::task::blocking;

const MIGRATIONS: &[M] = &[
    M::up(include_str!("001-first.sql")),
    M::up(include_str!("002-guard.sql")),
    M::up(include_str!("003-plans.sql")),
];
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a daemon that has just started may take to migrate.
const DAEMON_MIGRATION_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Store {
    pub home: Home,
    pub clock: Arc<dyn Clock>,
    host: Host,
    connection: Arc<Mutex<Option<Connection>>>,
}

impl Store {
    pub fn new(home: Home, host: Host, clock: Arc<dyn Clock>) -> Self {
        Self {
            home,
            clock,
            host,
            connection: Arc::default(),
        }
    }

    pub fn exists(&self) -> bool {
        self.home.database().is_ok_and(|path| path.exists())
    }

    /// What `work` changes survives a crash of the process, but perhaps not a power cut.
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.clone();
        blocking(move || {
            let path = store.home.database()?;
            let mut slot = locked(&store.connection);
            let connection = match slot.take() {
                // Writing on to a deleted file would record nothing.
                Some(connection) if path.exists() => connection,
                _ => store.open(&path)?,
            };
            work(slot.insert(connection)).map_err(|cause| database::failure(&path, &cause))
        })
        .await
    }

    /// Runs `work` in a write transaction that survives a power cut.
    pub async fn durably<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.with(|connection| {
            connection.pragma_update(None, "synchronous", "full")?;
            let result = in_transaction(connection, work);
            connection.pragma_update(None, "synchronous", "normal")?;
            result
        })
        .await
    }

    fn open(&self, path: &Path) -> Result<Connection> {
        if !path.exists() {
            files::open_private(path)?;
        }
        let failure = |cause| database::failure(path, &cause);
        let mut connection = Connection::open(path).map_err(failure)?;
        connection.busy_timeout(BUSY_TIMEOUT).map_err(failure)?;
        let _life = self.exclude_older_daemon(&connection, path)?;
        database::migrate(&mut connection, path, MIGRATIONS)?;
        // Without `fullfsync`, a Mac's disk may still hold a synced commit only in its cache.
        connection
            .execute_batch("PRAGMA synchronous = normal; PRAGMA fullfsync = on")
            .map_err(failure)?;
        Ok(connection)
    }

    /// An older daemon may be using the old tables, so a client migrates only while it holds the daemon's own lock.
    fn exclude_older_daemon(&self, connection: &Connection, path: &Path) -> Result<Option<File>> {
        let is_old = || {
            Result::<_>::Ok(
                (1..MIGRATIONS.len()).contains(&database::version(connection, path, MIGRATIONS)?),
            )
        };
        let started = Instant::now();
        while self.host == Host::Client && is_old()? {
            if let Some(lock) = files::try_lock(&self.home.life_lock()?)? {
                return Ok(Some(lock));
            }
            if started.elapsed() > DAEMON_MIGRATION_TIMEOUT {
                return Err(files::unavailable(path, "an older daemon is using it")
                    .suggest(["daemon", "stop"]));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(None)
    }
}

pub fn in_transaction<T>(
    connection: &mut Connection,
    work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let result = work(&transaction)?;
    transaction.commit()?;
    Ok(result)
}

/// The error for a stored word that this release does not know.
pub fn unknown_word(word: String) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(
        0,
        rusqlite::types::Type::Text,
        format!("{word} is not known").into(),
    )
}
