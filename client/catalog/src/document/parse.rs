//! JSON or YAML text into a JSON value.

use std::borrow::Cow;
use std::fmt::Display;

use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_json::Value;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{
    DuplicateKeyPolicy, Error as YamlError, with_deserializer_from_str_with_options,
};
use yuan_shared::limits::{DOCUMENT_BYTES, NESTING, is_too_deep};
use yuan_shared::{Error, Result, Subtype, msg};

use super::exact::Exact;

/// What one YAML node counts for against the size limit when an alias repeats it.
const NODE_BYTES: usize = 64;
/// The YAML reader needs more stack at the deepest nesting than a caller's thread is sure to have.
const YAML_STACK_BYTES: usize = 64 << 20;

/// Reads JSON or YAML, in UTF-8 or whatever a byte order mark says. `name` is for errors.
pub fn parse_document(name: &str, bytes: &[u8]) -> Result<Value> {
    parse(name, bytes, from_yaml)
}

/// [`parse_document`], whose error for malformed text has `subtype`.
pub(super) fn parse_as(subtype: Subtype, name: &str, bytes: &[u8]) -> Result<Value> {
    parse_document(name, bytes).map_err(|mut error| {
        if error.subtype == Subtype::InvalidFile {
            error.subtype = subtype;
        }
        error
    })
}

/// [`parse_document`] for data that is sent on, in which every digit counts. It reads YAML twice.
pub fn parse_body(name: &str, bytes: &[u8]) -> Result<Value> {
    parse(name, bytes, |name, text| {
        let mut value = from_yaml(name, text)?;
        let exact = Exact(Some(&mut value));
        on_deep_stack(name, || {
            with_deserializer_from_str_with_options(text, yaml_options(), |it| {
                exact.deserialize(it)
            })
        })?;
        Ok(value)
    })
}

fn parse(
    name: &str,
    bytes: &[u8],
    from_yaml: impl Fn(&str, &str) -> Result<Value>,
) -> Result<Value> {
    if bytes.len() as u64 > DOCUMENT_BYTES {
        return Err(too_large(name));
    }
    let text = decode(name, bytes)?;
    if !text.trim_start().starts_with(['{', '[']) {
        return serde_json::from_str(&text).or_else(|_| from_yaml(name, &text));
    }
    serde_json::from_str(&text).or_else(|error| {
        if is_too_deep(&error) {
            return Err(too_deep(name));
        }
        let cause = error.to_string();
        let json_error = malformed(
            name,
            error.line() as u64,
            cause.split(" at line ").next().unwrap_or_default(),
        );
        // Text that opens with a quoted key was meant as JSON, and YAML would read its mistakes as something else.
        let meant_as_json = text
            .trim_start_matches(|c: char| c.is_whitespace() || "{[".contains(c))
            .starts_with('"');
        if meant_as_json {
            return Err(json_error);
        }
        from_yaml(name, &text).map_err(|error| {
            if error.subtype == Subtype::TooLarge {
                error
            } else {
                json_error
            }
        })
    })
}

pub(super) fn decode<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, encoding, true) => {
            let line = text
                .split(char::REPLACEMENT_CHARACTER)
                .next()
                .unwrap_or_default()
                .matches('\n')
                .count()
                + 1;
            let message = msg!(
                "catalog.not_text",
                file = name,
                line = line,
                encoding = encoding.name()
            );
            Err(Error::new(Subtype::InvalidFile, message))
        }
    }
}

pub(super) fn from_yaml<T: DeserializeOwned + Send>(name: &str, text: &str) -> Result<T> {
    on_deep_stack(name, || {
        serde_saphyr::from_str_with_options(text, yaml_options())
    })
}

fn on_deep_stack<T: Send>(
    name: &str,
    read: impl FnOnce() -> Result<T, YamlError> + Send,
) -> Result<T> {
    let read = || read().map_err(|error| yaml_error(name, &error));
    std::thread::scope(|scope| {
        let reader = std::thread::Builder::new()
            .stack_size(YAML_STACK_BYTES)
            .spawn_scoped(scope, read);
        reader
            .map_err(Error::bug)?
            .join()
            .map_err(|_| malformed(name, 1, "the YAML reader gave up"))?
    })
}

fn yaml_options() -> serde_saphyr::Options {
    let bytes = DOCUMENT_BYTES as usize;
    serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        emit_comments: false,
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: bytes / NODE_BYTES },
        budget: serde_saphyr::budget! {
            max_depth: NESTING,
            max_events: bytes,
            max_nodes: bytes,
            max_aliases: bytes,
            max_anchors: bytes,
            max_merge_keys: bytes,
            max_recorded_anchor_events: bytes / NODE_BYTES,
            max_recorded_anchor_bytes: bytes,
            max_total_scalar_bytes: bytes,
            max_total_comment_bytes: bytes,
            enforce_alias_anchor_ratio: false,
        },
    }
}

fn yaml_error(name: &str, error: &YamlError) -> Error {
    match error {
        YamlError::AliasError { error, .. } => yaml_error(name, error),
        YamlError::Budget {
            breach: BudgetBreach::Depth { .. },
            ..
        } => too_deep(name),
        YamlError::Budget { .. } | YamlError::AliasReplayLimitExceeded { .. } => too_large(name),
        _ => {
            let line = error.location().map_or(1, |location| location.line());
            malformed(
                name,
                line,
                error
                    .to_string()
                    .split(" at line ")
                    .next()
                    .unwrap_or_default(),
            )
        }
    }
}

fn malformed(name: &str, line: u64, cause: impl Display) -> Error {
    let cause = crate::prose::clip(&cause.to_string(), 300);
    Error::new(
        Subtype::InvalidFile,
        msg!("catalog.malformed", file = name, line = line, cause = cause),
    )
}

pub(crate) fn too_large(name: &str) -> Error {
    Error::new(
        Subtype::TooLarge,
        msg!(
            "catalog.too_large",
            file = name,
            limit = DOCUMENT_BYTES >> 20
        ),
    )
}

pub(super) fn too_deep(name: &str) -> Error {
    Error::new(
        Subtype::TooLarge,
        msg!("catalog.too_deep", file = name, limit = NESTING),
    )
}
