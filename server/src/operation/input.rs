//! Checks what a caller sent against its operation's fields, and reports every bad field at once.

use std::collections::BTreeMap;

use rusqlite::types::Value as Stored;
use serde_json::{Map, Value};
use yuan_shared::unsafe_text;

use super::declaration::Operation;
use super::field::{
    FROM, Field, Kind, MAX_CUSTOM_FIELDS, MAX_ID, MAX_NOTE_CHARS, MAX_TAG_CHARS, MAX_TAGS,
    Presence, TO,
};
use crate::database::values::Values;
use crate::named::Choice;
use crate::problem::{Problem, Result};

const MAX_FAULTS: usize = 30;
const MAX_SHOWN_NAME_CHARS: usize = 60;

/// What an operation is run with. Only [`InputBuilder::check`] makes one.
pub struct Input {
    /// The record that the operation's path names, if it names one.
    pub id: Option<i64>,
    /// The operation is refused unless that record is at one of these versions.
    pub versions: Option<Vec<i64>>,
    values: Values,
}

impl Input {
    pub fn values(&self) -> &Values {
        &self.values
    }
}

/// What a caller sent, as JSON or as text, before it is checked.
pub struct InputBuilder<'a> {
    operation: &'a Operation,
    sent: Map<String, Value>,
    faults: BTreeMap<String, String>,
}

impl<'a> InputBuilder<'a> {
    pub fn new(operation: &'a Operation, json: Map<String, Value>) -> Self {
        Self {
            operation,
            sent: json,
            faults: BTreeMap::new(),
        }
    }

    /// Adds a value from a query or a form, where numbers and booleans are text too.
    pub fn add_text(&mut self, name: &str, text: &str) {
        let inputs = &self.operation.inputs;
        match inputs.iter().find(|field| field.name == name) {
            None => self.refuse_parameter(name),
            Some(_) if self.sent.contains_key(name) => self.fault(name, "is given twice"),
            Some(field) => {
                self.sent.insert(name.into(), from_text(field.kind, text));
            }
        }
    }

    pub fn refuse_parameter(&mut self, name: &str) {
        self.fault(name, "is not a parameter of this operation");
    }

    fn fault(&mut self, name: &str, fault: impl Into<String>) {
        let name = name.chars().take(MAX_SHOWN_NAME_CHARS).collect();
        self.faults.insert(name, fault.into());
    }

    pub fn check(mut self) -> Result<Input> {
        let operation = self.operation;
        let mut sent = std::mem::take(&mut self.sent);
        let mut values = Values::default();
        for field in &operation.inputs {
            match sent.shift_remove(field.name) {
                Some(value) => match convert(field, &value) {
                    Ok(value) => values.set(field.name, value),
                    Err(fault) => self.fault(field.name, fault),
                },
                None if field.presence == Presence::Required => {
                    self.fault(field.name, "is required")
                }
                None => values.declare(field.name),
            }
        }
        let unknown = sent.keys().filter(|name| !operation.ignores(name));
        for name in unknown.take(MAX_FAULTS) {
            self.fault(name, "is not a field of this operation");
        }
        if !self.faults.is_empty() {
            let faults = self.faults.into_iter().take(MAX_FAULTS).collect();
            return Err(Problem::invalid_fields(faults));
        }
        check_period(&values)?;
        Ok(Input {
            id: None,
            versions: None,
            values,
        })
    }
}

fn check_period(values: &Values) -> Result<()> {
    if values.declares(FROM.name)
        && let (Some(from), Some(to)) = (values.text(FROM.name)?, values.text(TO.name)?)
        && from > to
    {
        let fault = format!("is before the first day, {from}");
        return Err(Problem::invalid(TO.name, fault));
    }
    Ok(())
}

/// Text that is not of the field's type stays text, for [`convert`] to refuse.
fn from_text(kind: Kind, text: &str) -> Value {
    let typed = match kind {
        Kind::Integer(..) | Kind::Id(_) => text.parse::<i64>().ok().map(Value::from),
        Kind::Boolean => text.parse::<bool>().ok().map(Value::from),
        _ => None,
    };
    typed.unwrap_or_else(|| text.into())
}

/// A value, or what is wrong with it.
type Checked<T> = Result<T, String>;

fn convert(field: &Field, value: &Value) -> Checked<Stored> {
    let nullable = field.presence == Presence::Nullable;
    if value.is_null() {
        return if nullable {
            Ok(Stored::Null)
        } else {
            Err("may not be null".into())
        };
    }
    Ok(match field.kind {
        Kind::Text(max_chars) => match text(value, max_chars)?.trim() {
            // Stored as null, so that two blanks are not taken for the same employee number.
            "" if nullable => Stored::Null,
            "" => return Err("may not be blank".into()),
            text => text.to_owned().into(),
        },
        Kind::Integer(min, max) => integer_within(value, min, max)
            .ok_or_else(|| format!("must be a whole number from {min} to {max}"))?
            .into(),
        Kind::Id(target) => integer_within(value, 1, MAX_ID)
            .ok_or_else(|| format!("must be the {}'s numeric ID", target.noun.en))?
            .into(),
        Kind::Decimal(max_digits) => decimal(value, max_digits)?.into(),
        Kind::Date | Kind::Instant => date(value)?.into(),
        Kind::Boolean => value.as_bool().ok_or("must be true or false")?.into(),
        Kind::Choice(choices) => choice(value, choices)?.into(),
        Kind::Custom => custom_fields(value)?.into(),
        Kind::Tags => tags(value)?.into(),
    })
}

fn text(value: &Value, max_chars: usize) -> Checked<&str> {
    let text = value.as_str().ok_or("must be text")?;
    if text.chars().count() > max_chars {
        return Err(format!("may have at most {max_chars} characters"));
    }
    match unsafe_text::find(text) {
        Some(hidden) => Err(format!(
            "holds the invisible character U+{:04X}",
            u32::from(hidden)
        )),
        None => Ok(text),
    }
}

fn integer_within(value: &Value, min: i64, max: i64) -> Option<i64> {
    let integer = match (value.as_i64(), value.as_f64()) {
        (Some(integer), _) => integer,
        // To JSON Schema, 3.0 is an integer.
        (None, Some(number)) if number.fract() == 0.0 => number as i64,
        _ => return None,
    };
    if (min..=max).contains(&integer) {
        Some(integer)
    } else {
        None
    }
}

/// In hundredths.
fn decimal(value: &Value, max_digits: usize) -> Checked<i64> {
    let text = value.as_str().unwrap_or_default();
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let is_digits = |part: &str, max_digits| {
        (1..=max_digits).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    if is_digits(whole, max_digits)
        && is_digits(fraction, 2)
        && let Ok(hundredths) = format!("{whole}{fraction:0<2}").parse()
    {
        return Ok(hundredths);
    }
    Err(format!(
        "must be a decimal in a string, such as \"12.50\", \
         with at most {max_digits} digits before the point and 2 after"
    ))
}

/// Only `YYYY-MM-DD` is taken, since dates are compared as text.
fn date(value: &Value) -> Checked<String> {
    let text = value.as_str().unwrap_or_default();
    match text.parse::<jiff::civil::Date>() {
        Ok(date) if text.len() == 10 && date.to_string() == text => Ok(text.to_owned()),
        _ => Err("must be a date such as 2026-01-31".into()),
    }
}

fn choice(value: &Value, choices: &[Choice]) -> Checked<String> {
    let names: Vec<_> = choices.iter().map(|choice| choice.name).collect();
    match value.as_str() {
        Some(name) if names.contains(&name) => Ok(name.to_owned()),
        _ => Err(format!("must be one of {}", names.join(", "))),
    }
}

/// As JSON.
fn custom_fields(value: &Value) -> Checked<String> {
    let fields = match value.as_object() {
        Some(fields) if fields.len() <= MAX_CUSTOM_FIELDS => fields,
        _ => {
            return Err(format!(
                "must be an object of at most {MAX_CUSTOM_FIELDS} fields"
            ));
        }
    };
    for (name, value) in fields {
        text(&name.as_str().into(), MAX_TAG_CHARS)
            .map_err(|fault| format!("a field's name {fault}"))?;
        if !(value.is_null() || value.is_boolean() || value.is_number()) {
            text(value, MAX_NOTE_CHARS).map_err(|fault| format!("{name} {fault}"))?;
        }
    }
    Ok(value.to_string())
}

/// As JSON.
fn tags(value: &Value) -> Checked<String> {
    let tags = match value.as_array() {
        Some(tags) if (1..=MAX_TAGS).contains(&tags.len()) => tags,
        _ => return Err(format!("must be a list of 1 to {MAX_TAGS} tags")),
    };
    for tag in tags {
        if text(tag, MAX_TAG_CHARS)?.trim().is_empty() {
            return Err("may not hold a blank tag".into());
        }
    }
    Ok(value.to_string())
}
