//! A request as a handler sees it.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{ConnectInfo, FromRequest, Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::response::IntoResponse;
use axum::routing::{MethodFilter, MethodRouter, on};

use crate::app::App;
use crate::problem::{Outcome, Problem};

pub const MAX_BODY_BYTES: usize = 1 << 20;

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
    on(
        method,
        async move |State(app): State<Arc<App>>, request: Request| {
            let (head, body) = request.into_parts();
            let body = Bytes::from_request(Request::from_parts(head.clone(), body), &())
                .await
                .map_err(|rejection| match rejection.status() {
                    status @ StatusCode::PAYLOAD_TOO_LARGE => Problem::new(
                        status,
                        "too_large",
                        format!("A body may have at most {MAX_BODY_BYTES} bytes."),
                    ),
                    _ => Problem::bad_request("malformed", rejection.body_text()),
                })?;
            let turn = app
                .at_work
                .clone()
                .acquire_owned()
                .await
                .map_err(Problem::internal)?;
            let work = move || {
                let _turn = turn;
                handler(&Incoming { app, head, body }).into_response()
            };
            tokio::task::spawn_blocking(work)
                .await
                .map_err(Problem::internal)
        },
    )
}

impl Incoming {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head
            .headers
            .get(name)
            .map(|value| std::str::from_utf8(value.as_bytes()).unwrap_or("\u{fffd}"))
    }

    pub fn query(&self) -> form_urlencoded::Parse<'_> {
        form_urlencoded::parse(self.head.uri.query().unwrap_or_default().as_bytes())
    }

    /// The values of a field of the form in the body.
    pub fn form_values(&self, name: &str) -> impl Iterator<Item = String> {
        form_urlencoded::parse(&self.body)
            .filter(move |(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    }

    pub fn form(&self, name: &str) -> Option<String> {
        self.form_values(name)
            .next()
            .filter(|value| !value.is_empty())
    }

    /// Where the request came from. A proxy appends the address it saw, so only the last one can be trusted.
    pub fn address(&self) -> String {
        let forwarded = self
            .head
            .headers
            .get_all("x-forwarded-for")
            .iter()
            .next_back()
            .filter(|_| self.app.settings.behind_proxy);
        let forwarded = forwarded.and_then(|list| {
            list.to_str()
                .ok()?
                .rsplit(',')
                .next()?
                .trim()
                .parse::<IpAddr>()
                .ok()
        });
        let peer = self
            .head
            .extensions
            .get::<ConnectInfo<SocketAddr>>()
            .map(|peer| peer.0.ip());
        forwarded
            .or(peer)
            .map_or_else(|| "127.0.0.1".into(), |address| address.to_string())
    }

    pub fn origin(&self) -> Outcome<String> {
        if let Some(origin) = &self.app.settings.public_origin {
            return Ok(origin.clone());
        }
        let host = self
            .head
            .uri
            .authority()
            .cloned()
            .or_else(|| self.header("host")?.parse::<Authority>().ok());
        let host = host.ok_or_else(|| {
            Problem::bad_request("invalid_request", "The Host header is missing.")
        })?;
        Ok(format!(
            "{}://{host}",
            if self.app.settings.https {
                "https"
            } else {
                "http"
            }
        ))
    }
}
