//! What happens by itself before a command. On an ordinary day it costs the reading of one small file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use yuan_shared::{Home, Result, files};

use crate::builtin::skills;
use crate::context::Context;

/// Commands that programs start, and those that must work whatever else is wrong.
const LEFT_ALONE: [&str; 4] = ["daemon", "server", "completion", "mcp"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The build that the installed skills were last brought to.
    skills_build: String,
    /// The folders of the installed skills.
    pub skills: BTreeSet<PathBuf>,
}

impl Record {
    fn path(home: &Home) -> Result<PathBuf> {
        Ok(home.root()?.join("upkeep.json"))
    }

    /// No command fails for want of this.
    pub fn load(home: &Home) -> Self {
        Self::path(home).and_then(|path| files::read_json(&path)).ok().flatten().unwrap_or_default()
    }

    pub fn change<T>(home: &Home, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let _lock = files::lock(&home.run()?.join("upkeep.lock"))?;
        let mut record = Self::load(home);
        let changed = change(&mut record);
        files::write_json(&Self::path(home)?, &record).map(|()| changed)
    }
}

pub fn before(context: &Context, command: &str) {
    if LEFT_ALONE.contains(&command) {
        return;
    }
    let (record, build) = (Record::load(&context.home), &context.wiring.build);
    if !record.skills.is_empty() && record.skills_build != build.id {
        let _ = Record::change(&context.home, |record| {
            if skills::copies::follow(build, &record.skills) {
                record.skills_build = build.id.into();
            }
        });
    }
}
