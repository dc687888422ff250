//! What yuan's SQLite files have in common: migrations, and errors that name the file.

use std::path::Path;

use rusqlite::{Connection, ErrorCode};
use rusqlite_migration::{M, Migrations};

use crate::{Error, Result, files};

/// How many migrations the database has had. One from a later release is refused.
pub fn version(connection: &Connection, path: &Path, migrations: &[M]) -> Result<usize> {
    let found: u32 = connection
        .pragma_query_value(None, "user_version", |row| row.get(0))
        .map_err(|cause| failure(path, &cause))?;
    if found as usize > migrations.len() {
        return Err(files::too_new(path));
    }
    Ok(found as usize)
}

/// Brings the database to this release's format, in one transaction and one process at a time.
pub fn migrate(connection: &mut Connection, path: &Path, migrations: &[M]) -> Result<()> {
    if version(connection, path, migrations)? == migrations.len() {
        return Ok(());
    }
    let _only_migrator = files::lock(&path.with_extension("lock"))?;
    connection
        .pragma_update(None, "journal_mode", "wal")
        .map_err(|cause| failure(path, &cause))?;
    Migrations::from_slice(migrations)
        .to_latest(connection)
        .map_err(|cause| match cause {
            rusqlite_migration::Error::RusqliteError { err, .. } => failure(path, &err),
            other => files::damaged(path, other),
        })
}

pub fn failure(path: &Path, cause: &rusqlite::Error) -> Error {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
            files::damaged(path, cause)
        }
        _ => files::unavailable(path, cause),
    }
}
