//! Bearer tokens on API requests (RFC 6750).

use axum::Json;
use axum::http::{StatusCode, header};
use serde_json::{Value, json};

use super::accounts::Account;
use super::grants::{ACCESS, Token};
use super::scope::{Action, Scope, Scopes};
use crate::app::Audience;
use crate::database::spell_instant;
use crate::incoming::Incoming;
use crate::problem::{Outcome, Problem};

pub const DEVICE_HEADER: &str = "x-device-id";

pub struct Caller {
    pub account: Account,
    /// The token's, capped by the account's present role.
    pub scopes: Scopes,
    expires_at: i64,
}

/// The caller, who has `scope`. There is none where the demo is read without a token.
pub fn authorize(request: &Incoming, scope: Scope) -> Outcome<Option<Caller>> {
    let open_to_all = request.app.settings.audience == Audience::Demo && scope.1 == Action::Read;
    if open_to_all && request.header("authorization").is_none() {
        return Ok(None);
    }
    let caller = identify(request)?;
    if open_to_all || caller.scopes.0.contains(&scope) {
        return Ok(Some(caller));
    }
    let role = caller.account.role;
    let (code, message) = match role.scopes().0.contains(&scope) {
        true => (
            "insufficient_scope",
            format!("This needs the scope {scope}."),
        ),
        false => (
            "role_forbids",
            format!(
                "This needs the scope {scope}, which the role {} cannot grant.",
                role.name()
            ),
        ),
    };
    let challenge =
        format!(r#"Bearer realm="assets", error="insufficient_scope", scope="{scope}""#);
    Err(Problem::new(StatusCode::FORBIDDEN, code, message)
        .header(header::WWW_AUTHENTICATE, challenge))
}

fn identify(request: &Incoming) -> Outcome<Caller> {
    let app = &request.app;
    let refuse =
        |code, message: &str, challenge: String| match app.login_rate.admit(&request.address()) {
            Ok(()) => Problem::new(StatusCode::UNAUTHORIZED, code, message)
                .header(header::WWW_AUTHENTICATE, challenge),
            Err(too_many) => too_many,
        };
    let invalid = |why| {
        refuse(
            "invalid_token",
            why,
            format!(r#"Bearer realm="assets", error="invalid_token", error_description="{why}""#),
        )
    };
    let credentials = request
        .header("authorization")
        .and_then(|value| value.split_once(' '));
    let Some((_, secret)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
    else {
        return Err(refuse(
            "unauthorized",
            "Log in first.",
            r#"Bearer realm="assets""#.into(),
        ));
    };
    let gone = || invalid("The token is unknown, expired or revoked.");
    let token = app
        .database
        .read(|db| Token::find(db, ACCESS, secret.trim()))?
        .ok_or_else(gone)?;
    if !token.belongs_on(request.header(DEVICE_HEADER)) {
        return Err(invalid("The token belongs to another device."));
    }
    if token.is_first_use() && !app.database.write(|db| token.mark_used(db))? {
        return Err(gone());
    }
    app.rate.admit(&token.account.id.to_string())?;
    Ok(Caller {
        scopes: token.scopes.within(&token.account.role.scopes()),
        expires_at: token.expires_at,
        account: token.account,
    })
}

pub fn me(request: &Incoming) -> Outcome<Json<Value>> {
    let Caller {
        account,
        scopes,
        expires_at,
    } = identify(request)?;
    Ok(Json(json!({
        "name": account.name,
        "kind": account.kind.name(),
        "role": account.role.name(),
        "company": request.app.company,
        "scopes": scopes.names(),
        "grantable_scopes": account.role.scopes().names(),
        "expires_at": spell_instant(expires_at),
    })))
}
