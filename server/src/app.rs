//! One running service: its settings, its routes, and what every request goes through.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{ConnectInfo, DefaultBodyLimit, FromRequest, Request};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use jiff::tz::TimeZone;
use tokio::sync::Semaphore;
use yuan_shared::{Error, Subtype, msg};

use crate::api::matches::Matches;
use crate::database::Database;
use crate::problem::{Outcome, Problem};
use crate::rate::Rate;
use crate::{api, auth, pages};

const MAX_BODY_BYTES: usize = 1 << 20;
/// Bounds threads, database connections, and the memory that password hashing takes.
const REQUESTS_AT_WORK: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Anyone may read, and the sample administrator's sign-in is no secret.
    Demo,
    Team,
}

#[derive(Clone)]
pub struct Settings {
    pub audience: Audience,
    /// The origin that callers use, where it is not the one they name in `Host`.
    pub public_origin: Option<String>,
    pub https: bool,
    pub behind_proxy: bool,
    pub access_token_seconds: u32,
    pub refresh_token_seconds: u32,
    pub device_code_seconds: u32,
    pub poll_seconds: u32,
    pub rate_limit: u32,
    pub login_rate_limit: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            audience: Audience::Team,
            public_origin: None,
            https: false,
            behind_proxy: false,
            access_token_seconds: 900,
            refresh_token_seconds: 30 * 24 * 3600,
            device_code_seconds: 900,
            poll_seconds: 5,
            rate_limit: 2000,
            login_rate_limit: 100,
        }
    }
}

pub struct App {
    pub database: Database,
    pub settings: Settings,
    pub company: String,
    pub time_zone: TimeZone,
    pub matches: Matches,
    /// By account.
    pub rate: Rate,
    /// By address, for whatever comes before a login.
    pub login_rate: Rate,
    at_work: Arc<Semaphore>,
}

impl App {
    pub fn new(database: Database, settings: Settings) -> yuan_shared::Result<Arc<Self>> {
        let company = database.read(|db| db.query_row("SELECT name, time_zone FROM company", [], |row| row.try_into()));
        let (company, time_zone): (String, String) = company.map_err(storage_failed)?;
        Ok(Arc::new(Self {
            database,
            company,
            time_zone: parse_time_zone(&time_zone)?,
            matches: Matches::default(),
            rate: Rate::new(settings.rate_limit),
            login_rate: Rate::new(settings.login_rate_limit),
            at_work: Arc::new(Semaphore::new(REQUESTS_AT_WORK)),
            settings,
        }))
    }

    pub fn router(self: &Arc<Self>) -> Router {
        self.serve(api::routes().merge(auth::routes()).merge(pages::routes()))
    }

    pub fn serve(self: &Arc<Self>, routes: Routes) -> Router {
        let wrong_method = || async {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "method_not_allowed",
                "This address does not take that method.",
            )
        };
        routes
            .fallback(|| async {
                Problem::not_found("There is nothing at this address. /openapi.json lists what there is.")
            })
            .method_not_allowed_fallback(wrong_method)
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(middleware::from_fn(stamp))
            .with_state(self.clone())
    }

    /// The company's date.
    pub fn today(&self) -> String {
        self.time_zone.to_datetime(jiff::Timestamp::now()).date().to_string()
    }
}

pub fn parse_time_zone(name: &str) -> yuan_shared::Result<TimeZone> {
    let parsed = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name);
    parsed.map_err(|_| Error::new(Subtype::InvalidValue, msg!("server.unknown_time_zone", name = name)))
}

pub fn storage_failed(cause: rusqlite::Error) -> Error {
    Error::new(Subtype::StateUnavailable, msg!("server.storage_failed", cause = cause))
}

async fn stamp(request: Request, next: Next) -> Response {
    let id = format!("req-{}", uuid::Uuid::new_v4().simple());
    let (method, path) = (request.method().clone(), request.uri().path().to_owned());
    let mut response = next.run(request).await;
    tracing::debug!(%id, %method, %path, status = response.status().as_u16(), "asset service");
    let headers = response.headers_mut();
    headers.extend(HeaderValue::from_str(&id).map(|id| (header::HeaderName::from_static("x-request-id"), id)));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

pub type Routes = Router<Arc<App>>;

/// A request, read whole.
pub struct Incoming {
    pub app: Arc<App>,
    pub head: Parts,
    pub body: Bytes,
}

/// A route whose handler may block: every one of them uses the database.
pub fn route<R: IntoResponse>(
    method: MethodFilter,
    handler: impl Fn(&Incoming) -> R + Clone + Send + Sync + 'static,
) -> MethodRouter<Arc<App>> {
    on(method, async move |axum::extract::State(app): axum::extract::State<Arc<App>>, request: Request| {
        let (head, body) = request.into_parts();
        let body =
            Bytes::from_request(Request::from_parts(head.clone(), body), &()).await.map_err(
                |rejection| match rejection.status() {
                    status @ StatusCode::PAYLOAD_TOO_LARGE => {
                        Problem::new(status, "too_large", format!("A body may have at most {MAX_BODY_BYTES} bytes."))
                    }
                    _ => Problem::bad_request("malformed", rejection.body_text()),
                },
            )?;
        let turn = app.at_work.clone().acquire_owned().await.map_err(Problem::internal)?;
        let work = move || {
            let _turn = turn;
            handler(&Incoming { app, head, body }).into_response()
        };
        tokio::task::spawn_blocking(work).await.map_err(Problem::internal)
    })
}

impl Incoming {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.headers.get(name).map(|value| std::str::from_utf8(value.as_bytes()).unwrap_or("\u{fffd}"))
    }

    pub fn query(&self) -> form_urlencoded::Parse<'_> {
        form_urlencoded::parse(self.head.uri.query().unwrap_or_default().as_bytes())
    }

    /// The values of a field of the form in the body.
    pub fn form_values(&self, name: &str) -> impl Iterator<Item = String> {
        form_urlencoded::parse(&self.body).filter(move |(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub fn form(&self, name: &str) -> Option<String> {
        self.form_values(name).next().filter(|value| !value.is_empty())
    }

    /// Where the request came from. A proxy appends the address it saw, so only the last one can be trusted.
    pub fn address(&self) -> String {
        let forwarded =
            self.head.headers.get_all("x-forwarded-for").iter().next_back().filter(|_| self.app.settings.behind_proxy);
        let forwarded =
            forwarded.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse::<IpAddr>().ok());
        let peer = self.head.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.0.ip());
        forwarded.or(peer).map_or_else(|| "127.0.0.1".into(), |address| address.to_string())
    }

    pub fn origin(&self) -> Outcome<String> {
        if let Some(origin) = &self.app.settings.public_origin {
            return Ok(origin.clone());
        }
        let host = self.head.uri.authority().cloned().or_else(|| self.header("host")?.parse::<Authority>().ok());
        let host = host.ok_or_else(|| Problem::bad_request("invalid_request", "The Host header is missing."))?;
        Ok(format!("{}://{host}", if self.app.settings.https { "https" } else { "http" }))
    }
}
