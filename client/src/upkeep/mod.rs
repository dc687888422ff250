//! What happens by itself before a command. On an ordinary day it costs the reading of one small file.

mod preset;
mod record;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use jiff::Timestamp;

pub use self::record::Record;
use crate::builtin::{skills, upgrade};
use crate::context::Context;
use crate::{background, environment};

/// Commands that programs start, and those that must work whatever else is wrong.
const LEFT_ALONE: [&str; 5] = ["daemon", "server", "completion", "mcp", "upgrade"];
/// Commands that print plain text, which has no place for a notice.
const PRINT_TEXT: [&str; 2] = ["skills", "skill"];
const NO_RELEASE_CHECK: [&str; 3] = ["CI", "YUAN_NO_UPDATE_NOTIFIER", "YUAN_NO_DAEMON"];

/// Once is enough: an MCP server that outlives an upgrade must not bring things back to its own build.
static FOLLOWED: AtomicBool = AtomicBool::new(false);

/// `command` is a command line's first word. The rest cannot be parsed before a company's service is there.
pub fn before(context: &Context, command: &str) {
    if LEFT_ALONE.contains(&command) {
        return;
    }
    let record = follow_build(context);
    if !context.shows_help && !PRINT_TEXT.contains(&command) {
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
        let is_current = !lags(&record) || Record::change(&context.home, catch_up).unwrap_or(false);
        FOLLOWED.store(is_current, Relaxed);
    }
    record
}

pub fn watch_releases(context: &Context, record: &Record) {
    let is_due = |record: &Record| background::is_older(record.checked_at, background::DAILY);
    if (record.news.is_none() && !is_due(record)) || !wants_releases(context) {
        return;
    }
    // Of several callers at once, one gets the news and one starts the check.
    let claim = |record: &mut Record| {
        let starts_check = is_due(record);
        if starts_check {
            record.checked_at = Some(Timestamp::now());
        }
        (record.news.take(), starts_check)
    };
    let Ok((news, starts_check)) = Record::change(&context.home, claim) else {
        return;
    };
    if let Some(notice) = news.and_then(|latest| upgrade::news(context, &latest)) {
        context.notice(notice);
    }
    if starts_check {
        let check = ["upgrade", "--check", "--automatic", "--timeout", "60"];
        background::run(context, &check);
    }
}

fn wants_releases(context: &Context) -> bool {
    !NO_RELEASE_CHECK.into_iter().any(environment::switch)
        && context
            .config()
            .is_ok_and(|config| config.update_check != Some(false))
        && upgrade::release::Source::of(&context.wiring.build).is_ok()
}
