//! Whatever is done to a description or an overlay, the result is a sound index or a validation error.

use proptest::prelude::*;
use proptest::sample::Index as Pick;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use yuan_catalog::{diff, draft_overlay, parse_document};
use yuan_shared::ErrorType;

use crate::manual::examples;
use crate::{assert_sound, try_index};

fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
    let named = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, it)| (key.replace('/', "~1"), it));
    let numbered = value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(place, it)| (place.to_string(), it));
    named
        .chain(numbered)
        .for_each(|(step, inner)| pointers(inner, format!("{path}/{step}"), found));
    found.push(path);
}

/// Puts an odd value, or another part of the same tree, in place of a part.
fn mutated(mut root: Value, edits: &[(Pick, Pick)]) -> String {
    let odd = json!([null, true, -1, 1e300, "", "{", "-x", "张\u{202e}", [], [[]], {}, {"$ref": "#"}, {"$ref": "#/paths"}]);
    for (place, replacement) in edits {
        let mut places = Vec::new();
        pointers(&root, String::new(), &mut places);
        let parts = places
            .iter()
            .take(20)
            .filter_map(|place| root.pointer(place));
        let values: Vec<_> = odd
            .as_array()
            .unwrap()
            .iter()
            .chain(parts)
            .cloned()
            .collect();
        *root.pointer_mut(place.get::<String>(&places)).unwrap() = replacement.get(&values).clone();
    }
    root.to_string()
}

fn check(document: &str, overlay: Option<&str>) {
    match try_index(document, overlay, None) {
        Ok(index) => {
            assert_sound(&index);
            let again = try_index(document, overlay, Some(&index)).unwrap();
            assert!(diff(&index, &again).unwrap().is_empty());
            if overlay.is_none() {
                try_index(document, Some(&draft_overlay(&index).unwrap()), None).unwrap();
            }
        }
        Err(error) => assert_eq!(
            error.subtype.error_type(),
            ErrorType::Validation,
            "{error:?}"
        ),
    }
}

fn edits() -> impl Strategy<Value = Vec<(Pick, Pick)>> {
    prop::collection::vec(any::<(Pick, Pick)>(), 1..4)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_mutated_document(case: Pick, edits in edits()) {
        let cases = parse_document("cases", include_bytes!("cases/operations.yaml")).unwrap();
        let mut document = case.get(cases.as_array().unwrap())["document"].clone();
        if document["swagger"].is_null() {
            document["openapi"] = "3.1.0".into();
        }
        check(&mutated(document, &edits), None);
    }

    #[test]
    fn a_mutated_overlay(example: Pick, edits in edits()) {
        let (document, overlays) = examples();
        let overlay = parse_document("overlay", example.get(&overlays).as_bytes()).unwrap();
        check(&document, Some(&mutated(overlay, &edits)));
    }

    #[test]
    fn any_paths(paths in prop::collection::vec((r"(/(a|as|list|get|v1|api|\{id\}|\{b\}|张|a\.b|:x|-|'|\{|#)?){1,4}", "get|post|delete"), 1..8)) {
        let mut document = json!({"openapi": "3.0.3"});
        paths.iter().for_each(|(path, method)| document["paths"][path][method] = json!({}));
        check(&document.to_string(), None);
    }

    #[test]
    fn any_question(question in r"(list|me|how|a|the|orders|订单|删|的|İ|ß|\PC| ){0,8}") {
        let (document, _) = examples();
        let hits = try_index(&document, None, None).unwrap().search(&question, 3).unwrap();
        prop_assert!(hits.len() <= 3 && hits.iter().all(|hit| hit.score.is_finite()));
        prop_assert!(hits.is_sorted_by(|one, next| one.score >= next.score));
    }
}
