//! Checks a request against its operation's fields, and reports every bad field at once.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use rusqlite::types::Value as Stored;
use serde_json::{Map, Value};
use yuan_shared::unsafe_text;

use super::field::{
    Field, Kind, MAX_CUSTOM_FIELDS, MAX_ID, MAX_NOTE_CHARS, MAX_TAG_CHARS, MAX_TAGS, Presence,
};
use super::operation::{Method, Operation};
use crate::database::row::Row;
use crate::incoming::Incoming;
use crate::problem::{Outcome, Problem};

const MOST_FAULTS: usize = 30;

/// A write's inputs are its body, and a read's are its query.
pub fn check(operation: &Operation, request: &Incoming) -> Outcome<Row> {
    let mut faults = BTreeMap::new();
    let mut given = if operation.takes_body() {
        body(request)?
    } else {
        Map::new()
    };
    for (name, text) in request.query() {
        match operation
            .inputs
            .iter()
            .find(|field| field.name == name && operation.method == Method::Get)
        {
            Some(field) if !given.contains_key(field.name) => {
                drop(given.insert(name.into(), from_query(field.kind, &text)))
            }
            Some(_) => drop(faults.insert(name.into(), "is given twice".into())),
            None => drop(faults.insert(clip(&name), "is not a parameter of this operation".into())),
        }
    }
    let mut input = Row::default();
    for field in &operation.inputs {
        match given
            .shift_remove(field.name)
            .map(|value| convert(field, &value))
        {
            Some(Ok(value)) => input.set(field.name, value),
            Some(Err(fault)) => drop(faults.insert(field.name.into(), fault)),
            None if field.presence == Presence::Required => {
                drop(faults.insert(field.name.into(), "is required".into()))
            }
            None => {}
        }
    }
    let unknown = given.keys().filter(|name| !operation.ignores(name));
    faults.extend(
        unknown
            .take(MOST_FAULTS)
            .map(|name| (clip(name), "is not a field of this operation".into())),
    );
    if faults.is_empty() {
        Ok(input)
    } else {
        Err(Problem::invalid_fields(
            faults.into_iter().take(MOST_FAULTS).collect(),
        ))
    }
}

fn clip(name: &str) -> String {
    name.chars().take(60).collect()
}

fn body(request: &Incoming) -> Outcome<Map<String, Value>> {
    if request.body.is_empty() {
        return Ok(Map::new());
    }
    let media_type = request
        .header("content-type")
        .and_then(|value| value.split(';').next())
        .unwrap_or_default();
    if !media_type.trim().eq_ignore_ascii_case("application/json") {
        return Err(Problem::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "unsupported_media_type",
            "Send the body as application/json.",
        ));
    }
    serde_json::from_slice(&request.body).map_err(|cause| {
        Problem::bad_request(
            "malformed",
            format!("The body is not a JSON object: {cause}"),
        )
    })
}

fn from_query(kind: Kind, text: &str) -> Value {
    let typed = match kind {
        Kind::Integer(..) | Kind::Id(_) => text.parse::<i64>().ok().map(Value::from),
        Kind::Boolean => text.parse::<bool>().ok().map(Value::from),
        _ => None,
    };
    typed.unwrap_or_else(|| text.into())
}

fn convert(field: &Field, value: &Value) -> Result<Stored, String> {
    let nullable = field.presence == Presence::Nullable;
    if value.is_null() {
        return if nullable {
            Ok(Stored::Null)
        } else {
            Err("may not be null".into())
        };
    }
    Ok(match field.kind {
        Kind::Text(most) => match text(value, most)?.trim() {
            // Stored as null, so that two blanks are not taken for the same employee number.
            "" if nullable => Stored::Null,
            "" => return Err("may not be blank".into()),
            text => text.to_owned().into(),
        },
        Kind::Integer(least, most) => within(value, least, most).ok_or(format!("must be a whole number from {least} to {most}"))?.into(),
        Kind::Id(target) => within(value, 1, MAX_ID).ok_or(format!("must be the {}'s numeric ID", target.noun.0))?.into(),
        Kind::Decimal(digits) => (value.as_str().and_then(|text| hundredths(text, digits)))
            .ok_or(format!("must be a decimal in a string, such as \"12.50\", with at most {digits} digits before the point and 2 after"))?
            .into(),
        Kind::Date | Kind::Instant => value.as_str().filter(|text| is_date(text)).ok_or("must be a date such as 2026-01-31")?.to_owned().into(),
        Kind::Boolean => value.as_bool().ok_or("must be true or false")?.into(),
        Kind::Choice(choices) => match choices.iter().find(|choice| value == choice.0) {
            Some(choice) => choice.0.to_owned().into(),
            None => return Err(format!("must be one of {}", choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(", "))),
        },
        Kind::Custom => {
            let fields = value.as_object().filter(|fields| fields.len() <= MAX_CUSTOM_FIELDS);
            for (name, value) in fields.ok_or(format!("must be an object of at most {MAX_CUSTOM_FIELDS} fields"))? {
                text(&name.as_str().into(), MAX_TAG_CHARS).map_err(|fault| format!("a field's name {fault}"))?;
                if !(value.is_null() || value.is_boolean() || value.is_number()) {
                    text(value, MAX_NOTE_CHARS).map_err(|fault| format!("{name} {fault}"))?;
                }
            }
            value.to_string().into()
        }
        Kind::Tags => {
            let tags = value.as_array().filter(|tags| (1..=MAX_TAGS).contains(&tags.len()));
            for tag in tags.ok_or(format!("must be a list of 1 to {MAX_TAGS} tags"))? {
                if text(tag, MAX_TAG_CHARS)?.trim().is_empty() {
                    return Err("may not hold a blank tag".into());
                }
            }
            value.to_string().into()
        }
    })
}

fn text(value: &Value, most: usize) -> Result<&str, String> {
    let text = value.as_str().ok_or("must be text")?;
    if text.chars().count() > most {
        return Err(format!("may have at most {most} characters"));
    }
    match unsafe_text::find(text) {
        Some(hidden) => Err(format!(
            "holds the invisible character U+{:04X}",
            u32::from(hidden)
        )),
        None => Ok(text),
    }
}

fn within(value: &Value, least: i64, most: i64) -> Option<i64> {
    // To JSON Schema, 3.0 is an integer.
    let whole = value.as_i64().or_else(|| {
        value
            .as_f64()
            .filter(|number| number.fract() == 0.0)
            .map(|number| number as i64)
    });
    whole.filter(|number| (least..=most).contains(number))
}

fn hundredths(text: &str, most_digits: usize) -> Option<i64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let digits = |part: &str, most| {
        (1..=most).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    (digits(whole, most_digits) && digits(fraction, 2))
        .then(|| format!("{whole}{fraction:0<2}").parse().ok())?
}

/// Only the one spelling, since dates are compared as text.
fn is_date(text: &str) -> bool {
    text.len() == 10
        && text
            .parse::<jiff::civil::Date>()
            .is_ok_and(|date| date.to_string() == text)
}
