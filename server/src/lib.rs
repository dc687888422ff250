//! The asset service: a company's register behind an HTTP API, with OAuth and a consent page.

mod api;
mod app;
mod auth;
pub mod cli;
mod database;
mod demo;
mod demo_login;
mod incoming;
mod middleware;
mod named;
mod oauth;
mod operation;
mod pages;
mod problem;
mod rate_limit;
mod register;
mod router;
mod sample;
mod settings;
mod snapshots;
#[cfg(test)]
mod tests;
mod words;

pub use demo::Demo;

/// The OpenAPI document as the demo serves it.
pub fn document() -> Vec<u8> {
    let published = api::document::published(settings::Audience::Demo);
    published.json.to_vec()
}
