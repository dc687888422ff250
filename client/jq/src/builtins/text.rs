//! Functions of strings, and conversions to and from them.

use crate::json::Reader;
use crate::number::Number;
use crate::operators::split;
use crate::stop::{Result, Stop};
use crate::value::Value;

const NOT_EXPLODABLE: &str = "explode input must be a string";
const NOT_TRIMMABLE: &str = "trim input must be a string";

pub fn find(name: &str, arity: usize) -> Option<fn(Value, &[Value]) -> Result> {
    Some(match (name, arity) {
        ("tostring", 0) => |value, _| Ok(Value::String(value.to_text())),
        ("tojson", 0) => |value, _| Ok(value.to_json().into()),
        ("fromjson", 0) => |value, _| from_json(&value),
        ("tonumber", 0) => |value, _| match value.as_str().and_then(Number::parse) {
            Some(number) => Ok(Value::Number(number)),
            None if matches!(value, Value::Number(_)) => Ok(value),
            None => Err(Stop::about(&value, "cannot be parsed as a number")),
        },
        ("toboolean", 0) => |value, _| match value.as_str().map(str::parse) {
            Some(Ok(boolean)) => Ok(Value::Boolean(boolean)),
            None if matches!(value, Value::Boolean(_)) => Ok(value),
            _ => Err(Stop::about(&value, "cannot be parsed as a boolean")),
        },
        ("utf8bytelength", 0) => |value, _| match value.as_str() {
            Some(text) => Ok(text.len().into()),
            None => Err(Stop::about(&value, "only strings have UTF-8 byte length")),
        },
        ("explode", 0) => |value, _| {
            Ok(text(&value, NOT_EXPLODABLE)?
                .chars()
                .map(|code| code as usize)
                .collect())
        },
        ("implode", 0) => |value, _| implode(&value),
        ("ascii_downcase", 0) => {
            |value, _| Ok(text(&value, NOT_EXPLODABLE)?.to_ascii_lowercase().into())
        }
        ("ascii_upcase", 0) => {
            |value, _| Ok(text(&value, NOT_EXPLODABLE)?.to_ascii_uppercase().into())
        }
        ("trim", 0) => |value, _| trimmed(value, str::trim),
        ("ltrim", 0) => |value, _| trimmed(value, str::trim_start),
        ("rtrim", 0) => |value, _| trimmed(value, str::trim_end),
        ("startswith", 1) => |value, start| {
            let complaint = "startswith() requires string inputs";
            Ok(text(&value, complaint)?
                .starts_with(text(&start[0], complaint)?)
                .into())
        },
        ("endswith", 1) => |value, end| {
            let complaint = "endswith() requires string inputs";
            Ok(text(&value, complaint)?
                .ends_with(text(&end[0], complaint)?)
                .into())
        },
        ("split", 1) => |value, separator| {
            let complaint = "split input and separator must be strings";
            Ok(split(
                text(&value, complaint)?,
                text(&separator[0], complaint)?,
            ))
        },
        ("_strindices", 1) => |value, part| match (value.as_str(), part[0].as_str()) {
            (Some(text), Some(part)) => Ok(offsets(text, part)),
            (Some(_), None) => Err(Stop::about(&part[0], "is not a string")),
            (None, _) => Err(Stop::about(
                &value,
                "cannot be searched, as it is not a string",
            )),
        },
        _ => return None,
    })
}

pub fn text<'a>(value: &'a Value, complaint: &str) -> Result<&'a str> {
    value.as_str().ok_or_else(|| Stop::error(complaint))
}

fn trimmed(value: Value, trim: fn(&str) -> &str) -> Result {
    let whole = text(&value, NOT_TRIMMABLE)?;
    let rest = trim(whole);
    Ok(if rest.len() == whole.len() {
        value
    } else {
        rest.into()
    })
}

fn from_json(value: &Value) -> Result {
    let Some(json) = value.as_str() else {
        return Err(Stop::about(value, "only strings can be parsed"));
    };
    Reader::default().read(json).map_err(|complaint| {
        let shown = json.split('\0').next().unwrap_or_default();
        Stop::error(format!("{complaint} (while parsing '{shown}')"))
    })
}

fn implode(value: &Value) -> Result {
    let Value::Array(codes) = value else {
        return Err(Stop::error("implode input must be an array"));
    };
    let character = |code: &Value| match code.as_float() {
        Some(code) if !code.is_nan() => {
            Ok(char::from_u32(code as i32 as u32).unwrap_or(char::REPLACEMENT_CHARACTER))
        }
        _ => Err(Stop::about(
            code,
            "can't be imploded, unicode codepoint needs to be numeric",
        )),
    };
    Ok(codes
        .iter()
        .map(character)
        .collect::<Result<String>>()?
        .into())
}

/// In characters. Occurrences may overlap.
fn offsets(text: &str, part: &str) -> Value {
    let starts = text.char_indices().enumerate();
    let found = starts.filter(|&(_, (byte, _))| !part.is_empty() && text[byte..].starts_with(part));
    found.map(|(offset, _)| offset).collect()
}
