//! Replies that are passed on as they arrive: downloads and server-sent events.

use futures_util::{FutureExt, StreamExt};
use serde_json::{Map, Value, json};
use url::Url;
use yuan_shared::event::{Data, Event, Meta, Progress, Unit};
use yuan_shared::field_path::plain_text;
use yuan_shared::reply::Stream;
use yuan_shared::{Error, Result, Subtype, limits, msg};

use crate::auth::Session;
use crate::http::transport::Pieces;
use crate::http::{Response, next_piece};
use crate::request::Prepared;
use crate::run::{Run, stopped};

/// Where chat services put each piece of text.
const USUAL_TEXT: [&str; 4] = ["/choices/0/delta/content", "/choices/0/text", "/delta/text", "/message/content"];
const USUAL_END: &str = "[DONE]";

pub(crate) async fn relay(run: &Run, session: &Session, request: &Prepared, mut response: Response) -> Result<Meta> {
    let mut meta = super::meta_of(&session.account.service, &response);
    let pieces = response.flowing.take().ok_or_else(|| Error::bug("the reply was read already"))?;
    let relayed = if response.is_event_stream() {
        events(run, &response.url, pieces, request.operation.reply.stream.clone().unwrap_or_default()).left_future()
    } else {
        meta.content_type = response.header("content-type").map(str::to_owned);
        let length = response.header("content-length").and_then(|length| length.parse().ok());
        download(run, &response.url, pieces, length).right_future()
    };
    run.stop.run_until_cancelled(relayed).await.ok_or_else(stopped)?.map(|()| meta)
}

async fn download(run: &Run, url: &Url, mut pieces: Pieces, total: Option<u64>) -> Result<()> {
    let mut progress = Progress { total, unit: Unit::Bytes, ..Progress::default() };
    run.emit_data(Data::File, "").await;
    while let Some(piece) = next_piece(url, &mut pieces).await? {
        progress.done += piece.len() as u64;
        run.emit_data(Data::File, piece).await;
        run.emit(Event::Progress(progress.clone())).await;
    }
    Ok(())
}

async fn events(run: &Run, url: &Url, pieces: Pieces, stream: Stream) -> Result<()> {
    // The parser has one error type of its own, so the cause of a cut is kept aside.
    let (cut, mut cause) = tokio::sync::mpsc::unbounded_channel();
    let pieces = futures_util::stream::unfold((pieces, 0, cut), |(mut pieces, seen, cut)| async move {
        let piece = next_piece(url, &mut pieces).await.map_err(|error| cut.send(error)).ok()??;
        let seen = seen + piece.len() as u64;
        if seen > limits::REPLY_BYTES {
            cut.send(Error::new(
                Subtype::TooLarge,
                msg!("reply.too_large", limit = limits::in_mib(limits::REPLY_BYTES)),
            ))
            .ok()?;
            return None;
        }
        Some((Ok::<_, std::io::Error>(piece), (pieces, seen, cut)))
    });
    let mut parsed = sse_stream::SseByteStream::new(pieces.boxed()).boxed();
    let (mut text, mut kept, mut others, mut ended) = (None::<String>, Map::new(), Vec::new(), false);
    let mut failure = None;
    while let Some(event) = parsed.next().await {
        let event =
            event.map_err(|cause| Error::new(Subtype::InvalidReply, msg!("reply.bad_stream", cause = cause)))?;
        let Some(data) = event.data else { continue };
        ended = data.trim() == stream.done.as_deref().unwrap_or(USUAL_END);
        if ended {
            break;
        }
        let value = serde_json::from_str(&data).unwrap_or(Value::String(data));
        let reported =
            value.get("error").filter(|error| error.is_object() || error.as_str().is_some_and(|text| !text.is_empty()));
        if let Some(error) = reported.or((event.event.as_deref() == Some("error")).then_some(&value)) {
            let said = plain_text(error.get("message").unwrap_or(error));
            failure = Some(Error::new(Subtype::Refused, msg!("reply.stream_failed", said = said)));
            break;
        }
        for path in &stream.keep {
            if let Some(found) = path.get(&value).filter(|found| !found.is_null() && *found != "") {
                kept.insert(path.segments().last().unwrap_or_default().to_owned(), found.clone());
            }
        }
        let piece = match &stream.text {
            Some(path) => Some(path.get(&value).and_then(Value::as_str).unwrap_or_default()),
            None => USUAL_TEXT.iter().find_map(|place| value.pointer(place)?.as_str()),
        };
        match piece {
            Some(piece) => {
                text.get_or_insert_default().push_str(piece);
                run.emit_data(Data::Text, piece.to_owned()).await;
            }
            None => {
                let event = json!({"event": event.event.as_deref().unwrap_or("message"), "data": value});
                if text.is_none() && value.get("choices").is_none() {
                    run.emit_data(Data::Text, format!("{event}\n")).await;
                }
                others.push(event);
            }
        }
    }
    let unfinished = (stream.done.is_some() && !ended)
        .then(|| Error::new(Subtype::Interrupted, msg!("reply.stream_cut")).retryable());
    if let Some(error) = failure.or_else(|| cause.try_recv().ok()).or(unfinished) {
        return Err(text.iter().fold(error, |error, text| error.detail("partial_text", text)));
    }
    let mut record = Map::new();
    match text {
        Some(text) => record.insert("text".into(), text.into()),
        None => record.insert("events".into(), others.into()),
    };
    record.extend(kept);
    run.answer(&record).await.map(drop)
}
