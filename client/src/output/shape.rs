//! What is done to each row or record before it is printed: `--fields`, and the removal of unsafe characters.

use std::borrow::Cow;

use serde_json::{Map, Value};
use yuan_shared::{Error, Message, Result, json_text, msg, unsafe_text};

const MOST_NAMES: usize = 40;

pub struct Shaper {
    fields: Vec<WantedField>,
    /// A file gets the data exactly.
    exact: bool,
    pub sanitized: u64,
    /// The first row's own fields.
    offered: Option<Vec<String>>,
}

struct WantedField {
    path: String,
    /// Some row had it.
    is_seen: bool,
}

impl Shaper {
    pub fn new(fields: &[String], exact: bool) -> Self {
        let fields = fields
            .iter()
            .map(|path| WantedField {
                path: path.clone(),
                is_seen: false,
            })
            .collect();
        Self {
            fields,
            exact,
            sanitized: 0,
            offered: None,
        }
    }

    fn leaves_alone(&self, json: &[u8]) -> bool {
        self.fields.is_empty() && (self.exact || !unsafe_text::json_needs_a_look(json))
    }

    pub fn rows<'a>(&mut self, rows: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        if self.leaves_alone(rows) {
            return Ok(rows.into());
        }
        let mut shaped = Vec::with_capacity(rows.len());
        for row in json_text::lines(rows) {
            shaped.extend_from_slice(&self.record(row)?);
            shaped.push(b'\n');
        }
        Ok(shaped.into())
    }

    pub fn record<'a>(&mut self, json: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        if self.leaves_alone(json) {
            return Ok(json.into());
        }
        let mut value: Value = serde_json::from_slice(json).map_err(Error::bug)?;
        if !self.fields.is_empty()
            && let Some(own) = value.as_object()
        {
            self.offered
                .get_or_insert_with(|| own.keys().take(MOST_NAMES).cloned().collect());
            let mut kept = Value::Object(Map::new());
            for field in &mut self.fields {
                field.is_seen |= copy(&value, &field.path, &mut kept);
            }
            value = kept;
        }
        if !self.exact {
            unsafe_text::strip_value(&mut value, &mut self.sanitized);
        }
        serde_json::to_vec(&value)
            .map(Cow::Owned)
            .map_err(Error::bug)
    }

    pub fn notice(&self) -> Option<Message> {
        let absent: Vec<_> = self
            .fields
            .iter()
            .filter(|field| !field.is_seen)
            .map(|field| field.path.as_str())
            .collect();
        if absent.is_empty() {
            return None;
        }
        let offered = self.offered.as_ref()?;
        Some(msg!(
            "output.absent_fields",
            fields = absent.join(", "),
            offered = offered.join(", ")
        ))
    }
}

/// Copies the field at a dotted path, through lists too. False where it is not there.
fn copy(from: &Value, path: &str, to: &mut Value) -> bool {
    match from {
        Value::Array(items) => {
            if !to.is_array() {
                *to = vec![Value::Null; items.len()].into();
            }
            let mut found = items.is_empty();
            for (item, kept) in items.iter().zip(to.as_array_mut().into_iter().flatten()) {
                found |= copy(item, path, kept);
            }
            found
        }
        Value::Object(fields) => match (fields.get(path), path.split_once('.')) {
            (Some(whole), _) => {
                to[path] = whole.clone();
                true
            }
            (None, Some((first, rest))) => fields
                .get(first)
                .is_some_and(|inner| copy(inner, rest, &mut to[first]) || inner.is_null()),
            (None, None) => false,
        },
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn paths_reach_through_objects_and_lists() {
        let row = json!({"id": 1, "a.b": 2, "user": {"name": "x", "age": 3}, "labels": [{"name": "p", "id": 9}], "milestone": null});
        let mut kept = json!({});
        let found = ["labels.name", "user.name", "a.b", "milestone.title", "nope"]
            .map(|path| super::copy(&row, path, &mut kept));
        assert_eq!(
            kept,
            json!({"labels": [{"name": "p"}], "user": {"name": "x"}, "a.b": 2, "milestone": null})
        );
        assert_eq!(found, [true, true, true, true, false]);
    }
}
