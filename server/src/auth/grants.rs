//! A grant is one login on one device. Its tokens are opaque, stored hashed, and come in numbered generations.

use rusqlite::{Connection, OptionalExtension, Result, params};
use serde_json::{Value, json};
use yuan_shared::now;

use super::accounts::{Account, AccountKind};
use super::scope::Scopes;
use super::secret;
use crate::database::seconds_from_now;
use crate::named::named_enum;
use crate::settings::Settings;

named_enum! {
    pub enum TokenKind {
        Access = "access",
        Refresh = "refresh",
    }
}

/// The device that asks for a login, as it describes itself.
pub struct Device {
    pub client: String,
    /// An app may go without one, and its token then works anywhere.
    pub id: Option<String>,
    pub name: String,
}

pub struct NewGrant {
    pub id: i64,
    /// The reply of the token endpoint.
    pub tokens: Value,
}

pub fn begin(
    db: &Connection,
    settings: &Settings,
    account: &Account,
    device: &Device,
    scopes: &Scopes,
) -> Result<NewGrant> {
    db.execute(
        "INSERT INTO grants (account, client, device_id, device_name, scope, created_at, renewed_at, expires_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?6)",
        params![account.id, device.client, device.id, device.name, scopes, now()],
    )?;
    let id = db.last_insert_rowid();
    let tokens = issue(db, settings, id, 1, account, scopes)?;
    Ok(NewGrant { id, tokens })
}

fn issue(
    db: &Connection,
    settings: &Settings,
    grant: i64,
    generation: i64,
    account: &Account,
    scopes: &Scopes,
) -> Result<Value> {
    let mint = |kind: TokenKind, prefix, seconds| -> Result<String> {
        let token = secret::token(prefix);
        let expires_at = seconds_from_now(seconds);
        db.execute(
            "INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?)",
            params![
                secret::digest(&token),
                grant,
                kind,
                generation,
                scopes,
                expires_at
            ],
        )?;
        db.execute(
            "UPDATE grants SET generation = ?, renewed_at = ?, expires_at = max(expires_at, ?)
             WHERE id = ?",
            [generation, now(), expires_at, grant],
        )?;
        Ok(token)
    };
    let grantable = account.role.scopes();
    let mut reply = json!({
        "access_token": mint(TokenKind::Access, "yat", settings.access_token_seconds)?,
        "token_type": "Bearer",
        "expires_in": settings.access_token_seconds,
        "scope": scopes.within(&grantable).to_string(),
        "grantable_scope": grantable.to_string(),
    });
    if account.kind == AccountKind::Person {
        reply["refresh_token"] =
            mint(TokenKind::Refresh, "yrt", settings.refresh_token_seconds)?.into();
    }
    db.execute("DELETE FROM grants WHERE expires_at <= ?", [now()])?;
    db.execute("DELETE FROM tokens WHERE expires_at <= ?", [now()])?;
    Ok(reply)
}

/// Ends the grant that a token of either kind belongs to.
pub fn revoke(db: &Connection, token: &str) -> Result<()> {
    db.execute(
        "DELETE FROM grants WHERE id = (SELECT grant_id FROM tokens WHERE hash = ?)",
        [secret::digest(token)],
    )?;
    Ok(())
}

/// A token that has not expired.
pub struct Token {
    pub account: Account,
    pub scopes: Scopes,
    pub expires_at: i64,
    hash: String,
    grant: i64,
    device_id: Option<String>,
    generation: i64,
    newest_generation: i64,
    used_generation: i64,
}

impl Token {
    pub fn find(db: &Connection, kind: TokenKind, token: &str) -> Result<Option<Self>> {
        let mut find = db.prepare_cached(
            "SELECT a.*, t.hash, t.scope, t.expires_at, t.grant_id, t.generation,
                    g.device_id, g.generation AS newest, g.used_generation
             FROM tokens t JOIN grants g ON g.id = t.grant_id JOIN accounts a ON a.id = g.account
             WHERE t.hash = ? AND t.kind = ? AND t.expires_at > ?",
        )?;
        let read = |row: &rusqlite::Row| {
            Ok(Self {
                account: Account::read(row)?,
                scopes: row.get("scope")?,
                expires_at: row.get("expires_at")?,
                hash: row.get("hash")?,
                grant: row.get("grant_id")?,
                device_id: row.get("device_id")?,
                generation: row.get("generation")?,
                newest_generation: row.get("newest")?,
                used_generation: row.get("used_generation")?,
            })
        };
        find.query_row(params![secret::digest(token), kind, now()], read)
            .optional()
    }

    pub fn belongs_on(&self, device_id: Option<&str>) -> bool {
        self.device_id.is_none() || self.device_id.as_deref() == device_id
    }

    pub fn is_first_use(&self) -> bool {
        self.generation > self.used_generation
    }

    /// False if the token was withdrawn since it was found.
    pub fn mark_used(&self, db: &Connection) -> Result<bool> {
        let sql = "UPDATE grants SET used_generation = max(used_generation, ?)
                   WHERE id = (SELECT grant_id FROM tokens WHERE hash = ?)";
        Ok(db.execute(sql, params![self.generation, self.hash])? > 0)
    }

    /// Trades this refresh token for the next generation. A spent one ends the grant, unless what it was traded for
    /// was never used: then the reply was lost, and is made anew.
    pub fn rotate(&self, db: &Connection, settings: &Settings) -> Result<Option<Value>> {
        if self.generation < self.used_generation {
            db.execute("DELETE FROM grants WHERE id = ?", [self.grant])?;
            return Ok(None);
        }
        if self.generation < self.newest_generation {
            db.execute(
                "DELETE FROM tokens WHERE grant_id = ? AND generation > ?",
                [self.grant, self.generation],
            )?;
        }
        self.mark_used(db)?;
        issue(
            db,
            settings,
            self.grant,
            self.generation + 1,
            &self.account,
            &self.scopes,
        )
        .map(Some)
    }
}
