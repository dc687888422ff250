//! Reads: a record, the pages of a list, a download or a stream of events.

pub mod collect;
mod events;
mod lines;
pub mod paging;
pub mod stream;
