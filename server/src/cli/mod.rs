//! `yuan server`: making, running and looking after a team's service.

mod accounts;
mod listen;
mod tree;

use std::path::PathBuf;

use clap::ArgMatches;
use rusqlite::Connection;
use serde_json::{Value, json};
use yuan_shared::{Error, Result, Subtype, msg, unsafe_text};

use crate::app::parse_time_zone;
use crate::auth::accounts::{Account, Kind};
use crate::auth::scope::Role;
use crate::database::Database;
use crate::sample;
pub use tree::command;

/// Runs the subcommand that [`command`] matched, and gives the data to print. `run` has none: it calls `announce`
/// once it listens, and returns after SIGINT or SIGTERM.
pub fn run(matches: &ArgMatches, announce: &dyn Fn(Value)) -> Result<Option<Value>> {
    match matches.subcommand() {
        Some(("init", matches)) => init(matches).map(Some),
        Some(("run", matches)) => listen::run(matches, announce).map(|()| None),
        Some(("backup", matches)) => back_up(matches).map(Some),
        Some(("accounts", matches)) => accounts::run(Kind::Person, matches).map(Some),
        Some(("apps", matches)) => accounts::run(Kind::App, matches).map(Some),
        _ => Err(Error::bug("no server subcommand was matched")),
    }
}

/// What the subcommand may do to a database. `run` leaves that to its callers' own permissions.
pub fn risk(matches: &ArgMatches) -> yuan_shared::operation::Risk {
    use yuan_shared::operation::Risk;
    match matches.subcommand() {
        Some((_, inner)) if inner.subcommand().is_some() => risk(inner),
        Some(("list" | "backup" | "run", _)) | None => Risk::Read,
        Some(("delete", _)) => Risk::Destructive,
        Some(_) => Risk::Write,
    }
}

/// An argument that is required or has a default.
fn value<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Result<T> {
    matches
        .get_one(name)
        .cloned()
        .ok_or_else(|| Error::bug(format!("--{name} has no value")))
}

fn open(matches: &ArgMatches) -> Result<Database> {
    let path: PathBuf = value(matches, "database")?;
    if !path.exists() {
        let error = Error::new(
            Subtype::InvalidFile,
            msg!("server.no_database", path = path.display()),
        );
        return Err(error.suggest(["server", "init", "--database", &path.to_string_lossy()]));
    }
    Database::open(&path)
}

fn init(matches: &ArgMatches) -> Result<Value> {
    let path: PathBuf = value(matches, "database")?;
    let sample_assets = matches
        .get_one("sample-assets")
        .copied()
        .or(matches.get_flag("sample").then_some(sample::ASSETS));
    let (company, time_zone) = match sample_assets {
        Some(_) => (sample::COMPANY, sample::TIME_ZONE.into()),
        None => ("yuan", system_time_zone()),
    };
    let company = matches
        .get_one::<String>("company")
        .map_or(company, |name| name.trim());
    if company.is_empty() || unsafe_text::find(company).is_some() {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("server.bad_company"),
        ));
    }
    let time_zone = matches.get_one::<String>("time-zone").unwrap_or(&time_zone);
    parse_time_zone(time_zone)?;
    let admin = accounts::checked_name(value(matches, "admin")?)?;
    let password = accounts::NewSecret::of(Kind::Person, matches)?;
    let fill = |db: &Connection| {
        db.execute(
            "INSERT INTO company (name, time_zone) VALUES (?, ?)",
            [company, time_zone],
        )?;
        Account::create(db, Kind::Person, &admin, Role::Admin, &password.hash)?;
        sample_assets.map_or(Ok(()), |assets| sample::fill(db, assets))
    };
    Database::create(&path, &fill)?;
    Ok(password.shown_in(
        json!({"database": path.to_string_lossy(), "company": company, "time_zone": time_zone, "admin": admin}),
    ))
}

fn system_time_zone() -> String {
    let zone = jiff::tz::TimeZone::system();
    let offset = || {
        jiff::Timestamp::now()
            .to_zoned_datetime(zone.clone())
            .strftime("%:z")
            .to_string()
    };
    zone.iana_name().map_or_else(offset, str::to_owned)
}

fn back_up(matches: &ArgMatches) -> Result<Value> {
    let path: PathBuf = value(matches, "file")?;
    open(matches)?.back_up(&path)?;
    let bytes = path
        .metadata()
        .map_err(|cause| yuan_shared::files::unavailable(&path, cause))?
        .len();
    Ok(json!({"backup": path.to_string_lossy(), "bytes": bytes}))
}
