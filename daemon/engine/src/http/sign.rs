//! Adding credentials to a request.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use http::{HeaderName, HeaderValue, Method, header};
use yuan_shared::service::{Scheme, Service};
use yuan_shared::{Error, Result, Secret, Subtype, msg};

use crate::net::origin::require_private;
use crate::net::transport::Content;
use crate::request::prepared::Prepared;
use crate::request::set_query;
use crate::run::Run;

const USER_AGENT: &str = concat!("yuan/", env!("CARGO_PKG_VERSION"));

/// `token` goes only to `request.trusted`.
pub fn sign(
    run: &Run,
    service: &Service,
    token: Option<&Secret>,
    request: &Prepared,
) -> Result<http::Request<Content>> {
    let mut url = request.url.clone();
    let mut headers = request.headers.clone();
    headers
        .entry(header::USER_AGENT)
        .or_insert(HeaderValue::from_static(USER_AGENT));
    let mut credentials = Vec::new();
    if url.origin() == request.trusted {
        if let Some(name) = &service.conventions.login.device_header
            && let Ok(id) = run.resources.vault.device_id()
        {
            credentials.push((name.as_str(), id));
        }
        if let Some(token) = token.map(Secret::expose) {
            require_private(service, &url)?;
            match &service.conventions.scheme {
                // People often copy a token together with its prefix.
                Scheme::Header { name, prefix }
                    if prefix.is_empty() || token.starts_with(&format!("{prefix} ")) =>
                {
                    credentials.push((name, token.to_owned()))
                }
                Scheme::Header { name, prefix } => {
                    credentials.push((name, format!("{prefix} {token}")))
                }
                Scheme::Basic => credentials.push((
                    "authorization",
                    format!("Basic {}", BASE64_STANDARD.encode(token)),
                )),
                Scheme::Cookie { name } => credentials.push(("cookie", format!("{name}={token}"))),
                Scheme::Query { name } => set_query(&mut url, name, token),
            }
        }
    }
    for (name, value) in credentials {
        let unsendable = || {
            Error::new(
                Subtype::InvalidSetting,
                msg!("auth.token_not_a_header", header = name),
            )
        };
        let mut value = HeaderValue::try_from(value).map_err(|_| unsendable())?;
        value.set_sensitive(true);
        headers.append(HeaderName::try_from(name).map_err(|_| unsendable())?, value);
    }
    let content = request.content(&mut headers)?;
    if matches!(&content, Content::Whole(bytes) if bytes.is_empty())
        && [Method::POST, Method::PUT, Method::PATCH].contains(&request.method)
    {
        headers.insert(header::CONTENT_LENGTH, 0.into());
    }
    let mut outgoing = http::Request::new(content);
    url.set_fragment(None);
    *outgoing.uri_mut() = url
        .as_str()
        .parse::<http::Uri>()
        .map_err(|cause| Error::new(Subtype::InvalidValue, msg!("value.bad_url", cause = cause)))?;
    *outgoing.method_mut() = request.method.clone();
    *outgoing.headers_mut() = headers;
    Ok(outgoing)
}
