//! Sending a request until it has an answer worth reporting. A read may be repeated freely, and a write may not.

pub mod attempts;
mod delivery;
pub mod failure;
pub mod read;
pub mod write;
