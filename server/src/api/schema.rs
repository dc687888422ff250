//! Fields as JSON Schema.

use serde_json::{Map, Value, json};

use super::field::{
    Field, Kind, MAX_CUSTOM_FIELDS, MAX_ID, MAX_NOTE_CHARS, MAX_TAG_CHARS, MAX_TAGS, Presence,
};
use super::listing::{Column, Shape};
use super::operation::Operation;

fn of_kind(kind: Kind, nullable: bool) -> Value {
    let mut schema = match kind {
        Kind::Text(most) if nullable => json!({"type": "string", "maxLength": most}),
        Kind::Text(most) => json!({"type": "string", "minLength": 1, "maxLength": most}),
        Kind::Integer(least, most) => json!({"type": "integer", "minimum": least, "maximum": most}),
        Kind::Id(_) => json!({"type": "integer", "minimum": 1, "maximum": MAX_ID}),
        Kind::Decimal(digits) => {
            json!({"type": "string", "format": "decimal", "pattern": format!(r"^[0-9]{{1,{digits}}}(\.[0-9]{{1,2}})?$"), "examples": ["12.50"]})
        }
        Kind::Date => json!({"type": "string", "format": "date"}),
        Kind::Instant => json!({"type": "string", "format": "date-time"}),
        Kind::Boolean => json!({"type": "boolean"}),
        Kind::Choice(choices) => {
            let values = choices
                .iter()
                .map(|choice| json!(choice.0))
                .chain(nullable.then_some(Value::Null));
            let titles: Map<_, _> = choices
                .iter()
                .map(|(value, titles)| (value.to_string(), json!(titles)))
                .collect();
            json!({"type": "string", "enum": values.collect::<Value>(), "x-yuan-enum-titles": titles})
        }
        Kind::Custom => json!({
            "type": "object",
            "maxProperties": MAX_CUSTOM_FIELDS,
            "propertyNames": {"maxLength": MAX_TAG_CHARS},
            "additionalProperties": {"type": ["string", "number", "boolean", "null"], "maxLength": MAX_NOTE_CHARS},
        }),
        Kind::Tags => {
            json!({"type": "array", "maxItems": MAX_TAGS, "items": of_kind(Kind::Text(MAX_TAG_CHARS), false)})
        }
    };
    if nullable {
        schema["type"] = json!([schema["type"], "null"]);
    }
    schema
}

pub fn of_input(field: &Field) -> Value {
    let mut schema = of_kind(field.kind, field.presence == Presence::Nullable);
    let (mut en, mut zh) = (field.title.0.to_owned(), field.title.1.to_owned());
    if let Some(help) = field.help {
        (en, zh) = (format!("{en}: {}", help.0), format!("{zh}：{}", help.1));
    }
    match field.kind {
        Kind::Id(target) => schema["x-yuan-lookup"] = target.table.into(),
        Kind::Tags => schema["minItems"] = 1.into(),
        _ => {}
    }
    schema["description"] = en.into();
    schema["x-yuan-zh"] = zh.into();
    schema["x-yuan-titles"] = [field.title.0, field.title.1]
        .iter()
        .chain(field.aliases)
        .copied()
        .collect();
    schema
}

fn of_column(column: &Column) -> Value {
    let mut schema = of_kind(column.kind, column.field.presence == Presence::Nullable);
    // Limits bind what is sent. A path, or a name that was made up for a record, can be longer.
    if let Some(keywords) = schema.as_object_mut() {
        keywords
            .retain(|keyword, _| matches!(keyword.as_str(), "type" | "format" | "enum" | "items"));
    }
    let title = column.field.title.0;
    schema["description"] = if column.is_companion() {
        format!("{title}, by name").into()
    } else {
        title.into()
    };
    if column.is_companion() || column.field.read_only {
        schema["readOnly"] = true.into();
    }
    schema
}

pub fn of_shape(shape: &Shape) -> Value {
    let properties: Map<_, _> = shape
        .columns()
        .map(|column| (column.name.to_string(), of_column(&column)))
        .collect();
    json!({"type": "object", "required": properties.keys().collect::<Vec<_>>(), "properties": properties, "additionalProperties": false})
}

pub fn of_body(operation: &Operation) -> Value {
    let mut properties: Map<_, _> = operation
        .inputs
        .iter()
        .map(|field| (field.name.to_owned(), of_input(field)))
        .collect();
    for column in operation
        .reply
        .columns()
        .filter(|column| operation.ignores(&column.name))
    {
        properties
            .entry(column.name)
            .or_insert(json!({"readOnly": true}));
    }
    let required: Vec<_> = operation
        .inputs
        .iter()
        .filter(|field| field.presence == Presence::Required)
        .map(|field| field.name)
        .collect();
    json!({"type": "object", "required": required, "properties": properties, "additionalProperties": false})
}

pub fn of_reply(operation: &Operation) -> Value {
    let record = json!({"$ref": format!("#/components/schemas/{}", operation.reply.name)});
    if !operation.paged {
        return record;
    }
    let count = json!({"type": "integer"});
    json!({
        "type": "object",
        "required": ["items", "total", "page", "page_size"],
        "properties": {"items": {"type": "array", "items": record}, "total": count, "page": count, "page_size": count},
    })
}
