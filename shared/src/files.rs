//! State files: private, replaced atomically, and never mistaken for absent when they cannot be read.

use std::fmt::Display;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use crate::{Error, Result, Subtype, msg};

/// The format of the JSON files under the state folder that have none of their own.
const FORMAT: u32 = 1;

pub fn unavailable(path: &Path, cause: impl Display) -> Error {
    Error::new(
        Subtype::StateUnavailable,
        msg!("state.unavailable", path = path.display(), cause = cause),
    )
}

pub fn damaged(path: &Path, cause: impl Display) -> Error {
    Error::new(
        Subtype::StateDamaged,
        msg!("state.damaged", path = path.display(), cause = cause),
    )
}

/// For a file that the caller named, which is no part of the state.
pub fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::new(
        Subtype::InvalidFile,
        msg!("file.unreadable", path = path.display(), cause = cause),
    )
}

pub fn unwritable(path: &Path, cause: impl Display) -> Error {
    Error::new(
        Subtype::InvalidFile,
        msg!("file.unwritable", path = path.display(), cause = cause),
    )
}

pub fn too_new(path: &Path) -> Error {
    Error::new(
        Subtype::StateTooNew,
        msg!("state.too_new", path = path.display()),
    )
    .suggest(["upgrade"])
}

/// Creates a folder, and those above it, for this user alone.
pub fn private_folder(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(path)
        .map_err(|cause| unavailable(path, cause))
}

/// Opens a file for reading and writing, creating it and its folder for this user alone.
pub fn open_private(path: &Path) -> Result<File> {
    path.parent().map(private_folder).transpose()?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
        .map_err(|cause| unavailable(path, cause))
}

fn is_absent(cause: &io::Error) -> bool {
    matches!(
        cause.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

/// The file's bytes, or `None` where it does not exist.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(cause) if is_absent(&cause) => Ok(None),
        result => result.map(Some).map_err(|cause| unavailable(path, cause)),
    }
}

/// Replaces the file in one step that survives a crash. Only this user can read it.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    private_folder(folder)?;
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        replace(file.into_temp_path(), path)?;
        #[cfg(unix)]
        File::open(folder)?.sync_all()?;
        io::Result::Ok(())
    };
    write().map_err(|cause| unavailable(path, cause))
}

/// Moves `new` to `path` in one step, even if the file there is being read or run.
pub fn replace(new: TempPath, path: &Path) -> io::Result<()> {
    // `TempPath::persist` fails on Windows while the old file is open.
    let new = new.keep()?;
    let moved = fs::rename(&new, path);
    // A running program, or an open file that is not on NTFS, can only be renamed.
    #[cfg(windows)]
    let moved = moved.or_else(|cause| {
        let aside = new.with_added_extension("old");
        fs::rename(path, &aside).map_err(|_| cause)?;
        fs::rename(&new, path).inspect_err(|_| drop(fs::rename(&aside, path)))?;
        let _ = fs::remove_file(aside);
        Ok(())
    });
    moved.inspect_err(|_| drop(fs::remove_file(&new)))
}

/// Removes a file or a folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    } {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(unavailable(path, cause)),
        _ => Ok(()),
    }
}

/// The names in a folder, sorted; none where it does not exist.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if is_absent(&cause) => return Ok(Vec::new()),
        entries => entries.map_err(|cause| unavailable(folder, cause))?,
    };
    let mut names: Vec<_> = entries
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .collect();
    names.sort();
    Ok(names)
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    read(path)?
        .map(|bytes| parse_json(path, &bytes))
        .transpose()
}

/// Parses what [`write_json`] wrote.
pub fn parse_json<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T> {
    parse_json_up_to(path, FORMAT, bytes)
}

/// Refuses a format above `latest`, which is a later release's.
pub fn parse_json_up_to<T: DeserializeOwned>(path: &Path, latest: u32, bytes: &[u8]) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let header: Header = serde_json::from_slice(bytes).map_err(|cause| damaged(path, cause))?;
    if header.format > latest {
        return Err(too_new(path));
    }
    serde_json::from_slice(bytes).map_err(|cause| damaged(path, cause))
}

pub fn write_json<T: Serialize>(path: &Path, value: &T) -> Result<()> {
    write_json_as(path, FORMAT, value)
}

pub fn write_json_as<T: Serialize>(path: &Path, format: u32, value: &T) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        format: u32,
        #[serde(flatten)]
        value: &'a T,
    }
    write(
        path,
        &serde_json::to_vec_pretty(&Versioned { format, value }).map_err(Error::bug)?,
    )
}

/// Takes the lock at `path` if it is free. It is held until the file is closed, also by a crash.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let file = open_private(path)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::Error(cause)) => return Err(unavailable(path, cause)),
            Err(TryLockError::WouldBlock) if is_locked(path) => return Ok(None),
            // It is only being looked at: `is_locked` holds it, shared, for a moment.
            Err(TryLockError::WouldBlock) => std::thread::yield_now(),
        }
    }
}

/// Waits for the lock at `path`.
pub fn lock(path: &Path) -> Result<File> {
    let file = open_private(path)?;
    file.lock().map_err(|cause| unavailable(path, cause))?;
    Ok(file)
}

/// Whether some process holds the lock at `path`. Creates nothing.
pub fn is_locked(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// A file with no name for contents too large for memory: in the temporary folder, else under `home`.
pub fn scratch(home: &crate::Home) -> Result<File> {
    tempfile::tempfile().or_else(|_| {
        let folder = home.cache()?;
        private_folder(&folder)?;
        tempfile::tempfile_in(&folder).map_err(|cause| unavailable(&folder, cause))
    })
}

/// A failure to write to or read from a [`scratch`] file.
pub fn scratch_failed(cause: io::Error) -> Error {
    unavailable(&std::env::temp_dir(), cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_that_is_only_being_looked_at_is_free() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let looking = open_private(&path).unwrap();
        looking.lock_shared().unwrap();
        let taken = std::thread::scope(|scope| {
            let taking = scope.spawn(|| try_lock(&path).unwrap());
            std::thread::sleep(std::time::Duration::from_millis(20));
            drop(looking);
            taking.join().unwrap()
        });
        assert!(taken.is_some() && is_locked(&path));
        assert!(try_lock(&path).unwrap().is_none());
    }
}
