//! Days as people write them, in a flag or in a cell.

use jiff::civil::Date;

use crate::is_digits;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

pub enum Day {
    Certain(Date),
    /// What it is with the day first, and with the month first.
    YearLast(Option<Date>, Option<Date>),
    /// A spreadsheet's count of days.
    Count,
    ShortYear,
    Invalid,
}

/// `text` is in lower case.
pub fn read(text: &str) -> Day {
    let named = |names: &[&str], word: &str| {
        names
            .iter()
            .position(|name| word.len() >= 3 && name.starts_with(word))
    };
    let text = text.split_once("星期").map_or(text, |(date, _)| date);
    let words = text.split(['-', '/', '.', ',', ' ', '年', '月', '日', '号']);
    let words: Vec<_> = words
        .filter(|word| !word.is_empty() && named(&WEEKDAYS, word).is_none())
        .collect();
    let date = |year: &str, month: &str, day: &str| {
        let month = named(&MONTHS, month)
            .map(|place| place as i8 + 1)
            .or(month.parse().ok())?;
        let day = ["st", "nd", "rd", "th"]
            .iter()
            .find_map(|ending| day.strip_suffix(ending))
            .unwrap_or(day);
        Date::new(year.parse().ok()?, month, day.parse().ok()?).ok()
    };
    let is_year = |word: &str| word.len() == 4 && is_digits(word);
    let certain = match words[..] {
        [all] if all.len() == 8 && is_digits(all) => date(&all[..4], &all[4..6], &all[6..]),
        [year, month, day] if is_year(year) => date(year, month, day),
        [one, other, year] if is_year(year) && is_digits(one) && is_digits(other) => {
            return Day::YearLast(date(year, other, one), date(year, one, other));
        }
        [month, day, year] | [day, month, year]
            if is_year(year) && named(&MONTHS, month).is_some() =>
        {
            date(year, month, day)
        }
        [days] | [days, _] if days.len() == 5 && is_digits(days) => return Day::Count,
        [_, _, year] if year.len() <= 2 && is_digits(year) => return Day::ShortYear,
        _ => None,
    };
    certain.map_or(Day::Invalid, Day::Certain)
}
