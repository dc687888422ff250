//! Against programs and documents that nobody here wrote.

mod browser;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod clock;
mod gitea;
mod keychain;
mod kinto;
mod kubernetes;
mod lists;
mod nautobot;
mod oidc;
mod prefect;
#[cfg(target_os = "linux")]
mod sandbox;
mod server;
mod specs;
