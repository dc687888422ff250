//! Those who can get a token: people with a password, and apps with a secret.

use rusqlite::{Connection, OptionalExtension, Result, params};
use yuan_shared::now;

use super::scope::Role;
use super::secret;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Person,
    App,
}

impl Kind {
    pub fn name(self) -> &'static str {
        if self == Self::App { "app" } else { "person" }
    }

    pub fn new_secret(self) -> String {
        if self == Self::App {
            secret::token("yas")
        } else {
            secret::password()
        }
    }

    pub fn hash(self, secret: &str) -> String {
        if self == Self::App {
            secret::digest(secret)
        } else {
            secret::hash_password(secret)
        }
    }
}

pub struct Account {
    pub id: i64,
    pub kind: Kind,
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
            kind: if row.get::<_, String>("kind")? == Kind::App.name() {
                Kind::App
            } else {
                Kind::Person
            },
            name: row.get("name")?,
            role: row.get("role")?,
            secret_hash: row.get("secret_hash")?,
            created_at: row.get("created_at")?,
        })
    }

    pub fn find(db: &Connection, kind: Kind, name: &str) -> Result<Option<Self>> {
        db.query_row(
            "SELECT * FROM accounts WHERE kind = ? AND name = ?",
            [kind.name(), name],
            Self::read,
        )
        .optional()
    }

    pub fn all(db: &Connection, kind: Kind) -> Result<Vec<Self>> {
        db.prepare("SELECT * FROM accounts WHERE kind = ? ORDER BY name")?
            .query_map([kind.name()], Self::read)?
            .collect()
    }

    /// Gives nothing if the name is taken.
    pub fn create(
        db: &Connection,
        kind: Kind,
        name: &str,
        role: Role,
        secret_hash: &str,
    ) -> Result<Option<Self>> {
        let sql = "INSERT INTO accounts (kind, name, role, secret_hash, created_at) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING *";
        db.query_row(
            sql,
            params![kind.name(), name, role.name(), secret_hash, now()],
            Self::read,
        )
        .optional()
    }

    /// Tokens already out are capped by the new role at once.
    pub fn set_role(&mut self, db: &Connection, role: Role) -> Result<()> {
        self.role = role;
        db.execute(
            "UPDATE accounts SET role = ? WHERE id = ?",
            params![role.name(), self.id],
        )
        .map(drop)
    }

    /// Also ends every login made with the old secret.
    pub fn set_secret(&self, db: &Connection, secret_hash: &str) -> Result<()> {
        db.execute(
            "UPDATE accounts SET secret_hash = ? WHERE id = ?",
            params![secret_hash, self.id],
        )?;
        ["grants", "sessions", "device_logins"]
            .iter()
            .try_for_each(|table| {
                db.execute(&format!("DELETE FROM {table} WHERE account = ?"), [self.id])
                    .map(drop)
            })
    }

    pub fn delete(&self, db: &Connection) -> Result<()> {
        db.execute("DELETE FROM accounts WHERE id = ?", [self.id])
            .map(drop)
    }
}
