//! OpenAPI descriptions and overlays, compiled into an index of commands. Nothing here touches a network or terminal.
//!
//! `document` reads the files into one JSON value, `compile` turns that into operations, `naming` gives each a
//! command, `index` stores them and `search` finds them. `diff` and `draft` work from an index alone.

/// A message about one place in a description. Its file and line are filled in where the error is made.
macro_rules! fault {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        yuan_shared::msg!($key, file = "", line = "" $(, $name = $value)*)
    };
}

mod builtin;
mod compile;
mod diff;
mod document;
mod draft;
mod index;
mod model;
mod naming;
mod path;
mod prose;
mod risk;
mod search;
mod words;

pub use builtin::{Builtin, builtins};
pub use compile::{Sources, compile};
pub use diff::{Change, Changes, diff};
pub use document::Source;
pub use document::parse::{parse_body, parse_document};
pub use draft::draft_overlay;
pub use index::{Index, Resolution};
pub use model::{
    About, Child, CommandId, Found, Hit, InputHelp, Listing, Manual, Recipe, RecipeStep, Skipped,
    Text,
};
pub use path::Route;
pub use prose::clip;
pub use risk::risk_of;
