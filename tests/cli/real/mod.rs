//! Against programs and documents that nobody here wrote.

mod browser;
mod gitea;
mod keychain;
mod nautobot;
mod oidc;
#[cfg(target_os = "linux")]
mod sandbox;
mod server;
mod specs;
