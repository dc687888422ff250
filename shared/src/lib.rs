//! The types that every part of yuan speaks. This crate uses no other crate of ours.

pub mod attachment;
pub mod backend;
pub mod build;
pub mod call;
pub mod error;
pub mod event;
pub mod field_path;
pub mod files;
pub mod home;
pub mod json_text;
pub mod limits;
pub mod login;
pub mod message;
pub mod nearest;
pub mod operation;
pub mod paging;
pub mod reply;
pub mod secret;
pub mod service;
pub mod shell;
pub mod unsafe_text;

pub use error::{Error, ErrorType, Result, Subtype, Suggestion};
pub use field_path::FieldPath;
pub use home::Home;
pub use message::{Language, Message};
pub use secret::Secret;

/// Lets serde leave out a field that holds its default.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The origin under which the embedded asset service answers, in memory.
pub const DEMO_ORIGIN: &str = "http://demo.yuan.localhost";
