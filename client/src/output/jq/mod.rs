//! `--jq`. A filter that could run away runs in a child process, since a stack overflow cannot be caught.

mod child;
mod filter;
mod limits;
mod reach;
mod task;

use std::io::Write;
use std::time::Duration;

use serde_json::Value;
use yuan_shared::Result;

use self::child::Work;
pub use self::child::{CHILD, child};
pub use self::filter::Filter;
pub use self::task::Style;
use self::task::Task;
use super::json::put;
use super::payload::Payload;

/// Compiles the filter, so that a mistake in it shows before anything is sent.
pub fn checked(code: String, variables: Vec<(String, String)>) -> Result<Filter> {
    let filter = Filter::new(code, variables)?;
    if !filter.is_short() {
        Work::Compile(filter.clone()).run_in_child(&mut std::io::empty(), None)?;
    }
    Ok(filter)
}

/// Prints nothing unless the whole filter succeeds.
pub fn run(
    filter: &Filter,
    meta: &Value,
    payload: &Payload,
    style: Style,
    time_left: Option<Duration>,
    out: &mut dyn Write,
) -> Result<()> {
    payload.with_rows(|rows| {
        let task = Task {
            filter: filter.clone(),
            meta: meta.clone(),
            is_list: matches!(payload, Payload::Rows { .. }),
            input_bytes: rows.size(),
            style,
        };
        let printed = if filter.is_plain {
            task.run(&mut rows.reader())?
        } else {
            Work::Run(task).run_in_child(&mut rows.reader(), time_left)?
        };
        put(out, &printed)
    })
}
