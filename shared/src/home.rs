//! Where yuan keeps its state.

use std::path::{Path, PathBuf};

use crate::{Error, Result, Subtype, msg};

/// The state folder. Nothing in it is created until it is written to.
#[derive(Clone, Debug)]
pub struct Home(Option<PathBuf>);

impl Home {
    /// `chosen`, else the platform's folder for a user's local data. A user may have neither.
    pub fn locate(chosen: Option<PathBuf>) -> Self {
        let platform = || {
            directories::ProjectDirs::from("", "", "yuan")
                .map(|dirs| dirs.data_local_dir().to_owned())
        };
        Self(
            chosen
                .or_else(platform)
                .and_then(|root| std::path::absolute(root).ok()),
        )
    }

    pub fn root(&self) -> Result<&Path> {
        self.0
            .as_deref()
            .ok_or_else(|| Error::new(Subtype::StateUnavailable, msg!("state.no_home")))
    }

    fn join(&self, name: &str) -> Result<PathBuf> {
        Ok(self.root()?.join(name))
    }

    pub fn config(&self) -> Result<PathBuf> {
        self.join("config.json")
    }

    pub fn services(&self) -> Result<PathBuf> {
        self.join("services")
    }

    pub fn credentials(&self) -> Result<PathBuf> {
        self.join("credentials")
    }

    /// The ledger, the audit log and the list of jobs.
    pub fn database(&self) -> Result<PathBuf> {
        self.join("state.db")
    }

    pub fn plans(&self) -> Result<PathBuf> {
        self.join("plans")
    }

    pub fn jobs(&self) -> Result<PathBuf> {
        self.join("jobs")
    }

    pub fn demo(&self) -> Result<PathBuf> {
        self.join("demo")
    }

    /// What can be made again at any time.
    pub fn cache(&self) -> Result<PathBuf> {
        self.join("cache")
    }

    pub fn log(&self) -> Result<PathBuf> {
        self.join("logs/daemon.log")
    }

    /// Locks, and the daemon's socket.
    pub fn run(&self) -> Result<PathBuf> {
        self.join("run")
    }

    /// Held by the daemon for as long as it lives.
    pub fn life_lock(&self) -> Result<PathBuf> {
        self.join("run/life.lock")
    }
}
