//! Against programs and documents that nobody here wrote.

mod browser;
mod gitea;
mod keychain;
mod nautobot;
mod oidc;
mod server;
mod specs;
