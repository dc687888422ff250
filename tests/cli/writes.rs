//! The gate, the ledger and the audit log.

use serde_json::{Value, json};

use crate::support::{Latch, Machine, Ran, Reply, at_once, eventually, shop, shop_with};

fn created(seen: &crate::support::Seen) -> Reply {
    Reply::json(201, json!({"id": seen.number + 1}))
        .header("x-request-id", format!("req-{}", seen.number))
}

fn outcomes(machine: &Machine) -> Vec<String> {
    machine
        .run("audit list --jq .data[].outcome")
        .text()
        .lines()
        .rev()
        .map(str::to_owned)
        .collect()
}

#[test]
fn nothing_is_sent_until_it_is_confirmed() {
    let (machine, server) = shop(created);
    let machine = machine.with("YUAN_TOKEN", "top-secret");
    let error = machine
        .run("items create --name 笔记本 --size 3")
        .error(10, "confirmation_required");
    assert_eq!(
        error["preview"]["body"],
        json!({"name": "笔记本", "size": 3})
    );
    let rehearsal = machine
        .run("items create --password hunter22 --dry-run --yes")
        .envelope();
    let request = &rehearsal["data"]["request"];
    assert_eq!(
        (&rehearsal["meta"]["dry_run"], &request["method"]),
        (&json!(true), &json!("POST"))
    );
    assert_eq!(
        (
            &request["headers"]["authorization"],
            &request["body"]["password"]
        ),
        (&json!("Bearer ***"), &json!("***"))
    );
    assert!(
        !machine
            .run("items create --password hunter22")
            .stderr
            .contains("hunter22")
    );
    for line in [
        "items delete 1",
        "api post /anything",
        "api DELETE /items/1",
        "items create --async",
    ] {
        machine.run(line).error(10, "confirmation_required");
    }
    machine
        .run("items create --name --dry-run --yes")
        .error(2, "missing_argument");
    machine
        .run("items create --yes --jq '.['")
        .error(2, "jq_syntax");
    machine
        .with("YUAN_READ_ONLY", "1")
        .run("items create --yes")
        .error(4, "read_only");
    machine
        .run("items create --scope items:read --yes")
        .error(4, "outside_scope");
    assert!(server.writes().is_empty());

    machine.data(error["suggestion"].as_str().unwrap());
    assert_eq!(server.writes().len(), 1);
    assert_eq!(
        server.writes()[0].header("authorization"),
        Some("Bearer top-secret")
    );
}

#[test]
fn one_operation_cannot_be_turned_into_another() {
    let (machine, server) = shop(|_| Reply::ok(json!({})));
    for line in [
        "items get ..",
        "items get ''",
        "items get /",
        "items delete a/../b --yes",
        "items get 1 --param _method=DELETE",
        "api GET /items/1 --header 'X-HTTP-Method-Override: DELETE'",
        "api GET /items/../admin",
        "api GET http://127.0.0.1:9/items",
    ] {
        machine.run(line).error(2, "invalid_value");
    }
    assert!(server.seen().is_empty());
    machine.data("items get 'a/b?c#d'");
    assert_eq!(
        (server.seen()[0].path(), server.seen()[0].url.query()),
        ("/items/a%2Fb%3Fc%23d", None)
    );
}

#[test]
fn a_key_gives_one_record_to_fifty_callers_and_after_a_restart() {
    let (machine, server) = shop(created);
    let shells = [machine.clone(), machine.without_daemon()];
    let replies = at_once(50, |number| {
        shells[number % 2]
            .run("items create --name a --idempotency-key k1 --yes")
            .envelope()
    });
    assert_eq!(
        replies
            .iter()
            .filter(|reply| reply["meta"]["created"] == true)
            .count(),
        1
    );
    assert!(
        replies
            .iter()
            .all(|reply| reply["data"] == json!({"id": 1}))
    );
    machine.kill_daemon();
    assert_eq!(
        machine
            .run("items create --name a --idempotency-key k1 --yes")
            .envelope()["meta"]["created"],
        false
    );
    machine
        .run("items create --name b --idempotency-key k1 --yes")
        .error(2, "idempotency_key_reused");
    assert_eq!(server.seen().len(), 1);
}

#[test]
fn the_same_post_is_stopped_unless_it_is_meant() {
    let (machine, server) = shop(|seen| {
        if seen.number == 0 {
            Reply::json(422, json!({"message": "no"}))
        } else {
            created(seen)
        }
    });
    machine
        .run("items create --name a --size 1 --yes")
        .error(1, "refused");
    machine.data("items create --name a --size 1 --yes");
    let error = machine
        .run("items create --size 1 --name a --yes")
        .error(10, "duplicate_write");
    assert_eq!(
        (&error["earlier"]["outcome"], &error["earlier"]["result"]),
        (&json!("succeeded"), &json!({"id": 2}))
    );
    machine
        .run(r#"api POST /items --data '{"size":1,"name":"a"}' --yes"#)
        .error(10, "duplicate_write");
    machine.data("items create --name a --size 1 --repeat --yes");
    (0..2).for_each(|_| drop(machine.data("items update 1 --name a --yes")));
    assert_eq!(server.writes().len(), 5);
    assert_eq!(
        outcomes(&machine),
        [
            "failed",
            "succeeded",
            "blocked",
            "blocked",
            "succeeded",
            "succeeded",
            "succeeded"
        ]
    );
}

#[test]
fn a_write_with_no_answer_is_not_sent_again() {
    let (machine, server) = shop(|seen| match seen.json()["name"].as_str() {
        Some("cut") => Reply::cut(),
        Some("page") => Reply::new(200, "text/html", "<html>Sign in</html>"),
        _ => Reply::json(504, json!({})),
    });
    for (count, name) in (1..).zip(["cut", "gateway", "page"]) {
        let error = machine
            .run(&format!("items create --name {name} --yes"))
            .error(6, "outcome_unknown");
        assert_eq!(
            (&error["retryable"], &error["suggestion"]),
            (&json!(false), &json!("yuan shop items list"))
        );
        assert_eq!(
            machine
                .run(&format!("items create --name {name} --yes"))
                .error(10, "duplicate_write")["earlier"]["outcome"],
            "unknown"
        );
        assert_eq!(server.writes().len(), count);
    }
    for _ in 0..2 {
        assert_eq!(
            machine
                .run("items update 7 --name cut --idempotency-key k --yes")
                .error(6, "outcome_unknown")["suggestion"],
            "yuan shop items get 7"
        );
    }
    assert_eq!(server.writes().len(), 4);
}

#[test]
fn a_service_that_honours_keys_is_asked_again_with_the_same_one() {
    let (machine, server) = shop_with(
        json!({"x-yuan-idempotency-header": "Idempotency-Key"}),
        |seen| {
            if seen.number == 0 {
                Reply::cut()
            } else {
                created(seen)
            }
        },
    );
    machine.data("items create --name a --yes");
    let keys: Vec<_> = server
        .seen()
        .iter()
        .map(|seen| seen.header("idempotency-key").unwrap().to_owned())
        .collect();
    assert_eq!((keys.len(), &keys[0]), (2, &keys[1]));
    machine.data("items create --name b --idempotency-key order-7 --yes");
    assert_eq!(server.seen()[2].header("idempotency-key"), Some("order-7"));
}

/// Starts a write whose reply waits for the latch.
fn held_write() -> (
    Machine,
    crate::support::Scripted,
    Latch,
    std::process::Child,
) {
    let latch = Latch::default();
    let held = latch.clone();
    let (machine, server) = shop(move |seen| {
        held.wait();
        created(seen)
    });
    machine.daemon();
    let caller = machine
        .command("items create --name a --yes")
        .spawn()
        .unwrap();
    eventually("the write arrives", || server.seen().pop());
    (machine, server, latch, caller)
}

#[test]
fn a_write_finishes_although_its_caller_dies() {
    let (machine, _, latch, mut caller) = held_write();
    caller.kill().and_then(|()| caller.wait()).unwrap();
    assert_eq!(
        machine
            .run("items create --name a --yes")
            .error(10, "duplicate_write")["earlier"]["outcome"],
        "pending"
    );
    latch.open();
    eventually("the write is recorded", || {
        (outcomes(&machine)[0] == "succeeded").then_some(())
    });
}

#[test]
fn a_daemon_that_dies_in_a_write_leaves_it_unknown() {
    let (machine, server, latch, caller) = held_write();
    machine.kill_daemon();
    Ran::from(caller.wait_with_output().unwrap()).error(6, "outcome_unknown");
    latch.open();
    assert_eq!(
        (outcomes(&machine), server.seen().len()),
        (vec!["unknown".to_owned()], 1)
    );
}

#[test]
fn a_failure_after_the_write_says_that_it_was_applied() {
    let (machine, _) = shop(created);
    let error = machine
        .run("items create --yes --jq '.data.id + \"x\"'")
        .error(2, "jq_failed");
    assert_eq!(
        (&error["write_applied"], &error["record"]),
        (&json!(true), &json!({"id": 1}))
    );
    assert!(!error["suggestion"].as_str().unwrap().contains("--yes"));
}

#[test]
fn no_write_is_sent_that_cannot_be_recorded() {
    let (machine, server) = shop(created);
    machine.write(
        "yuan/state.db",
        "this is not a database, and it must not be replaced",
    );
    assert!(
        machine.run("items create --yes").error(3, "state_damaged")["message"]
            .as_str()
            .unwrap()
            .contains("state.db")
    );
    assert!(server.seen().is_empty() && machine.read("yuan/state.db").starts_with("this is not"));
    machine.data("items get 1");
}

#[test]
fn a_value_that_can_be_read_only_one_way_is_sent_as_the_schema_spells_it() {
    let machine = Machine::new();
    let create = |date: &str| {
        machine.run(&format!(
            "demo assets create --name a --category 2.0 --purchase-date {date} --dry-run"
        ))
    };
    for date in [
        "2026-01-05",
        "2026-1-5",
        "2026/1/5",
        "2026.01.05",
        "2026年1月5日",
    ] {
        assert_eq!(
            create(date).envelope()["data"]["request"]["body"],
            json!({"name": "a", "category": 2, "purchase_date": "2026-01-05"}),
            "{date}"
        );
    }
    for date in ["05/01/2026", "05/01/26", "tomorrow"] {
        create(date).error(2, "invalid_value");
    }
}

#[test]
fn a_diff_shows_each_field_before_and_after() {
    let (machine, server) = shop(|_| Reply::ok(json!({"id": 7, "name": "old", "size": 2})));
    let changes =
        machine.data("items update 7 --name new --size 2 --dry-run --diff")["diff"].take();
    let change = |field: &str, before: Value, after: Value| json!({"field": field, "changed": before != after, "before": before, "after": after});
    assert_eq!(
        changes,
        json!([
            change("name", json!("old"), json!("new")),
            change("size", json!(2), json!(2))
        ])
    );
    assert!(server.seen().iter().all(|seen| seen.method == "GET"));
}

#[test]
fn the_audit_log_says_who_did_what_and_holds_no_secret() {
    let (machine, _) = shop(|seen| {
        Reply::ok(json!({"id": 1, "password": seen.json()["password"]}))
            .header("x-request-id", "req-9")
    });
    let agent = machine
        .with("CLAUDECODE", "1")
        .with("YUAN_TOKEN", "top-secret");
    agent.data("items create --password hunter22 --param api_key=key-secret --yes");
    agent
        .run("items delete 1")
        .error(10, "confirmation_required");
    let entries = machine
        .data("audit list --outcome succeeded --service shop --since yesterday --until today");
    let entry = &entries[0];
    assert_eq!(entry["record"], "1");
    assert_eq!(
        (&entry["command"], &entry["agent"], &entry["request_id"]),
        (
            &json!("yuan shop items create"),
            &json!("claude-code"),
            &json!("req-9")
        )
    );
    assert!(
        entries[1].is_null()
            && entry["os_user"].is_string()
            && entry["identity"]
                .as_str()
                .unwrap()
                .starts_with("environment")
    );
    assert_eq!(
        [
            machine.data("audit list --until 2020-01-01"),
            machine.data("audit list --service demo")
        ],
        [json!([]), json!([])]
    );
    for file in ["state.db", "state.db-wal", "logs/daemon.log"] {
        let stored = String::from_utf8_lossy(
            &std::fs::read(machine.path("yuan").join(file)).unwrap_or_default(),
        )
        .into_owned();
        assert!(
            ["hunter22", "top-secret", "key-secret"]
                .iter()
                .all(|secret| !stored.contains(secret)),
            "{file}"
        );
    }
}

#[test]
fn a_secret_in_a_path_is_in_no_error_and_no_record() {
    let (machine, server) = (
        Machine::new(),
        crate::support::Scripted::start(|_| Reply::cut()),
    );
    let token = json!([{"name": "hook_token", "in": "path", "schema": {"type": "string"}}]);
    let paths = json!({"/hooks/{hook_token}": {"parameters": token, "get": {}, "delete": {}}});
    machine.add("chat", &server.url, paths, json!({}));
    let ran = machine.run("hooks delete never-shown --yes");
    assert!(
        ran.error(6, "outcome_unknown")["suggestion"].is_string()
            && !ran.stderr.contains("never-shown"),
        "{ran:?}"
    );
    assert!(!machine.run("audit list").text().contains("never-shown"));
}
