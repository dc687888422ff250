//! What carries HTTP, and what a process remembers of its services' replies and limits.

pub mod cache;
pub mod internet;
pub mod origin;
pub mod response;
pub mod throttle;
pub mod transport;
