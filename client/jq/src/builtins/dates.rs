//! Functions of times, which are seconds since 1970 or `[year, month, day, hour, minute, second, weekday, day of year]`.

use super::calendar::{Time, Zone};
use super::text::text;
use super::{strftime, strptime};
use crate::stop::{Result, Stop};
use crate::value::Value;

/// Near this, C's year overflows.
const MOST_SECONDS: f64 = 6.7e16;

pub fn find(name: &str, arity: usize) -> Option<fn(Value, &[Value]) -> Result> {
    Some(match (name, arity) {
        ("now", 0) => |_, _| Ok((jiff::Timestamp::now().as_microsecond() as f64 / 1e6).into()),
        ("gmtime", 0) => |value, _| broken_down(&value, "gmtime", |_| Ok(Zone::utc())),
        ("localtime", 0) => |value, _| broken_down(&value, "localtime", Zone::local_at),
        ("mktime", 0) => |value, _| seconds_of(&value),
        ("strftime", 1) => |value, format| formatted(&value, &format[0], "strftime", false),
        ("strflocaltime", 1) => {
            |value, format| formatted(&value, &format[0], "strflocaltime", true)
        }
        ("strptime", 1) => |value, format| parsed(&value, &format[0]),
        _ => return None,
    })
}

fn whole_seconds(seconds: f64) -> Result<i64> {
    if seconds.abs() < MOST_SECONDS {
        Ok(seconds as i64)
    } else {
        Err(Stop::error(
            "error converting number of seconds since epoch to datetime",
        ))
    }
}

fn broken_down(value: &Value, function: &str, zone_at: fn(i64) -> Result<Zone>) -> Result {
    let Some(seconds) = value.as_float() else {
        return Err(Stop::error(format!("{function}() requires numeric inputs")));
    };
    let whole = whole_seconds(seconds)?;
    Ok(fields(
        &Time::at(whole + zone_at(whole)?.offset),
        seconds - seconds.floor(),
    )
    .into())
}

fn fields(time: &Time, fraction: f64) -> Vec<Value> {
    let before =
        [time.year, time.month, time.day, time.hour, time.minute].map(|field| field as f64);
    let rest = [
        time.second as f64 + fraction,
        time.weekday as f64,
        time.day_of_year as f64,
    ];
    before.into_iter().chain(rest).map(Value::from).collect()
}

/// `None` unless it is an array that starts with numbers. Those that are missing count as C's zeros.
fn time_of(value: &Value) -> Result<Option<Time>> {
    let Value::Array(items) = value else {
        return Ok(None);
    };
    let mut fields = [1900, 0, 0, 0, 0, 0, 0, 0];
    for (field, item) in fields.iter_mut().zip(items.iter()) {
        match item.as_float() {
            Some(number) if number.abs() < 1e9 => *field = number as i64,
            Some(number) if !number.is_nan() => {
                return Err(Stop::unsupported("a date with a field of ten digits"));
            }
            _ => return Ok(None),
        }
    }
    let [year, month, day, hour, minute, second, weekday, day_of_year] = fields;
    Ok(Some(Time {
        year,
        month,
        day,
        hour,
        minute,
        second,
        weekday,
        day_of_year,
    }))
}

fn seconds_of(value: &Value) -> Result {
    let complaint = match time_of(value)?.map(|time| time.seconds()) {
        // C reports failure with -1, and jq a lack of support with -2.
        Some(-1) => "invalid gmtime representation",
        Some(-2) => "mktime not supported on this platform",
        Some(seconds) => return Ok((seconds as f64).into()),
        None if matches!(value, Value::Array(_)) => "mktime requires parsed datetime inputs",
        None => "mktime requires array inputs",
    };
    Err(Stop::error(complaint))
}

fn formatted(value: &Value, format: &Value, function: &str, is_local: bool) -> Result {
    let requires = |what| Stop::error(format!("{function}/1 requires {what}"));
    let seconds = value.as_float().map(whole_seconds).transpose()?;
    if seconds.is_none() && !matches!(value, Value::Array(_)) {
        return Err(requires("parsed datetime inputs"));
    }
    let format = format.as_str().ok_or_else(|| requires("a string format"))?;
    let seconds = match (seconds, time_of(value)?) {
        (Some(seconds), _) => seconds,
        (None, Some(time)) if is_local => time.local_seconds()?,
        (None, Some(time)) => time.seconds(),
        (None, None) => return Err(requires("parsed datetime inputs")),
    };
    let zone = if is_local {
        Zone::local_at(seconds)?
    } else {
        Zone::utc()
    };
    let text = strftime::format(&Time::at(seconds + zone.offset), &zone, before_nul(format))?;
    // This is the room that jq gives C.
    if text.len() >= format.len() + 100 {
        return Err(Stop::error(format!("{function}/1: unknown system failure")));
    }
    Ok(text.into())
}

fn parsed(value: &Value, format: &Value) -> Result {
    let complaint = "strptime/1 requires string inputs and arguments";
    let (date, format) = (
        before_nul(text(value, complaint)?),
        before_nul(text(format, complaint)?),
    );
    match strptime::parse(date, format)? {
        Some((time, "")) => Ok(fields(&time, 0.0).into()),
        Some((time, rest)) if rest.starts_with(strptime::is_space) => Ok(fields(&time, 0.0)
            .into_iter()
            .chain([rest.into()])
            .collect()),
        _ => Err(Stop::error(format!(
            "date \"{date}\" does not match format \"{format}\""
        ))),
    }
}

fn before_nul(text: &str) -> &str {
    text.split('\0').next().unwrap_or_default()
}
