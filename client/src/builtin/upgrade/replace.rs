//! Putting a new binary in this one's place. Until the last step, a failure changes nothing.

use std::env::consts::EXE_SUFFIX;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use semver::Version;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use yuan_shared::{Error, Result, Subtype, files, limits, msg};

use super::release::{self, Asset};
use crate::context::Context;
use crate::output;

/// Starts the name of a download, and of an old binary that Windows would not yet delete.
const PREFIX: &str = ".yuan-upgrade-";

/// The running binary itself, where it was started through a link.
pub fn program() -> Result<PathBuf> {
    let path = std::env::current_exe().and_then(|path| {
        if cfg!(windows) {
            Ok(path)
        } else {
            path.canonicalize()
        }
    });
    path.map_err(|cause| {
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

pub fn replace(context: &Context, program: &Path, asset: &Asset, version: &Version) -> Result<()> {
    let (folder, failed) = (program.parent().unwrap_or(program), |cause| {
        unwritable(program, cause)
    });
    // With the lock, what an upgrade that was killed left behind is nobody's.
    let lock = context
        .home
        .run()
        .and_then(|run| files::lock(&run.join("upgrade.lock")));
    if lock.is_ok() {
        let names = files::names_in(folder).unwrap_or_default();
        names
            .iter()
            .filter(|name| name.starts_with(PREFIX))
            .for_each(|name| drop(files::remove(&folder.join(name))));
    }
    let mut file = tempfile::Builder::new()
        .prefix(PREFIX)
        .suffix(EXE_SUFFIX)
        .tempfile_in(folder)
        .map_err(failed)?;
    let found = download(context, asset, &mut file)?;
    if found != asset.sha256 {
        let message = msg!(
            "upgrade.bad_checksum",
            expected = asset.sha256,
            found = found
        );
        return Err(Error::new(Subtype::UpgradeRejected, message));
    }
    let mode = program.metadata().map_err(failed)?.permissions();
    file.as_file()
        .set_permissions(mode)
        .and_then(|()| file.as_file().sync_all())
        .map_err(failed)?;
    // A file that is open for writing cannot be run.
    let new = file.into_temp_path();
    try_out(&new, version)?;
    files::replace(new, program).map_err(failed)
}

/// Returns the SHA-256 of what it wrote.
fn download(context: &Context, asset: &Asset, file: &mut NamedTempFile) -> Result<String> {
    let (mut hash, request) = (Sha256::new(), release::fetch(context, asset.url.clone())?);
    output::pour(context, request, limits::REPLY_BYTES, &mut |piece| {
        let written = match piece {
            Some(bytes) => file.write_all(bytes).map(|()| hash.update(bytes)),
            None => file
                .as_file()
                .set_len(0)
                .and_then(|()| file.rewind())
                .map(|()| hash.reset()),
        };
        written.map_err(|cause| unwritable(file.path(), cause))
    })?;
    Ok(hex::encode(hash.finalize()))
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
