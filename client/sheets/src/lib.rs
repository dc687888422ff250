//! Spreadsheets in and out: batch files become rows of values, and rows become CSV, XLSX, a table or TOON.

mod cell;
mod heading;
mod read;
mod source;
mod write;

pub use read::{Reading, read, read_piped};
pub use source::Source;
pub use write::{Lines, toon, write_csv, write_record, write_table, write_xlsx};
