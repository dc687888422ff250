//! The requests of a login: standard OAuth, or whatever steps the description spells out.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use indexmap::IndexMap;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value};
use url::Url;
use yuan_shared::field_path::plain_text;
use yuan_shared::login::Step;
use yuan_shared::operation::Encoding;
use yuan_shared::report::LoginMethod;
use yuan_shared::service::{Service, under};
use yuan_shared::{Error, Result, Secret, Subtype, msg};

use super::profile::unsupported;
use super::whoami::name_in_id_token;
use crate::http::exchange::exchange;
use crate::net::origin::require_private;
use crate::request::body::Payload;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::vault::record::{Client, Grant};

const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";
const LONGEST_LIFE_SECONDS: u64 = 100 * 365 * 24 * 60 * 60;

/// A step, with the secret that it sends.
#[derive(Clone, Copy)]
pub enum Ask<'a> {
    Device { name: &'a str },
    Token { code: &'a Secret },
    Refresh { token: &'a Secret },
    App { secret: &'a Secret },
    Revoke { grant: &'a Grant },
}

/// A step's reply, with its fields under their OAuth names.
pub struct Reply {
    pub succeeded: bool,
    status: u16,
    fields: Map<String, Value>,
}

/// The description's steps, and for the rest those of its issuer.
pub async fn discover(run: &Run, service: &Service) -> Result<(Client, Vec<String>)> {
    let login = &service.conventions.login;
    let absolute = |address: &str| {
        under(&service.base_url, address).map_or_else(|_| address.into(), String::from)
    };
    let metadata = match &login.issuer {
        Some(issuer) => metadata(run, service, absolute(issuer).trim_end_matches('/')).await?,
        None => Value::Null,
    };
    let step = |own: &Option<Step>, endpoint: &str| match own {
        Some(step) => Some(Step {
            url: absolute(&step.url),
            ..step.clone()
        }),
        None => Some(Step {
            url: metadata[endpoint].as_str()?.into(),
            ..Step::default()
        }),
    };
    let token = step(&login.token, "token_endpoint");
    let plain_token = || token.clone().filter(|step| step.fields.is_none());
    let mut app = step(&login.app, "token_endpoint").or_else(plain_token);
    let methods = words(&metadata["token_endpoint_auth_methods_supported"]).unwrap_or_default();
    if methods.iter().any(|it| it == "client_secret_post")
        && !methods.iter().any(|it| it == "client_secret_basic")
    {
        let fields = "grant_type=client_credentials client_id={client_id} client_secret={client_secret} scope={scope}";
        app = app.map(|step| Step {
            fields: step.fields.or_else(|| Some(template(fields))),
            ..step
        });
    }
    let client = Client {
        id: login.client_id.clone(),
        device: step(&login.device, "device_authorization_endpoint"),
        refresh: step(&login.refresh, "token_endpoint").or_else(plain_token),
        revoke: step(&login.revoke, "revocation_endpoint"),
        scopes: login.scopes.clone(),
        token,
        app,
    };
    Ok((
        client,
        words(&metadata["scopes_supported"]).unwrap_or_default(),
    ))
}

async fn metadata(run: &Run, service: &Service, issuer: &str) -> Result<Value> {
    let missing = || {
        Error::new(
            Subtype::LoginUnsupported,
            msg!("auth.no_metadata", issuer = issuer),
        )
    };
    let root = Url::parse(issuer).map_err(|_| missing())?;
    require_private(service, &root)?;
    let mut addresses = vec![
        format!(
            "{}/.well-known/oauth-authorization-server{}",
            &root[..url::Position::BeforePath],
            root.path().trim_end_matches('/')
        ),
        format!("{issuer}/.well-known/oauth-authorization-server"),
        format!("{issuer}/.well-known/openid-configuration"),
    ];
    addresses.dedup();
    let mut failure = missing();
    for address in addresses {
        let request = Prepared::read(service, address.parse().map_err(|_| missing())?)?;
        let response = exchange(run, service, None, &request, false).await?;
        if let Some(found) = serde_json::from_slice::<Value>(&response.body)
            .ok()
            .filter(|it| it["token_endpoint"].is_string())
        {
            return Ok(found);
        }
        if is_temporary(response.status) {
            failure = unavailable(service, response.status);
        }
    }
    Err(failure)
}

/// Whether the server is down or busy, which says nothing about the login.
fn is_temporary(status: http::StatusCode) -> bool {
    status.is_server_error() || status == http::StatusCode::TOO_MANY_REQUESTS
}

fn unavailable(service: &Service, said: impl std::fmt::Display) -> Error {
    Error::new(
        Subtype::Unavailable,
        msg!("reply.refused", service = service.name, said = said),
    )
    .retryable()
}

fn template(fields: &str) -> IndexMap<String, String> {
    fields
        .split(' ')
        .filter_map(|field| field.split_once('='))
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

impl Client {
    /// Sends one step, once: a code or a refresh token may be spent by the first try.
    pub async fn ask(&self, run: &Run, service: &Service, ask: Ask<'_>) -> Result<Reply> {
        let revoked = |grant: &Grant| match (&grant.renewal, grant.method) {
            (Some(refresh_token), LoginMethod::Device) => refresh_token.clone(),
            _ => grant.access.clone(),
        };
        let (step, standard, name, value) = match ask {
            Ask::Device { name } => (
                &self.device,
                "client_id={client_id} scope={scope} device_name={device_name}".into(),
                "{device_name}",
                Secret::new(name),
            ),
            Ask::Token { code } => (
                &self.token,
                format!(
                    "grant_type={DEVICE_GRANT} client_id={{client_id}} device_code={{device_code}}"
                ),
                "{device_code}",
                code.clone(),
            ),
            Ask::Refresh { token } => (
                &self.refresh,
                "grant_type=refresh_token client_id={client_id} refresh_token={refresh_token}"
                    .into(),
                "{refresh_token}",
                token.clone(),
            ),
            Ask::App { secret } => (
                &self.app,
                "grant_type=client_credentials scope={scope}".into(),
                "{client_secret}",
                secret.clone(),
            ),
            Ask::Revoke { grant } => (
                &self.revoke,
                "client_id={client_id} token={token}".to_owned(),
                "{token}",
                revoked(grant),
            ),
        };
        let step = step.as_ref().ok_or_else(|| unsupported(&service.name))?;
        let url = Url::parse(&step.url).map_err(|_| unsupported(&service.name))?;
        require_private(service, &url)?;
        if service.conventions.login.device_header.is_some() {
            // Without its ID this would pass for another device, and the refusal would end the login.
            run.resources.vault.device_id()?;
        }
        let client_id = self.id.clone().unwrap_or_default();
        let mut fields = Map::new();
        for (field, text) in step.fields.clone().unwrap_or_else(|| template(&standard)) {
            let text = match text.as_str() {
                // Only a service that tells devices apart is told this one's name.
                "{device_name}"
                    if step.fields.is_none()
                        && service.conventions.login.device_header.is_none() =>
                {
                    continue;
                }
                own if own == name => value.expose().to_owned(),
                "{client_id}" => client_id.clone(),
                "{scope}" => self.scopes.join(" "),
                "{device_id}" => run.resources.vault.device_id()?,
                _ if text.starts_with('{') => continue,
                _ => text,
            };
            if !text.is_empty() {
                fields.insert(field, text.into());
            }
        }
        let mut request = Prepared {
            method: http::Method::POST,
            ..Prepared::read(service, url)?
        };
        request.payload = Some(Payload::of(
            if step.json {
                Encoding::Json
            } else {
                Encoding::Form
            },
            fields.into(),
        ));
        request.set_header("accept", "application/json")?;
        let app_secret = match ask {
            Ask::App { secret } => Some(secret),
            Ask::Revoke { grant } if grant.method == LoginMethod::App => grant.renewal.as_ref(),
            _ => None,
        };
        if let Some(secret) = app_secret
            && step.fields.is_none()
        {
            let encode = |text: &str| {
                url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()
            };
            let pair = format!("{}:{}", encode(&client_id), encode(secret.expose()));
            request.set_header(
                "authorization",
                &format!("Basic {}", BASE64_STANDARD.encode(pair)),
            )?;
        }
        let signed = if let (Ask::Revoke { grant }, true) = (ask, step.signed) {
            Some(&grant.access)
        } else {
            None
        };
        let response = exchange(run, service, signed, &request, false).await?;
        let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        let data = step
            .data
            .as_ref()
            .and_then(|path| path.get(&body))
            .filter(|data| data.is_object());
        let mut fields = data
            .unwrap_or(&body)
            .as_object()
            .cloned()
            .unwrap_or_default();
        for (name, path) in &step.reply {
            fields.extend(
                path.get(data.unwrap_or(&body))
                    .map(|found| (name.clone(), found.clone())),
            );
        }
        let reply = Reply {
            succeeded: response.status.is_success(),
            status: response.status.as_u16(),
            fields,
        };
        if is_temporary(response.status) && reply.text("error").as_deref() != Some("slow_down") {
            return Err(unavailable(service, reply.reason(&value)));
        }
        Ok(reply)
    }
}

impl Reply {
    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields
            .get(name)
            .filter(|value| !value.is_null() && *value != "")
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.field(name).map(plain_text)
    }

    pub fn seconds(&self, name: &str) -> Option<u64> {
        self.text(name)?
            .parse()
            .ok()
            .filter(|seconds| *seconds > 0)
            .map(|seconds: u64| seconds.min(LONGEST_LIFE_SECONDS))
    }

    /// Why the step failed, without the secret that it `sent`.
    pub fn reason(&self, sent: &Secret) -> String {
        let said: Vec<_> = ["error", "error_description", "message", "msg"]
            .iter()
            .filter_map(|name| self.text(name))
            .collect();
        let mut reason = if said.is_empty() {
            format!("HTTP {}", self.status)
        } else {
            said.join(": ")
        };
        if !said.is_empty() && !sent.expose().is_empty() {
            reason = reason.replace(sent.expose(), yuan_shared::secret::MASK);
        }
        // It goes inside a sentence.
        reason.trim_end_matches(['.', '。']).to_owned()
    }

    /// The grant in this reply. What it leaves unsaid stays as in `earlier`.
    pub fn grant(
        &self,
        method: LoginMethod,
        client: &Client,
        asked_at: Timestamp,
        earlier: Option<&Grant>,
    ) -> Option<Grant> {
        if !self.succeeded {
            return None;
        }
        let (mut login, mut renewal) = earlier.map_or((None, None), |grant| {
            (grant.login.clone(), grant.renewal.clone())
        });
        if method == LoginMethod::Device {
            renewal = self.text("refresh_token").map(Secret::new).or(renewal);
            if earlier.is_none() {
                login = Some(format!(
                    "login-{}",
                    &uuid::Uuid::new_v4().simple().to_string()[..10]
                ));
            }
        }
        let asked = || Some(client.scopes.clone()).filter(|scopes| !scopes.is_empty());
        let life = self
            .seconds("expires_in")
            .map(|seconds| SignedDuration::from_secs(seconds as i64));
        Some(Grant {
            method,
            access: Secret::new(self.text("access_token")?),
            issued_at: asked_at,
            expires_at: life.and_then(|life| asked_at.checked_add(life).ok()),
            scopes: self
                .field("scope")
                .and_then(words)
                .or_else(|| earlier.map_or_else(asked, |grant| grant.scopes.clone())),
            grantable: self
                .field("grantable_scope")
                .and_then(words)
                .or_else(|| earlier?.grantable.clone()),
            user: (self.text("user_name").or_else(|| earlier?.user.clone()))
                .or_else(|| name_in_id_token(&self.text("id_token")?)),
            login,
            renewal,
            client: client.clone(),
        })
    }
}

/// Scopes come as a list, or as text with spaces or commas.
pub fn words(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Array(items) => Some(items.iter().map(plain_text).collect()),
        Value::String(text) => Some(
            text.split([' ', ','])
                .filter(|word| !word.is_empty())
                .map(str::to_owned)
                .collect(),
        ),
        _ => None,
    }
}
