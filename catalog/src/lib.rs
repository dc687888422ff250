//! OpenAPI descriptions and overlays, compiled into an index of commands. Nothing here touches a network or terminal.
//!
//! `document` reads the files into one JSON value, `compile` turns that into operations, `naming` gives each a
//! command, and `index` stores and finds them.

mod builtin;
mod compile;
mod document;
mod index;
mod model;
mod naming;
mod prose;
mod words;

pub use builtin::{Builtin, builtins};
pub use compile::flags::{RESERVED_FLAGS, is_reserved};
pub use compile::{Sources, compile};
pub use document::Source;
pub use document::parse::parse_document;
pub use index::{Index, Resolution};
pub use model::{About, Child, CommandId, Found, Hit, InputHelp, Listing, Manual, Recipe, RecipeStep, Skipped, Text};
