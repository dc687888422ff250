//! Who may do what: accounts, scopes, logins and their tokens.

pub mod accounts;
pub mod actor;
pub mod device;
pub mod grants;
pub mod guesses;
pub mod scope;
pub mod secret;
