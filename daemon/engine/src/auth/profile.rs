//! A profile's stored login, and what to say when there is none to use.

use yuan_shared::call::Account;
use yuan_shared::{Error, Result, Subtype, msg};

use crate::run::Run;
use crate::vault::Key;
use crate::vault::record::{Pending, Record, Settled};

/// The profile's login, unless it was made for another origin.
pub async fn load(run: &Run, account: &Account) -> Result<Record> {
    let origin = account.service.base_url.origin().ascii_serialization();
    let record = run
        .resources
        .vault
        .load(&run.caller, &Key::of(account))
        .await?;
    Ok(if record.origin == origin {
        record
    } else {
        Record {
            origin,
            ..Record::default()
        }
    })
}

pub fn unsupported(service: &str) -> Error {
    Error::new(
        Subtype::LoginUnsupported,
        msg!("auth.unsupported", service = service),
    )
    .suggest(["auth", "login", "--help"])
}

pub fn wait_command(account: &Account, pending: &Pending) -> Vec<String> {
    account.auth_command("login", &["--device-code", &pending.handle, "--wait", "8"])
}

pub fn failure_of(settled: &Settled) -> Option<Error> {
    let (subtype, reason) = settled.failure.as_ref()?;
    Some(Error::new(
        *subtype,
        match subtype {
            Subtype::LoginDenied => msg!("auth.denied"),
            Subtype::LoginExpired => msg!("auth.expired", reason = reason),
            _ => msg!("auth.login_failed", reason = reason),
        },
    ))
}
