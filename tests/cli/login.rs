//! Logging in, and where credentials go afterwards.

mod asset_service;
mod device;
pub mod issuer;
pub mod person;
mod renewal;
// Elsewhere, `BROWSER` does not choose the browser.
#[cfg(target_os = "linux")]
mod terminal;
mod tokens;
pub mod witness;
