//! What upkeep remembers from one command to the next.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use yuan_shared::{Home, Result, files};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The folders of the installed skills.
    pub skills: BTreeSet<PathBuf>,
    /// The build that they were last brought to.
    pub(super) skills_build: String,
    /// The build whose own service was last set up.
    pub(super) preset_build: String,
    /// The last look for a later release.
    pub(super) checked_at: Option<Timestamp>,
    /// A later release, which the next command tells of.
    pub news: Option<String>,
}

impl Record {
    fn path(home: &Home) -> Result<PathBuf> {
        Ok(home.root()?.join("upkeep.json"))
    }

    /// No command fails for want of this.
    pub fn load(home: &Home) -> Self {
        match Self::path(home).and_then(|path| files::read_json(&path)) {
            Ok(Some(record)) => record,
            _ => Self::default(),
        }
    }

    pub fn change<T>(home: &Home, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let _lock = files::lock(&home.run()?.join("upkeep.lock"))?;
        let mut record = Self::load(home);
        let changed = change(&mut record);
        files::write_json(&Self::path(home)?, &record)?;
        Ok(changed)
    }
}
