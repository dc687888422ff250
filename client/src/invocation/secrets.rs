//! Finding a secret inside a value that is not itself declared to be one.

use serde_json::Value;
use yuan_shared::secret::{names_a_secret, values_within};

use super::values::Pair;

/// Whether any part of a name such as `auth.token.value` or `user[password]` names a secret.
pub fn in_name(name: &str) -> bool {
    name.split(['.', '[', ']']).any(names_a_secret)
}

pub fn in_pair(pair: &Pair) -> bool {
    in_name(&pair.name) || in_text(&pair.value)
}

/// Looks inside JSON, an address and a form.
pub fn in_text(text: &str) -> bool {
    if !text.trim_start().starts_with(['{', '[']) {
        return in_address(text);
    }
    match serde_json::from_str(text) {
        Ok(value) => in_json(&value),
        // Without a structure, any word may be a field's name.
        Err(_) => text
            .split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')
            .any(names_a_secret),
    }
}

pub fn in_json(value: &Value) -> bool {
    fn in_strings(value: &Value) -> bool {
        match value {
            Value::String(text) => in_text(text),
            Value::Array(items) => items.iter().any(in_strings),
            Value::Object(fields) => fields.values().any(in_strings),
            _ => false,
        }
    }
    !values_within(value, &names_a_secret).is_empty() || in_strings(value)
}

fn in_address(text: &str) -> bool {
    let has_login = url::Url::parse(text)
        .is_ok_and(|url| !url.username().is_empty() || url.password().is_some());
    let query = text.split_once('?').map_or(text, |(_, query)| query);
    has_login
        || url::form_urlencoded::parse(query.as_bytes())
            .any(|(name, value)| !value.is_empty() && in_name(&name))
}
