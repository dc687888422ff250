//! What a wrapper holds besides its result, for `meta.extra`.

use serde_json::{Map, Value};
use yuan_shared::limits::can_be_carried;
use yuan_shared::vocabulary::{Word, word};

/// A field of a wrapper, or of a group within it.
pub struct Field<'a> {
    pub word: Word,
    pub name: &'a str,
    /// The names of the groups that it is in, and its own, with dots between.
    pub path: String,
    pub value: &'a Value,
}

/// The fields around the result at `result_path`, outermost first.
pub fn fields_around<'a>(around: &'a Value, result_path: &[String]) -> Vec<Field<'a>> {
    let mut fields = Vec::new();
    gather(around, "", result_path, &mut fields);
    fields
}

fn gather<'a>(
    object: &'a Value,
    prefix: &str,
    result_path: &[String],
    fields: &mut Vec<Field<'a>>,
) {
    let holds_paging = |inner: &Map<String, Value>| {
        inner
            .keys()
            .any(|name| matches!(word(name), Word::Total | Word::Next | Word::More))
    };
    let mut groups = Vec::new();
    for (name, value) in object.as_object().into_iter().flatten() {
        let field = Field {
            word: word(name),
            name,
            path: format!("{prefix}{name}"),
            value,
        };
        match (value, field.word) {
            (_, _) if result_path.first() == Some(name) => groups.push((field, &result_path[1..])),
            (Value::Object(_), Word::Group | Word::Position | Word::Pages) => {
                groups.push((field, &[]))
            }
            (Value::Object(inner), Word::Other) if holds_paging(inner) => groups.push((field, &[])),
            _ => fields.push(field),
        }
    }
    for (group, rest) in groups {
        gather(group.value, &format!("{}.", group.path), rest, fields);
    }
}

/// The fields that hold something, each under its own name unless an outer one has that.
pub fn extra_of<'a>(fields: impl IntoIterator<Item = &'a Field<'a>>) -> Map<String, Value> {
    let mut extra = Map::new();
    for field in fields {
        let is_blank = match field.value {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(inner) => inner.is_empty(),
            Value::Bool(_) | Value::Number(_) => false,
        };
        if !is_blank {
            let name = if extra.contains_key(field.name) {
                &field.path
            } else {
                field.name
            };
            let value = if can_be_carried(field.value) {
                field.value.clone()
            } else {
                field.value.to_string().into()
            };
            extra.insert(name.to_owned(), value);
        }
    }
    extra
}

/// Adds what a later page's wrapper held, such as more of the records that its rows refer to.
pub fn merge(extra: &mut Map<String, Value>, later: &Map<String, Value>) {
    for (name, value) in later {
        match (extra.get_mut(name), value) {
            (None, _) => drop(extra.insert(name.clone(), value.clone())),
            (Some(Value::Object(known)), Value::Object(more)) => merge(known, more),
            (Some(Value::Array(known)), Value::Array(more)) if known != more => {
                let seen: foldhash::HashSet<_> = known.iter().collect();
                let new: Vec<_> = more
                    .iter()
                    .filter(|item| !seen.contains(item))
                    .cloned()
                    .collect();
                known.extend(new);
            }
            _ => {}
        }
    }
}
