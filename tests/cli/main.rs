//! The binary as users run it. The tests under `real` need programs that nobody here wrote, and run with `--ignored`.
#![cfg(unix)]
#![allow(
    clippy::unwrap_used,
    clippy::print_stdout,
    reason = "a test fails by panicking, and prints its counts"
)]

mod assets;
mod batch;
mod builtin_gate;
mod builtins;
mod catalog;
mod daemon;
mod digits;
mod docs;
mod envelopes;
mod environment;
mod fate;
mod faults;
mod help;
mod jobs;
mod jq;
#[cfg(target_os = "linux")]
mod limits;
mod login;
mod mcp;
mod output;
mod paging;
mod plan_commands;
mod plan_model;
mod plans;
mod preset;
mod queue;
mod real;
mod released;
mod replies;
mod risks;
mod secrets;
mod skills;
mod structure;
mod suggestions;
mod support;
mod upgrade;
mod whole;
mod writes;
