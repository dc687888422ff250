//! The database's file: `server init`, `server backup`, and opening it for the other commands.

use std::path::Path;

use rusqlite::Connection;
use serde_json::{Value, json};
use yuan_shared::{Error, Result, Subtype, files, msg, unsafe_text};

use super::arguments::Init;
use super::credentials::{NewSecret, check_name};
use crate::app::parse_time_zone;
use crate::auth::accounts::{Account, AccountKind};
use crate::auth::scope::Role;
use crate::database::{Database, insert_company};
use crate::sample;

pub fn open(path: &Path) -> Result<Database> {
    if !path.exists() {
        let error = Error::new(
            Subtype::InvalidFile,
            msg!("server.no_database", path = path.display()),
        );
        return Err(error.suggest(["server", "init", "--database", &path.to_string_lossy()]));
    }
    Database::open(path)
}

pub fn init(path: &Path, arguments: Init) -> Result<Value> {
    let is_sample = arguments.sample || arguments.sample_assets.is_some();
    let company = match &arguments.company {
        Some(name) => name.trim(),
        None if is_sample => sample::COMPANY,
        None => "yuan",
    };
    if company.is_empty() || unsafe_text::find(company).is_some() {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("server.bad_company"),
        ));
    }
    let time_zone = match arguments.time_zone {
        Some(name) => name,
        None if is_sample => sample::TIME_ZONE.into(),
        None => system_time_zone(),
    };
    parse_time_zone(&time_zone)?;
    let admin = &arguments.admin;
    check_name(admin)?;
    let password = NewSecret::password(&arguments.password)?;
    let fill = |db: &Connection| {
        insert_company(db, company, &time_zone)?;
        Account::create(db, AccountKind::Person, admin, Role::Admin, &password.hash)?;
        if is_sample {
            sample::fill(db, arguments.sample_assets.unwrap_or(sample::ASSETS))?;
        }
        Ok(())
    };
    Database::create(path, &fill)?;
    Ok(password.shown_in(json!({
        "database": path.to_string_lossy(),
        "company": company,
        "time_zone": time_zone,
        "admin": admin,
    })))
}

/// Its name, or else its present offset.
fn system_time_zone() -> String {
    let zone = jiff::tz::TimeZone::system();
    if let Some(name) = zone.iana_name() {
        return name.to_owned();
    }
    let now = jiff::Timestamp::now().to_zoned_datetime(zone);
    now.strftime("%:z").to_string()
}

pub fn back_up(database: &Path, copy: &Path) -> Result<Value> {
    open(database)?.back_up(copy)?;
    let metadata = copy
        .metadata()
        .map_err(|cause| files::unavailable(copy, cause))?;
    Ok(json!({"backup": copy.to_string_lossy(), "bytes": metadata.len()}))
}
