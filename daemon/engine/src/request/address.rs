//! A request's URL. No argument can make it the URL of another operation.

use percent_encoding::percent_decode_str;
use url::Url;
use yuan_shared::call::Arguments;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Operation, Place};
use yuan_shared::{Error, Result, Subtype, msg};

use super::style;

pub fn build(base: &Url, operation: &Operation, arguments: &Arguments) -> Result<Url> {
    // Some documents tell two operations on one path apart with a fragment, or fix part of the query there.
    let template = operation.path.split('#').next().unwrap_or_default();
    let (path, fixed_query) = template.split_once('?').unwrap_or((template, ""));
    let mut path = path.to_owned();
    let mut query: Vec<String> = [base.query().unwrap_or_default(), fixed_query]
        .map(str::to_owned)
        .into();
    for input in &operation.inputs {
        let Some(value) = arguments.values.get(&input.flag) else {
            continue;
        };
        match input.place {
            Place::Path => {
                let (text, spelled) = (plain_text(value), style::path(input, value));
                // A list, an object or a null is not spelled as its text: `[]` leaves nothing.
                if is_odd(&text) || is_odd(&percent_decode_str(&spelled).decode_utf8_lossy()) {
                    let message = msg!("value.odd_path", name = input.flag, value = text);
                    return Err(Error::new(Subtype::InvalidValue, message));
                }
                let spelled = if input.multi_segment {
                    spelled.replace("%2F", "/")
                } else {
                    spelled
                };
                path = path.replace(&format!("{{{}}}", input.name), &spelled);
            }
            Place::Query => query.extend(style::pairs(input, value)),
            _ => {}
        }
    }
    if path.split(['/', '\\']).any(is_dots) || path.contains(['\t', '\n', '\r']) {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("value.odd_path", name = "path", value = path),
        ));
    }
    query.extend(
        arguments
            .params
            .iter()
            .map(|(name, value)| format!("{}={}", style::encode(name), style::encode(value))),
    );
    query.retain(|pair| !pair.is_empty());

    let mut url = match &operation.server {
        Some(server) => Url::parse(server).unwrap_or_else(|_| base.clone()),
        None => base.clone(),
    };
    url.set_path(&format!(
        "{}/{}",
        url.path().trim_end_matches('/'),
        path.strip_prefix('/').unwrap_or(&path)
    ));
    if query.is_empty() {
        url.set_query(None);
    } else {
        url.set_query(Some(&query.join("&")));
    }
    Ok(url)
}

/// Servers differ on whether they decode a slash before routing, so no part may be empty or a dot segment.
fn is_odd(value: &str) -> bool {
    value.trim().is_empty()
        || value
            .split(['/', '\\'])
            .any(|part| part.is_empty() || is_dots(part))
}

fn is_dots(segment: &str) -> bool {
    let decoded = percent_decode_str(segment).decode_utf8_lossy();
    // Some servers drop everything after a semicolon.
    matches!(decoded.split(';').next(), Some("." | ".."))
}

/// Gives a query parameter this one value, and leaves the others as they are spelled.
pub fn set_query(url: &mut Url, name: &str, value: &str) {
    let is_other = |pair: &&str| {
        url::form_urlencoded::parse(pair.as_bytes())
            .next()
            .is_some_and(|(key, _)| key != name)
    };
    let own = format!("{}={}", style::encode(name), style::encode(value));
    let pairs: Vec<_> = url
        .query()
        .unwrap_or_default()
        .split('&')
        .filter(is_other)
        .chain([own.as_str()])
        .collect();
    url.set_query(Some(&pairs.join("&")));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::{Value, json};
    use yuan_shared::operation::{Input, Style};

    use super::*;

    fn with_id(id: Value) -> Result<Url> {
        let input = Input {
            name: "id".into(),
            flag: "id".into(),
            place: Place::Path,
            style: Style::Simple,
            ..Input::default()
        };
        let operation = Operation {
            path: "/items/{id}/tags".into(),
            inputs: vec![input],
            ..Operation::default()
        };
        let arguments = Arguments {
            values: [("id".into(), id)].into(),
            ..Arguments::default()
        };
        build(
            &"https://example.test/v1".parse().unwrap(),
            &operation,
            &arguments,
        )
    }

    #[test]
    fn a_value_is_judged_as_it_is_spelled() {
        for id in [
            json!([]),
            json!([""]),
            json!({}),
            json!(null),
            json!(["../a"]),
            json!(["a/"]),
        ] {
            assert_eq!(with_id(id).unwrap_err().subtype, Subtype::InvalidValue);
        }
        assert_eq!(with_id(json!([1, 2])).unwrap().path(), "/v1/items/1,2/tags");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_argument_is_refused_or_stays_in_its_own_segment(id in r"(\.|\.\.|/|\\|%2e|%2F|\?|#|;|\{id\}| |\t|a|张){0,5}") {
            if let Ok(url) = with_id(id.as_str().into()) {
                let segments: Vec<_> = url.path_segments().unwrap().map(|it| percent_decode_str(it).decode_utf8_lossy()).collect();
                prop_assert_eq!(segments, ["v1", "items", &id, "tags"]);
                prop_assert_eq!((url.query(), url.fragment()), (None, None));
            }
        }
    }
}
