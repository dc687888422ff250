//! Arithmetic and comparison. Each takes its left side by value, so that `. + [$x]` can append in place.

use std::rc::Rc;

use crate::order::{compare, equal};
use crate::stop::{Result, Stop};
use crate::value::{Fields, Value};

pub type Operator = fn(Value, &Value) -> Result;

pub fn find(symbol: &str) -> Option<Operator> {
    Some(match symbol {
        "+" => add,
        "-" => subtract,
        "*" => multiply,
        "/" => divide,
        "%" => remainder,
        "==" => |left, right| Ok(equal(&left, right).into()),
        "!=" => |left, right| Ok((!equal(&left, right)).into()),
        "<" => |left, right| Ok(compare(&left, right).is_lt().into()),
        "<=" => |left, right| Ok(compare(&left, right).is_le().into()),
        ">" => |left, right| Ok(compare(&left, right).is_gt().into()),
        ">=" => |left, right| Ok(compare(&left, right).is_ge().into()),
        _ => return None,
    })
}

pub fn add(mut left: Value, right: &Value) -> Result {
    match (&mut left, right) {
        (Value::Null, _) => return Ok(right.clone()),
        (_, Value::Null) => {}
        (Value::Number(sum), Value::Number(more)) => *sum = sum.plus(more),
        (Value::String(text), Value::String(more)) => text.push(more),
        (Value::Array(items), Value::Array(more)) => Rc::make_mut(items).extend_from_slice(more),
        (Value::Object(fields), Value::Object(more)) => {
            Rc::make_mut(fields)
                .extend(more.iter().map(|(key, value)| (key.clone(), value.clone())));
        }
        _ => return Err(Stop::about_both(&left, right, "cannot be added")),
    }
    Ok(left)
}

pub fn subtract(left: Value, right: &Value) -> Result {
    match (&left, right) {
        (Value::Number(left), Value::Number(right)) => Ok(Value::Number(left.minus(right))),
        (Value::Array(items), Value::Array(unwanted)) => {
            let is_wanted = |item: &&Value| !unwanted.iter().any(|other| equal(item, other));
            Ok(items.iter().filter(is_wanted).cloned().collect())
        }
        _ => Err(Stop::about_both(&left, right, "cannot be subtracted")),
    }
}

fn multiply(mut left: Value, right: &Value) -> Result {
    match (&mut left, right) {
        (Value::Number(product), Value::Number(factor)) => *product = product.times(factor),
        (Value::String(text), Value::Number(times)) => return repeat(text, times.float()),
        (Value::Number(times), Value::String(text)) => return repeat(text, times.float()),
        (Value::Object(fields), Value::Object(more)) => merge(Rc::make_mut(fields), more),
        _ => return Err(Stop::about_both(&left, right, "cannot be multiplied")),
    }
    Ok(left)
}

fn repeat(text: &str, times: f64) -> Result {
    if times < 0.0 || times.is_nan() {
        return Ok(Value::Null);
    }
    let times = times as i32 as usize;
    if text.len().saturating_mul(times) >= i32::MAX as usize {
        return Err(Stop::error("Repeat string result too long"));
    }
    Ok(text.repeat(times).into())
}

fn merge(fields: &mut Fields, more: &Fields) {
    for (key, value) in more {
        match (fields.entry(key.clone()).or_default(), value) {
            (Value::Object(inner), Value::Object(more)) => merge(Rc::make_mut(inner), more),
            (field, _) => *field = value.clone(),
        }
    }
}

fn divide(left: Value, right: &Value) -> Result {
    let complaint = match (&left, right) {
        (Value::Number(dividend), Value::Number(divisor)) => match dividend.divided_by(divisor) {
            Some(quotient) => return Ok(Value::Number(quotient)),
            None => "cannot be divided because the divisor is zero",
        },
        (Value::String(text), Value::String(separator)) => return Ok(split(text, separator)),
        _ => "cannot be divided",
    };
    Err(Stop::about_both(&left, right, complaint))
}

pub fn split(text: &str, separator: &str) -> Value {
    if text.is_empty() || separator.is_empty() {
        text.chars().map(String::from).collect()
    } else {
        text.split(separator).collect()
    }
}

fn remainder(left: Value, right: &Value) -> Result {
    let complaint = match (&left, right) {
        (Value::Number(dividend), Value::Number(divisor)) => match dividend.remainder(divisor) {
            Some(remainder) => return Ok(Value::Number(remainder)),
            None => "cannot be divided (remainder) because the divisor is zero",
        },
        _ => "cannot be divided (remainder)",
    };
    Err(Stop::about_both(&left, right, complaint))
}

pub fn negate(value: &Value) -> Result {
    match value {
        Value::Number(number) => Ok(Value::Number(number.negated())),
        _ => Err(Stop::about(value, "cannot be negated")),
    }
}

/// What `//=` stores.
pub fn or_else(left: Value, right: &Value) -> Result {
    Ok(if left.is_true() { left } else { right.clone() })
}
