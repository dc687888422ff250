//! A number as it was written, with every digit kept.

use std::cmp::Ordering;
use std::fmt;

/// jq rounds to this many digits before it makes a float.
const FLOAT_DIGITS: usize = 17;
const LARGEST_EXPONENT: i64 = 999_999_999;

#[derive(Clone, Debug)]
pub struct Decimal {
    negative: bool,
    /// No zero leads, unless it is the only digit.
    digits: String,
    exponent: i64,
    float: f64,
}

impl Decimal {
    /// Reads a sign, digits with a point among them, and an exponent. Only the digits are required.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let mut digits = [whole, fraction].concat();
        if !is_digits(&digits) || !is_digits(exponent.strip_prefix(['-', '+']).unwrap_or(exponent))
        {
            return None;
        }
        let zeros = digits.len() - digits.trim_start_matches('0').len();
        digits.drain(..zeros.min(digits.len() - 1));
        let exponent = exponent.parse::<f64>().ok()?.clamp(-1e12, 1e12) as i64;
        let mut decimal = Self {
            negative: text.starts_with('-'),
            digits,
            exponent: exponent - fraction.len() as i64,
            float: 0.0,
        };
        decimal.float = if decimal.digits.len() <= FLOAT_DIGITS {
            text.parse().ok()?
        } else {
            decimal.rounded()?.parse().ok()?
        };
        Some(decimal)
    }

    /// The text of its first digits, rounded half to even.
    fn rounded(&self) -> Option<String> {
        let (head, tail) = self.digits.split_at(FLOAT_DIGITS);
        let head: u64 = head.parse().ok()?;
        let carry = match tail.trim_end_matches('0').cmp("5") {
            Ordering::Less => 0,
            Ordering::Equal => head % 2,
            Ordering::Greater => 1,
        };
        let exponent = self.exponent + tail.len() as i64;
        Some(format!("{}{}e{exponent}", self.sign(), head + carry))
    }

    pub fn float(&self) -> f64 {
        self.float
    }

    pub fn is_integer(&self) -> bool {
        self.exponent == 0
    }

    /// Whether jq can keep its exponent.
    pub fn is_in_range(&self) -> bool {
        self.magnitude().abs() <= LARGEST_EXPONENT
    }

    pub fn negated(&self) -> Self {
        self.with_sign(!self.negative && !self.is_zero())
    }

    pub fn absolute(&self) -> Self {
        self.with_sign(false)
    }

    fn with_sign(&self, negative: bool) -> Self {
        let float = self.float.copysign(if negative { -1.0 } else { 1.0 });
        Self {
            negative,
            float,
            ..self.clone()
        }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let signum = |number: &Self| match (number.is_zero(), number.negative) {
            (true, _) => 0,
            (false, true) => -1,
            (false, false) => 1,
        };
        let sizes = self.size().cmp(&other.size());
        match (signum(self), signum(other)) {
            (1, 1) => sizes,
            (-1, -1) => sizes.reverse(),
            (own, others) => own.cmp(&others),
        }
    }

    /// Its magnitude and significant digits, which order numbers by their distance from zero.
    pub fn size(&self) -> (i64, &str) {
        (self.magnitude(), self.digits.trim_end_matches('0'))
    }

    /// The power of ten of the first digit.
    fn magnitude(&self) -> i64 {
        self.exponent + self.digits.len() as i64 - 1
    }

    fn is_zero(&self) -> bool {
        self.digits == "0"
    }

    fn sign(&self) -> &'static str {
        if self.negative { "-" } else { "" }
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The scientific string of the General Decimal Arithmetic specification: `1.10`, `1E+2`, `1E-7`.
impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.sign())?;
        let magnitude = self.magnitude();
        if self.exponent <= 0 && magnitude >= -6 {
            return write_positional(out, &self.digits, magnitude);
        }
        write_positional(out, &self.digits, 0)?;
        write!(out, "E{magnitude:+}")
    }
}

/// Writes the digits with no exponent, so that the first stands for `10^magnitude`.
pub fn write_positional(out: &mut fmt::Formatter, digits: &str, magnitude: i64) -> fmt::Result {
    let places = magnitude.unsigned_abs() as usize;
    if magnitude < 0 {
        write!(out, "0.{}{digits}", "0".repeat(places - 1))
    } else if digits.len() > places + 1 {
        let (whole, fraction) = digits.split_at(places + 1);
        write!(out, "{whole}.{fraction}")
    } else {
        write!(out, "{digits}{}", "0".repeat(places + 1 - digits.len()))
    }
}
