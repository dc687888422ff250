//! `yuan audit`.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use yuan_shared::backend::{Action, AuditFilter};
use yuan_shared::{Error, Result, Subtype, msg};

use crate::invocation::builtin::work::Audit;
use crate::output::Output;
use crate::run::Run;

const USUAL_LIMIT: u64 = 50;
/// A table leaves out those that its rows lack, such as `steps` without `--by-plan`.
const COLUMNS: [&str; 9] = [
    "time",
    "command",
    "record",
    "record_name",
    "steps",
    "outcome",
    "plan_id",
    "identity",
    "agent",
];

pub fn run(run: &Run, given: &Audit) -> Result<Output> {
    let Audit::List {
        since,
        until,
        outcome,
        by_plan,
        limit,
        page_all,
        page_limit,
    } = given;
    let wants_all = *page_all || page_limit.is_some() || run.options.out.is_some();
    let bound = |text: &Option<String>, time_of_day| {
        text.as_deref()
            .map(|text| time(text, time_of_day))
            .transpose()
    };
    let filter = AuditFilter {
        service: run.flags.service.clone(),
        outcome: *outcome,
        by_plan: *by_plan,
        since: bound(since, civil::Time::MIN)?,
        until: bound(until, civil::Time::MAX)?,
        limit: match *limit {
            Some(0) => None,
            None if wants_all => None,
            limit => Some(limit.unwrap_or(USUAL_LIMIT)),
        },
    };
    Ok(run.receive(Action::Audit(filter))?.with_columns(&COLUMNS))
}

/// An instant, a local date and time, a local day at `time_of_day`, or a span ago.
fn time(text: &str, time_of_day: civil::Time) -> Result<Timestamp> {
    let instant = text.parse().ok();
    instant
        .or_else(|| local_time(text, time_of_day))
        .or_else(|| ago(text))
        .ok_or_else(|| {
            Error::new(
                Subtype::InvalidValue,
                msg!("usage.not_a_time", value = text),
            )
        })
}

fn local_time(text: &str, time_of_day: civil::Time) -> Option<Timestamp> {
    let today = ZonedDateTime::now().date();
    let local = match text {
        "today" => today.to_datetime(time_of_day),
        "yesterday" => today.yesterday().ok()?.to_datetime(time_of_day),
        _ if text.len() > "YYYY-MM-DD".len() => text.parse().ok()?,
        _ => text.parse::<civil::Date>().ok()?.to_datetime(time_of_day),
    };
    Some(
        local
            .to_zoned_datetime(TimeZone::system())
            .ok()?
            .timestamp(),
    )
}

fn ago(text: &str) -> Option<Timestamp> {
    let span = text.parse::<Span>().ok()?.abs();
    Some(ZonedDateTime::now().checked_sub(span).ok()?.timestamp())
}
