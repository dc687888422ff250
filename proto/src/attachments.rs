//! A call's attachments, which follow its request in pieces.

use std::io::Write;

use tonic::Streaming;
use yuan_shared::attachment::Attachment;
use yuan_shared::{Error, Home, Result, files};

use crate::wire::call_piece::Kind;
use crate::wire::{AttachmentPiece, CallPiece};

/// An attachment that cannot be read ends the pieces early, so the daemon runs nothing.
pub fn pieces(attachments: Vec<Attachment>) -> impl Iterator<Item = CallPiece> + Send {
    let chunks = attachments
        .into_iter()
        .zip(0..)
        .flat_map(|(attachment, index)| {
            attachment
                .chunks()
                .map(move |chunk| chunk.map(|content| AttachmentPiece { index, content }))
        });
    chunks.map_while(Result::ok).map(|piece| CallPiece {
        kind: Some(Kind::Attachment(piece)),
    })
}

/// Spools the rest of a call's pieces to files, which must come to the announced `sizes`.
pub async fn receive(
    mut pieces: Streaming<CallPiece>,
    sizes: &[u64],
    home: &Home,
) -> Result<Vec<Attachment>> {
    let mut spooled = Vec::new();
    for _ in sizes {
        spooled.push(files::scratch(home)?);
    }
    while let Some(piece) = pieces.message().await.map_err(Error::bug)? {
        let Some(Kind::Attachment(piece)) = piece.kind else {
            return Err(Error::bug("a call has two requests"));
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
    Ok(attachments)
}
