//! A reply in JSON Lines, whose rows are passed on as they arrive.

use bytes::BytesMut;
use yuan_shared::call::Pages;
use yuan_shared::event::{Data, ListMeta, Meta};
use yuan_shared::{Error, Result, Subtype, msg};

use crate::http::body::{next_piece, require_within_limit};
use crate::http::mask::masked;
use crate::net::response::Response;
use crate::net::transport::Pieces;
use crate::reply::answer::Rows;
use crate::reply::complaint::failure_in_stream;
use crate::run::Run;
use crate::sink::Sink;

/// Reads until the reply ends or the wanted rows are out, and says which in `meta`.
pub async fn read_lines(
    run: &Run,
    response: &Response,
    mut pieces: Pieces,
    pages: &Pages,
    sink: &dyn Sink,
    meta: &mut Meta,
) -> Result<()> {
    let from = pages
        .size
        .unwrap_or(u64::MAX)
        .saturating_mul(pages.page.unwrap_or(1) - 1);
    let count = if pages.all {
        None
    } else {
        pages.first.or(pages.size)
    };
    let to = from.saturating_add(count.unwrap_or(u64::MAX));
    let mut pending = BytesMut::new();
    let mut position = 0;
    let mut has_ended = false;
    sink.put_data(Data::Rows, "").await?;
    while !has_ended && position < to {
        let whole_lines = match next_piece(run, &response.url, &mut pieces).await? {
            Some(piece) => {
                let end =
                    memchr::memrchr(b'\n', &piece).map_or(0, |place| pending.len() + place + 1);
                pending.extend_from_slice(&piece);
                require_within_limit(pending.len() as u64)?;
                pending.split_to(end)
            }
            None => {
                has_ended = true;
                pending.split()
            }
        };
        let mut text = String::new();
        for line in whole_lines.split_inclusive(|byte| *byte == b'\n') {
            match masked(line, response.credential.as_ref()) {
                Some(line) => {
                    text.extend([&line, "\n"]);
                    meta.add_notice(msg!("reply.masked"));
                }
                None => text.push_str(&String::from_utf8_lossy(line)),
            }
        }
        let rows = Rows::of_lines(
            text.trim_start_matches('\u{feff}'),
            position as usize,
            false,
        )?;
        if let Some(said) = rows.iter().find_map(failure_in_stream) {
            return Err(Error::new(
                Subtype::Refused,
                msg!("reply.stream_failed", said = said),
            ));
        }
        sink.put_data(
            Data::Rows,
            rows.slice(from.saturating_sub(position), to - position),
        )
        .await?;
        position += rows.len();
    }
    let mut list = ListMeta::default();
    if position > to {
        list.has_more = Some(true);
    } else if has_ended {
        list.has_more = Some(false);
        list.total = Some(position);
    }
    meta.list = Some(list);
    Ok(())
}
