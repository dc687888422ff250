//! The daemon's gRPC services: control, call, auth, job and plan.
//!
//! A [`Client`] sends a `Request` to them, and a [`Server`] answers from a `Backend`. No protobuf type leaves this crate.

mod attachments;
mod batched;
mod client;
mod control;
mod convert;
mod events;
mod http2;
mod server;
mod shapes;
#[allow(
    clippy::large_enum_variant,
    clippy::enum_variant_names,
    reason = "it is generated"
)]
mod wire {
    tonic::include_proto!("yuan");
}

pub use crate::client::Client;
pub use crate::control::{Daemon, Identity, Stop};
pub use crate::events::Replies;
pub use crate::server::Server;
