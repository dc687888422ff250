//! Replies kept to save bytes and rate limit. Each is revalidated before use, so none changes an answer.

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use sha2::{Digest, Sha256};

use super::response::Response;
use super::transport::Content;

const CAPACITY_BYTES: u64 = 8 << 20;
const EXPECTED_ENTRIES: usize = 512;
/// Roughly what an entry's headers take.
const ENTRY_OVERHEAD: u64 = 1024;

pub struct Cache(quick_cache::sync::Cache<Key, Entry, ByBytes>);

/// The whole request, credentials included, so that no identity sees another's reply.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key([u8; 32]);

#[derive(Clone)]
pub struct Entry {
    pub etag: HeaderValue,
    headers: HeaderMap,
    body: Bytes,
}

#[derive(Clone)]
struct ByBytes;

impl quick_cache::Weighter<Key, Entry> for ByBytes {
    fn weight(&self, _: &Key, entry: &Entry) -> u64 {
        entry.body.len() as u64 + ENTRY_OVERHEAD
    }
}

impl Key {
    /// `None` for a request that the cache must stay out of.
    pub fn of(request: &http::Request<Content>) -> Option<Self> {
        if request.method() != http::Method::GET
            || request.headers().contains_key(header::IF_NONE_MATCH)
        {
            return None;
        }
        let mut hash = Sha256::new_with_prefix(request.uri().to_string());
        for (name, value) in request.headers() {
            for part in [b"\n", name.as_str().as_bytes(), b":", value.as_bytes()] {
                hash.update(part);
            }
        }
        Some(Self(hash.finalize().into()))
    }
}

impl Cache {
    pub fn new() -> Self {
        Self(quick_cache::sync::Cache::with_weighter(
            EXPECTED_ENTRIES,
            CAPACITY_BYTES,
            ByBytes,
        ))
    }

    pub fn get(&self, key: &Key) -> Option<Entry> {
        self.0.get(key)
    }

    /// Turns a 304 into the reply that it stands for, and keeps a fresh reply for next time.
    pub fn settle(&self, key: Key, held: Option<Entry>, response: &mut Response) {
        if let Some(mut held) = held
            && response.status == StatusCode::NOT_MODIFIED
        {
            // Some servers give an empty 304 their default media type.
            response.headers.remove(header::CONTENT_TYPE);
            response.headers.remove(header::CONTENT_LENGTH);
            held.headers.extend(std::mem::take(&mut response.headers));
            response.status = StatusCode::OK;
            response.headers = held.headers;
            response.body = held.body;
        } else if let Some(etag) = response.headers.get(header::ETAG)
            && is_storable(response)
        {
            let entry = Entry {
                etag: etag.clone(),
                headers: response.headers.clone(),
                body: response.body.clone(),
            };
            self.0.insert(key, entry);
        }
    }
}

fn is_storable(response: &Response) -> bool {
    // An ETag often covers only the body, and a list can gain a next page, named in a header, while its rows stay the same.
    let is_paging_header =
        |name: &HeaderName| name == header::LINK || name.as_str().contains("total");
    let may_page_by_header = response.body.trim_ascii_start().starts_with(b"[")
        || response.headers.keys().any(is_paging_header);
    let is_forbidden = response
        .header("cache-control")
        .is_some_and(|rule| rule.contains("no-store"));
    response.status == StatusCode::OK
        && response.stream.is_none()
        && !response.is_masked
        && !may_page_by_header
        && !is_forbidden
}
