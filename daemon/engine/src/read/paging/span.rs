//! Which rows of a list are wanted.

use yuan_shared::call::Pages;
use yuan_shared::{Error, Message, Subtype};

/// The page size for a whole list, where the description gives no largest.
pub const USUAL_SIZE: u64 = 100;

/// The first wanted row and the one after the last, counted from 0.
pub fn span(pages: &Pages, size: u64) -> (u64, u64) {
    let from = pages
        .page
        .unwrap_or(1)
        .saturating_sub(1)
        .saturating_mul(size);
    let count = if pages.all {
        pages.limit.unwrap_or(u64::MAX)
    } else {
        1
    };
    (from, from.saturating_add(count.saturating_mul(size)))
}

pub fn unknown(message: Message) -> Error {
    Error::new(Subtype::PagingUnknown, message)
}
