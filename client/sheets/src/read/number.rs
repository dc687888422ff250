//! Numbers as people write them. The result is text, so that no digit is lost.

use yuan_shared::is_digits;

use super::fault::Fault;
use crate::heading::narrow;

const CURRENCIES: [&str; 16] = [
    "US$",
    "HK$",
    "CN¥",
    "RMB",
    "CNY",
    "USD",
    "EUR",
    "GBP",
    "HKD",
    "人民币",
    "¥",
    "￥",
    "$",
    "€",
    "£",
    "元",
];

/// Which decimal marks a file has been seen to use.
#[derive(Default)]
pub struct DecimalMarks {
    /// Spreadsheets separate cells with semicolons where the comma is the decimal mark.
    pub semicolons: bool,
    point: bool,
    comma: bool,
}

/// What a text means with a decimal point, and with a decimal comma.
type Readings = (Option<String>, Option<String>);

impl DecimalMarks {
    pub fn learn(&mut self, text: &str) {
        if text.contains(['.', ',']) {
            match readings(text) {
                (Some(_), None) => self.point = true,
                (None, Some(_)) => self.comma = true,
                _ => {}
            }
        }
    }

    pub fn read(&self, text: &str, whole: bool) -> Result<String, Fault> {
        if is_digits(text) {
            return Ok(text.to_owned());
        }
        let number = match readings(text) {
            (Some(point), Some(comma)) if point != comma => {
                match (self.point, self.comma, self.semicolons) {
                    (true, false, _) => point,
                    (false, true, true) => comma,
                    // A count of 1.000 may be one or a thousand, but one of 1,000 is a thousand.
                    (false, false, _) if whole && !point.contains('.') => point,
                    (false, false, false) if !whole => point,
                    _ => return Err(Fault::AmbiguousNumber(point, comma)),
                }
            }
            (point, comma) => point.or(comma).ok_or(Fault::NotNumber)?,
        };
        Ok(match number.split_once('.') {
            Some((units, zeros)) if whole && zeros.bytes().all(|byte| byte == b'0') => {
                units.to_owned()
            }
            _ => number,
        })
    }
}

pub fn is_number(text: &str) -> bool {
    readings(text) != (None, None)
}

fn readings(text: &str) -> Readings {
    let plain = |c| match narrow(c) {
        '−' | '–' => '-',
        '’' | '\'' => ' ',
        c if c.is_whitespace() => ' ',
        c => c,
    };
    let text: String = text.chars().map(plain).collect();
    let text = without_currency(&text);
    let bracketed = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let (sign, unsigned) = match bracketed
        .or(text.strip_prefix('-'))
        .or(text.strip_suffix('-'))
    {
        Some(unsigned) => ("-", unsigned),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let unsigned = without_currency(unsigned);
    let (digits, power) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    if !power.is_empty() && power[1..].parse::<i16>().is_err() {
        return (None, None);
    }
    let read = |mark, separator| {
        Some(format!(
            "{sign}{}{power}",
            with_mark(digits, mark, separator)?
        ))
    };
    (read('.', ','), read(',', '.'))
}

fn without_currency(text: &str) -> &str {
    let text = text.trim();
    CURRENCIES
        .iter()
        .find_map(|sign| text.strip_prefix(sign).or(text.strip_suffix(sign)))
        .unwrap_or(text)
        .trim()
}

fn with_mark(text: &str, mark: char, separator: char) -> Option<String> {
    let (units, decimals) = text
        .split_once(mark)
        .map_or((text, None), |(units, decimals)| (units, Some(decimals)));
    let units = if units.is_empty() && decimals.is_some() {
        "0"
    } else {
        units
    };
    let groups: Vec<&str> = units.split([separator, ' ']).collect();
    let is_grouped_well = match groups.as_slice() {
        // India puts two digits in the middle groups.
        [first, middle @ .., last] => {
            let all_have = |digits| middle.iter().all(|group| group.len() == digits);
            first.len() <= 3
                && !first.starts_with('0')
                && (all_have(3) || all_have(2))
                && last.len() == 3
        }
        _ => true,
    };
    let is_valid = is_grouped_well && groups.iter().copied().chain(decimals).all(is_digits);
    if !is_valid {
        return None;
    }
    let units = groups.concat();
    Some(match decimals {
        Some(decimals) => format!("{units}.{decimals}"),
        None => units,
    })
}
