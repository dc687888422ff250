//! The OAuth endpoints: metadata, device authorization, tokens and revocation.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::MethodFilter;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use yuan_shared::unsafe_text;

use super::accounts::{Account, Kind};
use super::bearer::{self, DEVICE_HEADER};
use super::device::{self, Login};
use super::grants::{self, Device, REFRESH, Token};
use super::scope::{Role, Scopes};
use super::secret;
use crate::app::Audience;
use crate::demo;
use crate::incoming::{Incoming, Routes, route};
use crate::problem::{Outcome, Problem};

const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";
const MAX_LABEL_CHARS: usize = 128;

pub fn routes() -> Routes {
    let endpoint = |method, handler: fn(&Incoming) -> Outcome<Value>| {
        route(method, move |request| {
            answer(
                request
                    .app
                    .login_rate
                    .admit(&request.address())
                    .and_then(|()| handler(request)),
            )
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
        .route("/me", route(MethodFilter::GET, bearer::me))
}

/// OAuth has its own names for an error's code and message.
fn answer(outcome: Outcome<Value>) -> Response {
    match outcome {
        Ok(reply) => Json(reply).into_response(),
        Err(problem) => problem.around(Json(
            json!({"error": problem.code, "error_description": problem.message}),
        )),
    }
}

fn metadata(request: &Incoming) -> Outcome<Value> {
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

fn required(request: &Incoming, name: &str) -> Outcome<String> {
    request.form(name).ok_or_else(|| {
        Problem::bad_request(
            "invalid_request",
            format!("The form field {name} is missing."),
        )
    })
}

/// Asking for nothing is asking to read.
fn asked_scopes(request: &Incoming) -> Outcome<Scopes> {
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
    Ok(if scopes.0.is_empty() {
        Role::Viewer.scopes()
    } else {
        scopes
    })
}

/// Text from a stranger, made fit to show on the consent page.
fn label(text: &str) -> String {
    unsafe_text::strip(text, &mut 0)
        .chars()
        .take(MAX_LABEL_CHARS)
        .collect()
}

fn asking_device(request: &Incoming, client: &str) -> Outcome<Device> {
    let id = request.header(DEVICE_HEADER);
    if id.is_some_and(|id| {
        !(1..=MAX_LABEL_CHARS).contains(&id.len())
            || !id.bytes().all(|byte| byte.is_ascii_graphic())
    }) {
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

fn authorize_device(request: &Incoming) -> Outcome<Value> {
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
            demo::open_consent_page(app, db)?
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
            reply["sign_in"] = demo::sign_in(db)?;
        }
        Ok(reply)
    })
}

fn token(request: &Incoming) -> Outcome<Value> {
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

fn poll(request: &Incoming) -> Outcome<Value> {
    let (app, code) = (&request.app, required(request, "device_code")?);
    app.database.write(|db| {
        let outcome = device::poll(db, &app.settings, &code, request.header(DEVICE_HEADER))?;
        if app.settings.audience == Audience::Demo && device::any_pending(db)? {
            demo::open_consent_page(app, db)?;
        }
        Outcome::Ok(outcome)
    })?
}

fn refresh(request: &Incoming) -> Outcome<Value> {
    let (app, secret) = (&request.app, required(request, "refresh_token")?);
    let refuse = |why| Problem::bad_request("invalid_grant", why);
    let reply = app.database.write(|db| {
        let token = Token::find(db, REFRESH, &secret)?
            .ok_or_else(|| refuse("The refresh token is unknown, expired or revoked."))?;
        if !token.belongs_on(request.header(DEVICE_HEADER)) {
            return Err(refuse("The refresh token belongs to another device."));
        }
        Ok(token.rotate(db, &app.settings)?)
    })?;
    reply.ok_or_else(|| refuse("The refresh token was used twice, so the login has been ended."))
}

fn app_token(request: &Incoming) -> Outcome<Value> {
    let basic = || {
        let pair = String::from_utf8(
            BASE64_STANDARD
                .decode(request.header("authorization")?.strip_prefix("Basic ")?)
                .ok()?,
        )
        .ok()?;
        let decode = |part: &str| {
            form_urlencoded::parse(part.as_bytes())
                .map(|(text, _)| text)
                .collect::<String>()
        };
        pair.split_once(':')
            .map(|(id, secret)| (decode(id), decode(secret)))
    };
    let (id, secret) = basic()
        .or_else(|| request.form("client_id").zip(request.form("client_secret")))
        .unwrap_or_default();
    let wrong = || {
        Problem::new(
            StatusCode::UNAUTHORIZED,
            "invalid_client",
            "The app ID or secret is wrong.",
        )
        .header(header::WWW_AUTHENTICATE, r#"Basic realm="assets""#)
    };
    let (device, asked) = (asking_device(request, &id)?, asked_scopes(request)?);
    request.app.database.write(|db| {
        let account = Account::find(db, Kind::App, &id)?
            .filter(|app| app.secret_hash == Kind::App.hash(&secret))
            .ok_or_else(wrong)?;
        let scopes = asked.within(&account.role.scopes());
        if scopes.0.is_empty() {
            return Err(Problem::bad_request(
                "invalid_scope",
                format!(
                    "The role {} allows none of these scopes.",
                    account.role.name()
                ),
            ));
        }
        Ok(grants::begin(db, &request.app.settings, &account, &device, &scopes)?.1)
    })
}

fn revoke(request: &Incoming) -> Outcome<Value> {
    let token = required(request, "token")?;
    request
        .app
        .database
        .write(|db| grants::revoke(db, &token))?;
    Ok(json!({}))
}
