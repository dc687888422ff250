//! A command line that passes `--dry-run` as it stands.

use serde_json::{Value, json};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Encoding, Input, Kind, Place};

use super::body::Payload;
use super::inputs::Slot;
use crate::document::items;
use crate::document::schema::Schema;
use crate::words::{among, kebab};

const DEEPEST_SAMPLE: usize = 3;
const MOST_SAMPLE_FIELDS: usize = 8;

/// The words after the command.
pub fn example(slots: &[Slot], payload: Option<&Payload>, method: &str) -> Vec<String> {
    let of_first_branch = payload
        .and_then(|payload| payload.schema.branches().next())
        .map(|branch| branch.required())
        .unwrap_or_default();
    let needed = |input: &Input| {
        let demanded = input.required
            || (input.place == Place::Body && of_first_branch.contains(input.name.as_str()));
        !input.constant && (input.positional || (demanded && input.default.is_none()))
    };
    let mut shown: Vec<_> = slots.iter().filter(|slot| needed(&slot.input)).collect();
    let fields = || {
        slots
            .iter()
            .filter(|slot| slot.input.place == Place::Body && !slot.input.constant)
    };
    // An example with an empty body teaches nothing, so it gets the likeliest field.
    let wants_field =
        payload.is_some_and(|payload| payload.body.required || among(method, "post put patch"));
    if wants_field && !shown.iter().any(|slot| slot.input.place == Place::Body) {
        let acts = method == "post" && payload.is_some_and(|payload| payload.body.required);
        shown.extend(fields().min_by_key(|Slot { input, .. }| {
            let unlikely = input.deprecated || input.secret || input.default.is_some();
            let is_target = acts && input.lookup.is_some();
            (
                input.kind != Kind::File,
                unlikely,
                !is_target,
                !among(&input.flag, "name title"),
                input.kind != Kind::String,
            )
        }));
    }

    let mut words = Vec::new();
    for Slot { input, schema } in shown {
        let value = plain_text(&value_of(input, schema));
        match input.kind {
            _ if input.positional => words.push(value),
            Kind::Boolean if !input.list && value == "true" => {
                words.push(format!("--{}", input.flag))
            }
            kind if kind == Kind::Boolean || value.starts_with('-') => {
                words.push(format!("--{}={value}", input.flag))
            }
            _ => words.extend([format!("--{}", input.flag), value]),
        }
    }
    if let Some(Payload { body, schema }) = payload
        && wants_field
        && fields().next().is_none()
    {
        let data = match body.encoding {
            Encoding::Raw => "CONTENT".into(),
            _ => match sample(schema, "value", DEEPEST_SAMPLE) {
                data @ Value::Array(_) if body.array => data.to_string(),
                data @ Value::Object(_) if !body.array => data.to_string(),
                _ => "{}".into(),
            },
        };
        if body.required || data != "{}" {
            words.extend(["--data".into(), data]);
        }
    }
    words
}

/// One value of an input; for a list, one item.
fn value_of(input: &Input, schema: &Schema) -> Value {
    let choices = || input.choices.iter().map(|choice| &choice.value);
    if let Some(choice) = choices()
        .find(|choice| is_plain(choice))
        .or(choices().next())
    {
        return choice.clone();
    }
    let schema = if input.list { &schema.items() } else { schema };
    let name = input.flag.trim_start_matches("param-");
    match input.kind {
        _ if input.lookup.is_some() => json!(1),
        Kind::Object => match sample(schema, &input.name, DEEPEST_SAMPLE) {
            object @ Value::Object(_) => object,
            _ => json!({}),
        },
        kind if input.secret => invented(kind, schema, name),
        kind => scalar(kind, schema, name),
    }
}

/// A small value with what the schema requires.
fn sample(schema: &Schema, name: &str, depth: usize) -> Value {
    let typing = schema.typing();
    if typing.list {
        return if depth == 0 {
            json!([])
        } else {
            json!([sample(&schema.items(), name, depth - 1)])
        };
    }
    if let Some(choice) = typing.choices.into_iter().find(|choice| is_plain(choice)) {
        return choice.clone();
    }
    if typing.kind != Kind::Object {
        return scalar(typing.kind, schema, name);
    }
    let fields = if depth == 0 {
        Default::default()
    } else {
        schema.fields()
    };
    let usable = || {
        fields
            .iter()
            .filter(|(name, field)| !field.schema.is("readOnly") && is_plain_text(name))
    };
    let mut chosen: Vec<_> = usable()
        .filter(|(_, field)| field.required)
        .take(MOST_SAMPLE_FIELDS)
        .collect();
    if chosen.is_empty() {
        chosen.extend(usable().next());
    }
    chosen
        .into_iter()
        .map(|(name, field)| (*name, sample(&field.schema, name, depth - 1)))
        .collect()
}

/// The document's own example where it is of the right type and easy to type.
fn scalar(kind: Kind, schema: &Schema, name: &str) -> Value {
    let fits = |value: &&Value| match kind {
        Kind::Integer => value.as_u64().is_some(),
        Kind::Number => value.is_number(),
        Kind::String => value.is_string(),
        _ => false,
    };
    let listed = schema
        .get("examples")
        .and_then(|examples| items(examples).first());
    let given = [schema.get("example"), listed, schema.get("default")]
        .into_iter()
        .flatten()
        .filter(fits)
        .find(|value| is_plain(value));
    given
        .cloned()
        .unwrap_or_else(|| invented(kind, schema, name))
}

fn invented(kind: Kind, schema: &Schema, name: &str) -> Value {
    match (kind, schema.text("format")) {
        (Kind::Integer | Kind::Number, _) => json!(
            schema
                .get("minimum")
                .and_then(Value::as_u64)
                .unwrap_or(1)
                .max(1)
        ),
        (Kind::Boolean, _) => json!(true),
        (Kind::Date, _) => json!("2026-01-31"),
        (Kind::DateTime, _) => json!("2026-01-31T09:00:00Z"),
        (Kind::Decimal, _) => json!("1.00"),
        (Kind::File, _) => json!("./FILE"),
        (_, "uuid") => json!("00000000-0000-4000-8000-000000000000"),
        (_, "email") => json!("name@example.com"),
        (_, "uri" | "url") => json!("https://example.com"),
        _ => match kebab(name).as_str() {
            "" => json!("VALUE"),
            words => json!(words.replace('-', "_").to_uppercase()),
        },
    }
}

fn is_plain(value: &Value) -> bool {
    !value.is_array() && !value.is_object() && is_plain_text(&plain_text(value))
}

/// Short, and the same to a shell, a flag parser and a URL.
fn is_plain_text(text: &str) -> bool {
    text.len() <= 40
        && text.starts_with(char::is_alphanumeric)
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.@ ".contains(c))
}
