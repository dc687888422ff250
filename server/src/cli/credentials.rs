//! The name and the secret of a new account or app.

use std::fs::File;
use std::io::{self, Read};
use std::ops::RangeInclusive;

use serde_json::Value;
use yuan_shared::{Error, Result, Subtype, msg, unsafe_text};

use super::arguments::PasswordSource;
use crate::auth::accounts::AccountKind;

const PASSWORD_CHARS: RangeInclusive<usize> = 12..=256;
const MAX_PASSWORD_FILE_BYTES: u64 = 4096;
const MAX_NAME_CHARS: usize = 64;

pub fn check_name(name: &str) -> Result<()> {
    let is_allowed = |letter: char| letter.is_alphanumeric() || "._-@".contains(letter);
    if name.chars().all(is_allowed)
        && unsafe_text::find(name).is_none()
        && (1..=MAX_NAME_CHARS).contains(&name.chars().count())
    {
        return Ok(());
    }
    Err(Error::new(
        Subtype::InvalidValue,
        msg!("server.bad_name", name = name, most = MAX_NAME_CHARS),
    ))
}

/// A password or an app's secret, about to be stored.
pub struct NewSecret {
    kind: AccountKind,
    pub hash: String,
    /// The secret itself, unless the user chose it.
    generated: Option<String>,
}

impl NewSecret {
    pub fn generate(kind: AccountKind) -> Self {
        let secret = kind.new_secret();
        Self {
            kind,
            hash: kind.hash(&secret),
            generated: Some(secret),
        }
    }

    /// The one that the user gives, or else a generated one.
    pub fn password(source: &PasswordSource) -> Result<Self> {
        let kind = AccountKind::Person;
        let password = match &source.password_file {
            Some(path) => read_password(&path.to_string_lossy(), File::open(path))?,
            None if source.password_stdin => read_password("stdin", Ok(io::stdin()))?,
            None => return Ok(Self::generate(kind)),
        };
        Ok(Self {
            kind,
            hash: kind.hash(&password),
            generated: None,
        })
    }

    /// Adds a generated secret to a command's data, which is the only time that it is shown.
    pub fn shown_in(self, mut data: Value) -> Value {
        let field = match self.kind {
            AccountKind::Person => "password",
            AccountKind::App => "app_secret",
        };
        if let Some(secret) = self.generated {
            data[field] = secret.into();
        }
        data
    }
}

fn read_password(name: &str, reader: io::Result<impl Read>) -> Result<String> {
    let text = reader
        .and_then(|reader| io::read_to_string(reader.take(MAX_PASSWORD_FILE_BYTES)))
        .map_err(|cause| {
            Error::new(
                Subtype::InvalidFile,
                msg!("server.unreadable", path = name, cause = cause),
            )
        })?;
    // PowerShell and Notepad put a byte order mark in front.
    let password = text
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\r', '\n']);
    if !PASSWORD_CHARS.contains(&password.chars().count()) || password.contains(char::is_control) {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!(
                "server.bad_password",
                least = PASSWORD_CHARS.start(),
                most = PASSWORD_CHARS.end()
            ),
        ));
    }
    Ok(password.to_owned())
}
