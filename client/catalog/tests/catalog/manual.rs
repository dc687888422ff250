//! The examples of `docs/overlays.md` load, and do what the page says.

use serde_json::json;
use yuan_catalog::diff;

use crate::{assert_sound, holds, operation, overlay, try_index};

const PAGE: &str = include_str!("../../../../docs/overlays.md");

/// The page's description, then its overlays.
pub fn examples() -> (String, Vec<String>) {
    let page = PAGE.replace('\r', "");
    let mut blocks = page
        .split("```yaml\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    let document = blocks.next().unwrap().to_owned();
    (
        document,
        blocks
            .map(|block| {
                if block.starts_with('-') {
                    overlay(block)
                } else {
                    block.to_owned()
                }
            })
            .collect(),
    )
}

#[test]
fn every_example_has_its_effect() {
    let (document, overlays) = examples();
    let plain = try_index(&document, None, None).unwrap();
    let inputs =
        json!([{}, {"default": "open"}, {"constant": true}, {"secret": true}, {"flag": "remark"}]);
    let effects = [
        (
            "orders total",
            json!({"risk": "read", "reply": {"data": "result"}, "service": {"scheme": {"header": {"prefix": "Token"}}}}),
        ),
        ("orders create", json!({"inputs": inputs})),
        (
            "assistant",
            json!({"reply": {"rows": null, "stream": {"keep": ["session_id"]}}}),
        ),
        (
            "orders list",
            json!({"errors": [{"type": "authentication"}, {"retry_after": 60}, {"type": "api"}]}),
        ),
        (
            "orders list",
            json!({"inputs": [], "paging": {"param": "pg", "size_param": "n"}}),
        ),
        (
            "orders list",
            json!({"service": {"rate_limit": {"concurrency": 4}}}),
        ),
        (
            "orders list",
            json!({"service": {"login": {"app": {"reply": {"expires_in": "ttl"}}}}}),
        ),
        (
            "orders create",
            json!({"lookups": [{"list": {"path": "/customers"}, "keys": [{"filter": "q"}, {}]}]}),
        ),
        (
            "exports create",
            json!({"poll": {"status": {"command": ["exports", "get"]}}}),
        ),
        (
            "orders assign",
            json!({"undo": {"declared": {"arguments": {"id": {"input": "id"}, "clerk": {"before": "clerk.id"}}}}}),
        ),
        (
            "orders delete",
            json!({"trial": {"place": "query", "name": "validate_only", "value": true}}),
        ),
        (
            "exports create",
            json!({"recipes": [{"name": "month-end"}]}),
        ),
    ];
    assert_eq!(overlays.len(), effects.len());
    for (overlay, (command, expected)) in overlays.iter().zip(effects) {
        let index = try_index(&document, Some(overlay), None).unwrap();
        assert_sound(&index);
        assert!(!diff(&plain, &index).unwrap().is_empty(), "{overlay}");
        let mut actual = json!(operation(&index, command));
        (actual["service"], actual["recipes"]) = (
            json!(index.conventions().unwrap()),
            json!(index.recipes().unwrap()),
        );
        assert!(holds(&actual, &expected), "{overlay}\n{actual}");
    }
}

#[test]
fn every_extension_is_on_the_page() {
    let (document, _) = examples();
    for target in ["$", "$.paths.*.get", "$..properties.note"] {
        // The error for a name like no other lists all that are known at its place.
        let actions = overlay(&format!(
            "- {{target: '{target}', update: {{x-yuan-0: 1}}}}"
        ));
        let error = try_index(&document, Some(&actions), None).err().unwrap();
        let (_, choices) = error
            .message
            .args
            .iter()
            .find(|(name, _)| name == "choices")
            .unwrap();
        assert!(choices.split(", ").count() > 5);
        for name in choices.split(", ") {
            assert!(PAGE.contains(&format!("`{name}`")), "{name}");
        }
    }
}
