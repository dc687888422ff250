//! Rows of JSON as a spreadsheet, a table for people, or TOON.

pub(crate) mod csv;
pub(crate) mod flatten;
mod readable;
mod table;
mod toon;
pub(crate) mod xlsx;

use std::io::BufRead;

pub use self::csv::write_csv;
pub use self::table::{write_record, write_table};
pub use self::toon::toon;
pub use self::xlsx::write_xlsx;

/// Rows as compact JSON, one a line. Each call starts again at the first, since columns are taken from all rows.
pub type Lines<'a> = &'a dyn Fn() -> Box<dyn BufRead + 'a>;
