//! A file that appears whole or not at all, and replaces nothing unasked.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use yuan_shared::files::unwritable;
use yuan_shared::{Amendment, Error, Result, Subtype, msg};

/// What becomes of a file that is already there.
#[derive(Clone, Copy, PartialEq)]
pub enum Existing {
    Keep,
    Replace,
}

impl Existing {
    pub fn if_confirmed(yes: bool) -> Self {
        if yes { Self::Replace } else { Self::Keep }
    }
}

pub struct Target {
    path: PathBuf,
    pub file: NamedTempFile,
    existing: Existing,
}

pub struct Saved {
    pub path: PathBuf,
    pub bytes: u64,
}

impl Target {
    /// The file has the permissions of the one that it replaces, else the usual ones.
    pub fn new(path: &Path, existing: Existing) -> Result<Self> {
        Self::with_mode(path, existing, 0o666)
    }

    /// A new file that only its owner can read.
    pub fn private(path: &Path) -> Result<Self> {
        Self::with_mode(path, Existing::Keep, 0o600)
    }

    #[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
    fn with_mode(path: &Path, existing: Existing, mode: u32) -> Result<Self> {
        // Through a link, the file itself is replaced.
        let absolute = if path.is_symlink() {
            path.canonicalize()
        } else {
            std::path::absolute(path)
        };
        let path = absolute.map_err(|cause| unwritable(path, cause))?;
        let found = path.metadata().ok();
        match &found {
            Some(found) if !found.is_file() => {
                let message = msg!("file.not_a_file", path = path.display());
                return Err(Error::new(Subtype::InvalidFile, message));
            }
            Some(_) if existing == Existing::Keep => return Err(exists(&path)),
            _ => {}
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(match found {
            Some(found) => found.permissions(),
            None => std::os::unix::fs::PermissionsExt::from_mode(mode),
        });
        let file = builder
            .prefix(".yuan-")
            .tempfile_in(path.parent().unwrap_or(&path))
            .map_err(|cause| unwritable(&path, cause.kind()))?;
        Ok(Self {
            file,
            path,
            existing,
        })
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let written = self.file.write_all(bytes);
        written.map_err(|cause| unwritable(&self.path, cause))
    }

    pub fn keep(self) -> Result<Saved> {
        let Self {
            path,
            file,
            existing,
        } = self;
        let bytes = file
            .as_file()
            .sync_all()
            .and_then(|()| file.as_file().metadata())
            .map_err(|cause| unwritable(&path, cause))?
            .len();
        let persisted = match existing {
            Existing::Replace => file.persist(&path),
            Existing::Keep => file.persist_noclobber(&path),
        };
        match persisted {
            Ok(_) => Ok(Saved { path, bytes }),
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Err(exists(&path)),
            Err(failure) => Err(unwritable(&path, failure.error)),
        }
    }
}

fn exists(path: &Path) -> Error {
    let message = msg!("file.exists", path = path.display());
    Error::new(Subtype::FileExists, message).suggest_with(Amendment::Confirm)
}
