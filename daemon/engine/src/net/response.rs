//! A service's reply, before its meaning is read.

use std::time::SystemTime;

use bytes::Bytes;
use http::{HeaderMap, StatusCode};
use url::Url;
use yuan_shared::Secret;
use yuan_shared::service::Service;

use super::transport::Pieces;

pub struct Response {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Where it came from, after redirects.
    pub url: Url,
    /// Empty where the body is still a `stream`.
    pub body: Bytes,
    pub stream: Option<Stream>,
    /// The credential that the request carried, which the reply may quote.
    pub credential: Option<Secret>,
    /// Whether `body` quoted it, and now has a mask there.
    pub is_masked: bool,
}

/// A body that is passed on as it arrives.
pub struct Stream {
    pub kind: StreamKind,
    pub pieces: Pieces,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StreamKind {
    File,
    Events,
    JsonLines,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The time on the service's own clock.
    pub fn date(&self) -> Option<SystemTime> {
        httpdate::parse_http_date(self.header("date")?).ok()
    }

    pub fn content_length(&self) -> Option<u64> {
        self.header("content-length")?.parse().ok()
    }

    /// The address in its `Location` header, without a user or a password.
    pub fn location(&self) -> Option<Url> {
        let mut url = self.url.join(self.header("location")?).ok()?;
        // Only an address that has no host refuses these, and it has no user either.
        let _ = url.set_username("");
        let _ = url.set_password(None);
        Some(url)
    }

    pub fn media_type(&self) -> Option<mime::Mime> {
        self.header("content-type")?.parse().ok()
    }

    pub fn is_json(&self) -> bool {
        self.media_type()
            .is_some_and(|kind| kind.subtype() == mime::JSON || kind.suffix() == Some(mime::JSON))
    }

    pub fn is_json_lines(&self) -> bool {
        const NAMES: [&str; 5] = ["ndjson", "jsonl", "jsonlines", "json-lines", "stream"];
        self.media_type().is_some_and(|kind| {
            let name = kind.subtype().as_str().trim_start_matches("x-");
            NAMES.contains(&name) && (name != "stream" || self.is_json())
        })
    }

    pub fn is_attachment(&self) -> bool {
        self.header("content-disposition")
            .is_some_and(|value| value.starts_with("attachment"))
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
