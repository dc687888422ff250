//! The types that every part of yuan speaks. This crate uses no other crate of ours.

pub mod attachment;
pub mod backend;
pub mod build;
pub mod call;
#[cfg(feature = "sqlite")]
pub mod database;
pub mod day;
pub mod delivery;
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
mod nesting;
pub mod operation;
pub mod paging;
mod progress;
pub mod reply;
pub mod report;
pub mod secret;
pub mod service;
pub mod shell;
pub mod suggestion;
pub mod unsafe_text;
pub mod vocabulary;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use delivery::Delivery;
pub use error::{Error, ErrorType, Result, Subtype};
pub use field_path::FieldPath;
pub use home::Home;
pub use message::{Language, Message};
pub use secret::Secret;
pub use suggestion::{Amendment, ColumnFix, Suggestion};

/// Lets serde leave out a field that holds its default.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Nothing of ours leaves its data half-changed, so a lock that a panic poisoned is still good.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The present instant in milliseconds since 1970, as both databases keep instants.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The origin under which the embedded asset service answers, in memory.
pub const DEMO_ORIGIN: &str = "http://demo.yuan.localhost";
