//! The running program, and the settings file that a release may put beside it.
//!
//! The file is JSON Lines, as `packaging/settings.py` writes it: a header, then a company's service if there is one.
//! An ordinary command reads only the header.

use std::env::consts::EXE_SUFFIX;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use yuan_shared::build::Build;
use yuan_shared::{Error, Result, Subtype, msg};

const FORMAT: u32 = 1;

#[derive(Deserialize)]
struct Header {
    format: u32,
    /// A hash of all the other settings.
    id: String,
    version: String,
    url: String,
    public_key: String,
    has_preset: bool,
}

/// The running binary itself, where it was started through a link.
pub fn program() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    // Linux has already followed every link. On Windows, a canonical path is one that few programs accept.
    if cfg!(target_os = "linux") || (cfg!(windows) && !path.is_symlink()) {
        Ok(path)
    } else {
        path.canonicalize()
    }
}

/// `yuan.settings` for `yuan` or `yuan.exe`. Two builds under different names can share a folder.
pub fn settings_path(program: &Path) -> PathBuf {
    if EXE_SUFFIX.is_empty() {
        program.with_added_extension("settings")
    } else {
        program.with_extension("settings")
    }
}

/// `compiled`, with the settings file's values in place of its own.
pub fn build(compiled: Build) -> Result<Build> {
    let Ok(program) = program() else {
        return Ok(compiled);
    };
    let path = settings_path(&program);
    let mut file = match open(&program) {
        Ok(file) => file,
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(compiled),
        Err(cause) => return Err(unusable(&path, cause)),
    };
    let header: Header = next_line(&mut file).map_err(|cause| unusable(&path, cause))?;
    if header.format != FORMAT {
        return Err(unusable(&path, format!("format {}", header.format)));
    }
    Ok(Build {
        version: header.version.leak(),
        id: format!("{}-{}", compiled.id, header.id).leak(),
        update_url: Some(header.url.leak()),
        update_key: Some(header.public_key.leak()),
        has_preset: header.has_preset,
        ..compiled
    })
}

/// The company's service, of a build that has one.
pub fn preset<T: DeserializeOwned>() -> Result<T> {
    let program = program().map_err(Error::bug)?;
    let read = || {
        let mut file = open(&program)?;
        file.skip_until(b'\n')?;
        next_line(&mut file)
    };
    read().map_err(|cause| unusable(&settings_path(&program), cause))
}

fn open(program: &Path) -> io::Result<BufReader<File>> {
    let file = File::open(settings_path(program))?;
    // The file names the key that upgrades trust, and in a shared folder anybody could have put it there.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let owner = file.metadata()?.uid();
        let is_trusted = owner == 0
            || owner == rustix::process::geteuid().as_raw()
            || owner == program.metadata()?.uid();
        if !is_trusted {
            return Err(io::Error::other("it belongs to another user"));
        }
    }
    Ok(BufReader::new(file))
}

fn next_line<T: DeserializeOwned>(file: &mut impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    file.read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

fn unusable(path: &Path, cause: impl Display) -> Error {
    Error::new(
        Subtype::InvalidSetting,
        msg!("release.bad_settings", path = path.display(), cause = cause),
    )
    .hint(msg!("release.install_again"))
}
