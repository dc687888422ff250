//! A scripted OAuth server with a small API behind it. Every secret that it issues starts with `SECRET`.

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use crate::support::{Machine, Reply, Scripted, Seen};

pub const APP_SECRET: &str = "SECRET app:&=+";

pub struct Issuer {
    pub server: Scripted,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    /// What a poll is told; `None` once the person has approved.
    pub poll_error: Option<&'static str>,
    pub code_seconds: u64,
    pub token_seconds: u64,
    /// The status and error with which a refresh or a revocation is refused.
    pub refusal: Option<(u16, &'static str)>,
    /// The API refuses the tokens of earlier generations.
    pub oldest_accepted: usize,
    /// Counts the token replies.
    pub generation: usize,
    /// Tokens are issued, but the reply never comes.
    pub withholds_tokens: bool,
    scope: String,
    codes: usize,
}

pub fn field(request: &Seen, name: &str) -> Option<String> {
    url::form_urlencoded::parse(&request.body)
        .find(|(own, _)| own == name)
        .map(|(_, value)| value.into_owned())
}

impl Issuer {
    /// Added to `machine` as `shop`.
    pub fn start(machine: &Machine) -> Self {
        let state = Arc::new(Mutex::new(State {
            poll_error: Some("authorization_pending"),
            code_seconds: 600,
            token_seconds: 3600,
            ..State::default()
        }));
        let shared = state.clone();
        let server = Scripted::start(move |request| shared.lock().unwrap().answer(request));
        let needs = |scope| json!({"security": [{"oauth": [scope]}], "responses": {"200": {"description": "Done"}}});
        let paths = json!({
            "/items": {"get": needs("items:read"), "post": needs("items:write")},
            "/items/{id}": {"delete": needs("items:delete")},
        });
        let schemes =
            json!({"components": {"securitySchemes": {"oauth": {"type": "oauth2", "flows": {}}}}});
        machine.add("shop", &server.url, paths, schemes);
        machine.data(&format!(
            "service update shop --issuer {} --client-id cli",
            server.url
        ));
        Self { server, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn approve(&self) {
        self.state().poll_error = None;
    }

    pub fn log_in(&self, machine: &Machine, flags: &str) -> Value {
        self.approve();
        let status = machine.data(&format!("auth login --wait 100 {flags}"));
        assert_eq!(status["state"], "authorized");
        status
    }

    pub fn requests(&self, path: &str) -> Vec<Seen> {
        self.server
            .seen()
            .into_iter()
            .filter(|request| request.path() == path)
            .collect()
    }

    /// How many token requests had a grant type that ends so.
    pub fn grants(&self, kind: &str) -> usize {
        self.requests("/token")
            .iter()
            .filter(|it| field(it, "grant_type").unwrap().ends_with(kind))
            .count()
    }
}

fn refuse(status: u16, error: &str, request: &Seen) -> Reply {
    // Careless servers quote what they were sent.
    let sent = ["refresh_token", "device_code"]
        .iter()
        .find_map(|name| field(request, name))
        .unwrap_or_default();
    Reply::json(
        status,
        json!({"error": error, "error_description": format!("cannot use {sent}")}),
    )
}

impl State {
    fn answer(&mut self, request: &Seen) -> Reply {
        let origin = request.url.origin().ascii_serialization();
        match request.path() {
            "/.well-known/openid-configuration" => Reply::ok(json!({
                "issuer": origin,
                "device_authorization_endpoint": format!("{origin}/device"),
                "token_endpoint": format!("{origin}/token"),
                "revocation_endpoint": format!("{origin}/revoke"),
                "scopes_supported": ["offline_access", "items:read", "items:write", "items:delete"],
            })),
            "/device" => {
                (self.codes, self.scope) = (self.codes + 1, field(request, "scope").unwrap());
                Reply::ok(json!({
                    "device_code": format!("SECRET-code-{}", self.codes),
                    "user_code": format!("CODE-{}", self.codes),
                    "verification_uri": format!("{origin}/approve"),
                    "expires_in": self.code_seconds,
                    "interval": 1,
                }))
            }
            "/token" => match self.grant_error(request) {
                Some((status, error)) => refuse(status, error, request),
                None => self.issue(),
            },
            "/revoke" => self
                .refusal
                .map_or(Reply::ok(json!({})), |(status, error)| {
                    refuse(status, error, request)
                }),
            path if path.starts_with("/items") => {
                let sent = request.header("authorization").unwrap_or_default();
                match sent
                    .strip_prefix("Bearer SECRET-access-")
                    .and_then(|number| number.parse::<usize>().ok())
                {
                    Some(generation) if generation >= self.oldest_accepted => {
                        Reply::ok(json!([{"id": generation}]))
                    }
                    _ => Reply::json(401, json!({"message": format!("{sent} is no good")})),
                }
            }
            _ => Reply::json(404, json!({})),
        }
    }

    fn grant_error(&mut self, request: &Seen) -> Option<(u16, &'static str)> {
        match field(request, "grant_type").unwrap().as_str() {
            "refresh_token"
                if field(request, "refresh_token")?
                    != format!("SECRET-refresh-{}", self.generation) =>
            {
                Some((400, "invalid_grant"))
            }
            "refresh_token" => self.refusal,
            "client_credentials" => {
                self.scope = field(request, "scope").unwrap();
                // `robot` and the secret, each form-encoded as RFC 6749 asks.
                let is_robot = request.header("authorization")
                    == Some("Basic cm9ib3Q6U0VDUkVUK2FwcCUzQSUyNiUzRCUyQg==");
                (!is_robot).then_some((401, "invalid_client"))
            }
            _ => self.poll_error.map(|error| (400, error)),
        }
    }

    fn issue(&mut self) -> Reply {
        self.generation += 1;
        if self.withholds_tokens {
            return Reply::Raw(Box::new(|stream| {
                drop(std::io::Read::read(stream, &mut [0]))
            }));
        }
        Reply::ok(json!({
            "access_token": format!("SECRET-access-{}", self.generation),
            "refresh_token": format!("SECRET-refresh-{}", self.generation),
            "token_type": "Bearer",
            "expires_in": self.token_seconds,
            "scope": self.scope,
        }))
    }
}
