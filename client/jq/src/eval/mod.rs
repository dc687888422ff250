//! Running a filter. Each expression hands its results, one at a time, to a function that stands for all that follows it.

mod assignment;
mod binding;
mod environment;
mod item;
mod machine;
mod operations;

pub use self::machine::run;
