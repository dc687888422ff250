//! Logging in, and where credentials go afterwards.

mod asset_service;
mod device;
mod issuer;
pub mod person;
mod renewal;
mod tokens;
pub mod witness;
