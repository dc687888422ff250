//! Cells that stand for a record. Digits may be its ID or, say, its tag, and only the heading can tell which.

use std::collections::HashMap;

use serde_json::Value;
use yuan_shared::field_path::plain_text;
use yuan_shared::is_digits;
use yuan_shared::operation::{ID_PREFIX, Input, Kind, Lookup, LookupKey};

use super::matching::{Column, Role, is_reported};
use super::reading::Reading;
use super::vocabulary::Target;
use crate::heading::{loose, without_remark};

/// What a column's heading says that its digits are.
#[derive(Clone, Copy)]
pub enum Digits<'a> {
    Ids,
    Key(&'a LookupKey),
    /// They go as text, which the engine checks against the look-up before a write.
    Unstated,
}

/// For each column whose input has a look-up, by its place.
pub fn digits_by_place<'a>(columns: &[Column], how: &Reading<'a>) -> HashMap<usize, Digits<'a>> {
    let is_export = is_export(columns, how);
    let mut found = HashMap::new();
    for column in columns {
        if let Role::Fills(Target { input, .. }) = column.role
            && let Some(lookup) = how.operation.lookup_of(input)
            && input.choices.is_empty()
        {
            let is_exported =
                is_export && column.name == input.name && is_reported(&column.name, how);
            let digits = if is_exported {
                Digits::Ids
            } else {
                stated_by(&column.name, input, lookup)
            };
            found.insert(column.place, digits);
        }
    }
    found
}

/// An export has columns that the command cannot set, or is given to an update and has only the result's fields.
fn is_export(columns: &[Column], how: &Reading) -> bool {
    let has_read_only = columns.iter().any(Column::is_read_only);
    let is_update = matches!(how.operation.method.as_str(), "PATCH" | "PUT");
    let has_only_reported = columns
        .iter()
        .all(|column| column.is_added() || is_reported(&column.name, how));
    has_read_only || (is_update && has_only_reported)
}

/// A heading may name the input before the ID or the key: `holder_id`, `使用人工号`. After any other word, as in
/// `Employee ID`, an ID may be a number that people gave.
fn stated_by<'a>(heading: &str, input: &Input, lookup: &'a Lookup) -> Digits<'a> {
    let heading = loose(heading);
    let subjects = names_of(input).map(without_id).chain([
        "",
        &lookup.name,
        lookup.name.trim_end_matches('s'),
    ]);
    let endings: Vec<_> = subjects
        .filter_map(|subject| without_remark(&heading).strip_prefix(&loose(subject)))
        .collect();
    let names = |word: &str| !word.is_empty() && endings.contains(&loose(word).as_str());
    if names("id") || names("ids") || names(&lookup.id.to_string()) {
        return Digits::Ids;
    }
    let is_named = |key: &&LookupKey| {
        let filter = lookup
            .list
            .inputs
            .iter()
            .find(|input| Some(&input.flag) == key.filter.as_ref());
        names(&key.prefix)
            || names(&key.field.to_string())
            || filter.into_iter().flat_map(names_of).any(names)
    };
    match lookup.keys.iter().filter(is_named).collect::<Vec<_>>()[..] {
        [key] => Digits::Key(key),
        _ => Digits::Unstated,
    }
}

fn names_of(input: &Input) -> impl Iterator<Item = &str> {
    [&input.name, &input.flag]
        .into_iter()
        .chain(&input.titles)
        .map(String::as_str)
}

/// The `holder` of `holder_id` and `holderIds`. `grid` stays whole.
fn without_id(name: &str) -> &str {
    let singular = name.strip_suffix('s').unwrap_or(name);
    ["_id", "-id", " id", "Id", "ID"]
        .iter()
        .find_map(|ending| singular.strip_suffix(ending))
        .unwrap_or(name)
}

impl Digits<'_> {
    /// The value as the engine must get it to understand it so. Only in JSON does a number mean more than its digits.
    pub fn spell(self, input: &Input, value: Value, is_json: bool) -> Value {
        match (self, value) {
            (Self::Unstated, Value::Number(number)) if !is_json => {
                without_zero_fraction(number.as_str()).into()
            }
            (Self::Unstated, value) | (_, value @ Value::Null) => value,
            (_, value) if input.list => items(input, value)
                .into_iter()
                .map(|item| self.spell_one(input, item))
                .collect(),
            (_, value) => self.spell_one(input, value),
        }
    }

    fn spell_one(self, input: &Input, value: Value) -> Value {
        if !value.is_string() && !value.is_number() {
            return value;
        }
        let text = plain_text(&value);
        let text = text.trim();
        let digits = if has_numeric_ids(input) || value.is_number() {
            without_zero_fraction(text)
        } else {
            text
        };
        let is_word = !text.is_empty()
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        match self {
            Self::Ids if is_digits(digits) => match digits.parse() {
                Ok(number) => Value::Number(number),
                // No numeric ID has zeros in front, so this is a name.
                Err(_) if has_numeric_ids(input) => value,
                Err(_) => format!("{ID_PREFIX}:{digits}").into(),
            },
            // Where IDs are text, a word such as `LT-42` could pass for one too.
            Self::Key(key) if is_digits(digits) || (is_word && !has_numeric_ids(input)) => {
                format!("{}:{text}", key.prefix).into()
            }
            _ => value,
        }
    }
}

fn has_numeric_ids(input: &Input) -> bool {
    matches!(input.kind, Kind::Integer | Kind::Number)
}

/// Data tools write a whole number as `7.0`.
fn without_zero_fraction(text: &str) -> &str {
    match text.split_once('.') {
        Some((whole, zeros)) if zeros.bytes().all(|byte| byte == b'0') => whole,
        _ => text,
    }
}

/// The items of a cell that fills a list.
fn items(input: &Input, value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        Value::String(text) if let Ok(items) = serde_json::from_str(&text) => items,
        Value::String(text) if has_numeric_ids(input) => {
            text.split(',').map(|item| item.trim().into()).collect()
        }
        one => vec![one],
    }
}
