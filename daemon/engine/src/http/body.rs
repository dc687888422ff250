//! Reading a reply's body, within the limits on its size and on silence.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures_util::{StreamExt, stream};
use serde::de::IgnoredAny;
use url::Url;
use yuan_shared::{Error, Result, Subtype, limits, msg};

use super::mask::masked;
use crate::net::response::{Response, Stream, StreamKind};
use crate::net::transport::{self, Pieces};
use crate::run::Run;

const USUAL_SILENCE: Duration = Duration::from_secs(30);

/// How long a service may say nothing. With `--timeout`, it may take all of that.
pub fn longest_silence(run: &Run) -> Duration {
    run.caller.timeout.unwrap_or_default().max(USUAL_SILENCE)
}

pub fn silent(url: &Url, silence: Duration) -> Error {
    let message = msg!(
        "network.silent",
        host = url.authority(),
        seconds = silence.as_secs()
    );
    Error::new(Subtype::Timeout, message)
        .hint(msg!("network.silent_hint"))
        .retryable()
}

pub fn require_within_limit(bytes: u64) -> Result<()> {
    if bytes > limits::REPLY_BYTES {
        return Err(Error::new(
            Subtype::TooLarge,
            msg!(
                "reply.too_large",
                limit = limits::in_mib(limits::REPLY_BYTES)
            ),
        ));
    }
    Ok(())
}

/// The next piece of a body, unless the service falls silent.
pub async fn next_piece(run: &Run, url: &Url, pieces: &mut Pieces) -> Result<Option<Bytes>> {
    let silence = longest_silence(run);
    let piece = tokio::time::timeout(silence, pieces.next())
        .await
        .map_err(|_| silent(url, silence))?;
    piece.transpose().map_err(|cause| {
        Error::new(
            Subtype::Interrupted,
            msg!("network.interrupted", host = url.authority(), cause = cause),
        )
        .retryable()
    })
}

/// Reads the body into `response`. With `may_be_lines`, one that turns out to be JSON Lines is left as a stream.
pub async fn read_into(
    run: &Run,
    response: &mut Response,
    mut pieces: Pieces,
    mut may_be_lines: bool,
) -> Result<()> {
    let mut body = BytesMut::new();
    let mut first_line_end = None;
    while let Some(piece) = next_piece(run, &response.url, &mut pieces).await? {
        // The declared length counts only once a body begins, since a reply to HEAD has the one without the other.
        require_within_limit(
            response
                .content_length()
                .unwrap_or(0)
                .max((body.len() + piece.len()) as u64),
        )?;
        if may_be_lines && first_line_end.is_none() {
            first_line_end = memchr::memchr(b'\n', &piece).map(|place| body.len() + place);
        }
        body.extend_from_slice(&piece);
        if may_be_lines
            && let Some(end) = first_line_end
            && !body[end..].trim_ascii_start().is_empty()
        {
            if body.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(&body[..end]).is_ok()
            {
                let pieces = transport::pieces(stream::iter([Ok(body.freeze())]).chain(pieces));
                response.stream = Some(Stream {
                    kind: StreamKind::JsonLines,
                    pieces,
                });
                return Ok(());
            }
            may_be_lines = false;
        }
    }
    response.body = body.freeze();
    if let Some(text) = masked(&response.body, response.credential.as_ref()) {
        response.body = text.into();
        response.is_masked = true;
    }
    Ok(())
}
