//! A description that changes: what stays, what is reported, and what waits.

use serde_json::json;
use yuan_catalog::{Changes, Index, diff};

use crate::{commands, index, operation, overlay, try_index};

fn after(old: &Index, fragment: &str, actions: Option<&str>) -> Index {
    try_index(
        &format!("openapi: 3.1.0\n{fragment}"),
        actions.map(overlay).as_deref(),
        Some(old),
    )
    .unwrap()
}

fn changes(before: &str, fragment: &str) -> Changes {
    let old = index(before);
    diff(&old, &after(&old, fragment, None)).unwrap()
}

#[test]
fn a_command_keeps_its_name_and_flags_while_its_operation_exists() {
    let old =
        index("paths: {/notes: {get: {operationId: notes, parameters: [{name: q, in: query}]}}}");
    for fragment in [
        "paths: {/v2/notes: {get: {}}, /notes: {get: {x-yuan-command: memos all, parameters: [{name: q, in: query}]}}}",
        "paths: {/memos: {get: {operationId: notes, parameters: [{name: q, in: query, x-yuan-flag: text}]}}}",
        "paths: {'/notes/{id}/notes': {get: {x-yuan-command: notes list}}, /notes/: {get: {parameters: [{name: q, in: query}]}}}",
    ] {
        assert_eq!(
            operation(&after(&old, fragment, None), "notes list").inputs[0].flag,
            "q",
            "{fragment}"
        );
    }
}

#[test]
fn an_overlay_renames_and_the_change_is_reported() {
    let fragment = "paths: {/notes: {get: {}}}";
    let old = index(fragment);
    let new = after(
        &old,
        fragment,
        Some("- {target: '$.paths.*.get', update: {x-yuan-command: memos list}}"),
    );
    assert_eq!(
        json!(diff(&old, &new).unwrap().changed),
        json!([{"command": "memos list", "was": "notes list"}])
    );
}

#[test]
fn an_overlay_does_not_hold_back_the_removal_of_its_target() {
    let actions = "- {target: \"$.paths['/old'].get\", update: {x-yuan-zh: 旧}}";
    let document = "openapi: 3.1.0\npaths: {/old: {get: {}}}";
    let old = try_index(document, Some(&overlay(actions)), None).unwrap();
    let new = after(&old, "paths: {/notes: {get: {}}}", Some(actions));
    assert_eq!(new.about().unwrap().warnings[0].key, "catalog.target_gone");
    assert_eq!(
        commands(&after(&new, "paths: {/notes: {get: {}}}", Some(actions))),
        ["notes list"]
    );
}

#[test]
fn a_name_that_would_find_another_record_is_reported() {
    let with_id = |id: &str| {
        format!(
            "x-yuan-lookups: {{user: {{operation: GET /users, id: {id}, keys: [{{prefix: name, field: name}}]}}}}
paths:
  /users: {{get: {{}}}}
  /users/{{id}}: {{delete: {{parameters: [{{name: id, in: path, x-yuan-lookup: user}}]}}}}"
        )
    };
    let found = changes(&with_id("id"), &with_id("manager.id"));
    assert_eq!(
        json!(found.changed),
        json!([{"command": "users delete", "other": ["lookups"]}])
    );
}

#[test]
fn additions_removals_and_changes_apply_by_themselves() {
    let found = changes(
        "paths: {/gone: {post: {}}, /notes: {get: {parameters: [{name: a, in: query}, {name: b, in: query}]}}}",
        "paths:
          /notes: {get: {deprecated: true, parameters: [{name: b, in: query, schema: {enum: [x]}}, {name: c, in: query, required: true}]}}
          /tags: {get: {security: [{oauth: ['tags:read']}]}, post: {x-yuan-risk: read}}",
    );
    let change = json!({
        "command": "notes list", "flags_added": ["c"], "flags_removed": ["a"], "flags_changed": ["b"],
        "now_required": ["c"], "other": ["deprecated"],
    });
    assert_eq!(
        json!(found),
        json!({"added": ["tags list", "tags create"], "removed": ["gone"], "changed": [change]})
    );
    assert_eq!(found.held, []);
}

#[test]
fn new_prose_and_reordered_choices_are_no_change() {
    let with = |summary, choices| {
        format!(
            "paths: {{/a: {{get: {{summary: {summary}, parameters: [{{name: s, in: query, schema: {{enum: {choices}}}}}]}}}}}}"
        )
    };
    assert!(changes(&with("One", "[x, y]"), &with("Two", "[y, x]")).is_empty());
}

#[test]
fn a_lower_risk_a_changed_login_and_a_new_origin_wait() {
    let before = "paths: {'/notes/{id}': {post: {}}}";
    for (fragment, key) in [
        (
            "paths: {'/notes/{id}': {post: {x-yuan-risk: read}}}",
            "held_risk",
        ),
        (
            "paths: {'/notes/{id}': {post: {x-yuan-risk: read, x-yuan-hidden: true}}, /a: {get: {}}}",
            "held_risk",
        ),
        (
            "paths: {'/notes/{id}': {post: {}}, /notes/7: {post: {x-yuan-risk: read}}}",
            "held_risk",
        ),
        (
            "paths: {/other: {post: {x-yuan-risk: read, x-yuan-command: notes create}}}",
            "held_risk",
        ),
        (
            "paths: {'/notes/{id}': {post: {servers: [{url: 'https://other.test'}]}}}",
            "held_origin",
        ),
        (
            "paths: {'/notes/{id}': {post: {}}}\nx-yuan-login: {issuer: 'https://other.test'}",
            "held_login",
        ),
        (
            "paths: {'/notes/{id}': {post: {}}}\nx-yuan-login: {scopes: [admin]}",
            "held_login",
        ),
        (
            "paths: {'/notes/{id}': {post: {}}}\nx-yuan-token: {query: key}",
            "held_login",
        ),
    ] {
        let keys: Vec<_> = changes(before, fragment)
            .held
            .into_iter()
            .map(|reason| reason.key)
            .collect();
        assert_eq!(keys, [format!("catalog.{key}")], "{fragment}");
    }
    assert_eq!(
        changes(
            before,
            "paths: {'/notes/{id}': {post: {x-yuan-risk: destructive}}}"
        )
        .held,
        []
    );
}

#[test]
fn a_new_trial_or_inverse_waits() {
    let with = |declaration: &str| {
        format!(
            "paths:
  /notes:
    post: {{operationId: add, parameters: [{{name: check, in: query}}], {declaration}}}
  /notes/{{id}}: {{delete: {{}}, put: {{}}}}"
        )
    };
    let trial = |value| with(&format!("x-yuan-dry-run: {{param: check, value: {value}}}"));
    let undo = |method, field| {
        with(&format!(
            "x-yuan-undo: {{operation: '{method} /notes/{{id}}', arguments: {{id: {{result: {field}}}}}}}"
        ))
    };
    let (plain, never) = (with(""), with("x-yuan-undo: false"));
    let common = format!("{plain}\nx-yuan-dry-run: {{param: check, value: 1}}");
    let moved = trial(1).replace("/notes:", "/memos:");
    let other = "paths: {/tags: {get: {}}}".to_owned();
    for (before, after, expected) in [
        (&plain, &trial(1), Some("held_trial")),
        (&plain, &common, Some("held_trial")),
        (&other, &common, Some("held_trial")),
        (&trial(1), &trial(0), Some("held_trial")),
        (&trial(1), &moved, Some("held_trial")),
        (&trial(1), &common, None),
        (&trial(1), &plain, None),
        (&plain, &undo("DELETE", "id"), Some("held_undo")),
        (&other, &undo("DELETE", "id"), Some("held_undo")),
        (&undo("DELETE", "id"), &undo("PUT", "id"), Some("held_undo")),
        (
            &undo("DELETE", "id"),
            &undo("DELETE", "parent"),
            Some("held_undo"),
        ),
        (&never, &plain, Some("held_undo")),
        (&undo("DELETE", "id"), &undo("DELETE", "id"), None),
        (&other, &plain, None),
    ] {
        let held = changes(before, after).held;
        let keys: Vec<_> = held
            .iter()
            .map(|it| it.key.replace("catalog.", ""))
            .collect();
        assert_eq!(keys, expected.as_slice(), "{before}\n{after}");
    }
    assert_eq!(changes(&plain, &never).changed[0].other, ["undo"]);
    assert_eq!(changes(&trial(1), &plain).changed[0].other, ["trial"]);
}

#[test]
fn a_field_that_becomes_readable_is_no_changed_flag() {
    let with = |field| {
        format!(
            "paths:
  /notes/{{id}}:
    get: {{responses: {{'200': {{content: {{application/json: {{schema: {{properties: {{id: {{}}, {field}: {{}}}}}}}}}}}}}}}}
    put: {{requestBody: {{content: {{application/json: {{schema: {{properties: {{title: {{}}}}}}}}}}}}}}"
        )
    };
    assert!(operation(&index(&with("title")), "notes update").inputs[1].readable);
    assert!(changes(&with("body"), &with("title")).is_empty());
}
