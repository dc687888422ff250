//! Signing in and out in a browser.

use askama::Template;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use rusqlite::{OptionalExtension, params};
use yuan_shared::now;

use super::page::{Page, render};
use crate::auth::accounts::{Account, Kind};
use crate::auth::{guesses, secret};
use crate::database::seconds_from_now;
use crate::incoming::Incoming;
use crate::problem::{Outcome, Problem};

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

    pub fn of(request: &Incoming) -> Outcome<Self> {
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
        let sql = "SELECT a.* FROM sessions s JOIN accounts a ON a.id = s.account WHERE s.hash = ? AND s.expires_at > ?";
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

    pub fn csrf(&self) -> String {
        secret::digest(format!("csrf {}", self.token))
    }

    pub fn cookie(&self, request: &Incoming) -> Outcome<HeaderValue> {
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

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    page: &'a Page<'a>,
    /// The name of a try that failed.
    refused: Option<&'a str>,
}

pub fn form(page: &Page) -> Outcome<Response> {
    render(
        StatusCode::OK,
        &SignIn {
            page,
            refused: None,
        },
    )
}

pub fn sign_in(page: &Page) -> Outcome<Response> {
    let (request, database) = (page.request, &page.request.app.database);
    let (name, password) = (
        request.form("username").unwrap_or_default(),
        request.form("password").unwrap_or_default(),
    );
    let allowances = guesses::at_password(name.trim(), &request.address());
    database.write(|db| guesses::spend(db, &allowances))?;
    let account = database.read(|db| Account::find(db, Kind::Person, name.trim()))?;
    let matches = secret::password_matches(
        &password,
        account.as_ref().map(|account| account.secret_hash.as_str()),
    );
    let Some(account) = account.filter(|_| matches) else {
        return render(
            StatusCode::FORBIDDEN,
            &SignIn {
                page,
                refused: Some(&name),
            },
        );
    };
    // A new cookie, in case somebody else chose the old one.
    let visitor = Visitor::new();
    database.write(|db| {
        guesses::refund(db, &allowances)?;
        db.execute("DELETE FROM sessions WHERE expires_at <= ?", [now()])?;
        db.execute(
            "INSERT INTO sessions VALUES (?, ?, ?)",
            params![
                secret::digest(&visitor.token),
                account.id,
                seconds_from_now(SESSION_SECONDS)
            ],
        )
    })?;
    let mut response = page.go_on();
    response
        .headers_mut()
        .insert(header::SET_COOKIE, visitor.cookie(request)?);
    Ok(response)
}

pub fn sign_out(page: &Page) -> Outcome<Response> {
    page.request.app.database.write(|db| {
        db.execute(
            "DELETE FROM sessions WHERE hash = ?",
            [secret::digest(&page.visitor.token)],
        )
    })?;
    Ok(page.go_on())
}
