//! `yuan audit`.

use clap::{ArgMatches, Command};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use yuan_shared::backend::{Action, AuditFilter};
use yuan_shared::{Error, Result, Subtype, msg};

use super::{Page, verb};
use crate::context::Context;
use crate::flags::{Flag, Given};
use crate::output::{self, Outcome};
use crate::words::Words;

const OUTCOMES: [&str; 6] = [
    "succeeded",
    "failed",
    "unknown",
    "pending",
    "blocked",
    "replayed",
];
const USUAL_LIMIT: u64 = 50;

pub fn declare(_: &Context, words: Words) -> Command {
    let examples = [
        "audit list --since 24h",
        "audit list --service demo --outcome unknown",
    ];
    let flags = [
        Flag("since", "TIME"),
        Flag("until", "TIME"),
        Flag("outcome", "OUTCOME"),
        Flag("limit", "N"),
    ];
    let list = Page::new("audit list", words, &examples)
        .flags(&flags)
        .common(&[
            Flag("page-all", ""),
            Flag("page-limit", "N"),
            crate::flags::YES,
        ]);
    Page::new("audit", words, &examples)
        .group([list.with(|command| command.mut_arg("outcome", |arg| arg.value_parser(OUTCOMES)))])
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    let (_, given) = verb(given);
    let wants_all = given.has("page-all")
        || given.text("page-limit").is_some()
        || context.options().out.is_some();
    let filter = AuditFilter {
        service: given.text("service").map(str::to_owned),
        outcome: given
            .text("outcome")
            .and_then(yuan_shared::backend::AuditOutcome::named),
        since: given
            .text("since")
            .map(|text| time(text, civil::Time::MIN))
            .transpose()?,
        until: given
            .text("until")
            .map(|text| time(text, civil::Time::MAX))
            .transpose()?,
        limit: given
            .number("limit", 0)?
            .or((!wants_all).then_some(USUAL_LIMIT))
            .filter(|limit| *limit > 0),
    };
    Ok(
        output::receive(context, context.request(Action::Audit(filter))?)?
            .with_columns(&["time", "command", "record", "outcome", "identity", "agent"]),
    )
}

/// An instant, a local date and time, a local day at `time_of_day`, or a span ago.
fn time(text: &str, time_of_day: civil::Time) -> Result<Timestamp> {
    let today = ZonedDateTime::now().date();
    let local = match text.len() {
        _ if text == "today" => Ok(today.to_datetime(time_of_day)),
        _ if text == "yesterday" => today.yesterday().map(|day| day.to_datetime(time_of_day)),
        ..=10 => text
            .parse::<civil::Date>()
            .map(|day| day.to_datetime(time_of_day)),
        _ => text.parse::<civil::DateTime>(),
    };
    let ago = || {
        Some(
            ZonedDateTime::now()
                .checked_sub(text.parse::<Span>().ok()?.abs())
                .ok()?
                .timestamp(),
        )
    };
    let parsed = text
        .parse()
        .ok()
        .or_else(|| {
            Some(
                local
                    .ok()?
                    .to_zoned_datetime(TimeZone::system())
                    .ok()?
                    .timestamp(),
            )
        })
        .or_else(ago);
    parsed.ok_or_else(|| {
        Error::new(
            Subtype::InvalidValue,
            msg!("usage.not_a_time", value = text),
        )
    })
}
