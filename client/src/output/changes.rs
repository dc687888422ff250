//! A plan's steps for a reviewer: a row for each changed field, with no JSON in a cell.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use yuan_shared::field_path::plain_text;
use yuan_shared::{Error, Result, json_text};

/// A step as the engine shows it.
#[derive(Deserialize)]
pub struct Step {
    #[serde(flatten)]
    subject: Subject,
    changes: Vec<Change>,
    #[serde(flatten)]
    state: State,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Subject {
    pub step: u64,
    pub command: String,
    pub row: Option<u64>,
    pub record: Value,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Change {
    /// Absent in the one row of a step that has no changes.
    pub field: Option<String>,
    pub before: Value,
    pub after: Value,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    pub undoable: bool,
    /// The record was read, so `before` is known.
    pub checked: bool,
    pub status: String,
    pub error: Option<String>,
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub result: Value,
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    #[serde(flatten)]
    pub subject: Subject,
    #[serde(flatten)]
    pub change: Change,
    #[serde(flatten)]
    pub state: State,
}

impl Step {
    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    pub fn rows(self) -> impl Iterator<Item = Row> {
        let mut changes = Vec::new();
        for change in self.changes {
            split(change, &mut changes);
        }
        if changes.is_empty() {
            changes.push(Change::default());
        }
        changes.into_iter().map(move |change| Row {
            subject: self.subject.clone(),
            change,
            state: self.state.clone(),
        })
    }
}

/// Turns lines of steps into lines of rows. A result would add a column for each of its fields, so only its ID is
/// kept, unless the caller `picks_fields`.
pub fn rows_of(steps: &[u8], picks_fields: bool) -> Result<Vec<u8>> {
    let mut rows = Vec::new();
    for line in json_text::lines(steps) {
        let mut step: Step = serde_json::from_slice(line).map_err(Error::bug)?;
        if !picks_fields {
            let id = step.state.result.get("id");
            step.state.result = id.map(|id| json!({"id": id})).unwrap_or_default();
        }
        for row in step.rows() {
            json_text::write_line(&mut rows, &row)?;
        }
    }
    Ok(rows)
}

/// Adds the change, or if it is of a nested value, one for each part that differs.
fn split(change: Change, into: &mut Vec<Change>) {
    let (Some(before), Some(after)) = (parts(&change.before), parts(&change.after)) else {
        return into.push(whole(change));
    };
    let mut pairs: IndexMap<String, Change> = IndexMap::new();
    for (name, value) in before {
        pairs.entry(name).or_default().before = value;
    }
    for (name, value) in after {
        pairs.entry(name).or_default().after = value;
    }
    pairs.retain(|_, part| part.before != part.after);
    if pairs.is_empty() {
        return into.push(whole(change));
    }
    let parent = change.field.unwrap_or_default();
    for (name, part) in pairs {
        let field = Some(format!("{parent}.{name}"));
        split(Change { field, ..part }, into);
    }
}

/// The parts of an object, or of a list that holds more than plain values. Null has none, and may face either.
fn parts(value: &Value) -> Option<Map<String, Value>> {
    match value {
        Value::Null => Some(Map::new()),
        Value::Object(fields) => Some(fields.clone()),
        Value::Array(items) if items.is_empty() || !items.iter().all(is_plain) => {
            let numbered = items.iter().enumerate();
            Some(
                numbered
                    .map(|(place, item)| (place.to_string(), item.clone()))
                    .collect(),
            )
        }
        _ => None,
    }
}

fn is_plain(value: &Value) -> bool {
    !value.is_object() && !value.is_array()
}

fn whole(change: Change) -> Change {
    Change {
        before: cell(change.before),
        after: cell(change.after),
        ..change
    }
}

/// A list is its items, unless a comma in one would hide where it ends.
fn cell(value: Value) -> Value {
    let is_simple = |item: &Value| is_plain(item) && !plain_text(item).contains(',');
    match value {
        Value::Array(items) if !items.is_empty() && items.iter().all(is_simple) => items
            .iter()
            .map(plain_text)
            .collect::<Vec<_>>()
            .join(", ")
            .into(),
        Value::Array(_) | Value::Object(_) => value.to_string().into(),
        plain => plain,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_of(before: Value, after: Value) -> Value {
        let (field, mut changes) = (Some("a".into()), Vec::new());
        split(
            Change {
                field,
                before,
                after,
            },
            &mut changes,
        );
        changes
            .iter()
            .map(|it| json!([it.field, it.before, it.after]))
            .collect()
    }

    #[test]
    fn a_nested_change_is_the_parts_that_differ() {
        assert_eq!(
            split_of(
                json!({"same": 1, "gone": 2, "ports": [{"n": 80}], "tags": ["x"]}),
                json!({"same": 1, "ports": [{"n": 81}, {"n": 5}], "tags": ["x", "y"]}),
            ),
            json!([
                ["a.gone", 2, null],
                ["a.ports.0.n", 80, 81],
                ["a.ports.1.n", null, 5],
                ["a.tags", "x", "x, y"],
            ])
        );
    }

    #[test]
    fn a_change_without_differing_parts_is_still_shown() {
        assert_eq!(split_of(json!(null), json!([])), json!([["a", null, "[]"]]));
        assert_eq!(
            split_of(json!(null), json!(null)),
            json!([["a", null, null]])
        );
        assert_eq!(
            split_of(json!(["x, y"]), json!(["x", "y"])),
            json!([["a", "[\"x, y\"]", "x, y"]])
        );
    }
}
