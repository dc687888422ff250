//! A file that appears whole or not at all, and replaces nothing unasked.

use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use yuan_shared::{Amendment, Error, Result, Subtype, msg};

use yuan_shared::files::unwritable;

pub struct Target {
    pub path: PathBuf,
    pub file: NamedTempFile,
    overwrite: bool,
}

impl Target {
    pub fn new(path: &Path, overwrite: bool) -> Result<Self> {
        // Through a link, the file itself is replaced.
        let path = match path.is_symlink() {
            true => path.canonicalize(),
            false => std::path::absolute(path),
        }
        .map_err(|cause| unwritable(path, cause))?;
        let found = path.metadata().ok();
        match &found {
            Some(found) if !found.is_file() => {
                return Err(Error::new(
                    Subtype::InvalidFile,
                    msg!("file.not_a_file", path = path.display()),
                ));
            }
            Some(_) if !overwrite => return Err(exists(&path)),
            _ => {}
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(found.map_or(
            std::os::unix::fs::PermissionsExt::from_mode(0o666),
            |found| found.permissions(),
        ));
        let file = builder
            .prefix(".yuan-")
            .tempfile_in(path.parent().unwrap_or(&path));
        Ok(Self {
            file: file.map_err(|cause| unwritable(&path, cause.kind()))?,
            path,
            overwrite,
        })
    }

    /// Returns the file's path and size.
    pub fn keep(self) -> Result<(PathBuf, u64)> {
        let Self {
            path,
            file,
            overwrite,
        } = self;
        let size = file
            .as_file()
            .sync_all()
            .and_then(|()| file.as_file().metadata())
            .map_err(|cause| unwritable(&path, cause))?
            .len();
        match if overwrite {
            file.persist(&path)
        } else {
            file.persist_noclobber(&path)
        } {
            Ok(_) => Ok((path, size)),
            Err(failure) if failure.error.kind() == std::io::ErrorKind::AlreadyExists => {
                Err(exists(&path))
            }
            Err(failure) => Err(unwritable(&path, failure.error)),
        }
    }
}

fn exists(path: &Path) -> Error {
    Error::new(
        Subtype::FileExists,
        msg!("file.exists", path = path.display()),
    )
    .suggest_with(Amendment::Confirm)
}
