//! Why a request was refused, as the API says it.

use std::collections::BTreeMap;
use std::fmt::Display;

use axum::Json;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use rusqlite::{ErrorCode, ffi};
use serde::Serialize;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Debug, Serialize)]
pub struct Problem {
    #[serde(skip)]
    pub status: StatusCode,
    pub code: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    fields: BTreeMap<String, String>,
    #[serde(skip)]
    headers: Vec<(HeaderName, String)>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            code,
            message: message.into(),
            fields: BTreeMap::new(),
            headers: Vec::new(),
        }
    }

    pub fn bad_request(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, code, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
    }

    pub fn conflict(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, code, message)
    }

    pub fn invalid(field: &str, fault: impl Into<String>) -> Self {
        Self::invalid_fields([(field.to_owned(), fault.into())].into())
    }

    pub fn invalid_fields(fields: BTreeMap<String, String>) -> Self {
        let faults: Vec<_> = fields
            .iter()
            .map(|(field, fault)| format!("{field}: {fault}"))
            .collect();
        Self {
            fields,
            ..Self::new(
                StatusCode::UNPROCESSABLE_ENTITY,
                "invalid_input",
                faults.join("; "),
            )
        }
    }

    pub fn too_many(seconds: i64) -> Self {
        Self::new(
            StatusCode::TOO_MANY_REQUESTS,
            "rate_limited",
            format!("Too many requests. Try again in {seconds} s."),
        )
        .header(header::RETRY_AFTER, seconds)
    }

    pub fn busy(message: &str, seconds: u64) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "busy", message)
            .header(header::RETRY_AFTER, seconds)
    }

    /// The cause is logged and not sent.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!("asset service: {cause}");
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal",
            "The service failed. Its log has the cause.",
        )
    }

    /// Names the input to blame.
    pub fn about(mut self, field: &str) -> Self {
        self.fields.insert(field.to_owned(), self.message.clone());
        self
    }

    pub fn header(mut self, name: HeaderName, value: impl Display) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    /// A response with this problem's status and headers.
    pub fn with_body(&self, body: impl IntoResponse) -> Response {
        let mut response = (self.status, body).into_response();
        let headers = self
            .headers
            .iter()
            .filter_map(|(name, value)| Some((name.clone(), HeaderValue::from_str(value).ok()?)));
        response.headers_mut().extend(headers);
        response
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        self.with_body(Json(&self))
    }
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        match &error {
            rusqlite::Error::SqliteFailure(failure, Some(text))
                if failure.extended_code == ffi::SQLITE_CONSTRAINT_UNIQUE =>
            {
                // SQLite ends the message with `table.column`.
                let field = text.rsplit('.').next().unwrap_or_default();
                Self::conflict(
                    "already_exists",
                    format!("Another record already has this {field}."),
                )
                .about(field)
            }
            rusqlite::Error::SqliteFailure(failure, _)
                if failure.code == ErrorCode::DatabaseBusy =>
            {
                Self::busy("The database is busy. Nothing was changed.", 1)
            }
            _ => Self::internal(error),
        }
    }
}

impl From<serde_json::Error> for Problem {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(error)
    }
}
