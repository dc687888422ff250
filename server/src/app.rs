//! One running service: its settings, its routes, and what every request goes through.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use jiff::tz::TimeZone;
use tokio::sync::Semaphore;
use yuan_shared::{Error, Subtype, msg};

use crate::api::matches::Matches;
use crate::database::Database;
use crate::incoming::{MAX_BODY_BYTES, Routes};
use crate::problem::Problem;
use crate::rate::Rate;
use crate::{api, auth, pages};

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
    pub at_work: Arc<Semaphore>,
}

impl App {
    pub fn new(database: Database, settings: Settings) -> yuan_shared::Result<Arc<Self>> {
        let company = database.read(|db| {
            db.query_row("SELECT name, time_zone FROM company", [], |row| {
                row.try_into()
            })
        });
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
                Problem::not_found(
                    "There is nothing at this address. /openapi.json lists what there is.",
                )
            })
            .method_not_allowed_fallback(wrong_method)
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(middleware::from_fn(stamp))
            .with_state(self.clone())
    }

    /// The company's date.
    pub fn today(&self) -> String {
        self.time_zone
            .to_datetime(jiff::Timestamp::now())
            .date()
            .to_string()
    }
}

pub fn parse_time_zone(name: &str) -> yuan_shared::Result<TimeZone> {
    let parsed = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name);
    parsed.map_err(|_| {
        Error::new(
            Subtype::InvalidValue,
            msg!("server.unknown_time_zone", name = name),
        )
    })
}

pub fn storage_failed(cause: rusqlite::Error) -> Error {
    Error::new(
        Subtype::StateUnavailable,
        msg!("server.storage_failed", cause = cause),
    )
}

async fn stamp(request: Request, next: Next) -> Response {
    // Every envelope repeats it, and agents pay for each digit.
    let id = format!("req-{:012x}", uuid::Uuid::new_v4().as_u128() >> 80);
    let (method, path) = (request.method().clone(), request.uri().path().to_owned());
    let mut response = next.run(request).await;
    tracing::debug!(%id, %method, %path, status = response.status().as_u16(), "asset service");
    let headers = response.headers_mut();
    headers.extend(
        HeaderValue::from_str(&id).map(|id| (header::HeaderName::from_static("x-request-id"), id)),
    );
    headers.insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
    headers
        .entry(header::CACHE_CONTROL)
        .or_insert(HeaderValue::from_static("no-store"));
    response
}
