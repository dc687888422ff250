//! Everything that a command prints.

mod bad_rows;
mod change_table;
mod changes;
mod failure;
mod fetch;
pub mod jq;
mod json;
mod meta;
mod options;
mod payload;
mod preview;
mod progress;
mod receive;
mod render;
mod shape;
mod spool;
mod success;
pub mod target;

pub use self::failure::fail;
pub use self::fetch::{gather, login_status, pour, report};
pub use self::options::{API_VERSION, Options};
pub use self::payload::Output;
pub use self::receive::receive;
pub use self::success::succeed;
