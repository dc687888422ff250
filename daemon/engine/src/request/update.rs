//! Writes that set fields of a record which can be read at the same address.

use serde_json::{Map, Value};
use yuan_shared::call::Arguments;
use yuan_shared::operation::{Encoding, Input, Kind, Operation, Place};
use yuan_shared::reply::Shape;
use yuan_shared::secret::MASK;
use yuan_shared::{Error, Result, Subtype, msg};

/// The read of the record that a write addresses, or acts on.
pub fn record_read(operation: &Operation) -> Option<&Operation> {
    let read = operation.read_back.as_deref()?;
    let is_list =
        read.reply.shape == Shape::List || read.command.last().is_some_and(|verb| verb == "list");
    (!is_list && read.reply.shape != Shape::File).then_some(read)
}

pub fn is_update(operation: &Operation) -> bool {
    let depth = |operation: &Operation| operation.path.trim_end_matches('/').matches('/').count();
    let has_fields = operation
        .body
        .as_ref()
        .is_none_or(|body| !body.array && body.encoding != Encoding::Raw);
    operation.sets_fields()
        && has_fields
        && record_read(operation).is_some_and(|read| depth(read) == depth(operation))
}

/// Whether an object in the body is merged into the record's, and does not replace it.
pub fn merges(operation: &Operation) -> bool {
    operation
        .body
        .as_ref()
        .is_some_and(|body| body.media_type.contains("merge-patch"))
}

pub fn writable(operation: &Operation) -> impl Iterator<Item = &Input> {
    operation
        .inputs
        .iter()
        .filter(|input| input.place == Place::Body && input.kind != Kind::File)
}

/// Whether it is a PUT of only some fields, which must bring the others along or erase them.
pub fn needs_carrying(operation: &Operation, arguments: &Arguments) -> bool {
    operation.method == "PUT"
        && arguments.body.is_none()
        && is_update(operation)
        && writable(operation).next().is_some()
}

/// `arguments`, laid over the other writable fields of `record`.
pub fn carry(operation: &Operation, arguments: &Arguments, record: &Value) -> Result<Arguments> {
    let mut body = Map::new();
    let mut lost = Vec::new();
    for input in writable(operation) {
        let is_given = arguments.values.contains_key(&input.flag)
            || arguments.fields.iter().any(|(path, _)| *path == input.name);
        match record.get(&input.name) {
            _ if is_given => {}
            None if input.readable && !input.secret => {}
            Some(Value::Null) if !input.nullable && !input.required => {}
            Some(value) if value.is_null() || (fits(input, value) && !is_masked(value)) => {
                body.insert(input.name.clone(), value.clone());
            }
            _ => lost.push(input),
        }
    }
    if let Some(first) = lost.first() {
        let names: Vec<_> = lost.iter().map(|input| input.spelled()).collect();
        let error = Error::new(
            Subtype::MissingArgument,
            msg!("plan.cannot_carry", names = names.join(", ")),
        );
        return Err(error
            .field(&first.flag)
            .hint(msg!("plan.cannot_carry_hint")));
    }
    Ok(Arguments {
        body: Some(body.into()),
        ..arguments.clone()
    })
}

/// Whether a value that was read can be written as it is.
pub fn fits(input: &Input, value: &Value) -> bool {
    let fits_one = |value: &Value| {
        let is_of_kind = match input.kind {
            Kind::Any => true,
            Kind::String | Kind::DateTime => value.is_string(),
            Kind::Date => value.as_str().is_some_and(|text| {
                text.parse::<jiff::civil::Date>()
                    .is_ok_and(|date| date.to_string() == text)
            }),
            Kind::Decimal => value.is_string() || value.is_number(),
            Kind::Integer | Kind::Number => value.is_number(),
            Kind::Boolean => value.is_boolean(),
            Kind::Object => value.is_object(),
            Kind::File => false,
        };
        is_of_kind
            && (input.choices.is_empty()
                || input.choices.iter().any(|choice| choice.value == *value))
    };
    match value {
        Value::Null => input.nullable || input.kind == Kind::Any,
        Value::Array(items) if input.list => items.iter().all(fits_one),
        _ => !input.list && fits_one(value),
    }
}

/// Whether it holds a mask, the service's or our own, in place of text.
pub fn is_masked(value: &Value) -> bool {
    match value {
        Value::String(text) => {
            // Markdown has runs of stars too, but in longer text.
            let is_one_word = !text.contains(char::is_whitespace);
            (is_one_word && text.contains(MASK))
                || text.contains("••••")
                || text
                    .trim_matches(['<', '>', '[', ']'])
                    .eq_ignore_ascii_case("redacted")
        }
        Value::Array(items) => items.iter().any(is_masked),
        Value::Object(fields) => fields.values().any(is_masked),
        _ => false,
    }
}
