//! A browser, its cookie, and the session that the cookie may stand for.

use axum::http::{HeaderValue, header};
use rusqlite::{Connection, OptionalExtension, params};
use yuan_shared::now;

use crate::auth::accounts::Account;
use crate::auth::secret;
use crate::database::seconds_from_now;
use crate::incoming::Incoming;
use crate::problem::{Problem, Result};

const SESSION_SECONDS: u32 = 3600;

/// A browser. It has a cookie before it signs in, so that the sign-in form cannot be forged either.
pub struct Visitor {
    token: String,
    pub is_new: bool,
    pub account: Option<Account>,
}

fn cookie_name(request: &Incoming) -> &'static str {
    if request.app.settings.https {
        "__Host-yuan_session"
    } else {
        "yuan_session"
    }
}

impl Visitor {
    fn new() -> Self {
        Self {
            token: secret::token("yse"),
            is_new: true,
            account: None,
        }
    }

    pub fn of(request: &Incoming) -> Result<Self> {
        let lines = request
            .head
            .headers
            .get_all(header::COOKIE)
            .iter()
            .filter_map(|line| std::str::from_utf8(line.as_bytes()).ok());
        let mut cookies = lines
            .flat_map(|line| line.split(';'))
            .filter_map(|cookie| cookie.trim().split_once('='));
        let Some((_, token)) = cookies.find(|(name, _)| *name == cookie_name(request)) else {
            return Ok(Self::new());
        };
        let sql = "SELECT a.* FROM sessions s JOIN accounts a ON a.id = s.account
                   WHERE s.hash = ? AND s.expires_at > ?";
        let account = request.app.database.read(|db| {
            db.query_row(sql, params![secret::digest(token), now()], Account::read)
                .optional()
        })?;
        Ok(Self {
            token: token.to_owned(),
            is_new: false,
            account,
        })
    }

    /// It gets a new cookie, in case somebody else chose the old one.
    pub fn sign_in(db: &Connection, account: Account) -> Result<Self> {
        let visitor = Self::new();
        let expires_at = seconds_from_now(SESSION_SECONDS);
        db.execute("DELETE FROM sessions WHERE expires_at <= ?", [now()])?;
        db.execute(
            "INSERT INTO sessions VALUES (?, ?, ?)",
            params![secret::digest(&visitor.token), account.id, expires_at],
        )?;
        Ok(Self {
            account: Some(account),
            ..visitor
        })
    }

    pub fn sign_out(&self, db: &Connection) -> Result<()> {
        db.execute(
            "DELETE FROM sessions WHERE hash = ?",
            [secret::digest(&self.token)],
        )?;
        Ok(())
    }

    pub fn csrf(&self) -> String {
        secret::digest(format!("csrf {}", self.token))
    }

    pub fn cookie(&self, request: &Incoming) -> Result<HeaderValue> {
        let secure = if request.app.settings.https {
            "; Secure"
        } else {
            ""
        };
        format!(
            "{}={}; Path=/; HttpOnly; SameSite=Lax{secure}",
            cookie_name(request),
            self.token
        )
        .parse()
        .map_err(Problem::internal)
    }
}
