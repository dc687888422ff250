//! Fields as JSON Schema.

use serde_json::{Map, Value, json};

use crate::named::Choice;
use crate::operation::declaration::Operation;
use crate::operation::field::{
    Field, Kind, MAX_CUSTOM_FIELDS, MAX_ID, MAX_NOTE_CHARS, MAX_TAG_CHARS, MAX_TAGS, Presence,
};
use crate::operation::rows::Column;
use crate::operation::shape::Shape;

fn of_kind(kind: Kind, nullable: bool) -> Value {
    let mut schema = match kind {
        Kind::Text(max) if nullable => json!({"type": "string", "maxLength": max}),
        Kind::Text(max) => json!({"type": "string", "minLength": 1, "maxLength": max}),
        Kind::Integer(min, max) => json!({"type": "integer", "minimum": min, "maximum": max}),
        Kind::Id(_) => json!({"type": "integer", "minimum": 1, "maximum": MAX_ID}),
        Kind::Decimal(digits) => json!({
            "type": "string",
            "format": "decimal",
            "pattern": format!(r"^[0-9]{{1,{digits}}}(\.[0-9]{{1,2}})?$"),
            "examples": ["12.50"],
        }),
        Kind::Date => json!({"type": "string", "format": "date"}),
        Kind::Instant => json!({"type": "string", "format": "date-time"}),
        Kind::Boolean => json!({"type": "boolean"}),
        Kind::Choice(choices) => of_choices(choices, nullable),
        Kind::Custom => json!({
            "type": "object",
            "maxProperties": MAX_CUSTOM_FIELDS,
            "propertyNames": {"maxLength": MAX_TAG_CHARS},
            "additionalProperties": {
                "type": ["string", "number", "boolean", "null"],
                "maxLength": MAX_NOTE_CHARS,
            },
        }),
        Kind::Tags => json!({
            "type": "array",
            "maxItems": MAX_TAGS,
            "items": of_kind(Kind::Text(MAX_TAG_CHARS), false),
        }),
    };
    if nullable {
        schema["type"] = json!([schema["type"], "null"]);
    }
    schema
}

fn of_choices(choices: &[Choice], nullable: bool) -> Value {
    let mut values: Vec<_> = choices.iter().map(|choice| json!(choice.name)).collect();
    if nullable {
        values.push(Value::Null);
    }
    let titles: Value = choices
        .iter()
        .map(|choice| (choice.name, choice.titles))
        .collect();
    json!({"type": "string", "enum": values, "x-yuan-enum-titles": titles})
}

pub fn of_input(field: &Field) -> Value {
    let mut schema = of_kind(field.kind, field.presence == Presence::Nullable);
    let mut en = field.title.en.to_owned();
    let mut zh = field.title.zh.to_owned();
    if let Some(help) = field.help {
        en = format!("{en}: {}", help.en);
        zh = format!("{zh}：{}", help.zh);
    }
    match field.kind {
        Kind::Id(target) => schema["x-yuan-lookup"] = target.table.into(),
        Kind::Tags => schema["minItems"] = 1.into(),
        _ => {}
    }
    schema["description"] = en.into();
    schema["x-yuan-zh"] = zh.into();
    schema["x-yuan-titles"] = [field.title.en, field.title.zh]
        .iter()
        .chain(field.aliases)
        .copied()
        .collect();
    schema
}

fn of_column(column: &Column) -> Value {
    let mut schema = of_kind(column.kind, column.field.presence == Presence::Nullable);
    // Limits apply only to inputs. A path or a generated name can be longer.
    if let Some(keywords) = schema.as_object_mut() {
        keywords
            .retain(|keyword, _| matches!(keyword.as_str(), "type" | "format" | "enum" | "items"));
    }
    let title = column.field.title.en;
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

fn closed_object(required: Value, properties: Map<String, Value>) -> Value {
    json!({
        "type": "object",
        "required": required,
        "properties": properties,
        "additionalProperties": false,
    })
}

pub fn of_shape(shape: &Shape) -> Value {
    let properties: Map<_, _> = shape
        .columns()
        .iter()
        .map(|column| (column.name.to_string(), of_column(column)))
        .collect();
    closed_object(properties.keys().cloned().collect(), properties)
}

pub fn of_body(operation: &Operation) -> Value {
    let mut required = Vec::new();
    let mut properties = Map::new();
    for field in &operation.inputs {
        properties.insert(field.name.to_owned(), of_input(field));
        if field.presence == Presence::Required {
            required.push(field.name);
        }
    }
    for column in operation.reply.columns() {
        if operation.ignores(&column.name) {
            properties
                .entry(column.name)
                .or_insert(json!({"readOnly": true}));
        }
    }
    closed_object(required.into(), properties)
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
        "properties": {
            "items": {"type": "array", "items": record},
            "total": count,
            "page": count,
            "page_size": count,
            "snapshot": {
                "type": "string",
                "description": "The token for the other pages, if one was asked for and this page is not the whole list",
            },
        },
    })
}
