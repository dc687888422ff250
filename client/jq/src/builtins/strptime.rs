//! `strptime` as the GNU C library has it, in English.

use std::ops::RangeInclusive;

use super::calendar::{MONTHS, Time, WEEKDAYS, Zone, expansion};
use crate::stop::{Result, Stop};

/// jq gives these where the text tells neither.
const UNKNOWN_WEEKDAY: i64 = 8;
const UNKNOWN_DAY_OF_YEAR: i64 = 367;

pub fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t'..='\r')
}

/// The time and the text after it, or `None` if the text does not match.
pub fn parse<'a>(text: &'a str, format: &str) -> Result<Option<(Time, &'a str)>> {
    let mut scanner = Scanner {
        rest: text,
        ..Scanner::default()
    };
    if scanner.scan(format)? {
        Ok(Some((scanner.time()?, scanner.rest)))
    } else {
        Ok(None)
    }
}

#[derive(Default)]
struct Scanner<'a> {
    rest: &'a str,
    year: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    hour: i64,
    minute: i64,
    second: i64,
    weekday: Option<i64>,
    day_of_year: Option<i64>,
    has_clock_hour: bool,
    is_afternoon: bool,
}

impl Scanner<'_> {
    fn scan(&mut self, format: &str) -> Result<bool> {
        let mut format = format.chars();
        while let Some(character) = format.next() {
            let matched = match character {
                '%' => match format.find(|flag| !matches!(flag, '_' | '-' | '^' | '#' | '0'..='9'))
                {
                    Some('s') => self.seconds_since_1970()?,
                    Some(conversion @ ('C' | 'g' | 'G' | 'U' | 'V' | 'W' | 'E' | 'O')) => {
                        return Err(Stop::unsupported(format!("%{conversion} in strptime")));
                    }
                    Some(conversion) => match expansion(conversion) {
                        Some(expansion) => self.scan(expansion)?,
                        None => self.field(conversion).is_some(),
                    },
                    None => false,
                },
                _ if is_space(character) => self.field('n').is_some(),
                _ => self.skip(character),
            };
            if !matched {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn field(&mut self, conversion: char) -> Option<()> {
        match conversion {
            'a' | 'A' => self.weekday = Some(self.name(&WEEKDAYS)?),
            'b' | 'B' | 'h' => self.month = Some(self.name(&MONTHS)?),
            'd' | 'e' => self.day = Some(self.number(1..=31, 2)?),
            'H' | 'k' => (self.hour, self.has_clock_hour) = (self.number(0..=23, 2)?, false),
            'I' | 'l' => (self.hour, self.has_clock_hour) = (self.number(1..=12, 2)? % 12, true),
            'j' => self.day_of_year = Some(self.number(1..=366, 3)? - 1),
            'm' => self.month = Some(self.number(1..=12, 2)? - 1),
            'M' => self.minute = self.number(0..=59, 2)?,
            'n' | 't' => self.skip_spaces(),
            'p' => self.is_afternoon = self.name(&["AM", "PM"])? == 1,
            'S' => self.second = self.number(0..=61, 2)?,
            'u' => self.weekday = Some(self.number(1..=7, 1)? % 7),
            'w' => self.weekday = Some(self.number(0..=6, 1)?),
            'y' => self.year = Some(1969 + (self.number(0..=99, 2)? + 31) % 100),
            'Y' => self.year = Some(self.number(0..=9999, 4)?),
            'z' => self.skip_offset()?,
            'Z' => {
                self.skip_spaces();
                self.rest = self
                    .rest
                    .trim_start_matches(|character| !is_space(character));
            }
            '%' if self.skip('%') => {}
            _ => return None,
        }
        Some(())
    }

    fn skip(&mut self, character: char) -> bool {
        let rest = self.rest.strip_prefix(character);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start_matches(is_space);
    }

    fn digit(&mut self) -> Option<i64> {
        let digit = self.rest.chars().next()?.to_digit(10)?;
        self.rest = &self.rest[1..];
        Some(digit.into())
    }

    fn number(&mut self, range: RangeInclusive<i64>, most_digits: usize) -> Option<i64> {
        self.skip_spaces();
        let mut number = self.digit()?;
        for _ in 1..most_digits {
            if number * 10 > *range.end() {
                break;
            }
            let Some(digit) = self.digit() else { break };
            number = number * 10 + digit;
        }
        range.contains(&number).then_some(number)
    }

    /// Which name follows, whole or as its first three letters.
    fn name(&mut self, names: &[&str]) -> Option<i64> {
        for (index, name) in (0..).zip(names) {
            for spelling in [name, &name[..name.len().min(3)]] {
                if let Some((start, rest)) = self.rest.split_at_checked(spelling.len())
                    && start.eq_ignore_ascii_case(spelling)
                {
                    self.rest = rest;
                    return Some(index);
                }
            }
        }
        None
    }

    /// jq reads `Z`, `+08`, `+0800` or `+08:00`, and does not apply it.
    fn skip_offset(&mut self) -> Option<()> {
        self.skip_spaces();
        if self.skip('Z') {
            return Some(());
        }
        if !self.skip('+') && !self.skip('-') {
            return None;
        }
        self.digit().and(self.digit())?;
        self.skip(':');
        match self.digit() {
            None => Some(()),
            Some(..6) => self.digit().map(drop),
            Some(_) => None,
        }
    }

    fn seconds_since_1970(&mut self) -> Result<bool> {
        let Some(mut seconds) = self.digit() else {
            return Ok(false);
        };
        while let Some(digit) = self.digit() {
            seconds = seconds.saturating_mul(10).saturating_add(digit);
        }
        let offset = Zone::local_at(seconds)?.offset;
        let time = Time::at(seconds + offset);
        (self.year, self.month, self.day) = (Some(time.year), Some(time.month), Some(time.day));
        (self.hour, self.minute, self.second) = (time.hour, time.minute, time.second);
        Ok(true)
    }

    fn time(&self) -> Result<Time> {
        let mut time = Time {
            year: self.year.unwrap_or(1900),
            month: self.month.unwrap_or(0),
            day: self.day.unwrap_or(0),
            hour: self.hour
                + if self.has_clock_hour && self.is_afternoon {
                    12
                } else {
                    0
                },
            minute: self.minute,
            second: self.second,
            weekday: self.weekday.unwrap_or(UNKNOWN_WEEKDAY),
            day_of_year: self.day_of_year.unwrap_or(UNKNOWN_DAY_OF_YEAR),
        };
        if self.year.or(self.month).or(self.day).is_none() {
            return Ok(time);
        }
        if let (None, Some(day_of_year)) = (self.weekday, self.day_of_year) {
            let date = Time::at(
                Time {
                    year: time.year,
                    day: day_of_year + 1,
                    ..Time::default()
                }
                .seconds(),
            );
            if date.year != time.year {
                return Err(Stop::unsupported("day 366 of a year that has 365"));
            }
            time.month = self.month.unwrap_or(date.month);
            time.day = self.day.unwrap_or(date.day);
        }
        if time.year == 0 {
            return Err(Stop::unsupported("the year 0 in strptime"));
        }
        time.weekday = self.weekday.unwrap_or(time.true_weekday());
        time.day_of_year = self.day_of_year.unwrap_or(time.true_day_of_year());
        Ok(time)
    }
}
