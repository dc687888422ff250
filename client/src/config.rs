//! The user's settings.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use yuan_shared::{Home, Language, Result, files};

use crate::invocation::values::Form;

pub const DAEMON_IDLE_SECONDS: u64 = 30 * 60;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    pub service: Option<String>,
    /// Counts on terminals only.
    pub output: Option<Form>,
    pub language: Option<Language>,
    pub daemon_idle_seconds: Option<u64>,
    pub update_check: Option<bool>,
}

impl Config {
    pub fn load(home: &Home) -> Result<Self> {
        match home.config() {
            Ok(path) => Ok(files::read_json(&path)?.unwrap_or_default()),
            Err(_) => Ok(Self::default()),
        }
    }

    pub fn change(home: &Home, change: impl FnOnce(&mut Self)) -> Result<()> {
        let _lock = files::lock(&home.run()?.join("config.lock"))?;
        let mut config = Self::load(home)?;
        change(&mut config);
        files::write_json(&home.config()?, &config)
    }

    pub fn daemon_idle(&self) -> Duration {
        Duration::from_secs(self.daemon_idle_seconds.unwrap_or(DAEMON_IDLE_SECONDS))
    }
}
