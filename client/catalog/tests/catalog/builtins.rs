use serde_json::json;
use yuan_catalog::{Index, builtins};

use crate::{assert_sound, best_hit, commands, holds, operation, try_index};

/// Stands in for a description that is fetched.
const FETCHED: &str = "
openapi: 3.0.3
paths:
  /markdown: {post: {}}
  /repos/{owner}/{repo}/issues/{issue_number}: {get: {}}
  /repos/{owner}/{repo}/issues/{issue_number}/lock:
    put: {requestBody: {content: {application/json: {schema: {properties: {lock_reason: {}}}}}}}
    delete: {summary: Unlock an issue}
  /user/repos: {get: {parameters: [{name: page, in: query}, {name: per_page, in: query}]}}";

fn builtin(name: &str) -> Index {
    let builtin = builtins()
        .into_iter()
        .find(|builtin| builtin.name == name)
        .unwrap();
    assert_ne!(builtin.document.is_some(), builtin.spec.is_some());
    let text = |bytes| str::from_utf8(bytes).unwrap();
    try_index(
        builtin.document.map_or(FETCHED, text),
        builtin.overlay.map(text),
        None,
    )
    .unwrap()
}

#[test]
fn each_compiles_whole() {
    let names: Vec<_> = builtins().iter().map(|builtin| builtin.name).collect();
    assert_eq!(names, ["assets", "github", "lark", "linkai", "snipeit"]);
    for index in names.into_iter().map(builtin) {
        let about = index.about().unwrap();
        assert_eq!((about.skipped, about.warnings), (vec![], vec![]));
        assert_sound(&index);
    }
}

#[test]
fn their_conventions_reach_their_operations() {
    let cursor =
        json!({"style": "cursor", "in_body": false, "max_size": 500, "next": "data.page_token"});
    for (name, command, expected) in [
        (
            "github",
            "user repos list",
            json!({"inputs": [], "paging": {"max_size": 100, "concurrency": 4}}),
        ),
        ("github", "markdown", json!({"risk": "read"})),
        (
            "lark",
            "bitable records search",
            json!({"risk": "read", "paging": cursor, "reply": {"shape": "list", "rows": "data.items"}}),
        ),
        (
            "lark",
            "users get",
            json!({"reply": {"data": "data.user", "rows": null}}),
        ),
        (
            "linkai",
            "app list",
            json!({"inputs": [{"flag": "key"}], "paging": {"param": "pageNo"}}),
        ),
        (
            "linkai",
            "chat",
            json!({"reply": {"stream": {"done": "[DONE]"}}}),
        ),
        (
            "linkai",
            "video gen",
            json!({"poll": {"status": {"path": "/cli/video/status"}, "arguments": {"task-id": "task_id"}}}),
        ),
        (
            "snipeit",
            "assets list",
            json!({"reply": {"rows": "rows", "html_escaped": true}, "paging": {"style": "offset"}}),
        ),
        (
            "snipeit",
            "assets create",
            json!({"reply": {"data": "payload", "html_escaped": false}}),
        ),
        (
            "snipeit",
            "assets history",
            json!({"lookups": [{"list": {"path": "/hardware"}}]}),
        ),
    ] {
        let actual = json!(operation(&builtin(name), command));
        assert!(holds(&actual, &expected), "{name} {command} is {actual}");
    }
    assert_eq!(commands(&builtin("linkai")).len(), 40);
}

#[test]
fn their_inverses_address_the_same_record() {
    let by = |method, path, arguments| json!({"declared": {"operation": {"method": method, "path": path}, "arguments": arguments}});
    let lock = "/repos/{owner}/{repo}/issues/{issue_number}/lock";
    let (same_issue, same_id) = (
        json!({"issue-number": {"input": "issue-number"}}),
        json!({"id": {"input": "id"}}),
    );
    for (name, command, expected) in [
        (
            "github",
            "repos issues lock",
            by("DELETE", lock, &same_issue),
        ),
        (
            "github",
            "repos issues unlock",
            by("PUT", lock, &same_issue),
        ),
        (
            "linkai",
            "app create",
            by(
                "POST",
                "/cli/app/delete",
                &json!({"code": {"result": "code"}}),
            ),
        ),
        (
            "snipeit",
            "assets create",
            by("DELETE", "/hardware/{id}", &json!({"id": {"result": "id"}})),
        ),
        (
            "snipeit",
            "assets lend",
            by("POST", "/hardware/{id}/checkin", &same_id),
        ),
        (
            "snipeit",
            "org users delete",
            by("POST", "/users/{id}/restore", &same_id),
        ),
        ("snipeit", "consumables stock-outs create", json!("never")),
    ] {
        let actual = json!(operation(&builtin(name), command).undo);
        assert!(holds(&actual, &expected), "{name} {command} is {actual}");
    }
}

#[test]
fn recipes_run_commands_that_exist() {
    let index = builtin("snipeit");
    assert_eq!(best_hit(&index, "员工离职"), "recipe leaving");
    for line in index
        .recipes()
        .unwrap()
        .into_iter()
        .flat_map(|recipe| recipe.steps)
        .filter_map(|step| step.run)
    {
        let inputs = operation(&index, &line).inputs;
        for flag in line
            .split([' ', '='])
            .filter_map(|word| word.strip_prefix("--"))
        {
            assert!(inputs.iter().any(|input| input.flag == flag), "{line}");
        }
    }
}
