//! Getting a request to a service and its reply back.

pub mod cache;
mod exchange;
pub mod network;
mod retry;
pub mod throttle;
pub mod transport;

use bytes::Bytes;
use http::{HeaderMap, StatusCode};
use url::{Host, Url};
use yuan_shared::service::Service;
use yuan_shared::{Error, Result, Subtype, msg};

pub(crate) use self::exchange::{exchange, next_piece};
pub(crate) use self::retry::{Sending, outcome_unknown, send};
use self::transport::Pieces;

pub(crate) struct Response {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Where it came from, after redirects.
    pub url: Url,
    /// Empty where the body is still `flowing`.
    pub body: Bytes,
    /// A download or a stream of events.
    pub flowing: Option<Pieces>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn media_type(&self) -> Option<mime::Mime> {
        self.header("content-type")?.parse().ok()
    }

    pub fn is_json(&self) -> bool {
        self.media_type()
            .is_some_and(|kind| kind.subtype() == mime::JSON || kind.suffix() == Some(mime::JSON))
    }

    pub fn is_html(&self) -> bool {
        self.media_type()
            .is_some_and(|kind| kind.subtype() == mime::HTML)
    }

    pub fn is_event_stream(&self) -> bool {
        self.media_type()
            .is_some_and(|kind| kind.subtype() == mime::EVENT_STREAM)
    }

    pub fn request_id(&self, service: &Service) -> Option<String> {
        const USUAL: [&str; 4] = [
            "x-request-id",
            "request-id",
            "x-correlation-id",
            "x-amzn-requestid",
        ];
        let mut names = service
            .conventions
            .request_id_header
            .as_deref()
            .into_iter()
            .chain(USUAL);
        names.find_map(|name| self.header(name)).map(str::to_owned)
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => {
            name == "localhost" || url.origin().ascii_serialization() == yuan_shared::DEMO_ORIGIN
        }
        None => false,
    }
}

/// Refuses to carry a secret where others could read it.
pub(crate) fn require_private(service: &Service, url: &Url) -> Result<()> {
    if url.scheme() == "https" || is_loopback(url) || service.insecure_http {
        return Ok(());
    }
    let message = msg!(
        "auth.insecure_http",
        origin = url.origin().ascii_serialization()
    );
    Err(Error::new(Subtype::InsecureHttp, message).suggest(["service", "get", &service.name]))
}
