//! `strftime` as the GNU C library has it, in English.

use super::calendar::{MONTHS, Time, WEEKDAYS, Zone, expansion};
use crate::stop::{Result, Stop};

enum Field {
    Number {
        value: i64,
        width: usize,
        padding: char,
    },
    Text(String),
}

pub fn format(time: &Time, zone: &Zone, format: &str) -> Result<String> {
    let (mut out, mut rest) = (String::new(), format);
    while let Some((before, after)) = rest.split_once('%') {
        out.push_str(before);
        let mut characters = after.chars();
        let (flag, conversion) = match characters.next() {
            Some(flag @ ('-' | '_' | '0' | '^')) => (Some(flag), characters.next()),
            conversion => (None, conversion),
        };
        rest = characters.as_str();
        let written = &after[..after.len() - rest.len()];
        let field = match conversion {
            Some(conversion) => field(time, zone, conversion)?,
            None => None,
        };
        let is_modifier = matches!(
            conversion,
            Some('0'..='9' | '-' | '_' | '^' | '#' | 'E' | 'O')
        );
        match (field, flag) {
            (
                Some(Field::Number {
                    value,
                    width,
                    padding,
                }),
                _,
            ) => out.push_str(&match (flag, padding) {
                (Some('-'), _) => value.to_string(),
                (Some('_'), _) | (None | Some('^'), ' ') => format!("{value:width$}"),
                _ => format!("{value:0width$}"),
            }),
            (Some(Field::Text(text)), None) => out.push_str(&text),
            (Some(Field::Text(text)), Some('^')) if conversion != Some('P') => {
                out.push_str(&text.to_ascii_uppercase())
            }
            (None, None) if !is_modifier => out.extend(["%", written]),
            _ => return Err(Stop::unsupported(format!("%{written} in strftime"))),
        }
    }
    Ok(out + rest)
}

/// `None` where C has no such conversion, and so copies it.
fn field(time: &Time, zone: &Zone, conversion: char) -> Result<Option<Field>> {
    let zeros = |value, width| Field::Number {
        value,
        width,
        padding: '0',
    };
    let spaces = |value| Field::Number {
        value,
        width: 2,
        padding: ' ',
    };
    let text = |text: &str| Field::Text(text.into());
    let (weekday, month) = (WEEKDAYS[time.weekday as usize], MONTHS[time.month as usize]);
    let clock_hour = (time.hour + 11) % 12 + 1;
    let days_since_monday = (time.weekday + 6) % 7;
    // A week belongs to the year of its Thursday.
    let thursday = || {
        Time::at(
            Time {
                day: time.day + 3 - days_since_monday,
                ..*time
            }
            .seconds(),
        )
    };
    Ok(Some(match conversion {
        'a' => text(&weekday[..3]),
        'A' => text(weekday),
        'b' | 'h' => text(&month[..3]),
        'B' => text(month),
        'C' => zeros(time.year.div_euclid(100), 1),
        'd' => zeros(time.day, 2),
        'e' => spaces(time.day),
        'g' => zeros(thursday().year.rem_euclid(100), 2),
        'G' => zeros(thursday().year, 1),
        'H' => zeros(time.hour, 2),
        'I' => zeros(clock_hour, 2),
        'j' => zeros(time.day_of_year + 1, 3),
        'k' => spaces(time.hour),
        'l' => spaces(clock_hour),
        'm' => zeros(time.month + 1, 2),
        'M' => zeros(time.minute, 2),
        'n' => text("\n"),
        'p' => text(if time.hour < 12 { "AM" } else { "PM" }),
        'P' => text(if time.hour < 12 { "am" } else { "pm" }),
        's' => zeros(seconds_since_1970(time, zone)?, 1),
        'S' => zeros(time.second, 2),
        't' => text("\t"),
        'u' => zeros(days_since_monday + 1, 1),
        'U' => zeros((time.day_of_year + 7 - time.weekday) / 7, 2),
        'V' => zeros(thursday().day_of_year / 7 + 1, 2),
        'w' => zeros(time.weekday, 1),
        'W' => zeros((time.day_of_year + 7 - days_since_monday) / 7, 2),
        'y' => zeros(time.year.rem_euclid(100), 2),
        'Y' => zeros(time.year, 1),
        'z' => {
            let (sign, minutes) = (
                if zone.offset < 0 { '-' } else { '+' },
                zone.offset.abs() / 60,
            );
            Field::Text(format!("{sign}{:02}{:02}", minutes / 60, minutes % 60))
        }
        'Z' => text(&zone.name),
        '%' => text("%"),
        _ => match expansion(conversion) {
            Some(expansion) => Field::Text(format(time, zone, expansion)?),
            None => return Ok(None),
        },
    }))
}

/// C takes the fields for local time, even if they are in UTC, and then for standard time, even in summer.
fn seconds_since_1970(time: &Time, zone: &Zone) -> Result<i64> {
    if zone.is_local {
        return Ok(time.seconds() - zone.offset);
    }
    let seconds = time.local_seconds()?;
    if Zone::local_at(seconds)?.is_summer_time {
        return Err(Stop::unsupported("%s in strftime during summer time"));
    }
    Ok(seconds)
}
