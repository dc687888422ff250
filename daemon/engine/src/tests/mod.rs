//! The engine on a transport and a clock of the test's own.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod delivery;
mod guard;
mod model;
mod paging;
mod replies;
mod retry;
mod rig;
