//! From what a caller gave to the request that a service gets.

mod address;
pub mod body;
pub mod check;
pub mod convert;
pub mod prepared;
pub mod reference;
mod screen;
pub mod shown;
mod style;
pub mod unresolved;
pub mod update;

pub use self::address::set_query;
