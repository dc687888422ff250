//! Those who can get a token: people with a password, and apps with a secret.

use rusqlite::{Connection, OptionalExtension, Result, params};
use yuan_shared::now;

use super::scope::Role;
use super::secret;
use crate::named::named_enum;

named_enum! {
    pub enum AccountKind {
        Person = "person",
        App = "app",
    }
}

impl AccountKind {
    pub fn new_secret(self) -> String {
        match self {
            Self::Person => secret::password(),
            Self::App => secret::token("yas"),
        }
    }

    pub fn hash(self, secret: &str) -> String {
        match self {
            Self::Person => secret::hash_password(secret),
            Self::App => secret::digest(secret),
        }
    }
}

pub struct Account {
    pub id: i64,
    pub kind: AccountKind,
    pub name: String,
    pub role: Role,
    pub secret_hash: String,
    pub created_at: i64,
}

impl Account {
    /// Reads a row that has every column of `accounts`.
    pub fn read(row: &rusqlite::Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            kind: row.get("kind")?,
            name: row.get("name")?,
            role: row.get("role")?,
            secret_hash: row.get("secret_hash")?,
            created_at: row.get("created_at")?,
        })
    }

    pub fn find(db: &Connection, kind: AccountKind, name: &str) -> Result<Option<Self>> {
        db.query_row(
            "SELECT * FROM accounts WHERE kind = ? AND name = ?",
            params![kind, name],
            Self::read,
        )
        .optional()
    }

    pub fn all(db: &Connection, kind: AccountKind) -> Result<Vec<Self>> {
        db.prepare("SELECT * FROM accounts WHERE kind = ? ORDER BY name")?
            .query_map([kind], Self::read)?
            .collect()
    }

    /// Gives nothing if the name is taken.
    pub fn create(
        db: &Connection,
        kind: AccountKind,
        name: &str,
        role: Role,
        secret_hash: &str,
    ) -> Result<Option<Self>> {
        let sql = "INSERT INTO accounts (kind, name, role, secret_hash, created_at)
                   VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING *";
        db.query_row(
            sql,
            params![kind, name, role, secret_hash, now()],
            Self::read,
        )
        .optional()
    }

    /// Tokens already issued are capped by the new role at once.
    pub fn set_role(&mut self, db: &Connection, role: Role) -> Result<()> {
        db.execute(
            "UPDATE accounts SET role = ? WHERE id = ?",
            params![role, self.id],
        )?;
        self.role = role;
        Ok(())
    }

    /// Also ends every login made with the old secret.
    pub fn set_secret(&self, db: &Connection, secret_hash: &str) -> Result<()> {
        db.execute(
            "UPDATE accounts SET secret_hash = ? WHERE id = ?",
            params![secret_hash, self.id],
        )?;
        for table in ["grants", "sessions", "device_logins"] {
            db.execute(&format!("DELETE FROM {table} WHERE account = ?"), [self.id])?;
        }
        Ok(())
    }

    pub fn delete(&self, db: &Connection) -> Result<()> {
        db.execute("DELETE FROM accounts WHERE id = ?", [self.id])?;
        Ok(())
    }
}
