//! The ways in which a value can stand for a record.

use serde_json::Value;
use yuan_shared::call::Arguments;
use yuan_shared::is_digits;
use yuan_shared::operation::{ID_PREFIX, Input, Kind, Lookup, Operation, Risk};

/// A value of an input with a look-up that cannot be sent as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference<'a> {
    /// A name to look up, perhaps after a key's prefix.
    Name(&'a str),
    /// Bare digits on a write. They are an ID unless they are another record's name.
    Digits(&'a str),
    /// What follows `id:`.
    Id(&'a str),
}

impl<'a> Reference<'a> {
    pub fn of(operation: &Operation, input: &Input, value: &'a Value) -> Option<Self> {
        let lookup = operation.lookup_of(input)?;
        let text = value.as_str()?.trim();
        match split_prefix(text) {
            Some((prefix, _)) if lookup.keys.iter().any(|key| key.prefix == prefix) => {
                return Some(Self::Name(text));
            }
            Some((ID_PREFIX, id)) => return Some(Self::Id(id)),
            _ => {}
        }
        let is_numeric = matches!(input.kind, Kind::Integer | Kind::Number);
        let id = if is_numeric { whole(text) } else { text };
        let could_be_id = if is_numeric {
            id.parse::<u64>()
                .is_ok_and(|number| number.to_string() == id)
        } else {
            id.chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        if !could_be_id && !text.is_empty() {
            Some(Self::Name(text))
        } else if is_digits(id)
            && operation.risk != Risk::Read
            && lookup.keys.iter().any(|key| key.filter.is_some())
        {
            Some(Self::Digits(id))
        } else {
            None
        }
    }
}

/// One value, or one item of a list, of an input with a look-up.
pub struct Slot<'a> {
    pub input: &'a Input,
    pub lookup: &'a Lookup,
    pub value: &'a mut Value,
}

pub fn slots<'a>(operation: &'a Operation, arguments: &'a mut Arguments) -> Vec<Slot<'a>> {
    let mut slots = Vec::new();
    for (flag, value) in &mut arguments.values {
        if let Some(input) = operation.inputs.iter().find(|input| input.flag == *flag)
            && let Some(lookup) = operation.lookup_of(input)
        {
            let items = match value {
                Value::Array(items) => items.as_mut_slice(),
                one => std::slice::from_mut(one),
            };
            slots.extend(items.iter_mut().map(|value| Slot {
                input,
                lookup,
                value,
            }));
        }
    }
    slots
}

/// `tag` and `LT-0042` of `tag:LT-0042`, also with the colon of a Chinese keyboard.
pub fn split_prefix(text: &str) -> Option<(&str, &str)> {
    let (prefix, rest) = text.split_once([':', '：'])?;
    Some((prefix, rest.trim()))
}

/// Data tools write a whole number as `7.0`.
pub fn whole(text: &str) -> &str {
    text.strip_suffix(".0").unwrap_or(text)
}
