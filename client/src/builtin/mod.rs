//! Running the commands that are yuan's own. Their arguments are declared in [`crate::invocation::builtin`].

pub mod api;
pub mod audit;
pub mod auth;
pub mod completion;
pub mod config;
pub mod daemon;
pub mod doctor;
pub mod job;
pub mod plan;
pub mod schema;
pub mod search;
pub mod server;
pub mod service;
pub mod skills;
pub mod upgrade;
pub mod version;
