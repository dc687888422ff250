//! The functions that give one result from their input and the values of their arguments. The rest are in `library.jq`.

mod calendar;
mod collections;
mod dates;
mod formats;
mod math;
mod regex;
mod strftime;
mod strptime;
mod text;

use crate::stop::Result;
use crate::value::Value;

pub const MOST_ARGUMENTS: usize = 3;

pub type Function = fn(Value, &[Value]) -> Result;

pub fn find(name: &str, arity: usize) -> Option<Function> {
    let finders = [
        collections::find,
        text::find,
        formats::find,
        math::find,
        regex::find,
        dates::find,
    ];
    finders.iter().find_map(|find| find(name, arity))
}

/// jq writes these in its own language, so inside `path(…)` it also follows the steps that they take.
pub fn takes_steps(name: &str) -> bool {
    matches!(
        name,
        "add"
            | "join"
            | "to_entries"
            | "ascii_downcase"
            | "ascii_upcase"
            | "_flatten"
            | "_captures"
            | "_edits"
    )
}
