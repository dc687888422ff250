//! What a daemon and its clients are made from.

use std::path::PathBuf;
use std::time::Duration;

use yuan_engine::{Engine, Host, Transport};
use yuan_shared::backend::Keychain;
use yuan_shared::build::Build;
use yuan_shared::{Home, Result};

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
    pub(crate) fn engine(&self, host: Host) -> Engine {
        Engine::new(
            self.home.clone(),
            host,
            self.keychain.clone(),
            (self.transport)(&self.home),
        )
    }

    /// Held from a daemon's launch until it listens.
    pub(crate) fn start_lock(&self) -> Result<PathBuf> {
        Ok(self.home.run()?.join("start.lock"))
    }
}
