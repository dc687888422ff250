//! Replies that are passed on as they arrive: downloads, JSON Lines and server-sent events.

use yuan_shared::call::Pages;
use yuan_shared::event::{Data, Event, Progress, Unit};
use yuan_shared::service::Service;
use yuan_shared::{Error, Result};

use super::events::read_events;
use super::lines::read_lines;
use crate::http::body::next_piece;
use crate::net::response::{Response, Stream, StreamKind};
use crate::net::transport::Pieces;
use crate::reply::answer::meta_of;
use crate::reply::locate::{Evidence, Location};
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::sink::{Outcome, Sink};
use crate::task::cancelled;

pub async fn relay(
    run: &Run,
    service: &Service,
    request: &Prepared,
    mut response: Response,
    pages: &Pages,
    sink: &dyn Sink,
) -> Result<Outcome> {
    let mut meta = meta_of(service, &response);
    let Stream { kind, pieces } = response
        .stream
        .take()
        .ok_or_else(|| Error::bug("the reply was read already"))?;
    let relaying = async {
        match kind {
            StreamKind::Events => {
                let stream = request.operation.reply.stream.clone().unwrap_or_default();
                let record = read_events(run, &response, pieces, stream, sink, &mut meta).await?;
                return Outcome::record(&record, meta);
            }
            StreamKind::JsonLines => {
                run.verbose(|| Location::at_root(Evidence::JsonLines).explanation())
                    .await;
                read_lines(run, &response, pieces, pages, sink, &mut meta).await?;
            }
            StreamKind::File => {
                meta.content_type = response.header("content-type").map(str::to_owned);
                download(run, &response, pieces, sink).await?;
            }
        }
        Ok(Outcome::of_sink(meta))
    };
    run.stop
        .run_until_cancelled(relaying)
        .await
        .ok_or_else(cancelled)?
}

async fn download(
    run: &Run,
    response: &Response,
    mut pieces: Pieces,
    sink: &dyn Sink,
) -> Result<()> {
    let mut progress = Progress {
        total: response.content_length(),
        unit: Unit::Bytes,
        ..Progress::default()
    };
    sink.put_data(Data::File, "").await?;
    while let Some(piece) = next_piece(run, &response.url, &mut pieces).await? {
        progress.done += piece.len() as u64;
        sink.put_data(Data::File, piece).await?;
        sink.put(Event::Progress(progress.clone())).await?;
    }
    Ok(())
}
