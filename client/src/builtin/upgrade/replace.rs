//! Putting a new binary in this one's place. Until every download has been checked and tried, a failure changes nothing.

use std::env::consts::EXE_SUFFIX;
use std::fs::{File, Permissions};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use semver::Version;
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempPath};
use yuan_shared::{Error, Result, Subtype, files, limits, msg};

use super::release::{self, Asset, Downloads};
use crate::context::Context;
use crate::{installation, output};

/// Starts the name of a download, and of an old binary that Windows would not yet delete.
const PREFIX: &str = ".yuan-upgrade-";

pub fn program() -> Result<PathBuf> {
    installation::program().map_err(|cause| {
        Error::new(
            Subtype::UpgradeUnavailable,
            msg!("upgrade.no_program", cause = cause),
        )
    })
}

fn unwritable(program: &Path, cause: io::Error) -> Error {
    Error::new(
        Subtype::UpgradeUnavailable,
        msg!(
            "upgrade.unwritable",
            path = program.display(),
            cause = cause.kind()
        ),
    )
    .hint(msg!("upgrade.unwritable_hint"))
}

pub fn replace(
    context: &Context,
    program: &Path,
    downloads: &Downloads,
    version: &Version,
) -> Result<()> {
    let folder = program.parent().unwrap_or(program);
    let failed = |cause| unwritable(program, cause);
    // No other upgrade runs while the lock is held, so any download that is there was left by one that was killed.
    let lock = context
        .home
        .run()
        .and_then(|run| files::lock(&run.join("upgrade.lock")));
    if lock.is_ok() {
        for name in files::names_in(folder).unwrap_or_default() {
            if name.starts_with(PREFIX) {
                let _ = files::remove(&folder.join(name));
            }
        }
    }
    let permissions = program.metadata().map_err(failed)?.permissions();
    let file = tempfile::Builder::new()
        .prefix(PREFIX)
        .suffix(EXE_SUFFIX)
        .tempfile_in(folder)
        .map_err(failed)?;
    let binary = download(context, &downloads.binary, file)?;
    std::fs::set_permissions(&binary, permissions.clone()).map_err(failed)?;
    let mut settings = None;
    if let Some(asset) = &downloads.settings {
        let file = settings_file(&binary, permissions).map_err(failed)?;
        settings = Some(download(context, asset, file)?);
    }
    try_out(&binary, version)?;
    // The binary goes first. If the process dies here, the old settings give the old version, which upgrades again.
    files::replace(binary, program).map_err(failed)?;
    replace_settings(settings, &installation::settings_path(program))
}

/// An empty settings file for `binary`, which whoever can read the binary can read.
fn settings_file(binary: &Path, permissions: Permissions) -> io::Result<NamedTempFile> {
    let path = installation::settings_path(binary);
    let file = NamedTempFile::from_parts(File::create_new(&path)?, TempPath::try_from_path(path)?);
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        Permissions::from_mode(permissions.mode() & 0o666)
    };
    file.as_file().set_permissions(permissions)?;
    Ok(file)
}

/// A release without a settings file must not run under the settings of the one before it.
fn replace_settings(new: Option<TempPath>, path: &Path) -> Result<()> {
    let replaced = match new {
        Some(new) => files::replace(new, path),
        None if path.exists() => std::fs::remove_file(path),
        None => Ok(()),
    };
    replaced.map_err(|cause| {
        let message = msg!(
            "upgrade.settings_unwritable",
            path = path.display(),
            cause = cause
        );
        Error::new(Subtype::UpgradeUnavailable, message).hint(msg!("release.install_again"))
    })
}

/// Fills `file`, checks its SHA-256, and closes it, since a file that is open for writing cannot be run.
fn download(context: &Context, asset: &Asset, mut file: NamedTempFile) -> Result<TempPath> {
    let mut hash = Sha256::new();
    let request = release::fetch(context, asset.url.clone())?;
    output::pour(context, request, limits::REPLY_BYTES, &mut |piece| {
        let written = match piece {
            Some(bytes) => {
                hash.update(bytes);
                file.write_all(bytes)
            }
            // The download starts again.
            None => {
                hash.reset();
                file.as_file().set_len(0).and_then(|()| file.rewind())
            }
        };
        written.map_err(|cause| unwritable(file.path(), cause))
    })?;
    let found = hex::encode(hash.finalize());
    if found != asset.sha256 {
        let message = msg!(
            "upgrade.bad_checksum",
            expected = asset.sha256,
            found = found
        );
        return Err(Error::new(Subtype::UpgradeRejected, message));
    }
    file.as_file()
        .sync_all()
        .map_err(|cause| unwritable(file.path(), cause))?;
    Ok(file.into_temp_path())
}

/// A genuine binary may still not run here, and could then not be upgraded again.
fn try_out(new: &Path, version: &Version) -> Result<()> {
    let cause = match Command::new(new)
        .arg("--version")
        .stdin(Stdio::null())
        .output()
    {
        Ok(ran) if ran.stdout.trim_ascii() == format!("yuan {version}").as_bytes() => return Ok(()),
        Ok(ran) => format!(
            "{} ({})",
            String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).trim(),
            ran.status
        ),
        Err(cause) => cause.to_string(),
    };
    Err(Error::new(
        Subtype::UpgradeRejected,
        msg!("upgrade.does_not_run", version = version, cause = cause),
    ))
}
