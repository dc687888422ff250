//! Equality and order.

use std::cmp::Ordering;
use std::rc::Rc;

use crate::value::{Fields, Text, Value};

pub fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.compare(right) == Some(Ordering::Equal),
        (Value::String(left), Value::String(right)) => left == right,
        (Value::Array(left), Value::Array(right)) => {
            let same_items = || {
                left.iter()
                    .zip(right.iter())
                    .all(|(left, right)| equal(left, right))
            };
            Rc::ptr_eq(left, right) || (left.len() == right.len() && same_items())
        }
        (Value::Object(left), Value::Object(right)) => {
            let is_in_right = |(key, value)| {
                right
                    .get::<Text>(key)
                    .is_some_and(|other| equal(value, other))
            };
            Rc::ptr_eq(left, right) || (left.len() == right.len() && left.iter().all(is_in_right))
        }
        _ => left.is_identical(right),
    }
}

/// The order of `<`, in which NaN is below every number, itself included.
pub fn compare(left: &Value, right: &Value) -> Ordering {
    order(left, right, Ordering::Less)
}

/// The same order made total, as sorting needs.
pub fn compare_to_sort(left: &Value, right: &Value) -> Ordering {
    order(left, right, Ordering::Equal)
}

fn order(left: &Value, right: &Value, two_nans: Ordering) -> Ordering {
    let first_difference =
        |(left, right)| Some(order(left, right, two_nans)).filter(|order| order.is_ne());
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => {
            left.compare(right).unwrap_or_else(|| {
                match (left.float().is_nan(), right.float().is_nan()) {
                    (true, true) => two_nans,
                    (true, false) => Ordering::Less,
                    (false, _) => Ordering::Greater,
                }
            })
        }
        (Value::String(left), Value::String(right)) => left.cmp(right),
        (Value::Array(left), Value::Array(right)) => {
            let difference = left.iter().zip(right.iter()).find_map(first_difference);
            difference.unwrap_or(left.len().cmp(&right.len()))
        }
        (Value::Object(left), Value::Object(right)) => {
            let keys = sorted_keys(left);
            keys.cmp(&sorted_keys(right)).then_with(|| {
                let mut values = keys.iter().map(|&key| (&left[key], &right[key]));
                values.find_map(first_difference).unwrap_or(Ordering::Equal)
            })
        }
        _ => rank(left).cmp(&rank(right)),
    }
}

/// The order of types, where `false` and `true` count as two.
pub fn rank(value: &Value) -> u8 {
    match value {
        Value::Null => 0,
        Value::Boolean(false) => 1,
        Value::Boolean(true) => 2,
        Value::Number(_) => 3,
        Value::String(_) => 4,
        Value::Array(_) => 5,
        Value::Object(_) => 6,
    }
}

pub fn sorted_keys(fields: &Fields) -> Vec<&Text> {
    let mut keys: Vec<_> = fields.keys().collect();
    keys.sort_unstable();
    keys
}
