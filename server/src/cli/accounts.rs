//! `server accounts` and `server apps`. They work while the service runs, and take effect at once.

use std::io::Read;
use std::path::PathBuf;

use clap::ArgMatches;
use serde_json::{Value, json};
use yuan_shared::{Error, Result, Subtype, msg, unsafe_text};

use super::{open, value};
use crate::app::storage_failed;
use crate::auth::accounts::{Account, Kind};
use crate::auth::scope::Role;
use crate::database::spell_instant;

const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 12..=256;
const MAX_NAME_CHARS: usize = 64;

pub fn run(kind: Kind, matches: &ArgMatches) -> Result<Value> {
    let Some((verb, matches)) = matches.subcommand().filter(|(verb, _)| *verb != "list") else {
        let accounts = open(matches)?
            .read(|db| Account::all(db, kind))
            .map_err(storage_failed)?;
        return Ok(accounts.iter().map(describe).collect());
    };
    let (database, name): (_, String) = (open(matches)?, value(matches, "name")?);
    let role = || {
        Role::named(&value::<String>(matches, "role")?).ok_or_else(|| Error::bug("unknown role"))
    };
    let list = [
        "server",
        if kind == Kind::App {
            "apps"
        } else {
            "accounts"
        },
        "list",
        "--database",
    ]
    .map(String::from);
    let list = list
        .into_iter()
        .chain([value::<PathBuf>(matches, "database")?.display().to_string()]);
    if verb == "create" {
        let (name, role, secret) = (checked_name(name)?, role()?, NewSecret::of(kind, matches)?);
        let created = database
            .write(|db| Account::create(db, kind, &name, role, &secret.hash))
            .map_err(storage_failed)?;
        let taken = || {
            Error::new(
                Subtype::AlreadyExists,
                msg!("server.name_taken", name = name),
            )
            .suggest(list)
        };
        return Ok(secret.shown_in(describe(&created.ok_or_else(taken)?)));
    }
    let found = database
        .read(|db| Account::find(db, kind, &name))
        .map_err(storage_failed)?;
    let mut account = found.ok_or_else(|| {
        Error::new(Subtype::NoMatch, msg!("server.unknown_name", name = name)).suggest(list)
    })?;
    match verb {
        "update" => {
            let role = role()?;
            database
                .write(|db| account.set_role(db, role))
                .map(|()| describe(&account))
        }
        "delete" => database
            .write(|db| account.delete(db))
            .map(|()| describe(&account)),
        _ => {
            let secret = NewSecret::of(kind, matches)?;
            database
                .write(|db| account.set_secret(db, &secret.hash))
                .map(|()| secret.shown_in(describe(&account)))
        }
    }
    .map_err(storage_failed)
}

fn describe(account: &Account) -> Value {
    let key = if account.kind == Kind::App {
        "app_id"
    } else {
        "name"
    };
    json!({key: account.name, "role": account.role.name(), "created_at": spell_instant(account.created_at)})
}

pub fn checked_name(name: String) -> Result<String> {
    let plain = name
        .chars()
        .all(|letter| letter.is_alphanumeric() || "._-@".contains(letter))
        && unsafe_text::find(&name).is_none();
    if plain && (1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        return Ok(name);
    }
    Err(Error::new(
        Subtype::InvalidValue,
        msg!("server.bad_name", name = name, most = MAX_NAME_CHARS),
    ))
}

/// A password or an app's secret, about to be stored.
pub struct NewSecret {
    pub hash: String,
    /// Where it was made here: its field in the reply, and itself.
    generated: Option<(&'static str, String)>,
}

impl NewSecret {
    pub fn of(kind: Kind, matches: &ArgMatches) -> Result<Self> {
        if kind == Kind::Person
            && let Some(password) = given_password(matches)?
        {
            return Ok(Self {
                hash: kind.hash(&password),
                generated: None,
            });
        }
        let secret = kind.new_secret();
        Ok(Self {
            hash: kind.hash(&secret),
            generated: Some((
                if kind == Kind::App {
                    "app_secret"
                } else {
                    "password"
                },
                secret,
            )),
        })
    }

    pub fn shown_in(self, mut data: Value) -> Value {
        if let Some((field, secret)) = self.generated {
            data[field] = secret.into();
        }
        data
    }
}

fn given_password(matches: &ArgMatches) -> Result<Option<String>> {
    let read = |source: &mut dyn Read| std::io::read_to_string(source.take(4096));
    let (source, text) = match matches.get_one::<PathBuf>("password-file") {
        Some(path) => (
            path.display().to_string(),
            std::fs::File::open(path).and_then(|mut file| read(&mut file)),
        ),
        None if matches.get_flag("password-stdin") => ("stdin".into(), read(&mut std::io::stdin())),
        None => return Ok(None),
    };
    let text = text.map_err(|cause| {
        Error::new(
            Subtype::InvalidFile,
            msg!("server.unreadable", path = source, cause = cause),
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
    Ok(Some(password.to_owned()))
}
