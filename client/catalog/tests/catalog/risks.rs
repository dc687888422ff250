//! Which operations the gate stops.

use serde_json::{Value, json};
use yuan_catalog::{Index, Route, Sources, compile, diff, risk_of};
use yuan_shared::operation::Operation;
use yuan_shared::operation::Risk::{Destructive, Read, Write};
use yuan_shared::{Result, Subtype};

use crate::{index, is_own_flag, no_file, operation, overlay, source};

fn only(method: &str, path: &str, declared: Value) -> Operation {
    let index = index(&format!("paths: {}", json!({path: {method: declared}})));
    index.operation(index.listings().unwrap()[0].id).unwrap()
}

fn worded(method: &str, path: &str, summary: &str, id: &str) -> Operation {
    only(method, path, json!({"summary": summary, "operationId": id}))
}

#[test]
fn a_get_whose_summary_or_path_begins_with_a_change_is_a_write() {
    for (path, summary, risk) in [
        ("/member/removeByIds", "", Destructive),
        ("/member/delete/{id}", "", Destructive),
        ("/member/batch_delete.do", "", Destructive),
        ("/member/updateStatus", "", Write),
        ("/jobs/{id}:cancel", "", Write),
        ("/jobs/{id}/run", "", Write),
        ("/成员/删除", "", Destructive),
        ("/queue", "Flush the queue", Write),
        ("/queue", "Empties nothing. Clears it", Read),
        ("/token", "Revokes a token.", Write),
        ("/profile", "Modifies the profile", Write),
        ("/session", "Logs out the current user", Write),
        ("/laptop", "Check in a laptop", Write),
        ("/mirror", "Sync the settings", Write),
        ("/member", "禁用成员", Write),
        ("/member", "批量删除成员", Destructive),
        ("/member", "根据ID删除成员", Destructive),
        ("/member", "修改成员状态", Write),
        ("/log", "清空日志", Destructive),
    ] {
        let found = worded("get", path, summary, "");
        assert_eq!(found.risk, risk, "{path} {summary}");
        assert_eq!(found.idempotent, risk == Read, "{path} {summary}");
    }
}

#[test]
fn a_get_that_only_mentions_a_change_is_a_read() {
    for (path, summary, id) in [
        ("/builds/{id}/run", "Gets the run of a build", ""),
        (
            "/orders/{id}/cancel",
            "Check whether it can be cancelled",
            "",
        ),
        ("/firmware/update", "", "fetchFirmwareUpdate"),
        ("/firmware/update", "", "FirmwareController_findUpdate"),
        ("/firmware/update", "", "firmware/get-update"),
        ("/member/reset", "获取重置链接", ""),
        ("/member", "根据创建时间查询成员", ""),
        ("/approvals", "审批记录", ""),
        ("/news", "Updates of a project", ""),
        ("/rules", "Set of rules", ""),
        ("/import/{id}", "", ""),
        ("/sync-status", "", ""),
        ("/sbom/generate-report", "", ""),
        ("/transfer-order", "", "transfer_order_list"),
        ("/change-log", "", ""),
        ("/deleted-items", "", ""),
        ("/settings", "Address book", ""),
    ] {
        assert_eq!(
            worded("get", path, summary, id).risk,
            Read,
            "{path} {summary} {id}"
        );
    }
    assert_eq!(worded("query", "/items", "", "").risk, Read);
    assert_eq!(
        only("get", "/logout", json!({"x-yuan-risk": "read"})).risk,
        Read
    );
}

#[test]
fn a_docstring_does_not_make_a_retrieval_a_write() {
    let get = |key: &str, sentence: &str| json!({"operationId": "task_retrieve", key: sentence, "responses": {"200": {}}});
    let described = |sentence| get("description", sentence);
    let post = |status: &str| json!({"responses": {status: {}}});
    for (path, item, risk) in [
        ("/probe", json!({"get": described("Execute a probe")}), Read),
        (
            "/probe",
            json!({"get": get("summary", "Execute a probe")}),
            Write,
        ),
        (
            "/probe",
            json!({"get": {"description": "Execute a probe"}}),
            Write,
        ),
        (
            "/probe",
            json!({"get": described("Delete a probe")}),
            Destructive,
        ),
        ("/cancel", json!({"get": described("Cancel it")}), Write),
        (
            "/cancel",
            json!({"get": described("Cancel it"), "post": post("200")}),
            Write,
        ),
        (
            "/cancel",
            json!({"get": described("Cancel it"), "post": post("202")}),
            Read,
        ),
    ] {
        let index = index(&format!("paths: {}", json!({path: item})));
        assert_eq!(index.listings().unwrap()[0].risk, risk, "{path} {item}");
    }
}

#[test]
fn a_write_whose_verb_destroys_is_destructive() {
    for (path, declared, risk) in [
        ("/disks/{id}/wipe", json!({}), Destructive),
        ("/disks/destroy/{id}", json!({}), Destructive),
        (
            "/disks/{id}",
            json!({"summary": "Erase a disk"}),
            Destructive,
        ),
        ("/disks/{id}", json!({"summary": "销毁磁盘"}), Destructive),
        (
            "/disks/{id}",
            json!({"operationId": "purgeDisk"}),
            Destructive,
        ),
        (
            "/disks/{id}",
            json!({"x-yuan-command": "disks destroy"}),
            Destructive,
        ),
        ("/disks/{id}/wipe", json!({"x-yuan-risk": "write"}), Write),
        ("/drop-downs", json!({}), Write),
        (
            "/agents/remove-token",
            json!({"summary": "Create a remove token for an agent"}),
            Write,
        ),
        ("/agents/remove-token", json!({}), Destructive),
        ("/disks", json!({"summary": "Create a disk"}), Write),
    ] {
        assert_eq!(
            only("post", path, declared.clone()).risk,
            risk,
            "{path} {declared}"
        );
    }
}

#[test]
fn a_post_that_looks_like_a_read_stays_a_write_and_says_so() {
    for (path, summary, looks_like_read) in [
        ("/orders/search", "", true),
        ("/orders/all", "Read orders", true),
        ("/orders/all", "分页查询订单", true),
        ("/orders", "", false),
        ("/orders/filter", "Create a filter", false),
        ("/orders/{id}/approve", "Check and approve", false),
    ] {
        let found = worded("post", path, summary, "");
        assert_eq!(
            (found.risk, found.looks_like_read),
            (Write, looks_like_read),
            "{path} {summary}"
        );
    }
    assert!(!only("post", "/search", json!({"x-yuan-risk": "write"})).looks_like_read);
}

#[test]
fn only_a_declaration_makes_an_operation_declared_not_idempotent() {
    let declared = |operation| only("patch", "/counter", operation).declared_not_idempotent;
    assert!(declared(json!({"x-yuan-idempotent": false})));
    assert!(!declared(json!({"x-yuan-idempotent": true})) && !declared(json!({})));
}

#[test]
fn a_request_that_names_no_operation_is_judged_by_its_path() {
    for (method, path, risk) in [
        ("GET", "/members/7", Read),
        ("get", "/members/deleteById?id=7", Destructive),
        ("GET", "/members/%64elete/7,8/", Destructive),
        ("GET", "/members/reset;v=1", Write),
        ("GET", "/members?then=/delete", Read),
        ("QUERY", "/members", Read),
        ("POST", "/members/search", Write),
        ("POST", "/members/purge", Destructive),
        ("DELETE", "/members/7", Destructive),
    ] {
        assert_eq!(risk_of(method, path), risk, "{method} {path}");
    }
}

fn marked(fragment: &str, actions: Option<&str>, previous: &Index) -> Result<Index> {
    let document = source(
        "https://shop.test/openapi.yaml",
        format!("openapi: 3.1.0\n{fragment}"),
    );
    let overlays =
        actions.map(|actions| source("https://shop.test/overlay.yaml", overlay(actions)));
    Index::from_bytes(compile(Sources {
        overlays: overlays.into_iter().collect(),
        previous: Some(previous),
        reads: &[Route {
            method: "POST".into(),
            path: "/shops/{id}/report".into(),
        }],
        ..Sources::new(document, &mut no_file, is_own_flag)
    })?)
}

#[test]
fn a_marked_route_is_a_read_and_that_lowers_its_risk() {
    let fragment = "paths: {'/shops/{shop}/report': {post: {x-yuan-risk: write}, put: {}}}";
    let old = index(fragment);
    let new = marked(fragment, None, &old).unwrap();
    let risks: Vec<_> = new.listings().unwrap().iter().map(|it| it.risk).collect();
    assert_eq!(risks, [Read, Write]);
    assert!(diff(&old, &new).unwrap().lowers_risk());
    assert!(!diff(&new, &old).unwrap().lowers_risk());

    let actions = "- {target: '$.paths.*.post', update: {x-yuan-risk: destructive}}";
    let error = marked(fragment, Some(actions), &old).err().unwrap();
    assert_eq!(
        (error.subtype, error.message.key.as_ref()),
        (Subtype::InvalidOverlay, "catalog.marked_as_read")
    );
}

#[test]
fn removing_a_get_that_writes_lowers_its_risk_unless_its_path_shows_it() {
    let rest = index("paths: {/items: {get: {}}}");
    for (removed, lowers) in [
        ("/cache: {get: {summary: Clear the cache}}", true),
        ("/cache/clear: {get: {}}", false),
        ("/cache: {post: {}}", false),
    ] {
        let old = index(&format!("paths: {{/items: {{get: {{}}}}, {removed}}}"));
        assert_eq!(
            diff(&old, &rest).unwrap().lowers_risk(),
            lowers,
            "{removed}"
        );
    }
}

#[test]
fn a_get_that_writes_is_never_run_to_show_a_writes_effect() {
    let index = index("paths: {/cache: {get: {summary: Clear the cache}, put: {}}}");
    assert_eq!(operation(&index, "cache update").read_back, None);
}
