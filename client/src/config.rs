//! The user's settings.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use yuan_shared::{Home, Result, files};

pub const DAEMON_IDLE_SECONDS: u64 = 30 * 60;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    pub service: Option<String>,
    /// Counts on terminals only.
    pub output: Option<String>,
    pub language: Option<String>,
    pub daemon_idle_seconds: Option<u64>,
    pub update_check: Option<bool>,
}

impl Config {
    pub fn load(home: &Home) -> Result<Self> {
        Ok(home
            .config()
            .ok()
            .map(|path| files::read_json(&path))
            .transpose()?
            .flatten()
            .unwrap_or_default())
    }

    pub fn change(home: &Home, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let _lock = files::lock(&home.run()?.join("config.lock"))?;
        let mut config = Self::load(home)?;
        change(&mut config)?;
        files::write_json(&home.config()?, &config)
    }

    pub fn daemon_idle(&self) -> Duration {
        Duration::from_secs(self.daemon_idle_seconds.unwrap_or(DAEMON_IDLE_SECONDS))
    }
}
