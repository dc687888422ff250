//! The asset service: a company's register behind an HTTP API, with OAuth and a consent page.

mod api;
mod app;
mod auth;
pub mod cli;
mod database;
mod demo;
mod incoming;
mod pages;
mod problem;
mod rate;
mod register;
mod sample;

pub use demo::Demo;

/// The OpenAPI document as the demo serves it.
pub fn document() -> Vec<u8> {
    api::document::published(app::Audience::Demo).json.to_vec()
}

/// A phrase in English, then in Chinese.
#[derive(Clone, Copy, Debug)]
struct Words(&'static str, &'static str);
