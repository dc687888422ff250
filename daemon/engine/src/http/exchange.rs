//! Sending a request and receiving its reply, through the redirects that are safe to follow.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures_util::StreamExt;
use http::{StatusCode, header};
use serde_json::json;
use tokio::time::Instant;
use url::Url;
use yuan_shared::paging::PagingStyle;
use yuan_shared::service::Service;
use yuan_shared::{Error, Result, Secret, Subtype, locked, msg};

use super::body::{longest_silence, read_into, silent};
use super::redirect;
use super::sign::sign;
use crate::net::cache;
use crate::net::response::{Response, Stream, StreamKind};
use crate::net::transport::{self, Content, Fault, Pieces};
use crate::request::prepared::Prepared;
use crate::run::Run;

const MOST_REDIRECTS: usize = 10;
/// A body is left as a stream if it is one of events or of JSON Lines, or if `download` is set and it is a file.
pub async fn exchange(
    run: &Run,
    service: &Service,
    token: Option<&Secret>,
    request: &Prepared,
    download: bool,
) -> Result<Response, Fault> {
    let mut redirected = None;
    for _ in 0..MOST_REDIRECTS {
        let current = redirected.as_ref().unwrap_or(request);
        let response = send_once(run, service, token, current, download).await?;
        match redirect::follow(current, &response, token) {
            Some(next) if !request.is_raw => redirected = Some(next),
            _ => return Ok(response),
        }
    }
    let message = msg!("reply.redirect_loop", url = request.shown_url());
    Err(Fault::NotSent(Error::new(Subtype::InvalidReply, message)))
}

async fn send_once(
    run: &Run,
    service: &Service,
    token: Option<&Secret>,
    request: &Prepared,
    download: bool,
) -> Result<Response, Fault> {
    let mut outgoing = sign(run, service, token, request).map_err(Fault::NotSent)?;
    let cached = match &run.resources.cache {
        Some(cache) if request.is_read() && !request.is_raw => {
            cache::Key::of(&outgoing).map(|key| (cache, key))
        }
        _ => None,
    };
    let held = cached.as_ref().and_then(|(cache, key)| cache.get(key));
    if let Some(entry) = &held {
        outgoing
            .headers_mut()
            .insert(header::IF_NONE_MATCH, entry.etag.clone());
    }
    run.debug(|| {
        let line = msg!(
            "step.request",
            method = request.method,
            url = request.shown_url()
        );
        (
            line,
            json!({"headers": request.shown_headers(outgoing.headers())}),
        )
    })
    .await;

    let started = Instant::now();
    let (head, pieces) = await_reply(run, &request.url, outgoing).await?.into_parts();
    let status = head.status;
    let mut response = Response {
        status,
        headers: head.headers,
        url: request.url.clone(),
        body: Bytes::new(),
        stream: None,
        credential: token.cloned(),
        is_masked: false,
    };
    let may_stream = status.is_success() && status != StatusCode::NO_CONTENT && !request.is_raw;
    match stream_kind(request, &response, download) {
        Some(kind) if may_stream => response.stream = Some(Stream { kind, pieces }),
        _ => {
            let may_be_lines = may_stream && response.is_json() && !is_page(request, &response);
            read_into(run, &mut response, pieces, may_be_lines)
                .await
                .map_err(Fault::Unanswered)?;
        }
    }

    let (code, ms) = (status.as_u16(), started.elapsed().as_millis());
    tracing::debug!(method = %request.method, path = request.operation.path, status = code, ms, "request");
    run.verbose(|| {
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

fn stream_kind(request: &Prepared, response: &Response, download: bool) -> Option<StreamKind> {
    if response.is_event_stream() {
        Some(StreamKind::Events)
    } else if response.is_json_lines() && !(download && response.is_attachment()) {
        (!is_page(request, response)).then_some(StreamKind::JsonLines)
    } else {
        (download && request.expects_file(response)).then_some(StreamKind::File)
    }
}

/// Whether other pages may follow this reply, so that its rows must be counted with theirs.
fn is_page(request: &Prepared, response: &Response) -> bool {
    let paging = request.operation.paging.as_ref();
    let is_paging_header = |name: &str| {
        name == "link"
            || ["next", "total", "cursor"]
                .iter()
                .any(|part| name.contains(part))
    };
    paging.is_some_and(|paging| paging.is_numbered() || paging.style == PagingStyle::LastId)
        || response
            .headers
            .keys()
            .any(|name| is_paging_header(name.as_str()))
}

/// Waits for the head of the reply. An upload that is still being taken does not count as silence.
async fn await_reply(
    run: &Run,
    url: &Url,
    outgoing: http::Request<Content>,
) -> Result<http::Response<Pieces>, Fault> {
    let last_activity = Arc::new(Mutex::new(Instant::now()));
    let outgoing = outgoing.map(|content| match content {
        Content::Streamed(pieces) => {
            let last_activity = last_activity.clone();
            Content::Streamed(transport::pieces(
                pieces.inspect(move |_| *locked(&last_activity) = Instant::now()),
            ))
        }
        whole => whole,
    });
    let silence = longest_silence(run);
    let mut sending = run.resources.transport.send(&run.caller.network, outgoing);
    loop {
        let left = silence.saturating_sub(locked(&last_activity).elapsed());
        if left.is_zero() {
            return Err(Fault::Unanswered(silent(url, silence)));
        }
        if let Ok(reply) = tokio::time::timeout(left, &mut sending).await {
            return reply;
        }
    }
}
