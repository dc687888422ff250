//! `@csv` and the other formats.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::stop::{Result, Stop};
use crate::value::Value;

type Escapes = &'static [(char, &'static str)];

const CSV: Escapes = &[('"', "\"\"")];
const TSV: Escapes = &[('\t', "\\t"), ('\r', "\\r"), ('\n', "\\n"), ('\\', "\\\\")];
const SHELL: Escapes = &[('\'', "'\\''")];
const HTML: Escapes = &[
    ('<', "&lt;"),
    ('>', "&gt;"),
    ('&', "&amp;"),
    ('\'', "&apos;"),
    ('"', "&quot;"),
];

pub fn find(name: &str, arity: usize) -> Option<fn(Value, &[Value]) -> Result> {
    match (name, arity) {
        ("format", 1) => Some(|value, name| format(&value, &name[0])),
        _ => None,
    }
}

fn format(value: &Value, name: &Value) -> Result {
    let text = match name.as_str() {
        Some("text") => return Ok(Value::String(value.to_text())),
        Some("json") => value.to_json(),
        Some("csv") => row(value, "csv", ",", |text| {
            format!("\"{}\"", escaped(text, CSV))
        })?,
        Some("tsv") => row(value, "tsv", "\t", |text| escaped(text, TSV))?,
        Some("html") => escaped(&value.to_text(), HTML),
        Some("sh") => shell_words(value)?,
        Some("uri") => encode_uri(&value.to_text()),
        Some("urid") => decode_uri(&value.to_text())?,
        Some("base64") => STANDARD.encode(&*value.to_text()),
        Some("base64d") => decode_base64(&value.to_text())?,
        Some(name) => return Err(Stop::error(format!("{name} is not a valid format"))),
        None => return Err(Stop::about(name, "is not a valid format")),
    };
    Ok(text.into())
}

fn escaped(text: &str, escapes: Escapes) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match escapes.iter().find(|(special, _)| *special == character) {
            Some((_, escape)) => out.push_str(escape),
            None if character == '\0' => out.push_str("\\0"),
            None => out.push(character),
        }
    }
    out
}

fn row(value: &Value, format: &str, separator: &str, quote: fn(&str) -> String) -> Result<String> {
    let Value::Array(cells) = value else {
        return Err(Stop::about(
            value,
            &format!("cannot be {format}-formatted, only array"),
        ));
    };
    let cell = |cell: &Value| match cell {
        Value::Null => Ok(String::new()),
        Value::Number(number) if number.float().is_nan() => Ok(String::new()),
        Value::Boolean(_) | Value::Number(_) => Ok(cell.to_json()),
        Value::String(text) => Ok(quote(text)),
        Value::Array(_) | Value::Object(_) => Err(Stop::about(cell, "is not valid in a csv row")),
    };
    Ok(cells
        .iter()
        .map(cell)
        .collect::<Result<Vec<_>>>()?
        .join(separator))
}

fn shell_words(value: &Value) -> Result<String> {
    let word = |word: &Value| match word {
        Value::String(text) => Ok(format!("'{}'", escaped(text, SHELL))),
        Value::Array(_) | Value::Object(_) => {
            Err(Stop::about(word, "can not be escaped for shell"))
        }
        _ => Ok(word.to_json()),
    };
    match value {
        Value::Array(words) => Ok(words
            .iter()
            .map(word)
            .collect::<Result<Vec<_>>>()?
            .join(" ")),
        _ => word(value),
    }
}

fn encode_uri(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            out.push(byte.into());
        } else {
            _ = write!(out, "%{byte:02X}");
        }
    }
    out
}

fn decode_uri(text: &str) -> Result<String> {
    let invalid = || Stop::about(&text.into(), "is not a valid uri encoding");
    let (mut decoded, mut bytes) = (Vec::with_capacity(text.len()), text.bytes());
    while let Some(byte) = bytes.next() {
        if byte == b'%' {
            let mut digit = || char::from(bytes.next()?).to_digit(16);
            let (high, low) = digit().zip(digit()).ok_or_else(invalid)?;
            decoded.push((high * 16 + low) as u8);
        } else {
            decoded.push(byte);
        }
    }
    String::from_utf8(decoded).map_err(|_| invalid())
}

/// Whatever follows the first `=` is ignored.
fn decode_base64(text: &str) -> Result<String> {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent);
    const DECODER: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, LENIENT);
    let digits = text.split('=').next().unwrap_or_default();
    if !digits
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
    {
        return Err(Stop::about(&text.into(), "is not valid base64 data"));
    }
    match DECODER.decode(digits) {
        Ok(bytes) => Ok(repaired(&bytes)),
        Err(_) => Err(Stop::about(&text.into(), "trailing base64 byte found")),
    }
}

/// Replaces each broken sequence. `String::from_utf8_lossy` divides them otherwise than jq does.
fn repaired(mut bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    while let [first, rest @ ..] = bytes {
        let expected = match first {
            0xC2..=0xDF => 1,
            0xE0..=0xEF => 2,
            0xF0..=0xF4 => 3,
            _ => 0,
        };
        let following = match rest.get(..expected) {
            Some(following) => following
                .iter()
                .take_while(|&byte| byte & 0xC0 == 0x80)
                .count(),
            None => rest.len(),
        };
        let (sequence, rest) = bytes.split_at(1 + following);
        text.push_str(str::from_utf8(sequence).unwrap_or("\u{FFFD}"));
        bytes = rest;
    }
    text
}
