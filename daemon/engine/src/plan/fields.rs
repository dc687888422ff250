//! A step's effect on the fields of its record.

use serde::Serialize;
use serde_json::Value;
use yuan_shared::call::Arguments;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Input, Kind, Operation, Place};
use yuan_shared::secret::{mask_fields, mask_values};
use yuan_shared::vocabulary::bare;
use yuan_shared::{FieldPath, Result};

use crate::request::body::Payload;
use crate::request::update::{is_update, merges, writable};
use crate::stored_plan::{Before, Fields, Step};

/// The fields that a person knows a record by, the best first.
const NAMES: [&str; 11] = [
    "name",
    "title",
    "display_name",
    "displayName",
    "full_name",
    "username",
    "login",
    "subject",
    "display",
    "metadata.name",
    "email",
];
const TAGS: [&str; 2] = ["tag", "asset_tag"];
const LONGEST_NAME: usize = 80;

#[derive(Serialize)]
pub struct Change {
    pub field: String,
    pub before: Value,
    pub after: Value,
}

pub fn input_named<'a>(operation: &'a Operation, name: &str) -> Option<&'a Input> {
    writable(operation).find(|input| input.name == name)
}

pub fn masked(operation: &Operation, mut value: Value) -> Value {
    if operation.handles_secrets() {
        mask_values(&mut value);
    }
    mask_fields(&mut value, &|name| operation.names_a_secret(name));
    value
}

/// The top-level fields that `arguments` write. `whole` are those that are sent, with what a PUT carries.
pub fn written(operation: &Operation, arguments: &Arguments, whole: &Arguments) -> Result<Fields> {
    let body = |arguments| {
        let payload = Payload::new(operation, arguments, &[])?;
        Result::<_>::Ok(masked(
            operation,
            payload.map(|payload| payload.shown()).unwrap_or_default(),
        ))
    };
    let mut fields = match body(arguments)? {
        Value::Object(fields) => fields,
        Value::Null => Fields::new(),
        other => return Ok(Fields::from_iter([(String::new(), other)])),
    };
    // A dotted field changes only a part of what is carried.
    if !whole.fields.is_empty() {
        let sent = body(whole)?;
        for (name, value) in &mut fields {
            *value = sent[name].clone();
        }
    }
    if operation.method == "PUT" && arguments.body.is_some() && is_update(operation) {
        for input in writable(operation).filter(|input| !input.secret) {
            fields.entry(&input.name).or_insert(Value::Null);
        }
    }
    Ok(fields)
}

/// What a step keeps of its record.
pub fn before(operation: &Operation, written: &Fields, record: &Value) -> Before {
    let Value::Object(mut all) = masked(operation, record.clone()) else {
        return Before::Unread;
    };
    if !is_update(operation) {
        return Before::Fields(all);
    }
    let mut kept = Fields::new();
    for (name, new) in written {
        let is_readable = input_named(operation, name).is_some_and(|input| input.readable);
        match all.swap_remove(name) {
            _ if operation.handles_secrets() || operation.names_a_secret(name) => {}
            Some(old) => drop(kept.insert(name.clone(), part_written(operation, old, new))),
            None if is_readable => {
                drop(kept.insert(name.clone(), part_written(operation, Value::Null, new)))
            }
            None => {}
        }
    }
    Before::Fields(kept)
}

/// The part of `old` that writing `new` replaces.
pub fn part_written(operation: &Operation, old: Value, new: &Value) -> Value {
    match (old, new) {
        (Value::Object(mut old), Value::Object(new)) if merges(operation) => {
            let part = |(name, new): (&String, _)| {
                (
                    name.clone(),
                    part_written(operation, old.swap_remove(name).unwrap_or_default(), new),
                )
            };
            Value::Object(new.iter().map(part).collect())
        }
        (old, _) => old,
    }
}

/// Changes `record` as an update of these fields would.
pub fn apply(operation: &Operation, written: &Fields, record: &mut Value) {
    let Some(fields) = record.as_object_mut() else {
        return;
    };
    for (name, new) in written {
        match (fields.get_mut(name), new) {
            (Some(old @ Value::Object(_)), Value::Object(new)) if merges(operation) => {
                apply(operation, new, old)
            }
            _ => drop(fields.insert(name.clone(), new.clone())),
        }
    }
}

/// Whether a field that reads as `old` already has the value that is written as `new`.
pub fn is_same(input: Option<&Input>, old: &Value, new: &Value) -> bool {
    let is_numeric = input
        .is_some_and(|input| matches!(input.kind, Kind::Decimal | Kind::Number | Kind::Integer));
    match (old, new) {
        _ if old == new => true,
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len()
                && old
                    .iter()
                    .zip(new)
                    .all(|(old, new)| is_same(input, old, new))
        }
        // A reference is often read as the record and written as its ID.
        (Value::Object(old), Value::Number(_) | Value::String(_)) => old.get("id") == Some(new),
        (Value::Number(_), Value::Number(_)) => digits(old) == digits(new),
        (Value::Number(_) | Value::String(_), Value::Number(_) | Value::String(_)) => {
            is_numeric && digits(old) == digits(new)
        }
        _ => false,
    }
}

/// `5299` and `"5299.00"` are one amount.
fn digits(value: &Value) -> String {
    let text = plain_text(value);
    match text.split_once('.') {
        Some((_, fraction)) if yuan_shared::is_digits(fraction) => {
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        _ => text,
    }
}

/// Each field that the step names, and whether it changes. For a deletion, that is every field.
pub fn comparison(operation: &Operation, step: &Step) -> Vec<(Change, bool)> {
    let empty = Fields::new();
    let before = match &step.before {
        Before::Fields(fields) => fields,
        Before::Unread | Before::Absent => &empty,
    };
    let deletes = operation.method == "DELETE" && !before.is_empty();
    let compare = |name: &String| {
        let old = before.get(name);
        let new = if deletes {
            &Value::Null
        } else {
            &step.written[name]
        };
        let is_changed = match old {
            Some(old) => !is_same(input_named(operation, name), old, new),
            // A whole body leaves out the fields that nobody can read, too.
            None => !new.is_null() || operation.method != "PUT",
        };
        (
            Change {
                field: name.clone(),
                before: old.cloned().unwrap_or_default(),
                after: new.clone(),
            },
            is_changed,
        )
    };
    if deletes { before } else { &step.written }
        .keys()
        .map(compare)
        .collect()
}

pub fn changes(operation: &Operation, step: &Step) -> Vec<Change> {
    let shows_all = !is_update(operation) && operation.method != "DELETE";
    let all = comparison(operation, step).into_iter();
    all.filter(|(_, is_changed)| *is_changed || shows_all)
        .map(|(change, _)| change)
        .collect()
}

/// Whether an update would leave its record as it is.
pub fn is_unchanged(operation: &Operation, step: &Step) -> bool {
    let arguments = &step.arguments;
    let says_more = |input: &Input| {
        input.place == Place::Query
            && input.default.is_none()
            && arguments.values.contains_key(&input.flag)
    };
    let is_only_fields = arguments.uploads.is_empty()
        && arguments.params.is_empty()
        && !operation.inputs.iter().any(says_more);
    is_update(operation)
        && is_only_fields
        && matches!(step.before, Before::Fields(_))
        && !step.written.is_empty()
        && !crate::request::update::is_masked(&step.written.clone().into())
        && changes(operation, step).is_empty()
}

/// The fields that matter to a write, and differ between two readings of its record.
pub fn drift(operation: &Operation, then: &Before, now: &Before) -> Vec<Change> {
    let (then, now) = match (then, now) {
        (Before::Unread, _) | (_, Before::Unread) | (Before::Absent, Before::Absent) => {
            return Vec::new();
        }
        (Before::Fields(then), Before::Fields(now)) => (then, now),
        (then, _) => {
            let existed = *then != Before::Absent;
            return vec![Change {
                field: "exists".into(),
                before: existed.into(),
                after: (!existed).into(),
            }];
        }
    };
    let matters = |name: &String| match operation.writable.as_slice() {
        _ if is_update(operation) => true,
        [] => !changes_by_itself(name),
        writable => writable.contains(name),
    };
    let names = then
        .keys()
        .chain(now.keys().filter(|name| !then.contains_key(*name)));
    let value = |fields: &Fields, name| fields.get(name).cloned().unwrap_or_default();
    names
        .filter(|name| matters(name))
        .map(|name| Change {
            field: name.clone(),
            before: value(then, name),
            after: value(now, name),
        })
        .filter(|change| {
            !is_same(
                input_named(operation, &change.field),
                &change.after,
                &change.before,
            )
        })
        .collect()
}

/// Where no update says which fields are writable, these are taken not to be.
fn changes_by_itself(name: &str) -> bool {
    let name = bare(name);
    ["updated", "modified", "last"]
        .iter()
        .any(|start| name.starts_with(start))
        || ["count", "url", "etag", "version", "views", "timestamp"]
            .iter()
            .any(|end| name.ends_with(end))
}

/// The fields of `expected` that `record` now has with another value.
pub fn departures(operation: &Operation, expected: &Fields, record: &Value) -> Vec<Change> {
    let record = masked(operation, record.clone());
    let departure = |(name, was): (&String, &Value)| {
        let now = match record.get(name) {
            None if !is_update(operation) => return None,
            now => part_written(operation, now.cloned().unwrap_or_default(), was),
        };
        let is_kept = is_same(input_named(operation, name), &now, was);
        (!is_kept).then(|| Change {
            field: name.clone(),
            before: was.clone(),
            after: now,
        })
    };
    expected.iter().filter_map(departure).collect()
}

/// What a person calls the record.
pub fn name_of(record: &Value) -> Option<String> {
    let first = |paths: &[&str]| {
        let mut texts = paths
            .iter()
            .filter_map(|path| FieldPath::from(*path).get(record)?.as_str());
        texts.find(|text| !text.is_empty() && *text != yuan_shared::secret::MASK)
    };
    let name = match (first(&TAGS), first(&NAMES)) {
        (Some(tag), Some(name)) => format!("{name} ({tag})"),
        (tag, name) => name.or(tag)?.to_owned(),
    };
    Some(name.chars().take(LONGEST_NAME).collect())
}

pub fn is_a_name(field: &str) -> bool {
    NAMES.contains(&field) || TAGS.contains(&field)
}
