//! Text that must not be shown.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field_path::plain_text;

/// What stands in for a secret wherever one would be shown.
pub const MASK: &str = "***";

/// A token, a password or a code. It has no `Display`, and its `Debug` is masked.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// Whether a field, parameter or header is named as secrets are.
pub fn names_a_secret(name: &str) -> bool {
    const ENDINGS: &str =
        "password passwd secret token apikey accesskey privatekey secretkey authorization cookie";
    // Whole names, since `statuspage_token` ends like one of them.
    const POSITIONS: &str =
        "pagetoken nexttoken nextpagetoken prevpagetoken continuationtoken paginationtoken";
    let name = name.to_lowercase().replace(['-', '_'], "");
    let is_position = POSITIONS.split(' ').any(|position| position == name);
    !is_position
        && (name.contains("password") || ENDINGS.split(' ').any(|ending| name.ends_with(ending)))
}

/// Whether a command's noun, such as `secrets` or `access-tokens`, names secrets.
pub fn is_secret_noun(noun: &str) -> bool {
    let singular = noun.strip_suffix('s').unwrap_or(noun);
    names_a_secret(singular) || singular.to_lowercase().ends_with("credential")
}

/// Masks the text and numbers of every field, at any depth, that `is_secret` names.
pub fn mask_fields(value: &mut Value, is_secret: &impl Fn(&str) -> bool) {
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| mask_fields(item, is_secret)),
        Value::Object(fields) => {
            for (name, field) in fields {
                if is_secret(name) && !field.is_null() && !field.is_boolean() {
                    *field = MASK.into();
                } else {
                    mask_fields(field, is_secret);
                }
            }
        }
        _ => {}
    }
}

/// Masks all the text and numbers within `value`, and leaves its shape.
pub fn mask_values(value: &mut Value) {
    for_each_scalar(value, &mut |scalar| *scalar = MASK.into());
}

/// The text and numbers of every field, at any depth, that `is_secret` names.
pub fn values_within(value: &Value, is_secret: &impl Fn(&str) -> bool) -> Vec<String> {
    let mut found = Vec::new();
    match value {
        Value::Array(items) => {
            found.extend(items.iter().flat_map(|item| values_within(item, is_secret)))
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                if is_secret(name) {
                    for_each_scalar(&mut field.clone(), &mut |scalar| {
                        found.push(plain_text(scalar))
                    });
                } else {
                    found.extend(values_within(field, is_secret));
                }
            }
        }
        _ => {}
    }
    found
}

/// Masks `secrets` wherever `value` repeats them. A short one could be an ordinary word, so it counts only on its own.
pub fn mask_quoted(value: &mut Value, secrets: &[String]) {
    const SHORTEST_WITHIN_TEXT: usize = 6;
    for secret in secrets.iter().filter(|secret| !secret.is_empty()) {
        for_each_scalar(value, &mut |scalar| {
            let text = plain_text(scalar);
            if text.trim() == secret {
                *scalar = MASK.into();
            } else if secret.len() >= SHORTEST_WITHIN_TEXT && text.contains(secret) {
                *scalar = text.replace(secret, MASK).into();
            }
        });
    }
}

fn for_each_scalar(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| for_each_scalar(item, visit)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| for_each_scalar(field, visit)),
        Value::String(_) | Value::Number(_) => visit(value),
        Value::Null | Value::Bool(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::names_a_secret;

    #[test]
    fn only_a_place_in_a_list_is_a_token_that_is_no_secret() {
        for name in [
            "pagerduty_token",
            "statuspage_token",
            "nextcloud_password",
            "X-Api-Key",
            "aws_access_key",
        ] {
            assert!(names_a_secret(name), "{name}");
        }
        for name in [
            "pageToken",
            "next_page_token",
            "NextToken",
            "continuation-token",
            "max_tokens",
            "key",
        ] {
            assert!(!names_a_secret(name), "{name}");
        }
    }
}
