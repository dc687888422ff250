//! OpenAPI's styles: how a value is spelled in a path, a query, a header or a form.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Input, Style};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'*');

pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

fn encoded(value: &Value) -> String {
    if value.is_null() {
        String::new()
    } else {
        encode(&plain_text(value))
    }
}

/// A list's items, or an object's keys and values: `key=value` when exploded, else one after the other.
fn items(input: &Input, value: &Value, spell: fn(&Value) -> String) -> Vec<String> {
    match value {
        _ if input.style == Style::Json => vec![spell(&value.to_string().into())],
        Value::Array(items) => items.iter().map(spell).collect(),
        Value::Object(fields) => {
            let pairs = fields
                .iter()
                .map(|(key, field)| [spell(&key.as_str().into()), spell(field)]);
            if input.explode {
                pairs.map(|pair| pair.join("=")).collect()
            } else {
                pairs.flatten().collect()
            }
        }
        scalar => vec![spell(scalar)],
    }
}

/// A header's value.
pub fn simple(input: &Input, value: &Value) -> String {
    items(input, value, plain_text).join(",")
}

pub fn cookie(input: &Input, value: &Value) -> String {
    format!("{}={}", input.name, items(input, value, encoded).join(","))
}

/// What takes the place of `{name}` in a path, encoded.
pub fn path(input: &Input, value: &Value) -> String {
    let (items, name) = (items(input, value, encoded), encode(&input.name));
    match (input.style, input.explode) {
        (Style::Label, true) => format!(".{}", items.join(".")),
        (Style::Label, false) => format!(".{}", items.join(",")),
        (Style::Matrix, true) if value.is_object() => format!(";{}", items.join(";")),
        (Style::Matrix, true) => items.iter().map(|item| format!(";{name}={item}")).collect(),
        (Style::Matrix, false) => format!(";{name}={}", items.join(",")),
        _ => items.join(","),
    }
}

/// The `name=value` pairs of a query or a form, encoded.
pub fn pairs(input: &Input, value: &Value) -> Vec<String> {
    let name = encode(&input.name);
    let is_nested = |value: &Value| value.is_object() || value.is_array();
    let has_depth = match value {
        Value::Array(items) => items.iter().any(is_nested),
        Value::Object(fields) => fields.values().any(is_nested),
        _ => false,
    };
    let joined = |separator| {
        vec![format!(
            "{name}={}",
            items(input, value, encoded).join(separator)
        )]
    };
    match input.style {
        Style::Json => joined(""),
        _ if input.style == Style::DeepObject || has_depth => bracketed(&input.name, value),
        _ if input.explode && value.is_object() => items(input, value, encoded),
        _ if input.explode => items(input, value, encoded)
            .iter()
            .map(|item| format!("{name}={item}"))
            .collect(),
        Style::SpaceDelimited => joined("%20"),
        Style::PipeDelimited => joined("%7C"),
        Style::TabDelimited => joined("%09"),
        _ => joined(","),
    }
}

/// `a[b][0]=value`, to any depth.
pub fn bracketed(name: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(place, item)| bracketed(&format!("{name}[{place}]"), item))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, field)| bracketed(&format!("{name}[{key}]"), field))
            .collect(),
        scalar => vec![format!("{}={}", encode(name), encoded(scalar))],
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn input(style: Style, explode: bool) -> Input {
        Input {
            name: "c".into(),
            style,
            explode,
            ..Input::default()
        }
    }

    #[test]
    fn queries_follow_each_style() {
        let (list, object) = (json!(["a b", "x,y"]), json!({"R": 1, "G": 2}));
        for (style, explode, value, expected) in [
            (Style::Form, true, &list, "c=a%20b&c=x%2Cy"),
            (Style::Form, false, &list, "c=a%20b,x%2Cy"),
            (Style::Form, true, &object, "R=1&G=2"),
            (Style::Form, false, &object, "c=R,1,G,2"),
            (Style::PipeDelimited, false, &list, "c=a%20b%7Cx%2Cy"),
            (Style::SpaceDelimited, false, &json!([1, 2]), "c=1%202"),
            (
                Style::DeepObject,
                true,
                &json!({"k": [1]}),
                "c%5Bk%5D%5B0%5D=1",
            ),
            (Style::Json, false, &json!({"k": 1}), "c=%7B%22k%22%3A1%7D"),
            (Style::Form, true, &json!("a&b=c"), "c=a%26b%3Dc"),
        ] {
            assert_eq!(pairs(&input(style, explode), value).join("&"), expected);
        }
    }

    #[test]
    fn paths_follow_each_style() {
        let (list, object) = (json!([1, 2]), json!({"R": 1, "G": 2}));
        for (style, explode, value, expected) in [
            (Style::Simple, false, &list, "1,2"),
            (Style::Simple, true, &object, "R=1,G=2"),
            (Style::Label, true, &list, ".1.2"),
            (Style::Matrix, true, &list, ";c=1;c=2"),
            (Style::Matrix, false, &object, ";c=R,1,G,2"),
            (Style::Simple, false, &json!("a/b?c#d"), "a%2Fb%3Fc%23d"),
        ] {
            assert_eq!(path(&input(style, explode), value), expected);
        }
    }
}
