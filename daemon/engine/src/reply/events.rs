//! Server-sent events: text is passed on as it arrives, and the result is given only for a whole stream.

use bytes::Bytes;
use futures_util::StreamExt;
use serde_json::{Map, Value, json};
use url::Url;
use yuan_shared::event::Data;
use yuan_shared::field_path::plain_text;
use yuan_shared::reply::Stream;
use yuan_shared::{Error, Result, Subtype, limits, msg};

use super::failure::{message_in, reports_failure};
use super::outline::Outline;
use crate::http::next_piece;
use crate::http::transport::Pieces;
use crate::run::Run;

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
}

pub(super) async fn events(run: &Run, url: &Url, pieces: Pieces, stream: Stream) -> Result<()> {
    let mut gathered = Gathered {
        stream,
        ..Gathered::default()
    };
    if let Err(error) = listen(run, url, pieces, &mut gathered).await {
        return Err(gathered
            .text
            .iter()
            .fold(error, |error, text| error.detail("partial_text", text)));
    }
    let mut record = Map::new();
    match gathered.text {
        Some(text) => record.insert("text".into(), text.into()),
        None => record.insert("events".into(), gathered.others.into()),
    };
    record.extend(gathered.kept);
    run.answer(&record).await.map(drop)
}

fn cut_short() -> Error {
    Error::new(Subtype::Interrupted, msg!("reply.stream_cut")).retryable()
}

async fn listen(run: &Run, url: &Url, pieces: Pieces, gathered: &mut Gathered) -> Result<()> {
    // The parser has one error type of its own, so how the body ended is kept aside.
    let (tell_end, mut end) = tokio::sync::mpsc::unbounded_channel();
    let pieces = futures_util::stream::unfold(Some((pieces, 0, tell_end)), |state| async move {
        let (mut pieces, seen, tell_end) = state?;
        let too_large = || {
            Error::new(
                Subtype::TooLarge,
                msg!(
                    "reply.too_large",
                    limit = limits::in_mib(limits::REPLY_BYTES)
                ),
            )
        };
        let next = if seen > limits::REPLY_BYTES {
            Err(too_large())
        } else {
            next_piece(url, &mut pieces).await
        };
        let (piece, state) = match next {
            Ok(Some(piece)) => (
                piece.clone(),
                Some((pieces, seen + piece.len() as u64, tell_end)),
            ),
            // Many services leave out the blank line after their last event.
            last => (
                tell_end
                    .send(last.map(drop))
                    .ok()
                    .map(|()| Bytes::from_static(b"\n\n"))?,
                None,
            ),
        };
        Some((Ok::<_, std::io::Error>(piece), state))
    });
    let mut parsed = sse_stream::SseByteStream::new(pieces.boxed()).boxed();
    while let Some(event) = parsed.next().await {
        let is_unterminated = !end.is_empty();
        let event = match event {
            Err(_) if is_unterminated => {
                return end.try_recv().unwrap_or(Ok(())).and(Err(cut_short()));
            }
            event => event.map_err(|cause| {
                Error::new(
                    Subtype::InvalidReply,
                    msg!("reply.bad_stream", cause = cause),
                )
            })?,
        };
        let Some(data) = event.data else { continue };
        // Some services leave out every blank line, which makes one event of all their lines.
        let parts = if data.lines().all(|line| gathered.is_whole(line)) {
            data.lines().collect()
        } else {
            vec![data.as_str()]
        };
        for part in parts {
            if is_unterminated && !gathered.is_whole(part) {
                return end.try_recv().unwrap_or(Ok(())).and(Err(cut_short()));
            }
            if let Some(shown) = gathered.take(event.event.as_deref().unwrap_or("message"), part)? {
                run.emit_data(Data::Text, shown).await;
            }
            if gathered.ended {
                return Ok(());
            }
        }
    }
    end.try_recv().unwrap_or(Ok(()))?;
    if gathered.stream.done.is_some() || gathered.mid_chat {
        Err(cut_short())
    } else {
        Ok(())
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
