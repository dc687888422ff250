//! The engine behind a private socket, and the way to reach it.
//!
//! `serve` is the daemon. `dispatch` is its other end: it starts a daemon when there is none, and runs a request in
//! the calling process when no daemon will do.

mod connection;
mod discover;
mod dispatch;
mod forward;
mod launch;
mod platform;
mod serve;
mod setup;

pub use crate::dispatch::Dispatcher;
pub use crate::platform::prepare_launch;
pub use crate::serve::serve;
pub use crate::setup::Setup;
