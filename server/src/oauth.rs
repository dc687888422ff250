//! The OAuth endpoints: metadata, device authorization, tokens and revocation.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::MethodFilter;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rusqlite::Connection;
use serde_json::{Value, json};
use yuan_shared::unsafe_text;

use crate::auth::accounts::{Account, AccountKind};
use crate::auth::device::{self, Login, Poll};
use crate::auth::grants::{self, Device, Token, TokenKind};
use crate::auth::scope::{Role, Scopes};
use crate::auth::secret;
use crate::demo_login;
use crate::incoming::{Incoming, Routes, route};
use crate::problem::{Problem, Result};
use crate::settings::Audience;

const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";
const MAX_LABEL_CHARS: usize = 128;

pub fn routes() -> Routes {
    let endpoint = |method, handler: fn(&Incoming) -> Result<Value>| {
        route(method, move |request| {
            let admitted = request.app.login_rate_limiter.admit(&request.address());
            respond(admitted.and_then(|()| handler(request)))
        })
    };
    Routes::new()
        .route(
            "/.well-known/oauth-authorization-server",
            endpoint(MethodFilter::GET, metadata),
        )
        .route(
            "/oauth/device",
            endpoint(MethodFilter::POST, authorize_device),
        )
        .route("/oauth/token", endpoint(MethodFilter::POST, token))
        .route("/oauth/revoke", endpoint(MethodFilter::POST, revoke))
}

/// OAuth has its own names for an error's code and message.
fn respond(result: Result<Value>) -> Response {
    match result {
        Ok(reply) => Json(reply).into_response(),
        Err(problem) => problem.with_body(Json(
            json!({"error": problem.code, "error_description": problem.message}),
        )),
    }
}

fn metadata(request: &Incoming) -> Result<Value> {
    let origin = request.origin()?;
    Ok(json!({
        "issuer": origin,
        "device_authorization_endpoint": format!("{origin}/oauth/device"),
        "token_endpoint": format!("{origin}/oauth/token"),
        "revocation_endpoint": format!("{origin}/oauth/revoke"),
        "userinfo_endpoint": format!("{origin}/me"),
        "scopes_supported": Role::Admin.scopes().names(),
        "response_types_supported": [],
        "grant_types_supported": [DEVICE_GRANT, "refresh_token", "client_credentials"],
        "token_endpoint_auth_methods_supported": ["none", "client_secret_post", "client_secret_basic"],
        "revocation_endpoint_auth_methods_supported": ["none"],
    }))
}

fn required(request: &Incoming, name: &str) -> Result<String> {
    request.form(name).ok_or_else(|| {
        Problem::bad_request(
            "invalid_request",
            format!("The form field {name} is missing."),
        )
    })
}

/// A request that names no scope gets the read scopes.
fn asked_scopes(request: &Incoming) -> Result<Scopes> {
    let asked = request.form("scope").unwrap_or_default();
    let unknown = |word| {
        Problem::bad_request(
            "invalid_scope",
            format!(
                "{} is not a scope. These are: {}",
                label(word),
                Role::Admin.scopes()
            ),
        )
    };
    let scopes = Scopes::parse(&asked).map_err(unknown)?;
    Ok(if scopes.is_empty() {
        Role::Viewer.scopes()
    } else {
        scopes
    })
}

/// Makes untrusted text fit to show on the consent page.
fn label(text: &str) -> String {
    unsafe_text::strip(text, &mut 0)
        .chars()
        .take(MAX_LABEL_CHARS)
        .collect()
}

fn asking_device(request: &Incoming, client: &str) -> Result<Device> {
    let id = request.device_id();
    let is_valid = |id: &str| {
        (1..=MAX_LABEL_CHARS).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic())
    };
    if !id.is_none_or(is_valid) {
        return Err(Problem::bad_request(
            "invalid_request",
            format!("X-Device-ID must be 1 to {MAX_LABEL_CHARS} visible ASCII characters."),
        ));
    }
    let name = request.form("device_name");
    let name = name
        .as_deref()
        .or(request.header("user-agent"))
        .unwrap_or_default();
    Ok(Device {
        client: label(client),
        id: id.map(str::to_owned),
        name: label(name),
    })
}

fn authorize_device(request: &Incoming) -> Result<Value> {
    let app = &request.app;
    let device = asking_device(request, &required(request, "client_id")?)?;
    if device.id.is_none() {
        return Err(Problem::bad_request(
            "invalid_request",
            "The X-Device-ID header is missing.",
        ));
    }
    let login = Login {
        user_code: secret::user_code(),
        device,
        address: request.address(),
        scopes: asked_scopes(request)?,
    };
    app.database.write(|db| {
        let is_demo = app.settings.audience == Audience::Demo;
        let origin = if is_demo {
            demo_login::open_consent_page(app, db)?
        } else {
            request.origin()?
        };
        let mut reply = json!({
            "device_code": login.start(db, &app.settings)?,
            "user_code": login.user_code,
            "verification_uri": format!("{origin}/device"),
            "verification_uri_complete": format!("{origin}/device?user_code={}", login.user_code),
            "expires_in": app.settings.device_code_seconds,
            "interval": app.settings.poll_seconds,
        });
        if is_demo {
            reply["sign_in"] = demo_login::sign_in(db)?;
        }
        Ok(reply)
    })
}

fn token(request: &Incoming) -> Result<Value> {
    match required(request, "grant_type")?.as_str() {
        DEVICE_GRANT => poll(request),
        "refresh_token" => refresh(request),
        "client_credentials" => app_token(request),
        _ => Err(Problem::bad_request(
            "unsupported_grant_type",
            "The metadata lists the grant types.",
        )),
    }
}

fn poll(request: &Incoming) -> Result<Value> {
    let app = &request.app;
    let code = required(request, "device_code")?;
    let poll = app.database.write(|db| -> Result<Poll> {
        let poll = device::poll(db, &app.settings, &code, request.device_id())?;
        // The process that served the consent page may have ended.
        if app.settings.audience == Audience::Demo && device::any_pending(db)? {
            demo_login::open_consent_page(app, db)?;
        }
        Ok(poll)
    })?;
    match poll {
        Poll::Tokens(tokens) => Ok(tokens),
        Poll::Refused(problem) => Err(problem),
    }
}

fn refresh(request: &Incoming) -> Result<Value> {
    let app = &request.app;
    let secret = required(request, "refresh_token")?;
    let refuse = |why| Problem::bad_request("invalid_grant", why);
    let reply = app.database.write(|db| {
        let token = Token::find(db, TokenKind::Refresh, &secret)?
            .ok_or_else(|| refuse("The refresh token is unknown, expired or revoked."))?;
        if !token.belongs_on(request.device_id()) {
            return Err(refuse("The refresh token belongs to another device."));
        }
        Ok(token.rotate(db, &app.settings)?)
    })?;
    reply.ok_or_else(|| refuse("The refresh token was used twice, so the login has been ended."))
}

#[derive(Default)]
struct AppCredentials {
    id: String,
    secret: String,
}

impl AppCredentials {
    /// HTTP Basic, with each part form-encoded (RFC 6749, 2.3.1).
    fn in_header(request: &Incoming) -> Option<Self> {
        let encoded = request.header("authorization")?.strip_prefix("Basic ")?;
        let pair = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
        let (id, secret) = pair.split_once(':')?;
        let decode = |part: &str| -> String {
            form_urlencoded::parse(part.as_bytes())
                .map(|(text, _)| text)
                .collect()
        };
        Some(Self {
            id: decode(id),
            secret: decode(secret),
        })
    }

    fn in_form(request: &Incoming) -> Option<Self> {
        Some(Self {
            id: request.form("client_id")?,
            secret: request.form("client_secret")?,
        })
    }

    fn verify(&self, db: &Connection) -> Result<Account> {
        match Account::find(db, AccountKind::App, &self.id)? {
            Some(app) if app.secret_hash == AccountKind::App.hash(&self.secret) => Ok(app),
            _ => Err(Problem::new(
                StatusCode::UNAUTHORIZED,
                "invalid_client",
                "The app ID or secret is wrong.",
            )
            .header(header::WWW_AUTHENTICATE, r#"Basic realm="assets""#)),
        }
    }
}

fn app_token(request: &Incoming) -> Result<Value> {
    let credentials = AppCredentials::in_header(request)
        .or_else(|| AppCredentials::in_form(request))
        .unwrap_or_default();
    let device = asking_device(request, &credentials.id)?;
    let asked = asked_scopes(request)?;
    request.app.database.write(|db| {
        let account = credentials.verify(db)?;
        let scopes = asked.within(&account.role.scopes());
        if scopes.is_empty() {
            return Err(Problem::bad_request(
                "invalid_scope",
                format!("The role {} allows none of these scopes.", account.role),
            ));
        }
        Ok(grants::begin(db, &request.app.settings, &account, &device, &scopes)?.tokens)
    })
}

fn revoke(request: &Incoming) -> Result<Value> {
    let token = required(request, "token")?;
    request
        .app
        .database
        .write(|db| grants::revoke(db, &token))?;
    Ok(json!({}))
}
