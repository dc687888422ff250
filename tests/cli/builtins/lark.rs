use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use super::{assert_lists, numbered, says};
use crate::support::{Machine, Reply, Scripted, Seen};

const LOGIN: &str = "auth login --app-id cli_a --app-secret-stdin";

/// `generation` numbers the one tenant token that is valid.
fn lark(seen: &Seen, generation: &AtomicUsize) -> Reply {
    let ok = |data: Value| Reply::ok(json!({"code": 0, "msg": "success", "data": data}));
    let fail = |status, code: u32, msg: &str| {
        Reply::json(status, json!({"code": code, "msg": msg})).header("x-tt-logid", "log-1")
    };
    let token = format!("t-{}", generation.load(SeqCst));
    let page = |total: usize, most: usize| {
        let (start, size) = (
            seen.count("page_token").unwrap_or(0),
            seen.count("page_size").unwrap_or(10),
        );
        let rows = numbered((start..total).take(size));
        // The last page has a token too.
        let data = json!({"has_more": start + size < total, "page_token": (start + size).to_string(), "items": rows});
        if size > most {
            fail(400, 99992402, "field validation failed")
        } else {
            ok(data)
        }
    };
    match seen.path().strip_prefix("/open-apis").unwrap() {
        "/auth/v3/tenant_access_token/internal"
            if seen.json() == json!({"app_id": "cli_a", "app_secret": "sesame"}) =>
        {
            Reply::ok(json!({"code": 0, "msg": "ok", "tenant_access_token": token, "expire": 7200}))
        }
        "/auth/v3/tenant_access_token/internal" => fail(200, 10014, "app secret invalid"),
        _ if seen.header("authorization") != Some(&format!("Bearer {token}")) => {
            fail(400, 99991663, "Invalid access token")
        }
        "/contact/v3/users/find_by_department" => page(120, 50),
        "/contact/v3/users/ou_1" => {
            generation.fetch_add(1, SeqCst);
            ok(json!({"user": {"name": "张三"}}))
        }
        "/contact/v3/users/ou_2" => fail(
            400,
            99991672,
            "Access denied. One of the following scopes is required: [contact:contact]",
        ),
        "/contact/v3/departments/0/children" => ok(json!({"has_more": false})),
        "/im/v1/messages" if seen.json()["receive_id"] == "ou_1" => {
            ok(json!({"message_id": "om_1"}))
        }
        "/im/v1/messages" => fail(200, 230001, "invalid receive_id"),
        "/bitable/v1/apps/b/tables/t/records/search" => page(1100, 500),
        "/bitable/v1/apps/b/tables/t/records" => {
            ok(json!({"record": {"record_id": "r1", "fields": seen.json()["fields"]}}))
        }
        _ => fail(400, 99991400, "request trigger frequency limit")
            .header("x-ogw-ratelimit-reset", 52),
    }
}

fn logged_in() -> (Machine, Scripted) {
    let generation = AtomicUsize::new(0);
    let (machine, server) = (
        Machine::new(),
        Scripted::start(move |seen| lark(seen, &generation)),
    );
    machine.data(&format!("service add lark --base-url {}", server.url));
    says(
        &machine
            .run_with_input(LOGIN, "wrong")
            .error(3, "login_failed"),
        "app secret invalid",
    );
    machine.run_with_input(LOGIN, "sesame").envelope();
    (machine, server)
}

#[test]
fn a_tenant_token_is_traded_for_again_when_it_is_refused() {
    let (machine, server) = logged_in();
    for _ in 0..2 {
        assert_eq!(machine.data("users get ou_1"), json!({"name": "张三"}));
    }
    assert_eq!(
        server.seen().pop().unwrap().header("authorization"),
        Some("Bearer t-1")
    );
}

#[test]
fn contacts_messages_and_records_work() {
    let (machine, server) = logged_in();
    assert_lists(&machine, "users", 120);
    assert_lists(&machine, "bitable records search b t", 1100);
    assert_eq!(machine.data("departments list 0"), json!([]));
    assert_eq!(
        machine.data("bitable records create b t --field fields.名称=钢笔 --yes")["fields"],
        json!({"名称": "钢笔"})
    );
    let preview = machine
        .run("bitable records delete b t r1")
        .error(10, "confirmation_required")["preview"]
        .take();
    assert!(
        preview["url"]
            .as_str()
            .unwrap()
            .ends_with("/apps/b/tables/t/records/r1"),
        "{preview}"
    );
    let send = |to: &str| {
        machine.run(&format!(
            r#"messages send --receive-id {to} --content '{{"text":"hi"}}' --yes"#
        ))
    };
    assert_eq!(send("ou_1").envelope()["data"]["message_id"], "om_1");
    let sent = server.seen().pop().unwrap();
    assert_eq!(
        sent.json(),
        json!({"receive_id": "ou_1", "msg_type": "text", "content": r#"{"text":"hi"}"#})
    );
    assert_eq!(sent.query("receive_id_type").unwrap(), "open_id");
    let error = send("nobody").error(1, "refused");
    assert_eq!(
        (&error["code"], &error["request_id"]),
        (&json!(230001), &json!("log-1"))
    );
    says(
        &machine.run("users get ou_2").error(4, "forbidden"),
        "contact:contact",
    );
    assert_eq!(
        machine.run("chats").error(5, "rate_limited")["retry_after"],
        52
    );
}
