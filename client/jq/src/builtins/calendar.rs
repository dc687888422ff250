//! C's broken-down time. Its years go far beyond jiff's, as they do when milliseconds are taken for seconds.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::stop::{Result, Stop};

const DAY: i64 = 86_400;
/// The calendar repeats every 400 years, which have this many days.
const DAYS_OF_ERA: i64 = 146_097;

pub const WEEKDAYS: [&str; 7] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
];
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// What a conversion such as `%F` stands for.
pub fn expansion(conversion: char) -> Option<&'static str> {
    Some(match conversion {
        'c' => "%a %b %e %H:%M:%S %Y",
        'D' | 'x' => "%m/%d/%y",
        'F' => "%Y-%m-%d",
        'r' => "%I:%M:%S %p",
        'R' => "%H:%M",
        'T' | 'X' => "%H:%M:%S",
        _ => return None,
    })
}

/// `month`, `weekday` and `day_of_year` count from 0. Any field may be out of its range.
#[derive(Clone, Copy, Default)]
pub struct Time {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
    pub weekday: i64,
    pub day_of_year: i64,
}

impl Time {
    pub fn at(seconds: i64) -> Self {
        let (days, second) = (seconds.div_euclid(DAY), seconds.rem_euclid(DAY));
        let mut time = Self {
            year: 1971 + (days * 400).div_euclid(DAYS_OF_ERA),
            day: 1,
            hour: second / 3600,
            minute: second / 60 % 60,
            second: second % 60,
            ..Self::default()
        };
        while time.days() > days {
            time.year -= 1;
        }
        time.month = 11;
        while time.days() > days {
            time.month -= 1;
        }
        time.day += days - time.days();
        time.weekday = time.true_weekday();
        time.day_of_year = time.true_day_of_year();
        time
    }

    /// Since 1970. Years are counted from March here, so that a leap day comes last.
    fn days(&self) -> i64 {
        const MARCH_OF_YEAR_0_TO_1970: i64 = 719_468;
        let months = self.year * 12 + self.month - 2;
        let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
        let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
        year * 365 + leap_days + (153 * month + 2) / 5 + self.day - 1 - MARCH_OF_YEAR_0_TO_1970
    }

    /// Since 1970, if it is in UTC.
    pub fn seconds(&self) -> i64 {
        self.days() * DAY + self.hour * 3600 + self.minute * 60 + self.second
    }

    pub fn true_weekday(&self) -> i64 {
        const THURSDAY: i64 = 4;
        (self.days() + THURSDAY).rem_euclid(7)
    }

    pub fn true_day_of_year(&self) -> i64 {
        self.days()
            - Self {
                month: 0,
                day: 1,
                ..*self
            }
            .days()
    }

    /// Since 1970, if it is in the local zone.
    pub fn local_seconds(&self) -> Result<i64> {
        let civil: DateTime = TimeZone::UTC.to_datetime(timestamp(self.seconds())?);
        match TimeZone::system()
            .to_ambiguous_timestamp(civil)
            .unambiguous()
        {
            Ok(moment) => Ok(moment.as_second()),
            Err(_) => Err(Stop::unsupported(
                "a local time that the clocks skip or repeat",
            )),
        }
    }
}

pub struct Zone {
    pub offset: i64,
    pub name: String,
    pub is_local: bool,
    pub is_summer_time: bool,
}

impl Zone {
    pub fn utc() -> Self {
        Self {
            offset: 0,
            name: "GMT".into(),
            is_local: false,
            is_summer_time: false,
        }
    }

    pub fn local_at(seconds: i64) -> Result<Self> {
        let zone = TimeZone::system();
        let info = zone.to_offset_info(timestamp(seconds)?);
        Ok(Self {
            offset: info.offset().seconds().into(),
            name: info.abbreviation().into(),
            is_local: true,
            is_summer_time: info.dst().is_dst(),
        })
    }
}

fn timestamp(seconds: i64) -> Result<Timestamp> {
    Timestamp::from_second(seconds)
        .map_err(|_| Stop::unsupported("a local time beyond the year 9999"))
}
