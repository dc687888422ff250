//! The crate as the client uses it, on files that the tests write.
#![cfg(test)]

mod columns;
mod fixture;
mod piped;
mod references;
mod round_trip;
mod text_files;
mod values;
mod versions;
mod workbooks;
mod writers;
