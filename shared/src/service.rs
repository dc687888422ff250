//! What the engine knows of a service as a whole.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::login::Login;
use crate::{Error, Result};

/// A service as it was added on this machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Service {
    pub name: String,
    /// Its origin is the only one that credentials go to.
    pub base_url: Url,
    /// Credentials may travel over plain HTTP beyond loopback.
    pub insecure_http: bool,
    pub conventions: Conventions,
}

/// What a description says of all its operations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conventions {
    pub scheme: Scheme,
    pub login: Login,
    /// Sent with every request.
    pub headers: IndexMap<String, String>,
    /// The header by which the service itself honours idempotency keys.
    pub idempotency_header: Option<String>,
    /// The reply header that holds the request id, where it has an unusual name.
    pub request_id_header: Option<String>,
    pub rate_limit: RateLimit,
}

/// How a token travels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scheme {
    /// `NAME: PREFIX TOKEN`, or `NAME: TOKEN` with an empty prefix.
    Header {
        name: String,
        prefix: String,
    },
    Query {
        name: String,
    },
    Cookie {
        name: String,
    },
    /// The token is `user:password`.
    Basic,
}

impl Default for Scheme {
    fn default() -> Self {
        Self::Header {
            name: "Authorization".into(),
            prefix: "Bearer".into(),
        }
    }
}

/// A service's own rate-limit headers, read where it sends no `Retry-After`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RateLimit {
    /// The header that counts the requests left.
    pub remaining: Option<String>,
    /// The header that says when the count starts again, in seconds from now or since 1970.
    pub reset: Option<String>,
    /// The most requests in flight at once.
    pub concurrency: Option<usize>,
    /// The least time between two writes of a batch.
    pub write_interval_ms: Option<u64>,
}

/// The environment variable that holds a token for this service.
pub fn token_variable(service: &str) -> String {
    format!("YUAN_{}_TOKEN", service.to_uppercase().replace('-', "_"))
}

/// `address` itself if it is absolute, else appended to `base`. `Url::join` would drop the base's own path.
pub fn under(base: &Url, address: &str) -> Result<Url> {
    let joined = || {
        format!(
            "{}/{}",
            base.as_str().trim_end_matches('/'),
            address.trim_start_matches('/')
        )
        .parse()
    };
    address.parse().or_else(|_| joined()).map_err(Error::bug)
}
