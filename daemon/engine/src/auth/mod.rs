//! The credentials that commands use, and the requests that bring and renew them.

pub mod device;
pub mod oauth;
pub mod profile;
pub mod scopes;
pub mod session;
pub mod whoami;
