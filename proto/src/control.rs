//! The control service, the only one that is spoken between different builds.

use yuan_shared::backend::Backend;

/// What a daemon says of itself.
#[derive(Clone, Debug)]
pub struct Identity {
    pub version: String,
    pub commit_date: String,
    pub build_id: String,
    /// Differs between two processes that see different networks or files.
    pub sandbox: String,
    pub pid: u32,
    pub uptime_seconds: u64,
    /// Requests, jobs and pending logins.
    pub active: u32,
}

/// Asks a daemon to take no more requests, bring its work to a safe point, and exit.
#[derive(Clone, Debug)]
pub struct Stop {
    /// For the daemon's log.
    pub reason: String,
    pub only_if_idle: bool,
}

/// What a [`Server`](crate::Server) serves.
pub trait Daemon: Backend {
    fn identity(&self) -> Identity;
    /// Whether it will stop.
    fn stop(&self, request: Stop) -> bool;
}
