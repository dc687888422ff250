//! Device logins that are under way (RFC 8628).

use rusqlite::{Connection, OptionalExtension, params};
use serde_json::Value;
use yuan_shared::now;

use super::accounts::Account;
use super::grants::{self, Device};
use super::scope::Scopes;
use super::secret;
use crate::database::seconds_from_now;
use crate::named::named_enum;
use crate::problem::{Problem, Result};
use crate::settings::Settings;

/// How long an expired code is still told apart from an unknown one.
const REMEMBERED_MILLISECONDS: i64 = 24 * 3600 * 1000;

named_enum! {
    enum State {
        Pending = "pending",
        Approved = "approved",
        Denied = "denied",
    }
}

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
        let code = secret::token("ydc");
        db.execute(
            "INSERT INTO device_logins (code_hash, user_code, client, device_id, device_name, address,
                                        scope, expires_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                secret::digest(&code),
                self.user_code,
                self.device.client,
                self.device.id,
                self.device.name,
                self.address,
                self.scopes,
                seconds_from_now(settings.device_code_seconds)
            ],
        )?;
        Ok(code)
    }

    fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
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
        let sql = "SELECT * FROM device_logins WHERE user_code = upper(?) AND state = ? AND expires_at > ?";
        let found = db.query_row(sql, params![code, State::Pending, now()], Self::read);
        Ok(found.optional()?)
    }

    /// Granting nothing is a denial.
    pub fn decide(&self, db: &Connection, account: &Account, granted: &Scopes) -> Result<()> {
        let state = if granted.is_empty() {
            State::Denied
        } else {
            State::Approved
        };
        db.execute(
            "UPDATE device_logins SET state = ?, account = ?, scope = ? WHERE user_code = ?",
            params![state, account.id, granted, self.user_code],
        )?;
        Ok(())
    }
}

pub fn any_pending(db: &Connection) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT 1 FROM device_logins WHERE state = ? AND expires_at > ?")?
        .exists(params![State::Pending, now()])
}

/// The answer to a poll. A refusal is no error here, because the time of the poll must still be committed.
pub enum Poll {
    Tokens(Value),
    Refused(Problem),
}

pub fn poll(
    db: &Connection,
    settings: &Settings,
    code: &str,
    device_id: Option<&str>,
) -> Result<Poll> {
    let refuse = |code, message| Ok(Poll::Refused(Problem::bad_request(code, message)));
    let Some(stored) = StoredLogin::unspent(db, code, device_id)? else {
        return refuse(
            "invalid_grant",
            "The device code is unknown, spent, or belongs to another device.",
        );
    };
    // Half the interval, so that a poll delayed on its way does not make the next look early.
    let is_early = now() - stored.polled_at < i64::from(settings.poll_seconds) * 500;
    match stored.state {
        State::Denied => refuse("access_denied", "The login was denied."),
        _ if stored.expires_at <= now() => {
            refuse("expired_token", "The login expired. Start another.")
        }
        State::Approved => Ok(Poll::Tokens(stored.issue_tokens(db, settings)?)),
        State::Pending if is_early => refuse("slow_down", "Poll less often."),
        State::Pending => {
            db.execute(
                "UPDATE device_logins SET polled_at = ? WHERE code_hash = ?",
                params![now(), stored.code_hash],
            )?;
            refuse(
                "authorization_pending",
                "The login has not been approved yet.",
            )
        }
    }
}

struct StoredLogin {
    login: Login,
    code_hash: String,
    state: State,
    /// Who decided.
    account: Option<i64>,
    polled_at: i64,
    expires_at: i64,
    /// The grant that the code was last traded for.
    grant: Option<i64>,
}

impl StoredLogin {
    /// A code is spent once its tokens are used. Until then their reply may have been lost, so it can be traded again.
    fn unspent(db: &Connection, code: &str, device_id: Option<&str>) -> Result<Option<Self>> {
        let sql = "SELECT * FROM device_logins WHERE code_hash = ? AND device_id = ?
                   AND NOT EXISTS (SELECT 1 FROM grants WHERE id = grant_id AND used_generation > 0)";
        let found = db.query_row(sql, params![secret::digest(code), device_id], |row| {
            Ok(Self {
                login: Login::read(row)?,
                code_hash: row.get("code_hash")?,
                state: row.get("state")?,
                account: row.get("account")?,
                polled_at: row.get("polled_at")?,
                expires_at: row.get("expires_at")?,
                grant: row.get("grant_id")?,
            })
        });
        Ok(found.optional()?)
    }

    /// It ends the grant of an earlier trade, whose tokens were never used.
    fn issue_tokens(&self, db: &Connection, settings: &Settings) -> Result<Value> {
        let sql = "SELECT * FROM accounts WHERE id = ?";
        let account = db.query_row(sql, [self.account], Account::read)?;
        let grant = grants::begin(
            db,
            settings,
            &account,
            &self.login.device,
            &self.login.scopes,
        )?;
        db.execute(
            "UPDATE device_logins SET grant_id = ? WHERE code_hash = ?",
            params![grant.id, self.code_hash],
        )?;
        db.execute("DELETE FROM grants WHERE id = ?", [self.grant])?;
        Ok(grant.tokens)
    }
}
