//! Numbers. They are jq's, except that arithmetic on integers does not round.

use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use num_bigint::BigInt;

use crate::decimal::{Decimal, write_positional};

/// A float holds every integer below this.
const EXACT_BELOW: f64 = (1u64 << 53) as f64;
/// A float takes an exponent rather than end in more zeros than this.
const MOST_TRAILING_ZEROS: i64 = 15;

thread_local! {
    /// Whether the filter that is running has calculated an integer that jq might round.
    pub static HAS_AVOIDED_ROUNDING: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Debug)]
pub enum Number {
    /// The result of a calculation.
    Float(f64),
    /// Written in at most 15 digits, as most numbers are. It acts as the same `Decimal` would.
    Integer(i64),
    /// Any other written number, or a calculated integer too large for a float to hold.
    Decimal(Rc<Decimal>),
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() <= 15
            && let Ok(integer) = text.parse()
            && (integer != 0 || !text.starts_with('-'))
        {
            return Some(Self::Integer(integer));
        }
        if let Some(decimal) = Decimal::parse(text) {
            return Some(if decimal.is_in_range() {
                Self::Decimal(decimal.into())
            } else {
                Self::Float(decimal.float())
            });
        }
        let word = text
            .strip_prefix(['-', '+'])
            .unwrap_or(text)
            .to_ascii_lowercase();
        match word.as_str() {
            "inf" | "infinity" => text.parse().ok().map(Self::Float),
            _ if matches!(word.trim_end_matches('0'), "nan" | "snan") => {
                Some(Self::Float(f64::NAN))
            }
            _ => None,
        }
    }

    pub fn float(&self) -> f64 {
        match self {
            Self::Float(float) => *float,
            Self::Integer(integer) => *integer as f64,
            Self::Decimal(decimal) => decimal.float(),
        }
    }

    fn decimal(&self) -> Option<Cow<'_, Decimal>> {
        match self {
            Self::Float(_) => None,
            Self::Integer(integer) => Decimal::parse(&integer.to_string()).map(Cow::Owned),
            Self::Decimal(decimal) => Some(Cow::Borrowed(decimal)),
        }
    }

    /// An equal number that is identical to no other.
    pub fn unshared(&self) -> Self {
        match self.decimal() {
            Some(decimal) => Self::Decimal(decimal.into_owned().into()),
            None => self.clone(),
        }
    }

    pub fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(left), Self::Float(right)) => left.to_bits() == right.to_bits(),
            (Self::Integer(left), Self::Integer(right)) => left == right,
            (Self::Decimal(left), Self::Decimal(right)) => Rc::ptr_eq(left, right),
            _ => false,
        }
    }

    /// `None` if either is NaN.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let order = self.float().partial_cmp(&other.float())?;
        if order.is_eq()
            && (matches!(self, Self::Decimal(_)) || matches!(other, Self::Decimal(_)))
            && let (Some(left), Some(right)) = (self.decimal(), other.decimal())
        {
            return Some(left.compare(&right));
        }
        Some(order)
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::Float(float) => Self::Float(-float),
            Self::Integer(integer) => Self::Integer(-integer),
            Self::Decimal(decimal) => Self::Decimal(decimal.negated().into()),
        }
    }

    pub fn absolute(&self) -> Self {
        match self {
            Self::Float(float) => Self::Float(float.abs()),
            Self::Integer(integer) => Self::Integer(integer.abs()),
            Self::Decimal(decimal) => Self::Decimal(decimal.absolute().into()),
        }
    }

    /// Whether it is an integer that a float might round.
    pub fn is_large_integer(&self) -> bool {
        matches!(self, Self::Decimal(decimal) if decimal.is_integer() && !is_small(decimal.float()))
    }

    fn integer(&self) -> Option<BigInt> {
        match self {
            Self::Float(float) if is_small(*float) && float.fract() == 0.0 => {
                Some((*float as i64).into())
            }
            Self::Integer(integer) => Some((*integer).into()),
            Self::Decimal(decimal) if decimal.is_integer() => decimal.to_string().parse().ok(),
            _ => None,
        }
    }

    /// `rounded` is jq's result. It stands unless both are integers and it may have lost digits.
    fn exactly(
        &self,
        other: &Self,
        rounded: f64,
        calculate: fn(BigInt, BigInt) -> Option<BigInt>,
    ) -> Self {
        let is_safe = is_small(rounded) && is_small(self.float()) && is_small(other.float());
        if !is_safe
            && rounded.is_finite()
            && let (Some(left), Some(right)) = (self.integer(), other.integer())
            && let Some(exact) =
                calculate(left, right).and_then(|exact| Decimal::parse(&exact.to_string()))
        {
            if !is_small(exact.float()) {
                HAS_AVOIDED_ROUNDING.set(true);
                return Self::Decimal(exact.into());
            }
            // An integer has no negative zero, which jq's result may be.
            if exact.float() != rounded {
                HAS_AVOIDED_ROUNDING.set(true);
                return Self::Float(exact.float());
            }
        }
        Self::Float(rounded)
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.exactly(other, self.float() + other.float(), |left, right| {
            Some(left + right)
        })
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.exactly(other, self.float() - other.float(), |left, right| {
            Some(left - right)
        })
    }

    pub fn times(&self, other: &Self) -> Self {
        self.exactly(other, self.float() * other.float(), |left, right| {
            Some(left * right)
        })
    }

    /// `None` if the divisor is zero.
    pub fn divided_by(&self, other: &Self) -> Option<Self> {
        if other.float() == 0.0 {
            return None;
        }
        Some(
            self.exactly(other, self.float() / other.float(), |left, right| {
                (&left % &right == BigInt::ZERO).then(|| left / right)
            }),
        )
    }

    /// Both lose their fractions first. `None` if the divisor is then zero.
    pub fn remainder(&self, other: &Self) -> Option<Self> {
        let (left, right) = (self.float(), other.float());
        if left.is_nan() || right.is_nan() {
            return Some(Self::Float(f64::NAN));
        }
        if right as i64 == 0 {
            return None;
        }
        let rounded = (left as i64).wrapping_rem(right as i64) as f64;
        Some(self.exactly(other, rounded, |left, right| Some(left % right)))
    }
}

fn is_small(float: f64) -> bool {
    float.abs() < EXACT_BELOW
}

/// As JSON, which has no NaN and no infinity.
impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Integer(integer) => integer.fmt(out),
            Self::Decimal(ref decimal) => decimal.fmt(out),
            Self::Float(float) if float.is_nan() => out.write_str("null"),
            Self::Float(float) => write_float(out, float.clamp(f64::MIN, f64::MAX)),
        }
    }
}

/// The shortest digits come from Ryū, which breaks a tie towards the even digit as jq does. The standard library does not.
fn write_float(out: &mut fmt::Formatter, float: f64) -> fmt::Result {
    let mut buffer = ryu::Buffer::new();
    let shortest = buffer.format_finite(float);
    if float == 0.0 || (1e-4..1e16).contains(&float.abs()) {
        return out.write_str(shortest.strip_suffix(".0").unwrap_or(shortest));
    }
    let decimal = Decimal::parse(shortest).ok_or(fmt::Error)?;
    let (magnitude, digits) = decimal.size();
    if float < 0.0 {
        out.write_str("-")?;
    }
    if magnitude < 0 || magnitude + 1 - digits.len() as i64 > MOST_TRAILING_ZEROS {
        write_positional(out, digits, 0)?;
        write!(out, "e{magnitude:+03}")
    } else {
        write_positional(out, digits, magnitude)
    }
}
