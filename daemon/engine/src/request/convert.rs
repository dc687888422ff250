//! Giving a value its input's type.

use jiff::civil::Date;
use serde_json::{Number, Value};
use yuan_shared::day::{self, Day};
use yuan_shared::field_path::plain_text;
use yuan_shared::nearest::nearest;
use yuan_shared::operation::{ID_PREFIX, Input, Kind, Operation, Place};
use yuan_shared::secret::MASK;
use yuan_shared::{Error, Result, Subtype, msg};

use super::reference::{Reference, whole};
use super::screen::screen_value;

const MOST_CHOICES_SHOWN: usize = 30;

/// A [`Reference`] stays text until it is resolved.
pub fn convert(operation: &Operation, input: &Input, value: &Value) -> Result<Value> {
    if !input.list || value.is_null() {
        return convert_one(operation, input, value);
    }
    let mut converted = Vec::new();
    for item in value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
    {
        let is_plain =
            matches!(input.kind, Kind::Integer | Kind::Number) || !input.choices.is_empty();
        let items = match item.as_str() {
            Some(text)
                if text.starts_with('[')
                    && let Some(Value::Array(items)) = parse_json(text) =>
            {
                items
            }
            // Free text may hold a comma of its own; a number, an ID or a choice cannot.
            Some(text) if is_plain && find_choice(input, item).is_none() => {
                text.split(',').map(|part| part.trim().into()).collect()
            }
            _ => vec![item.clone()],
        };
        for item in &items {
            screen_value(&input.flag, item)?;
            converted.push(convert_one(operation, input, item)?);
        }
    }
    Ok(converted.into())
}

fn convert_one(operation: &Operation, input: &Input, value: &Value) -> Result<Value> {
    let is_text = matches!(input.kind, Kind::String | Kind::Any);
    // A schema that forgets `nullable` is common, and null is how a field is cleared, so the service decides.
    if value.is_null() || (value == "null" && input.nullable && !is_text) {
        return Ok(Value::Null);
    }
    if !input.choices.is_empty() {
        return find_choice(input, value)
            .cloned()
            .ok_or_else(|| not_a_choice(input, value));
    }
    match Reference::of(operation, input, value) {
        Some(Reference::Name(_)) => Ok(value.clone()),
        Some(Reference::Id(id) | Reference::Digits(id)) => {
            to_type(operation, input, &id.into()).map(|_| value.clone())
        }
        // As text, nothing would show that these digits came as a number, and so are an ID.
        None if value.is_number()
            && input.kind == Kind::String
            && operation.lookup_of(input).is_some() =>
        {
            Ok(format!("{ID_PREFIX}:{value}").into())
        }
        None => to_type(operation, input, value),
    }
}

/// One value in its input's type.
pub fn to_type(operation: &Operation, input: &Input, value: &Value) -> Result<Value> {
    let typed = match (input.kind, value) {
        (Kind::Any, Value::String(text)) if input.place == Place::Body => {
            Some(guess_type(None, text))
        }
        (Kind::Any | Kind::File, _) => Some(value.clone()),
        (_, Value::String(text)) => parse_as(input.kind, text),
        (Kind::Integer, Value::Number(number)) => parse_as(Kind::Integer, number.as_str()),
        (Kind::Number, Value::Number(_))
        | (Kind::Boolean, Value::Bool(_))
        | (Kind::Object, Value::Object(_)) => Some(value.clone()),
        // YAML and spreadsheets make numbers of text such as a serial number.
        (Kind::String | Kind::Decimal, Value::Number(number)) => Some(number.as_str().into()),
        _ => None,
    };
    let typed = typed.ok_or_else(|| {
        let name = input.spelled();
        let value = if operation.is_secret(input) {
            MASK.into()
        } else {
            plain_text(value)
        };
        let message = match input.kind {
            Kind::Integer => msg!("value.not_integer", name = name, value = value),
            Kind::Number | Kind::Decimal => msg!("value.not_number", name = name, value = value),
            Kind::Date => msg!("value.not_date", name = name, value = value),
            Kind::Boolean => msg!("value.not_boolean", name = name, value = value),
            Kind::Object => msg!("value.not_object", name = name, field = input.name),
            _ => msg!("value.not_text", name = name, value = value),
        };
        Error::new(Subtype::InvalidValue, message)
    })?;
    screen_value(&input.flag, &typed)?;
    Ok(typed)
}

fn parse_json(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok()
}

/// A number as people type it, perhaps with a plus sign or zeros in front.
fn parse_number(text: &str) -> Option<Number> {
    let (sign, mut digits) = match text.strip_prefix('-') {
        Some(digits) => ("-", digits),
        None => ("", text.trim_start_matches('+')),
    };
    while let [b'0', b'0'..=b'9', ..] = digits.as_bytes() {
        digits = &digits[1..];
    }
    format!("{sign}{digits}").parse().ok()
}

fn parse_as(kind: Kind, text: &str) -> Option<Value> {
    let number = || parse_number(text.trim());
    match kind {
        Kind::Integer if text.ends_with(".0") => parse_as(kind, whole(text)),
        Kind::Integer => number()
            .filter(|number| !number.as_str().contains(['.', 'e', 'E']))
            .map(Value::Number),
        Kind::Number => number().map(Value::Number),
        Kind::Decimal => number().map(|number| number.as_str().into()),
        Kind::Boolean => match text.trim().to_lowercase().as_str() {
            "true" | "yes" | "y" | "1" | "是" => Some(true.into()),
            "false" | "no" | "n" | "0" | "否" => Some(false.into()),
            _ => None,
        },
        // Many services take a whole time where their schema says a date.
        Kind::Date
            if text
                .get(..10)
                .is_some_and(|day| day.parse::<Date>().is_ok()) =>
        {
            Some(text.into())
        }
        Kind::Date => match day::read(&text.to_lowercase()) {
            Day::Certain(day) => Some(day.to_string().into()),
            _ => None,
        },
        Kind::Object => parse_json(text).filter(Value::is_object),
        _ => Some(text.into()),
    }
}

/// The type of text that nothing checks: its input's if it fits, else JSON's if it is JSON, else a string.
pub fn guess_type(input: Option<&Input>, text: &str) -> Value {
    let declared = input.filter(|input| {
        !input.list && input.kind != Kind::Any && !(input.nullable && text == "null")
    });
    declared
        .and_then(|input| parse_as(input.kind, text))
        .or_else(|| parse_json(text))
        .unwrap_or_else(|| text.into())
}

fn find_choice<'a>(input: &'a Input, value: &Value) -> Option<&'a Value> {
    let text = plain_text(value);
    let loosely = |name: &str| name.trim().to_lowercase() == text.trim().to_lowercase();
    let exact = input
        .choices
        .iter()
        .find(|choice| plain_text(&choice.value) == text);
    let mut alike = input.choices.iter().filter(|it| {
        loosely(&plain_text(&it.value)) || it.titles.iter().any(|title| loosely(title))
    });
    match (exact, alike.next(), alike.next()) {
        (Some(choice), ..) | (None, Some(choice), None) => Some(&choice.value),
        _ => None,
    }
}

fn not_a_choice(input: &Input, value: &Value) -> Error {
    let typed = plain_text(value);
    let names: Vec<_> = input
        .choices
        .iter()
        .map(|choice| plain_text(&choice.value))
        .collect();
    let close = nearest(&typed, names.iter().map(String::as_str));
    let shown: Vec<&str> = if names.len() > MOST_CHOICES_SHOWN && !close.is_empty() {
        close.clone()
    } else {
        names.iter().map(String::as_str).collect()
    };
    let shown = &shown[..shown.len().min(MOST_CHOICES_SHOWN)];
    let message = msg!(
        "value.not_a_choice",
        name = input.spelled(),
        value = typed,
        choices = shown.join(", ")
    );
    let error = Error::new(Subtype::InvalidValue, message).choices(shown);
    match close.first() {
        Some(meant) => error.suggest_replacing(typed.as_str(), *meant),
        None => error,
    }
}
