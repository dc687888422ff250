//! What a redirect asks for, and which ones are safe to follow.

use url::Url;
use yuan_shared::Secret;

use crate::net::response::Response;
use crate::request::prepared::Prepared;

/// The next request of the same attempt. A write is repeated only where the service says that it did nothing.
pub fn follow(request: &Prepared, response: &Response, token: Option<&Secret>) -> Option<Prepared> {
    let status = response.status.as_u16();
    if !matches!(status, 301..=303 | 307 | 308) {
        return None;
    }
    let url = without_token(response.location()?, token);
    let is_same_origin = url.origin() == request.url.origin();
    let is_downgrade = url.scheme() != "https" && url.scheme() != request.url.scheme();
    let is_plain_read = request.is_read() && request.method.is_safe();
    if is_same_origin && (is_plain_read || asks_to_repeat(response)) {
        Some(Prepared {
            url,
            ..request.clone()
        })
    } else if is_plain_read && !is_downgrade {
        Some(Prepared {
            method: request.method.clone(),
            ..request.read_of(url)
        })
    } else if is_same_origin && request.is_read() && status == 303 {
        Some(request.read_of(url))
    } else {
        None
    }
}

/// Whether the service did nothing, and wants the same request at another address.
pub fn asks_to_repeat(response: &Response) -> bool {
    match response.status.as_u16() {
        307 | 308 => true,
        // Frameworks that insist on a trailing slash or on HTTPS say so with a 301.
        301 => response.location().is_some_and(|url| {
            url.path().trim_end_matches('/') == response.url.path().trim_end_matches('/')
        }),
        _ => false,
    }
}

/// Whether `target` is named as sign-in pages are, where the address that led to it is not.
pub fn is_sign_in_address(target: &Url, from: &Url) -> bool {
    const NAMES: [&str; 8] = [
        "login",
        "logon",
        "signin",
        "sso",
        "authorize",
        "authenticate",
        "saml",
        "cas",
    ];
    let names_one = |segment: &str| {
        let stem = segment
            .split(['.', ';'])
            .next()
            .unwrap_or_default()
            .to_lowercase()
            .replace(['-', '_'], "");
        NAMES.contains(&stem.as_str())
    };
    let is_new = |segment: &str| !from.path().split('/').any(|own| own == segment);
    let path = target.path().trim_end_matches('/');
    path.ends_with("/session/new")
        || path.ends_with("/sessions/new")
        || path
            .split('/')
            .any(|segment| names_one(segment) && is_new(segment))
}

/// Whether a reply is a page that asks for a password.
pub fn is_sign_in_page(response: &Response) -> bool {
    response.is_html()
        && String::from_utf8_lossy(&response.body)
            .to_lowercase()
            .replace(['"', '\'', ' '], "")
            .contains("type=password")
}

/// A redirect often repeats the query, and with it a key that only the service's own origin may be given.
fn without_token(mut url: Url, token: Option<&Secret>) -> Url {
    let is_token = |value: &str| token.is_some_and(|token| token.expose() == value);
    if url.query_pairs().any(|(_, value)| is_token(&value)) {
        let kept: Vec<_> = url
            .query_pairs()
            .into_owned()
            .filter(|(_, value)| !is_token(value))
            .collect();
        url.query_pairs_mut().clear().extend_pairs(kept);
    }
    url
}
