//! The service as its callers see it: through the router, and through `yuan server`.
#![allow(clippy::unwrap_used)]

mod assets;
mod caller;
mod command;
mod document;
mod lists;
mod login;
mod names;
mod pages;
mod reports;
mod snapshots;
mod stock;
mod writes;
