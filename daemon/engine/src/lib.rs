//! Runs a call: admit ▸ credentials ▸ HTTP ▸ pages, or ledger ▸ send ▸ delivery.
//!
//! The engine knows no terminal, no argv and no environment. All it learns of a caller is in the request.

mod admit;
mod audit;
mod auth;
mod batch;
mod clock;
mod counts;
mod engine;
mod execute;
mod fetch;
mod host;
mod http;
mod identity;
mod jobs;
mod login;
mod lookup;
mod net;
mod paged_write;
mod plan;
mod poll;
mod preview;
mod probe;
mod queue;
mod read;
mod reply;
mod request;
mod resources;
mod run;
mod send;
mod sink;
mod store;
mod stored;
mod stored_plan;
mod task;
#[cfg(test)]
mod tests;
mod vault;
mod write;

pub use crate::engine::Engine;
pub use crate::host::Host;
pub use crate::net::internet::Internet;
pub use crate::net::transport::{Content, Fault, Pieces, Transport, pieces};
