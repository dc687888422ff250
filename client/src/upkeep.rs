//! What happens by itself before a command. On an ordinary day it costs the reading of one small file.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use yuan_shared::{Home, Result, files};

use crate::builtin::{skills, upgrade};
use crate::context::Context;
use crate::line::Line;
use crate::{background, preset, surroundings};

/// Commands that programs start, and those that must work whatever else is wrong.
const LEFT_ALONE: [&str; 5] = ["daemon", "server", "completion", "mcp", "upgrade"];

/// Once is enough: an MCP server that outlives an upgrade must not bring things back to its own build.
static FOLLOWED: AtomicBool = AtomicBool::new(false);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The folders of the installed skills.
    pub skills: BTreeSet<PathBuf>,
    /// The build that they were last brought to.
    skills_build: String,
    /// The build whose own service was last set up.
    preset_build: String,
    checked_at: Option<Timestamp>,
    /// A later release, which the next command tells of.
    pub news: Option<String>,
}

impl Record {
    fn path(home: &Home) -> Result<PathBuf> {
        Ok(home.root()?.join("upkeep.json"))
    }

    /// No command fails for want of this.
    pub fn load(home: &Home) -> Self {
        Self::path(home)
            .and_then(|path| files::read_json(&path))
            .ok()
            .flatten()
            .unwrap_or_default()
    }

    pub fn change<T>(home: &Home, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let _lock = files::lock(&home.run()?.join("upkeep.lock"))?;
        let mut record = Self::load(home);
        let changed = change(&mut record);
        files::write_json(&Self::path(home)?, &record).map(|()| changed)
    }

    fn check_is_due(&self) -> bool {
        background::is_older(self.checked_at, background::DAILY)
    }
}

pub fn before(context: &Context, line: &Line) {
    let Some(command) = line
        .words()
        .first()
        .copied()
        .filter(|command| !LEFT_ALONE.contains(command))
    else {
        return;
    };
    let record = follow_build(context);
    // Plain text has no place for a notice.
    if !line.wants_help() && !matches!(command, "help" | "skills" | "skill") {
        watch_releases(context, &record);
    }
}

/// Brings the installed skills, and a company's own service, to this build.
pub fn follow_build(context: &Context) -> Record {
    let (record, build) = (Record::load(&context.home), &context.wiring.build);
    let skills_lag = |record: &Record| !record.skills.is_empty() && record.skills_build != build.id;
    let preset_lags = |record: &Record| build.has_preset && record.preset_build != build.id;
    let lags = |record: &Record| skills_lag(record) || preset_lags(record);
    let catch_up = |record: &mut Record| {
        if skills_lag(record) && skills::copies::follow(build, &record.skills) {
            record.skills_build = build.id.into();
        }
        if preset_lags(record) && preset::apply(context) {
            record.preset_build = build.id.into();
        }
        !lags(record)
    };
    if !FOLLOWED.load(Relaxed) {
        FOLLOWED.store(
            !lags(&record) || Record::change(&context.home, catch_up).unwrap_or(false),
            Relaxed,
        );
    }
    record
}

fn watch_releases(context: &Context, record: &Record) {
    let is_wanted = || {
        !["CI", "YUAN_NO_UPDATE_NOTIFIER", "YUAN_NO_DAEMON"]
            .into_iter()
            .any(surroundings::switch)
            && context
                .config()
                .is_ok_and(|config| config.update_check != Some(false))
            && upgrade::release::Source::of(&context.wiring.build).is_ok()
    };
    if (record.news.is_none() && !record.check_is_due()) || !is_wanted() {
        return;
    }
    // Of several callers at once, one gets the news and one starts the check.
    let claim = |record: &mut Record| {
        let is_due = record.check_is_due();
        record.checked_at = if is_due {
            Some(Timestamp::now())
        } else {
            record.checked_at
        };
        (record.news.take(), is_due)
    };
    let Ok((news, is_due)) = Record::change(&context.home, claim) else {
        return;
    };
    context
        .notices
        .borrow_mut()
        .extend(news.and_then(|latest| upgrade::news(context, &latest)));
    if is_due {
        background::run(
            context,
            &["upgrade", "--check", "--automatic", "--timeout", "60"],
        );
    }
}
