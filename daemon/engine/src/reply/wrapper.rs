//! Telling a wrapper from a record that only has some of a wrapper's words.

use serde_json::Value;
use yuan_shared::vocabulary::{Word, bare, is_common_in_records, word};

use super::complaint::{is_empty, is_success_code, tells_of_success};
use super::outline::Outline;

/// Whether all that surrounds the field `holder` is a known wrapper.
pub fn surrounds(object: &Outline, holder: &str) -> bool {
    let has_verdict = has_verdict(object);
    object
        .fields()
        .all(|(name, json)| name == holder || belongs(name, json, has_verdict))
}

/// Whether the object is a list's own wrapper, with its rows left out.
pub fn lacks_only_rows(object: &Outline) -> bool {
    let has_verdict = has_verdict(object);
    let fits = |(name, json): (&str, &str)| match word(name) {
        _ if is_empty(json) => true,
        Word::Message => has_verdict || tells_of_success(json),
        Word::Group => true,
        Word::Remark => !json.starts_with('{'),
        // Such as the time that a search took.
        Word::Other => json.parse::<f64>().is_ok(),
        _ => belongs(name, json, has_verdict),
    };
    matches!(object, Outline::Object(..)) && object.fields().all(fits)
}

/// Whether the object says that the request succeeded, as records do not.
pub fn has_verdict(object: &Outline) -> bool {
    let is_fine = object
        .fields()
        .any(|(name, json)| word(name) == Word::Message && tells_of_success(json));
    object
        .fields()
        .any(|(name, json)| word(name) == Word::Verdict && (is_fine || is_success_code(json)))
}

/// Whether a group such as `links` has a next page, by name or by relation.
pub fn links_to_next(object: &Outline) -> bool {
    let is_next = |name: &str| word(name) == Word::Next;
    let groups = object
        .fields()
        .filter(|(name, _)| word(name) == Word::Group);
    groups
        .filter_map(|(_, json)| serde_json::from_str(json).ok())
        .any(|group| match group {
            Value::Array(links) => links
                .iter()
                .any(|link| link["rel"].as_str().is_some_and(is_next)),
            Value::Object(links) => links
                .iter()
                .any(|(name, link)| is_next(name) && !is_empty(&link.to_string())),
            _ => false,
        })
}

fn belongs(name: &str, json: &str, has_verdict: bool) -> bool {
    // A Kubernetes object has `kind` and `metadata` beside its `data`, and so may any record.
    let is_a_records_too = is_common_in_records(name)
        || matches!(
            bare(name).as_str(),
            "kind" | "object" | "metadata" | "timestamp"
        );
    match word(name) {
        Word::Data | Word::Rows | Word::Identity | Word::Other => false,
        Word::Errors => is_empty(json),
        Word::Verdict => has_verdict,
        Word::Total | Word::Count | Word::Position => has_verdict,
        _ => has_verdict || !is_a_records_too,
    }
}
