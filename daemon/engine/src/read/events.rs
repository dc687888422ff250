//! Server-sent events: text is passed on as it arrives, and the result is given only for a whole stream.

use std::sync::OnceLock;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, stream};
use serde_json::{Map, Value, json};
use url::Url;
use yuan_shared::event::{Data, Meta};
use yuan_shared::field_path::plain_text;
use yuan_shared::reply::Stream;
use yuan_shared::{Error, Result, Subtype, msg};

use crate::http::body::{next_piece, require_within_limit};
use crate::http::mask::masked;
use crate::net::response::Response;
use crate::net::transport::Pieces;
use crate::reply::complaint::{message_in, reports_failure};
use crate::reply::outline::Outline;
use crate::run::Run;
use crate::sink::Sink;

/// Where chat services put each piece of text.
const USUAL_TEXT: [&str; 4] = [
    "/choices/0/delta/content",
    "/choices/0/text",
    "/delta/text",
    "/message/content",
];
const USUAL_END: &str = "[DONE]";

/// What has arrived so far.
#[derive(Default)]
struct Gathered {
    stream: Stream,
    text: Option<String>,
    kept: Map<String, Value>,
    others: Vec<Value>,
    /// A chat has begun, and has not said that it is finished.
    mid_chat: bool,
    ended: bool,
    is_masked: bool,
}

/// The record that the whole stream amounts to.
pub async fn read_events(
    run: &Run,
    response: &Response,
    pieces: Pieces,
    stream: Stream,
    sink: &dyn Sink,
    meta: &mut Meta,
) -> Result<Map<String, Value>> {
    let mut gathered = Gathered {
        stream,
        ..Gathered::default()
    };
    let listened = listen(run, response, pieces, &mut gathered, sink).await;
    if gathered.is_masked {
        meta.add_notice(msg!("reply.masked"));
    }
    let mut record = Map::new();
    match (listened, gathered.text) {
        (Err(error), Some(text)) => return Err(error.detail("partial_text", text)),
        (Err(error), None) => return Err(error),
        (Ok(()), Some(text)) => record.insert("text".into(), text.into()),
        (Ok(()), None) => record.insert("events".into(), gathered.others.into()),
    };
    record.extend(gathered.kept);
    Ok(record)
}

fn cut_short() -> Error {
    Error::new(Subtype::Interrupted, msg!("reply.stream_cut")).retryable()
}

/// The body as valid UTF-8, which the parser insists on. The parser has an error type of its own, so how the body
/// ended goes into `end`.
fn decoded<'a>(
    run: &'a Run,
    url: &'a Url,
    pieces: Pieces,
    end: &'a OnceLock<Result<()>>,
) -> BoxStream<'a, std::io::Result<Bytes>> {
    let start = (pieces, encoding_rs::UTF_8.new_decoder(), 0);
    let text = stream::unfold(start, move |(mut pieces, mut decoder, seen)| async move {
        let next = match require_within_limit(seen) {
            Ok(()) => next_piece(run, url, &mut pieces).await,
            Err(error) => Err(error),
        };
        let Ok(Some(piece)) = next else {
            end.get_or_init(|| next.map(drop));
            return None;
        };
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(piece.len())?);
        let _ = decoder.decode_to_string(&piece, &mut text, false);
        Some((
            Bytes::from(text),
            (pieces, decoder, seen + piece.len() as u64),
        ))
    });
    // Many services leave out the blank line after their last event.
    text.chain(stream::iter([Bytes::from_static(b"\n\n")]))
        .map(Ok)
        .boxed()
}

async fn listen(
    run: &Run,
    response: &Response,
    pieces: Pieces,
    gathered: &mut Gathered,
    sink: &dyn Sink,
) -> Result<()> {
    let end = OnceLock::new();
    let body_error = || end.get().and_then(|end: &Result<()>| end.clone().err());
    let mut parsed =
        sse_stream::SseByteStream::new(decoded(run, &response.url, pieces, &end)).boxed();
    while let Some(event) = parsed.next().await {
        let is_unterminated = end.get().is_some();
        let event = match event {
            Ok(event) => event,
            Err(_) if is_unterminated => return Err(body_error().unwrap_or_else(cut_short)),
            Err(cause) => {
                return Err(Error::new(
                    Subtype::InvalidReply,
                    msg!("reply.bad_stream", cause = cause),
                ));
            }
        };
        let Some(mut data) = event.data else { continue };
        if let Some(text) = masked(data.as_bytes(), response.credential.as_ref()) {
            data = text;
            gathered.is_masked = true;
        }
        // Some services leave out every blank line, which makes one event of all their lines.
        let parts = if data.lines().all(|line| gathered.is_whole(line)) {
            data.lines().collect()
        } else {
            vec![data.as_str()]
        };
        for part in parts {
            if is_unterminated && !gathered.is_whole(part) {
                return Err(body_error().unwrap_or_else(cut_short));
            }
            if let Some(shown) = gathered.take(event.event.as_deref().unwrap_or("message"), part)? {
                sink.put_data(Data::Text, shown).await?;
            }
            if gathered.ended {
                return Ok(());
            }
        }
    }
    match body_error() {
        Some(error) => Err(error),
        None if gathered.stream.done.is_some() || gathered.mid_chat => Err(cut_short()),
        None => Ok(()),
    }
}

impl Gathered {
    fn is_end(&self, data: &str) -> bool {
        data.trim() == self.stream.done.as_deref().unwrap_or(USUAL_END)
    }

    fn is_whole(&self, data: &str) -> bool {
        self.is_end(data) || matches!(Outline::parse(data.trim()), Some(Outline::Object(..)))
    }

    /// Takes one event, and gives what a person watching should see of it.
    fn take(&mut self, name: &str, data: &str) -> Result<Option<String>> {
        self.ended = self.is_end(data);
        if self.ended {
            return Ok(None);
        }
        let value = serde_json::from_str(data).unwrap_or_else(|_| Value::from(data));
        let is_chat = value["choices"].is_array();
        let error = &value["error"];
        let has_error = error.is_object() || error.as_str().is_some_and(|text| !text.is_empty());
        // An event that is a record, such as a line of a log, may tell of an error that is not the stream's.
        let says_so = |body: Outline| reports_failure(&body) || (has_error && body.is_wrapper());
        if name == "error"
            || value["type"] == "error" && has_error
            || is_chat && has_error
            || Outline::parse(data.trim()).is_some_and(says_so)
        {
            let said = message_in(&value).unwrap_or_else(|| plain_text(&value));
            return Err(Error::new(
                Subtype::Refused,
                msg!("reply.stream_failed", said = said),
            ));
        }
        if let Some(choice) = value["choices"]
            .get(0)
            .filter(|choice| choice.get("delta").is_some())
        {
            self.mid_chat = choice["finish_reason"].is_null();
        }
        for path in &self.stream.keep {
            if let Some(found) = path
                .get(&value)
                .filter(|found| !found.is_null() && *found != "")
            {
                self.kept.insert(
                    path.segments().last().unwrap_or_default().to_owned(),
                    found.clone(),
                );
            }
        }
        let piece = match &self.stream.text {
            Some(path) => Some(path.get(&value).and_then(Value::as_str).unwrap_or_default()),
            None => USUAL_TEXT
                .iter()
                .find_map(|place| value.pointer(place)?.as_str()),
        };
        if let Some(piece) = piece {
            self.text.get_or_insert_default().push_str(piece);
            return Ok(Some(piece.to_owned()));
        }
        let event = json!({"event": name, "data": value});
        let shown = (self.text.is_none() && !is_chat).then(|| format!("{event}\n"));
        self.others.push(event);
        Ok(shown)
    }
}
