//! Text that must not be shown.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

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
    const ENDINGS: [&str; 9] =
        ["password", "passwd", "secret", "token", "apikey", "privatekey", "secretkey", "authorization", "cookie"];
    let name = name.to_lowercase().replace(['-', '_'], "");
    let is_position = name.contains("page") || name.starts_with("next") || name.starts_with("continuation");
    !is_position && (name.contains("password") || ENDINGS.iter().any(|ending| name.ends_with(ending)))
}

/// Masks the text and numbers of every field, at any depth, that `is_secret` names.
pub fn mask_fields(value: &mut Value, is_secret: &impl Fn(&str) -> bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask_fields(item, is_secret)),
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
