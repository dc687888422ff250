//! The records to show where a name fits none, or several.

use serde_json::{Map, Value};
use yuan_shared::field_path::plain_text;
use yuan_shared::nearest::nearest;
use yuan_shared::operation::{Lookup, LookupKey};
use yuan_shared::service::Service;
use yuan_shared::{Error, unsafe_text};

const MOST_CANDIDATES: usize = 10;

/// What a row is called under one key.
pub fn key_text(row: &Value, key: &LookupKey) -> Option<String> {
    let text = plain_text(key.field.get(row)?);
    Some(unsafe_text::strip(text.trim(), &mut 0).into_owned())
}

/// One row for each ID.
pub fn distinct<'a>(lookup: &Lookup, rows: impl Iterator<Item = &'a Value>) -> Vec<&'a Value> {
    let mut kept: Vec<&Value> = Vec::new();
    for row in rows {
        if !kept
            .iter()
            .any(|other| lookup.id.get(other) == lookup.id.get(row))
        {
            kept.push(row);
        }
    }
    kept
}

/// The rows whose names hold `name`, and then those whose names are near it.
pub fn close_to<'a>(
    name: &str,
    keys: &[&LookupKey],
    rows: impl Iterator<Item = &'a Value>,
) -> Vec<&'a Value> {
    let named: Vec<_> = rows
        .flat_map(|row| {
            keys.iter()
                .filter_map(move |key| Some((key_text(row, key)?, row)))
        })
        .collect();
    let names = || named.iter().map(|(text, _)| text.as_str());
    let holding = names().filter(|text| text.to_lowercase().contains(&name.to_lowercase()));
    let mut close = Vec::new();
    for wanted in holding
        .chain(nearest(name, names()))
        .take(MOST_CANDIDATES * 3)
    {
        if let Some((_, row)) = named
            .iter()
            .find(|(text, row)| text == wanted && !close.contains(row))
        {
            close.push(*row);
        }
    }
    close
}

pub fn with_candidates(error: Error, service: &Service, lookup: &Lookup, rows: &[&Value]) -> Error {
    let shown = |row: &&Value| -> Map<_, _> {
        let fields = [&lookup.id].into_iter().chain(&lookup.show);
        fields
            .filter_map(|field| Some((field.to_string(), field.get(row)?.clone())))
            .collect()
    };
    let candidates: Vec<_> = rows.iter().take(MOST_CANDIDATES).map(shown).collect();
    error
        .detail("candidates", candidates)
        .suggest([&service.name].into_iter().chain(&lookup.list.command))
}
