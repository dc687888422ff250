//! A request as a handler sees it.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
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
use crate::problem::{Problem, Result};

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
    let serve = async move |State(app): State<Arc<App>>, request: Request| {
        let permits = app.request_permits.clone();
        let request = Incoming::read(app, request).await?;
        let permit = permits.acquire_owned().await.map_err(Problem::internal)?;
        let work = move || {
            let _permit = permit;
            handler(&request).into_response()
        };
        tokio::task::spawn_blocking(work)
            .await
            .map_err(Problem::internal)
    };
    on(method, serve)
}

impl Incoming {
    async fn read(app: Arc<App>, request: Request) -> Result<Self> {
        let (head, body) = request.into_parts();
        match Bytes::from_request(Request::from_parts(head.clone(), body), &()).await {
            Ok(body) => Ok(Self { app, head, body }),
            Err(rejection) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => {
                Err(Problem::new(
                    rejection.status(),
                    "too_large",
                    format!("A body may have at most {MAX_BODY_BYTES} bytes."),
                ))
            }
            Err(rejection) => Err(Problem::bad_request("malformed", rejection.body_text())),
        }
    }

    pub fn device_id(&self) -> Option<&str> {
        self.header("x-device-id")
    }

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

    /// The IP address that the request came from. One made inside this process comes from loopback.
    pub fn address(&self) -> String {
        if self.app.settings.behind_proxy
            && let Some(address) = self.forwarded_address()
        {
            return address.to_string();
        }
        match self.head.extensions.get::<ConnectInfo<SocketAddr>>() {
            Some(ConnectInfo(peer)) => peer.ip().to_string(),
            None => Ipv4Addr::LOCALHOST.to_string(),
        }
    }

    /// A proxy appends the address that it saw, so only the last one can be trusted.
    fn forwarded_address(&self) -> Option<IpAddr> {
        let lines = self.head.headers.get_all("x-forwarded-for");
        let last_line = lines.iter().next_back()?.to_str().ok()?;
        last_line.rsplit(',').next()?.trim().parse().ok()
    }

    pub fn origin(&self) -> Result<String> {
        let settings = &self.app.settings;
        if let Some(origin) = &settings.public_origin {
            return Ok(origin.clone());
        }
        let in_header = || self.header("host")?.parse::<Authority>().ok();
        let Some(host) = self.head.uri.authority().cloned().or_else(in_header) else {
            return Err(Problem::bad_request(
                "invalid_request",
                "The Host header is missing.",
            ));
        };
        let scheme = if settings.https { "https" } else { "http" };
        Ok(format!("{scheme}://{host}"))
    }
}
