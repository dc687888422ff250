//! The engine behind a private socket, and the way to reach it.
//!
//! `serve` is the daemon. `dispatch` is its other end: it starts a daemon when there is none, and runs a request in
//! the calling process when no daemon will do.

mod connection;
mod dispatch;
mod launch;
#[cfg_attr(unix, path = "platform/unix.rs")]
#[cfg_attr(windows, path = "platform/windows.rs")]
mod platform;
mod serve;

use std::time::Duration;

use yuan_engine::{Engine, Host, Transport};
use yuan_shared::Home;
use yuan_shared::backend::Keychain;
use yuan_shared::build::Build;

pub use crate::dispatch::Dispatcher;
pub use crate::platform::prepare_launch;
pub use crate::serve::serve;

/// What a daemon and its clients are made from.
#[derive(Clone)]
pub struct Setup {
    pub build: Build,
    pub home: Home,
    pub keychain: Keychain,
    /// How long a daemon stays with nothing to do.
    pub idle: Duration,
    pub transport: fn(&Home) -> Box<dyn Transport>,
}

impl Setup {
    fn engine(&self, host: Host) -> Engine {
        Engine::new(
            self.home.clone(),
            host,
            self.keychain.clone(),
            (self.transport)(&self.home),
        )
    }

    /// Held from a daemon's launch until it listens.
    fn start_lock(&self) -> yuan_shared::Result<std::path::PathBuf> {
        Ok(self.home.run()?.join("start.lock"))
    }
}
