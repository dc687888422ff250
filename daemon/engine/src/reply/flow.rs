//! Replies that are passed on as they arrive: downloads and server-sent events.

use futures_util::FutureExt;
use url::Url;
use yuan_shared::event::{Data, Event, Meta, Progress, Unit};
use yuan_shared::{Error, Result};

use super::events::events;
use crate::auth::Session;
use crate::http::transport::Pieces;
use crate::http::{Response, next_piece};
use crate::request::Prepared;
use crate::run::{Run, stopped};

pub(crate) async fn relay(
    run: &Run,
    session: &Session,
    request: &Prepared,
    mut response: Response,
) -> Result<Meta> {
    let mut meta = super::meta_of(&session.account.service, &response);
    let pieces = response
        .flowing
        .take()
        .ok_or_else(|| Error::bug("the reply was read already"))?;
    let relayed = if response.is_event_stream() {
        events(
            run,
            &response.url,
            pieces,
            request.operation.reply.stream.clone().unwrap_or_default(),
        )
        .left_future()
    } else {
        meta.content_type = response.header("content-type").map(str::to_owned);
        let length = response
            .header("content-length")
            .and_then(|length| length.parse().ok());
        download(run, &response.url, pieces, length).right_future()
    };
    run.stop
        .run_until_cancelled(relayed)
        .await
        .ok_or_else(stopped)?
        .map(|()| meta)
}

async fn download(run: &Run, url: &Url, mut pieces: Pieces, total: Option<u64>) -> Result<()> {
    let mut progress = Progress {
        total,
        unit: Unit::Bytes,
        ..Progress::default()
    };
    run.emit_data(Data::File, "").await;
    while let Some(piece) = next_piece(url, &mut pieces).await? {
        progress.done += piece.len() as u64;
        run.emit_data(Data::File, piece).await;
        run.emit(Event::Progress(progress.clone())).await;
    }
    Ok(())
}
