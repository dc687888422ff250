//! Reading a reply's body, within the limits on its size and on silence.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures_util::StreamExt;
use url::Url;
use yuan_shared::{Error, Result, Subtype, limits, msg};

use crate::net::transport::Pieces;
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

/// The `declared` length counts only once a body begins, since a reply to HEAD has the one without the other.
pub async fn read_whole(
    run: &Run,
    url: &Url,
    mut pieces: Pieces,
    declared: Option<u64>,
) -> Result<Bytes> {
    let mut body = BytesMut::new();
    while let Some(piece) = next_piece(run, url, &mut pieces).await? {
        require_within_limit(declared.unwrap_or(0).max((body.len() + piece.len()) as u64))?;
        body.extend_from_slice(&piece);
    }
    Ok(body.freeze())
}
