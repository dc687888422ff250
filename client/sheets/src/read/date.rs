//! Dates and times as people write them.

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;
use yuan_shared::day::{self, Day};

use super::fault::Fault;
use crate::heading::narrow;

/// Which orders a file has been seen to use where the year comes last.
#[derive(Default)]
pub struct DateOrders {
    day_first: bool,
    month_first: bool,
}

impl DateOrders {
    pub fn learn(&mut self, text: &str) {
        let text = tidy(text);
        let (date, _) = split(&text);
        match day::read(date) {
            Day::YearLast(Some(_), None) => self.day_first = true,
            Day::YearLast(None, Some(_)) => self.month_first = true,
            _ => {}
        }
    }

    /// As `2026-01-05`. A time of day is dropped, unless its offset leaves the day in doubt.
    pub fn read_date(&self, text: &str) -> Result<String, Fault> {
        match self.read(text)? {
            (moment, offset) if offset.is_empty() || moment.time() == Time::midnight() => {
                Ok(moment.date().to_string())
            }
            _ => Err(Fault::NotDate),
        }
    }

    /// As RFC 3339, in `zone` unless it has an offset. What is already ISO 8601 stays as it is.
    pub fn read_moment(&self, text: &str, zone: &TimeZone) -> Result<String, Fault> {
        if text.as_bytes().get(10) == Some(&b'T')
            && (text.parse::<Timestamp>().is_ok() || text.parse::<DateTime>().is_ok())
        {
            return Ok(text.to_owned());
        }
        let (moment, offset) = self.read(text)?;
        let moment = match offset.as_str() {
            "" => moment
                .to_zoned_datetime(zone.clone())
                .map_err(|_| Fault::NotDate)?
                .strftime("%Y-%m-%dT%H:%M:%S%.f%:z")
                .to_string(),
            "z" | "utc" | "gmt" => format!("{moment}Z"),
            offset if offset.len() == 5 && offset.is_ascii() => {
                format!("{moment}{}:{}", &offset[..3], &offset[3..])
            }
            offset if offset.len() == 3 => format!("{moment}{offset}:00"),
            offset => format!("{moment}{offset}"),
        };
        moment.parse::<Timestamp>().map_err(|_| Fault::NotDate)?;
        Ok(moment)
    }

    /// The date and time, and whatever follows them.
    fn read(&self, text: &str) -> Result<(DateTime, String), Fault> {
        let text = tidy(text);
        let (date, time) = split(&text);
        let date = match day::read(date) {
            Day::YearLast(Some(day_first), Some(month_first)) if day_first != month_first => {
                match (self.day_first, self.month_first) {
                    (true, false) => day_first,
                    (false, true) => month_first,
                    _ => {
                        return Err(Fault::AmbiguousDate(
                            day_first.to_string(),
                            month_first.to_string(),
                        ));
                    }
                }
            }
            Day::YearLast(one, other) => one.or(other).ok_or(Fault::NotDate)?,
            Day::Certain(date) => date,
            Day::Count => return Err(Fault::DayCount),
            Day::ShortYear => return Err(Fault::ShortYear),
            Day::Invalid => return Err(Fault::NotDate),
        };
        let (time, offset) = if time.is_empty() {
            (Time::midnight(), "")
        } else {
            clock(time).ok_or(Fault::NotDate)?
        };
        Ok((date.to_datetime(time), offset.to_owned()))
    }
}

fn tidy(text: &str) -> String {
    text.trim()
        .chars()
        .map(|c| {
            if c.is_whitespace() {
                ' '
            } else {
                narrow(c).to_ascii_lowercase()
            }
        })
        .collect()
}

/// The date, and the time from its first digit or its 上午 or 下午.
fn split(text: &str) -> (&str, &str) {
    let Some(mark) = text.find([':', '时', '点']) else {
        return (text, "");
    };
    let date = text[..mark]
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .trim_end();
    let date = date
        .strip_suffix("上午")
        .or(date.strip_suffix("下午"))
        .unwrap_or(date);
    let ends_in_digit = |rest: &&str| rest.ends_with(|c: char| c.is_ascii_digit());
    (
        date.strip_suffix('t').filter(ends_in_digit).unwrap_or(date),
        text[date.len()..].trim(),
    )
}

/// The time of day, and the offset after it.
fn clock(text: &str) -> Option<(Time, &str)> {
    let unprefixed = text.trim_start_matches(['上', '下', '午', ' ']);
    let end = unprefixed
        .find(|c: char| !c.is_ascii_digit() && !":.时点分秒".contains(c))
        .unwrap_or(unprefixed.len());
    let (digits, rest) = (&unprefixed[..end], unprefixed[end..].trim());
    let (hour, later) = digits.split_once([':', '时', '点'])?;
    let mut later = later
        .split([':', '分', '秒'])
        .filter(|part| !part.is_empty());
    let (minute, second) = (later.next().unwrap_or("0"), later.next().unwrap_or("00"));
    let hour = match hour.parse::<u8>().ok()? {
        hour @ 1..=12 if text.starts_with("下午") || rest.starts_with("pm") => hour % 12 + 12,
        hour @ 1..=12 if text.starts_with("上午") || rest.starts_with("am") => hour % 12,
        hour => hour,
    };
    if later.next().is_some() {
        return None;
    }
    let time = format!("{hour:02}:{minute:0>2}:{second:0>2}")
        .parse()
        .ok()?;
    Some((
        time,
        rest.strip_prefix("am")
            .or(rest.strip_prefix("pm"))
            .unwrap_or(rest)
            .trim(),
    ))
}
