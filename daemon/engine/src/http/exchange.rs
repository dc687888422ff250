//! One attempt at a request: signed for the service's own origin only, through its redirects, to its reply.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use bytes::{Bytes, BytesMut};
use futures_util::StreamExt;
use http::{HeaderName, HeaderValue, Method, StatusCode, header};
use serde_json::json;
use tokio::time::Instant;
use url::Url;
use yuan_shared::secret::MASK;
use yuan_shared::service::{Scheme, Service};
use yuan_shared::{Error, Result, Secret, Subtype, limits, locked, msg};

use super::transport::{Content, Fault, Pieces};
use super::{Response, cache, require_private};
use crate::request::{Prepared, shown_headers};
use crate::run::Run;

const SILENCE: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 10;
const USER_AGENT: &str = concat!("yuan/", env!("CARGO_PKG_VERSION"));
/// A shorter token could be an ordinary word of a reply.
const SHORTEST_MASKED_TOKEN: usize = 8;

/// `token` goes only to `request.trusted`. A body is left flowing if it is a stream of events, or if `download`
/// is set and it is not JSON.
pub(crate) async fn exchange(
    run: &Run,
    service: &Service,
    token: Option<&Secret>,
    request: &Prepared,
    download: bool,
) -> Result<Response, Fault> {
    let mut redirected = None;
    for _ in 0..MOST_REDIRECTS {
        let current = redirected.as_ref().unwrap_or(request);
        let response = hop(run, service, token, current, download)
            .await
            .map_err(|fault| match fault {
                // A write that was answered with "see other" has been received, whatever becomes of that read.
                Fault::NotSent(error) if current.method != request.method => {
                    Fault::Unanswered(error)
                }
                fault => fault,
            })?;
        match follow(current, &response) {
            Some(next) => {
                redirected = Some(Prepared {
                    url: without_token(next.url.clone(), token),
                    ..next
                })
            }
            None => return Ok(response),
        }
    }
    let message = msg!("reply.redirect_loop", url = request.shown_url());
    Err(Fault::Unanswered(Error::new(
        Subtype::InvalidReply,
        message,
    )))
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

/// The request that a redirect asks for, where it is safe to send.
fn follow(request: &Prepared, response: &Response) -> Option<Prepared> {
    let mut url = response.url.join(response.header("location")?).ok()?;
    let _ = (url.set_username(""), url.set_password(None));
    let same_origin = url.origin() == request.url.origin();
    let downgraded = url.scheme() != "https" && url.scheme() != request.url.scheme();
    let repeated = Prepared {
        url: url.clone(),
        ..request.clone()
    };
    match (response.status.as_u16(), request.method.is_safe()) {
        _ if downgraded => None,
        (301 | 302 | 303 | 307 | 308, true) if same_origin => Some(repeated),
        (301 | 302 | 303 | 307 | 308, true) => Some(Prepared {
            method: request.method.clone(),
            ..request.read_of(url)
        }),
        (307 | 308, false) if same_origin => Some(repeated),
        // Frameworks that insist on a trailing slash say so with a 301, having done nothing.
        (301, false)
            if same_origin
                && url.path().trim_end_matches('/') == request.url.path().trim_end_matches('/') =>
        {
            Some(repeated)
        }
        (303, false) if same_origin => Some(request.read_of(url)),
        _ => None,
    }
}

async fn hop(
    run: &Run,
    service: &Service,
    token: Option<&Secret>,
    request: &Prepared,
    download: bool,
) -> Result<Response, Fault> {
    let last_sign_of_life = Arc::new(Mutex::new(Instant::now()));
    let mut outgoing = build(run, service, token, request)
        .map_err(Fault::NotSent)?
        .map(|content| match content {
            Content::Streamed(pieces) => {
                let stamp = last_sign_of_life.clone();
                Content::Streamed(super::transport::pieces(
                    pieces.inspect(move |_| *locked(&stamp) = Instant::now()),
                ))
            }
            whole => whole,
        });
    let cached = run
        .core
        .cache
        .as_ref()
        .and_then(|cache| Some((cache, cache::Key::of(&outgoing)?)));
    let held = cached.as_ref().and_then(|(cache, key)| cache.get(key));
    if let Some(entry) = &held {
        outgoing
            .headers_mut()
            .insert(header::IF_NONE_MATCH, entry.etag.clone());
    }
    let line = || {
        msg!(
            "step.request",
            method = request.method,
            url = request.shown_url()
        )
    };
    run.debug(|| {
        (
            line(),
            json!({"headers": request.masked(shown_headers(outgoing.headers()))}),
        )
    })
    .await;

    let started = Instant::now();
    let mut sending = run.core.transport.send(&run.caller.network, outgoing);
    let (head, pieces) = loop {
        let deadline = *locked(&last_sign_of_life) + SILENCE;
        match tokio::time::timeout_at(deadline, &mut sending).await {
            Ok(reply) => break reply?.into_parts(),
            Err(_) if locked(&last_sign_of_life).elapsed() < SILENCE => {}
            Err(_) => return Err(Fault::Unanswered(silent(&request.url))),
        }
    };
    let (status, url) = (head.status, request.url.clone());
    let mut response = Response {
        status,
        headers: head.headers,
        url,
        body: Bytes::new(),
        flowing: None,
    };
    let is_file = download && request.expects_file(&response);
    if status.is_success()
        && status != StatusCode::NO_CONTENT
        && (is_file || response.is_event_stream())
    {
        response.flowing = Some(pieces);
    } else {
        let declared = response
            .header("content-length")
            .and_then(|length| length.parse().ok())
            .unwrap_or(0);
        response.body = mask_token(
            gather(&request.url, pieces, declared)
                .await
                .map_err(Fault::Unanswered)?,
            token,
        );
    }

    let (code, ms) = (status.as_u16(), started.elapsed().as_millis());
    tracing::debug!(method = %request.method, path = request.operation.path, status = code, ms, "request");
    run.step(|| {
        msg!(
            "step.reply",
            method = request.method,
            url = request.shown_url(),
            status = code,
            ms = ms
        )
    })
    .await;
    if let Some((cache, key)) = cached {
        cache.settle(key, held, &mut response);
    }
    Ok(response)
}

fn build(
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
        if let Some(name) = &service.conventions.login.device_header {
            credentials.extend(
                run.core
                    .vault
                    .device_id()
                    .ok()
                    .map(|id| (name.as_str(), id)),
            );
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
                Scheme::Query { name } => crate::request::set_query(&mut url, name, token),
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

fn silent(url: &Url) -> Error {
    Error::new(
        Subtype::Timeout,
        msg!(
            "network.silent",
            host = url.authority(),
            seconds = SILENCE.as_secs()
        ),
    )
    .hint(msg!("network.silent_hint"))
    .retryable()
}

/// The next piece of a body, unless the service falls silent.
pub(crate) async fn next_piece(url: &Url, pieces: &mut Pieces) -> Result<Option<Bytes>> {
    let piece = tokio::time::timeout(SILENCE, pieces.next())
        .await
        .map_err(|_| silent(url))?;
    piece.transpose().map_err(|cause| {
        Error::new(
            Subtype::Interrupted,
            msg!("network.interrupted", host = url.authority(), cause = cause),
        )
        .retryable()
    })
}

/// The `declared` length counts only once a body begins, since a reply to HEAD has the one without the other.
async fn gather(url: &Url, mut pieces: Pieces, declared: u64) -> Result<Bytes> {
    let mut body = BytesMut::new();
    while let Some(piece) = next_piece(url, &mut pieces).await? {
        if declared.max((body.len() + piece.len()) as u64) > limits::REPLY_BYTES {
            let message = msg!(
                "reply.too_large",
                limit = limits::in_mib(limits::REPLY_BYTES)
            );
            return Err(Error::new(Subtype::TooLarge, message));
        }
        body.extend_from_slice(&piece);
    }
    Ok(body.freeze())
}

/// Some services quote the token back, above all when they refuse it.
fn mask_token(body: Bytes, token: Option<&Secret>) -> Bytes {
    let quoted = token.map(Secret::expose).filter(|token| {
        token.len() >= SHORTEST_MASKED_TOKEN
            && memchr::memmem::find(&body, token.as_bytes()).is_some()
    });
    match quoted.zip(quoted.and_then(|_| str::from_utf8(&body).ok())) {
        Some((token, text)) => text.replace(token, MASK).into(),
        None => body,
    }
}
