//! Events as a stream of messages.

use bytes::{Bytes, BytesMut};
use tonic::Streaming;
use yuan_shared::event::{Data, Event};
use yuan_shared::{Error, Result};

use crate::convert::{Wire, decode};
use crate::wire;
use crate::wire::event::Kind;

/// A message is copied whole as it is encoded, so large data goes in pieces of this size.
const PIECE_BYTES: usize = 512 * 1024;

pub fn encode(event: Event) -> Vec<wire::Event> {
    let kind = match event {
        Event::Data(kind, content) => return data_pieces(kind, content),
        Event::Report(report) => Kind::Report(report.encode()),
        Event::Note(note) => Kind::Note(note.encode()),
        Event::Progress(progress) => Kind::Progress(progress.encode()),
        Event::Restart => Kind::Restart(()),
        Event::Job(id) => Kind::Job(id),
        Event::Batch(source) => Kind::Batch(source.encode()),
        Event::BadRow(row) => Kind::BadRow(row.encode()),
        Event::Done(meta) => Kind::Done(meta.encode()),
        Event::Failed(error) => Kind::Failed(error.encode()),
    };
    vec![wire::Event { kind: Some(kind) }]
}

/// At least one, since empty data stands for an empty list.
fn data_pieces(kind: Data, mut rest: Bytes) -> Vec<wire::Event> {
    let mut pieces = Vec::new();
    while pieces.is_empty() || !rest.is_empty() {
        let content = rest.split_to(rest.len().min(PIECE_BYTES));
        let data = wire::Data {
            kind: kind.encode(),
            content,
            more: !rest.is_empty(),
        };
        pieces.push(wire::Event {
            kind: Some(Kind::Data(data)),
        });
    }
    pieces
}

fn decode_event(kind: Option<Kind>) -> Result<Event> {
    Ok(match kind.ok_or_else(|| Error::bug("an event is empty"))? {
        Kind::Data(data) => Event::Data(decode(data.kind)?, data.content),
        Kind::Report(report) => Event::Report(decode(report)?),
        Kind::Note(note) => Event::Note(decode(note)?),
        Kind::Progress(progress) => Event::Progress(decode(progress)?),
        Kind::Restart(()) => Event::Restart,
        Kind::Job(id) => Event::Job(id),
        Kind::Batch(source) => Event::Batch(decode(source)?),
        Kind::BadRow(row) => Event::BadRow(decode(row)?),
        Kind::Done(meta) => Event::Done(decode(meta)?),
        Kind::Failed(error) => Event::Failed(decode(error)?),
    })
}

/// The events of a request that a daemon has taken.
pub struct Replies(pub(crate) Streaming<wire::Event>);

impl Replies {
    /// The next whole event. `None` where the stream ends, breaks or cannot be read: each leaves the result unknown.
    pub async fn next_event(&mut self) -> Option<Event> {
        let mut kind = self.next_message().await?.kind;
        if let Some(Kind::Data(data)) = &mut kind
            && data.more
        {
            let mut whole = BytesMut::from(data.content.as_ref());
            while data.more {
                let Some(Kind::Data(next)) = self.next_message().await?.kind else {
                    return None;
                };
                whole.extend_from_slice(&next.content);
                data.more = next.more;
            }
            data.content = whole.freeze();
        }
        decode_event(kind).ok()
    }

    async fn next_message(&mut self) -> Option<wire::Event> {
        self.0.message().await.ok().flatten()
    }
}
