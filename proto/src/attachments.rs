//! A request's attachments, which follow it in pieces.

use std::io::Write;

use futures_util::{Stream, stream};
use tonic::Streaming;
use yuan_shared::attachment::Attachment;
use yuan_shared::{Error, Home, Result, files};

use crate::wire::{self, AttachmentPiece};

/// One message of a stream that holds a request and then its attachments.
pub trait Piece: Send + Sized + 'static {
    type Request;

    fn of(part: Part<Self::Request>) -> Self;
    fn into_part(self) -> Option<Part<Self::Request>>;
    fn attachment_sizes(request: &Self::Request) -> &[u64];
}

pub enum Part<R> {
    Request(R),
    Attachment(AttachmentPiece),
}

macro_rules! piece {
    ($piece:ident in $module:ident, $request:ident) => {
        impl Piece for wire::$piece {
            type Request = wire::$request;

            fn of(part: Part<Self::Request>) -> Self {
                let kind = match part {
                    Part::Request(request) => wire::$module::Kind::Request(request),
                    Part::Attachment(piece) => wire::$module::Kind::Attachment(piece),
                };
                Self { kind: Some(kind) }
            }

            fn into_part(self) -> Option<Part<Self::Request>> {
                Some(match self.kind? {
                    wire::$module::Kind::Request(request) => Part::Request(request),
                    wire::$module::Kind::Attachment(piece) => Part::Attachment(piece),
                })
            }

            fn attachment_sizes(request: &Self::Request) -> &[u64] {
                &request.attachment_sizes
            }
        }
    };
}

piece!(CallPiece in call_piece, CallRequest);
piece!(PlanPiece in plan_piece, PlanCreateRequest);

pub fn sizes(attachments: &[Attachment]) -> Vec<u64> {
    attachments.iter().map(Attachment::size).collect()
}

/// An attachment that cannot be read ends the pieces early, so the daemon runs nothing.
pub fn pieces<P: Piece>(
    request: P::Request,
    attachments: Vec<Attachment>,
) -> impl Stream<Item = P> + Send {
    let chunks = attachments
        .into_iter()
        .zip(0..)
        .flat_map(|(attachment, index)| {
            attachment
                .chunks()
                .map(move |chunk| chunk.map(|content| AttachmentPiece { index, content }))
        });
    let rest = chunks
        .map_while(Result::ok)
        .map(|piece| P::of(Part::Attachment(piece)));
    stream::iter(std::iter::once(P::of(Part::Request(request))).chain(rest))
}

/// The request, and its attachments spooled to files, which must come to the sizes that it announces.
pub async fn receive<P: Piece>(
    mut pieces: Streaming<P>,
    home: &Home,
) -> Result<(P::Request, Vec<Attachment>)> {
    let first = pieces.message().await.map_err(Error::bug)?;
    let Some(Part::Request(request)) = first.and_then(P::into_part) else {
        return Err(Error::bug("a stream does not start with its request"));
    };
    let sizes = P::attachment_sizes(&request);
    let mut spooled = Vec::new();
    for _ in sizes {
        spooled.push(files::scratch(home)?);
    }
    while let Some(piece) = pieces.message().await.map_err(Error::bug)? {
        let Some(Part::Attachment(piece)) = piece.into_part() else {
            return Err(Error::bug("a stream has two requests"));
        };
        let Some(file) = spooled.get_mut(piece.index as usize) else {
            return Err(Error::bug("an attachment was not announced"));
        };
        file.write_all(&piece.content)
            .map_err(files::scratch_failed)?;
    }
    let mut attachments = Vec::new();
    for (file, size) in spooled.into_iter().zip(sizes) {
        let attachment = Attachment::new(file).map_err(files::scratch_failed)?;
        if attachment.size() != *size {
            return Err(Error::bug("an attachment was cut"));
        }
        attachments.push(attachment);
    }
    Ok((request, attachments))
}
