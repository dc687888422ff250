//! OpenAPI descriptions and overlays, compiled into an index of commands. Nothing here touches a network or terminal.
//!
//! `document` reads the files into one JSON value, `compile` turns that into endpoints, `risk` says which of them the
//! gate stops, `naming` gives each a command, `index` stores them and `search` finds them. `diff` and `draft` work from
//! an index alone.

mod builtin;
mod compile;
mod diff;
mod document;
mod draft;
mod endpoint;
mod index;
mod model;
mod naming;
mod path;
mod prose;
mod risk;
mod search;
mod words;
mod wrapper;

pub use builtin::{Builtin, builtin_named, builtins};
pub use compile::{Sources, compile};
pub use diff::{Change, Changes, diff};
pub use document::Source;
pub use document::parse::{parse_body, parse_document};
pub use draft::draft_overlay;
pub use index::{Index, OutdatedIndex, Resolution};
pub use model::{
    About, Child, CommandId, Found, Hit, InputHelp, Listing, Manual, Recipe, RecipeStep, Skipped,
    Text,
};
pub use path::Route;
pub use prose::clip;
pub use risk::risk_of;
