//! Device logins that are under way (RFC 8628).

use rusqlite::{Connection, OptionalExtension, Result, params};
use serde_json::Value;
use yuan_shared::now;

use super::accounts::Account;
use super::grants::{self, Device};
use super::scope::Scopes;
use super::secret;
use crate::app::Settings;
use crate::database::seconds_from_now;
use crate::problem::{Outcome, Problem};

/// How long an expired code is still told apart from an unknown one.
const REMEMBERED_MILLISECONDS: i64 = 24 * 3600 * 1000;

pub struct Login {
    pub user_code: String,
    pub device: Device,
    pub address: String,
    pub scopes: Scopes,
}

impl Login {
    /// Gives the device code.
    pub fn start(&self, db: &Connection, settings: &Settings) -> Result<String> {
        db.execute(
            "DELETE FROM device_logins WHERE expires_at < ?",
            [now() - REMEMBERED_MILLISECONDS],
        )?;
        let (code, Device { client, id, name }) = (secret::token("ydc"), &self.device);
        db.execute(
            "INSERT INTO device_logins (code_hash, user_code, client, device_id, device_name, address, scope, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![secret::digest(&code), self.user_code, client, id, name, self.address, self.scopes, seconds_from_now(settings.device_code_seconds)],
        )?;
        Ok(code)
    }

    fn read(row: &rusqlite::Row) -> Result<Self> {
        Ok(Self {
            user_code: row.get("user_code")?,
            device: Device {
                client: row.get("client")?,
                id: row.get("device_id")?,
                name: row.get("device_name")?,
            },
            address: row.get("address")?,
            scopes: row.get("scope")?,
        })
    }

    /// The login that waits under a code, however the code is spaced or cased.
    pub fn pending(db: &Connection, typed: &str) -> Result<Option<Self>> {
        let mut code: String = typed.chars().filter(char::is_ascii_alphanumeric).collect();
        code.insert(code.len().min(4), '-');
        let sql = "SELECT * FROM device_logins WHERE user_code = upper(?) AND state = 'pending' AND expires_at > ?";
        db.query_row(sql, params![code, now()], Self::read)
            .optional()
    }

    /// Granting nothing is a denial.
    pub fn decide(&self, db: &Connection, account: &Account, granted: &Scopes) -> Result<()> {
        let state = if granted.0.is_empty() {
            "denied"
        } else {
            "approved"
        };
        db.execute(
            "UPDATE device_logins SET state = ?, account = ?, scope = ? WHERE user_code = ?",
            params![state, account.id, granted, self.user_code],
        )
        .map(drop)
    }
}

pub fn any_pending(db: &Connection) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM device_logins WHERE state = 'pending' AND expires_at > ?")?
        .exists([now()])
}

/// The token reply, or why there is none yet. Either way the transaction is to be committed.
///
/// A code is spent once its tokens are used. Until then their reply may have been lost, so it is made anew.
pub fn poll(
    db: &Connection,
    settings: &Settings,
    code: &str,
    device_id: Option<&str>,
) -> Result<Outcome<Value>> {
    let refuse = |code, message| Ok(Err(Problem::bad_request(code, message)));
    let hash = secret::digest(code);
    let read = |row: &rusqlite::Row| {
        Ok((
            Login::read(row)?,
            row.get("state")?,
            row.get("account")?,
            row.get("polled_at")?,
            row.get("expires_at")?,
        ))
    };
    let unspent = "SELECT * FROM device_logins WHERE code_hash = ? AND device_id = ?
                   AND NOT EXISTS (SELECT 1 FROM grants WHERE id = grant_id AND used_generation > 0)";
    let found: Option<(Login, String, Option<i64>, i64, i64)> = db
        .query_row(unspent, params![hash, device_id], read)
        .optional()?;
    let Some((login, state, account, polled_at, expires_at)) = found else {
        return refuse(
            "invalid_grant",
            "The device code is unknown, spent, or belongs to another device.",
        );
    };
    match state.as_str() {
        "denied" => refuse("access_denied", "The login was denied."),
        _ if expires_at <= now() => refuse("expired_token", "The login expired. Start another."),
        "approved" => {
            let lost: Option<i64> = db.query_row(
                "SELECT grant_id FROM device_logins WHERE code_hash = ?",
                [&hash],
                |row| row.get(0),
            )?;
            let account = db.query_row(
                "SELECT * FROM accounts WHERE id = ?",
                [account],
                Account::read,
            )?;
            let (grant, reply) =
                grants::begin(db, settings, &account, &login.device, &login.scopes)?;
            db.execute(
                "UPDATE device_logins SET grant_id = ? WHERE code_hash = ?",
                params![grant, hash],
            )?;
            db.execute("DELETE FROM grants WHERE id = ?", [lost])?;
            Ok(Ok(reply))
        }
        // Half the interval, so that a poll held up on its way does not make the next look early.
        _ if now() - polled_at < i64::from(settings.poll_seconds) * 500 => {
            refuse("slow_down", "Poll less often.")
        }
        _ => {
            db.execute(
                "UPDATE device_logins SET polled_at = ? WHERE code_hash = ?",
                params![now(), hash],
            )?;
            refuse(
                "authorization_pending",
                "The login has not been approved yet.",
            )
        }
    }
}
