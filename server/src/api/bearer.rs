//! Bearer tokens on API requests (RFC 6750).

use axum::Json;
use axum::http::{StatusCode, header};
use serde_json::{Value, json};

use crate::auth::actor::Actor;
use crate::auth::grants::{Token, TokenKind};
use crate::auth::scope::{Access, Role, Scope};
use crate::database::format_instant;
use crate::incoming::Incoming;
use crate::named::Named;
use crate::problem::{Problem, Result};
use crate::settings::Audience;

/// Who sent a request that needs `scope`. Anyone may read the demo, with a token of any scope or with none.
pub fn actor(request: &Incoming, scope: Scope) -> Result<Actor> {
    let is_public = request.app.settings.audience == Audience::Demo && scope.access == Access::Read;
    if is_public && request.header("authorization").is_none() {
        return Ok(Actor::anonymous_reader());
    }
    let token = authenticate(request)?;
    let scopes = if is_public {
        Role::Viewer.scopes()
    } else {
        token.scopes
    };
    Ok(Actor::new(token.account, &scopes))
}

fn authenticate(request: &Incoming) -> Result<Token> {
    let app = &request.app;
    let authorization = request.header("authorization").unwrap_or_default();
    let secret = match authorization.split_once(' ') {
        Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => secret.trim(),
        _ => {
            let challenge = r#"Bearer realm="assets""#;
            return Err(refuse(request, "unauthorized", "Log in first.", challenge));
        }
    };
    let invalid = |why| {
        let challenge =
            format!(r#"Bearer realm="assets", error="invalid_token", error_description="{why}""#);
        refuse(request, "invalid_token", why, &challenge)
    };
    let unknown = || invalid("The token is unknown, expired or revoked.");
    let token = app
        .database
        .read(|db| Token::find(db, TokenKind::Access, secret))?
        .ok_or_else(unknown)?;
    if !token.belongs_on(request.device_id()) {
        return Err(invalid("The token belongs to another device."));
    }
    if token.is_first_use() && !app.database.write(|db| token.mark_used(db))? {
        return Err(unknown());
    }
    app.rate_limiter.admit(&token.account.id.to_string())?;
    Ok(token)
}

/// A refusal counts against the address's login rate limit.
fn refuse(request: &Incoming, code: &'static str, message: &str, challenge: &str) -> Problem {
    match request.app.login_rate_limiter.admit(&request.address()) {
        Ok(()) => Problem::new(StatusCode::UNAUTHORIZED, code, message)
            .header(header::WWW_AUTHENTICATE, challenge),
        Err(too_many) => too_many,
    }
}

pub fn me(request: &Incoming) -> Result<Json<Value>> {
    let token = authenticate(request)?;
    let account = &token.account;
    let grantable = account.role.scopes();
    Ok(Json(json!({
        "name": account.name,
        "kind": account.kind.name(),
        "role": account.role.name(),
        "company": request.app.company,
        "scopes": token.scopes.within(&grantable).names(),
        "grantable_scopes": grantable.names(),
        "expires_at": format_instant(token.expires_at),
    })))
}
