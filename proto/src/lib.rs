//! The daemon's gRPC schema, and how requests and events are cut into its messages.

use std::fs::File;
use std::io::Write;

use bytes::{Bytes, BytesMut};
use tonic::Streaming;
use yuan_shared::attachment::Attachment;
use yuan_shared::backend::Request;
use yuan_shared::event::{Data, Event};
use yuan_shared::{Error, Home, Result, files};

use crate::event_piece::Kind;

tonic::include_proto!("yuan");

/// Well under gRPC's cap on a message.
const PIECE_BYTES: usize = 512 * 1024;

impl std::fmt::Debug for RequestPiece {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RequestPiece")
            .field("part", &self.part)
            .finish_non_exhaustive()
    }
}

/// At least one piece, each with whether more follow.
fn cut(bytes: Bytes) -> impl Iterator<Item = (Bytes, bool)> {
    let mut rest = Some(bytes);
    std::iter::from_fn(move || {
        let mut piece = rest.take()?;
        rest = (piece.len() > PIECE_BYTES).then(|| piece.split_off(PIECE_BYTES));
        Some((piece, rest.is_some()))
    })
}

/// An attachment that cannot be read ends the pieces before the last, so the daemon runs nothing.
pub fn request_pieces(
    request: &Request,
) -> Result<impl Iterator<Item = RequestPiece> + Send + use<>> {
    let json = serde_json::to_vec(request).map_err(Error::bug)?;
    let head = cut(json.into()).map(|(content, _)| {
        Some(RequestPiece {
            part: 0,
            content,
            last: false,
        })
    });
    let attachments = (1..)
        .zip(request.attachments.clone())
        .flat_map(|(part, attachment)| {
            let chunks = std::iter::once(Ok(Bytes::new())).chain(attachment.chunks());
            chunks.map(move |chunk| {
                Some(RequestPiece {
                    part,
                    content: chunk.ok()?,
                    last: false,
                })
            })
        });
    let end = Some(RequestPiece {
        last: true,
        ..RequestPiece::default()
    });
    Ok(head
        .chain(attachments)
        .chain([end])
        .map_while(|piece| piece))
}

/// Gathers a request, spooling its attachments to files.
pub async fn read_request(mut pieces: Streaming<RequestPiece>, home: &Home) -> Result<Request> {
    let (mut json, mut spooled) = (Vec::new(), Vec::<File>::new());
    loop {
        let piece = pieces
            .message()
            .await
            .map_err(Error::bug)?
            .ok_or_else(|| Error::bug("the request was cut"))?;
        if piece.last {
            break;
        }
        if piece.part as usize > spooled.len() {
            spooled.push(files::scratch(home)?);
        }
        match spooled.last_mut() {
            Some(file) => file
                .write_all(&piece.content)
                .map_err(files::scratch_failed)?,
            None => json.extend_from_slice(&piece.content),
        }
    }
    let attachments: std::io::Result<_> = spooled.into_iter().map(Attachment::new).collect();
    let request: Request = serde_json::from_slice(&json).map_err(Error::bug)?;
    Ok(Request {
        attachments: attachments.map_err(files::scratch_failed)?,
        ..request
    })
}

pub fn event_pieces(event: Event) -> impl Iterator<Item = EventPiece> {
    let (kind, content) = match event {
        Event::Data(Data::Rows, bytes) => (Kind::Rows, bytes),
        Event::Data(Data::Record, bytes) => (Kind::Record, bytes),
        Event::Data(Data::File, bytes) => (Kind::File, bytes),
        Event::Data(Data::Text, bytes) => (Kind::Text, bytes),
        other => (
            Kind::Event,
            serde_json::to_vec(&other).unwrap_or_default().into(),
        ),
    };
    cut(content).map(move |(content, more)| EventPiece {
        kind: kind.into(),
        content,
        more,
    })
}

/// The next whole event; `None` where the stream ends or breaks first.
pub async fn read_event(pieces: &mut Streaming<EventPiece>) -> Option<Event> {
    let mut piece = pieces.message().await.ok()??;
    if piece.more {
        let mut whole = BytesMut::from(piece.content.as_ref());
        while piece.more {
            piece = pieces.message().await.ok()??;
            whole.extend_from_slice(&piece.content);
        }
        piece.content = whole.freeze();
    }
    Some(match piece.kind() {
        Kind::Rows => Event::Data(Data::Rows, piece.content),
        Kind::Record => Event::Data(Data::Record, piece.content),
        Kind::File => Event::Data(Data::File, piece.content),
        Kind::Text => Event::Data(Data::Text, piece.content),
        Kind::Event => serde_json::from_slice(&piece.content)
            .unwrap_or_else(|cause| Event::Failed(Error::bug(cause))),
    })
}
