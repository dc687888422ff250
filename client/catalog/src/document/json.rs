//! Reading a JSON value whose form is not known.

use std::borrow::Cow;

use serde_json::Value;

use crate::words::among;

/// The members of an object; of anything else, none.
pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The items of an array; of anything else, none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A member that is a string, or else the empty string.
pub fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

/// Whether a member is sample data, in which `$ref` and `x-yuan-…` mean nothing.
pub fn is_sample(parent: &str, key: &str) -> bool {
    matches!(
        key,
        "example" | "examples" | "x-codeSamples" | "x-code-samples"
    ) && !among(parent, "properties schemas definitions parameters")
}

/// Shows `visit` each value with its path, and goes inside those for which it returns true.
pub fn walk<'a>(
    value: &'a Value,
    path: &mut Vec<Cow<'a, str>>,
    visit: &mut impl FnMut(&[Cow<'a, str>], &'a Value) -> bool,
) {
    if !visit(path, value) {
        return;
    }
    let named = members(value).map(|(key, member)| (Cow::from(key), member));
    let numbered = items(value)
        .iter()
        .enumerate()
        .map(|(position, item)| (position.to_string().into(), item));
    for (step, inner) in named.chain(numbered) {
        path.push(step);
        walk(inner, path, visit);
        path.pop();
    }
}
