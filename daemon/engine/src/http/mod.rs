//! One attempt at a request: signed for the service's own origin only, through its redirects, to its reply.

pub mod body;
pub mod exchange;
pub mod mask;
pub mod redirect;
mod sign;
