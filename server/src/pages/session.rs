//! Signing in and out in a browser.

use askama::Template;
use axum::http::{StatusCode, header};
use axum::response::Response;

use super::page::{Page, render};
use super::visitor::Visitor;
use crate::auth::accounts::{Account, AccountKind};
use crate::auth::{guesses, secret};
use crate::problem::Result;

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    page: &'a Page<'a>,
    /// The user name, after a sign-in that failed.
    refused: Option<&'a str>,
}

pub fn form(page: &Page) -> Result<Response> {
    render(
        StatusCode::OK,
        &SignIn {
            page,
            refused: None,
        },
    )
}

pub fn sign_in(page: &Page) -> Result<Response> {
    let request = page.request;
    let database = &request.app.database;
    let name = request.form("username").unwrap_or_default();
    let password = request.form("password").unwrap_or_default();
    let allowances = guesses::at_password(name.trim(), &request.address());
    database.write(|db| guesses::spend(db, &allowances))?;
    let account = database.read(|db| Account::find(db, AccountKind::Person, name.trim()))?;
    let hash = account.as_ref().map(|account| account.secret_hash.as_str());
    let is_right = secret::password_matches(&password, hash);
    let account = match account {
        Some(account) if is_right => account,
        _ => {
            let refused = Some(name.as_str());
            return render(StatusCode::FORBIDDEN, &SignIn { page, refused });
        }
    };
    let visitor = database.write(|db| {
        guesses::refund(db, &allowances)?;
        Visitor::sign_in(db, account)
    })?;
    let mut response = page.redirect_to_destination();
    response
        .headers_mut()
        .insert(header::SET_COOKIE, visitor.cookie(request)?);
    Ok(response)
}

pub fn sign_out(page: &Page) -> Result<Response> {
    let database = &page.request.app.database;
    database.write(|db| page.visitor.sign_out(db))?;
    Ok(page.redirect_to_destination())
}
