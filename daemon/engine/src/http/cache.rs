//! Replies kept to save bytes and rate limit. Each is revalidated before use, so none changes an answer.

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, StatusCode, header};
use sha2::{Digest, Sha256};

use super::Response;
use super::transport::Content;

const CAPACITY_BYTES: u64 = 8 << 20;
const EXPECTED_ENTRIES: usize = 512;
/// Roughly what an entry's headers take.
const ENTRY_OVERHEAD: u64 = 1024;

pub(crate) struct Cache(quick_cache::sync::Cache<Key, Entry, ByBytes>);

/// The whole request, credentials included, so that no identity sees another's reply.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key([u8; 32]);

#[derive(Clone)]
pub(crate) struct Entry {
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
        if let Some(mut held) = held.filter(|_| response.status == StatusCode::NOT_MODIFIED) {
            // Some servers give an empty 304 their default media type.
            response.headers.remove(header::CONTENT_TYPE);
            response.headers.remove(header::CONTENT_LENGTH);
            held.headers.extend(std::mem::take(&mut response.headers));
            (response.status, response.headers, response.body) =
                (StatusCode::OK, held.headers, held.body);
            return;
        }
        // An ETag often covers only the body, and a list's total or next page can change while its body does not.
        let pages_by_header = response
            .headers
            .keys()
            .any(|name| name == header::LINK || name.as_str().contains("total"));
        let storable = response.status == StatusCode::OK
            && response.flowing.is_none()
            && !pages_by_header
            && !response
                .header("cache-control")
                .is_some_and(|rule| rule.contains("no-store"));
        if let Some(etag) = response
            .headers
            .get(header::ETAG)
            .filter(|_| storable && !may_be_a_full_page(response))
        {
            self.0.insert(
                key,
                Entry {
                    etag: etag.clone(),
                    headers: response.headers.clone(),
                    body: response.body.clone(),
                },
            );
        }
    }
}

/// Such a list can gain a `Link` to a next page while its body stays the same. Page sizes are asked for, or round.
fn may_be_a_full_page(response: &Response) -> bool {
    serde_json::from_slice::<Vec<serde::de::IgnoredAny>>(&response.body).is_ok_and(|rows| {
        let is_round = rows.len().is_multiple_of(5) || rows.len().is_multiple_of(16);
        !rows.is_empty()
            && (is_round
                || response
                    .url
                    .query_pairs()
                    .any(|(_, value)| value.parse() == Ok(rows.len())))
    })
}
