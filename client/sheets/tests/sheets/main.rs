//! The crate as the client uses it, on files that the tests write.
#![cfg(test)]

mod columns;
mod fixture;
mod references;
mod round_trip;
mod text_files;
mod values;
mod workbooks;
mod writers;
