//! Who may call: accounts, OAuth and bearer tokens.

pub mod accounts;
pub mod bearer;
pub mod device;
pub mod grants;
pub mod guesses;
mod oauth;
pub mod scope;
pub mod secret;

pub use oauth::routes;
