//! The SQLite file: one writer, and readers that each see one snapshot.

pub mod matches;
mod readers;
pub mod values;
pub mod view;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use rusqlite_migration::{M, Migrations};
use yuan_shared::{Error, Subtype, database, files, locked, msg, now};

use self::readers::{Reader, Readers};

const MIGRATIONS: &[M] = &[M::up(include_str!("001-first.sql"))];
/// "yuan" in ASCII, so that another program's database is never migrated.
const APPLICATION_ID: i32 = 0x7975_616e;

pub enum Database {
    Memory(Mutex<Connection>),
    File {
        path: PathBuf,
        /// Opened by the first write, so that a process that only reads once opens one connection.
        writer: Mutex<Option<Connection>>,
        readers: Readers,
    },
}

/// A step that fills a new database.
pub type Fill<'a> = &'a dyn Fn(&Connection) -> rusqlite::Result<()>;

impl Database {
    pub fn in_memory(fill: Fill) -> yuan_shared::Result<Self> {
        let mut connection = Connection::open_in_memory().map_err(Error::bug)?;
        build(&mut connection, fill).map_err(Error::bug)?;
        Ok(Self::Memory(Mutex::new(connection)))
    }

    /// Makes a database that appears at `path` whole or not at all.
    pub fn create(path: &Path, fill: Fill) -> yuan_shared::Result<()> {
        publish(path, |draft| {
            let mut connection = connect(draft)?;
            connection.execute_batch(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000",
            )?;
            build(&mut connection, fill)?;
            Ok(connection.execute_batch("PRAGMA journal_mode = WAL")?)
        })
    }

    pub fn open(path: &Path) -> yuan_shared::Result<Self> {
        let failure = |cause| database::failure(path, &cause);
        let mut connection = connect(path).map_err(failure)?;
        let application_id: i32 = connection
            .pragma_query_value(None, "application_id", |row| row.get(0))
            .map_err(failure)?;
        if application_id != APPLICATION_ID {
            return Err(Error::new(
                Subtype::StateDamaged,
                msg!("server.foreign_database", path = path.display()),
            ));
        }
        database::migrate(&mut connection, path, MIGRATIONS)?;
        Ok(Self::File {
            path: path.to_owned(),
            writer: Mutex::default(),
            readers: Readers::new(connection),
        })
    }

    pub fn read<T, E: From<rusqlite::Error>>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, E>,
    ) -> Result<T, E> {
        match self.reader()? {
            Some(reader) => work(&reader),
            None => self.write(work),
        }
    }

    /// A database in memory has only its writer.
    fn reader(&self) -> rusqlite::Result<Option<Reader>> {
        match self {
            Self::Memory(_) => Ok(None),
            Self::File { path, readers, .. } => readers.begin(|| connect(path)).map(Some),
        }
    }

    /// Commits all of `work`, or nothing if it fails.
    pub fn write<T, E: From<rusqlite::Error>>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, E>,
    ) -> Result<T, E> {
        self.with_writer(|writer| {
            let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        })
    }

    fn with_writer<T, E: From<rusqlite::Error>>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, E>,
    ) -> Result<T, E> {
        match self {
            Self::Memory(connection) => work(&mut locked(connection)),
            Self::File { path, writer, .. } => match &mut *locked(writer) {
                Some(writer) => work(writer),
                unopened => work(unopened.insert(connect(path)?)),
            },
        }
    }

    /// The size of the write-ahead log.
    pub fn log_bytes(&self) -> u64 {
        let Self::File { path, .. } = self else {
            return 0;
        };
        // SQLite keeps the log beside the file that a symbolic link points to.
        let log = path.canonicalize().map(|path| beside(&path, "-wal"));
        log.and_then(std::fs::metadata).map_or(0, |log| log.len())
    }

    /// Moves the write-ahead log into the database. Writes wait for it, and it waits for reads that are under way.
    pub fn empty_log(&self) -> rusqlite::Result<()> {
        self.with_writer(|writer| {
            writer.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
        })
    }

    /// Copies one snapshot to a new file, while writes go on.
    pub fn back_up(&self, path: &Path) -> yuan_shared::Result<()> {
        publish(path, |draft| {
            let name = draft.to_str().ok_or("the path is not valid Unicode")?;
            self.with_writer(|writer| writer.execute("VACUUM INTO ?", [name]))?;
            Ok(connect(draft)?.execute_batch("PRAGMA journal_mode = WAL")?)
        })
    }
}

type AnyResult = Result<(), Box<dyn std::error::Error>>;

/// Has `write` fill a private file, then moves that to `path`, which must not exist.
fn publish(path: &Path, write: impl FnOnce(&Path) -> AnyResult) -> yuan_shared::Result<()> {
    if path.exists() {
        return Err(Error::new(
            Subtype::AlreadyExists,
            msg!("server.file_exists", path = path.display()),
        ));
    }
    let absolute = std::path::absolute(path).map_err(|cause| files::unavailable(path, cause))?;
    let folder = absolute.parent().unwrap_or(&absolute);
    files::private_folder(folder)?;
    // SQLite would replay what a deleted database of this name left behind.
    for ending in ["-wal", "-shm"] {
        files::remove(&beside(&absolute, ending))?;
    }
    let place = || {
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        write(draft.path())?;
        draft.as_file().sync_all()?;
        // Closed first: closing it later would drop the locks of whichever thread opens the database next.
        draft.into_temp_path().persist_noclobber(path)?;
        AnyResult::Ok(())
    };
    place().map_err(|cause| files::unavailable(path, cause))
}

/// One of the files that SQLite keeps beside a database.
fn beside(database: &Path, ending: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

fn build(connection: &mut Connection, fill: Fill) -> AnyResult {
    // The in-memory demo must work where no temporary file can be written.
    connection.pragma_update(None, "temp_store", "MEMORY")?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    Migrations::from_slice(MIGRATIONS).to_latest(connection)?;
    let transaction = connection.transaction()?;
    fill(&transaction)?;
    Ok(transaction.commit()?)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    connection.busy_timeout(Duration::from_secs(10))?;
    connection.set_prepared_statement_cache_capacity(64);
    // Without a size limit, a write-ahead log that a snapshot made long would never shrink.
    connection.execute_batch(
        "PRAGMA foreign_keys = ON; PRAGMA mmap_size = 2147418112; PRAGMA journal_size_limit = 8388608",
    )?;
    Ok(connection)
}

pub fn insert_company(db: &Connection, name: &str, time_zone: &str) -> rusqlite::Result<()> {
    let sql = "INSERT INTO company (name, time_zone) VALUES (?, ?)";
    db.execute(sql, [name, time_zone])?;
    Ok(())
}

pub fn storage_failed(cause: rusqlite::Error) -> Error {
    Error::new(
        Subtype::StateUnavailable,
        msg!("server.storage_failed", cause = cause),
    )
}

pub fn seconds_from_now(seconds: u32) -> i64 {
    now() + i64::from(seconds) * 1000
}

/// An instant in RFC 3339, to the second.
pub fn format_instant(milliseconds: i64) -> String {
    jiff::Timestamp::from_second(milliseconds / 1000)
        .unwrap_or_default()
        .to_string()
}
