//! yuan's own commands that destroy something or lower a risk.

use serde_json::{Value, json};

use crate::support::{Machine, Reply, Scripted, shop};

fn read_only(machine: &Machine) -> Machine {
    machine.with("YUAN_READ_ONLY", "1")
}

/// The command is refused under `YUAN_READ_ONLY`, and gated otherwise. Returns the gate's error.
#[track_caller]
fn gated(machine: &Machine, line: &str) -> Value {
    for line in [line, &format!("{line} --yes")] {
        read_only(machine).run(line).error(4, "read_only");
    }
    machine.run(line).error(10, "confirmation_required")
}

#[track_caller]
fn confirm(machine: &Machine, error: &Value) {
    machine.data(error["suggestion"].as_str().unwrap());
}

#[test]
fn a_service_and_its_logins_are_deleted_only_when_confirmed() {
    let (machine, _server) = shop(|_| Reply::ok(json!({})));
    machine
        .run_with_input("auth login --with-token", "token-of-ann")
        .text();
    let error = gated(&machine, "service delete shop");
    assert_eq!(error["risk"], "destructive");
    assert_eq!(error["preview"]["ends_logins"], true);
    assert_eq!(machine.data("auth status")["state"], "authorized");
    confirm(&machine, &error);
    machine.run("service get shop").error(3, "unknown_service");
}

#[test]
fn an_account_or_an_app_is_deleted_only_when_confirmed() {
    let machine = Machine::new().without_daemon();
    machine.data("server init --database team.db");
    for noun in ["accounts", "apps"] {
        let list = || machine.data(&format!("server {noun} list --database team.db"));
        let before = list();
        machine.data(&format!("server {noun} create lin --database team.db"));
        let error = gated(
            &machine,
            &format!("server {noun} delete lin --database team.db"),
        );
        assert_ne!(list(), before);
        confirm(&machine, &error);
        assert_eq!(list(), before);
    }
}

#[test]
fn an_edited_skill_is_not_replaced_for_the_sake_of_another_file() {
    let machine = Machine::new().without_daemon();
    machine.data("skills install --dir here");
    machine.write("here/yuan/SKILL.md", "mine");
    machine.write("result.json", "mine");
    let error = gated(&machine, "skills install --dir here --out result.json");
    assert!(error["preview"]["edited"][0].is_string() && error["replaces"].is_string());
    assert_eq!(machine.read("here/yuan/SKILL.md"), "mine");
}

fn flows() -> (Machine, Scripted) {
    let (machine, server) = (
        Machine::new().without_daemon(),
        Scripted::start(|_| Reply::ok(json!([{"id": 1}]))),
    );
    let named = |command: &str| json!({"x-yuan-command": command});
    let paths = json!({
        "/flows/filter": {"post": named("flows filter")},
        "/flows/run": {"post": named("flows run")},
        "/flows": {"delete": named("flows clear")},
    });
    machine.add("jobs-api", &server.url, paths, json!({}));
    (machine, server)
}

#[test]
fn a_post_that_is_marked_as_a_read_stays_one() {
    let (machine, _server) = flows();
    let mark = "service update jobs-api --read 'yuan jobs-api flows filter'";
    let error = gated(&machine, mark);
    assert_eq!(error["preview"]["changed"][0]["command"], "flows filter");
    read_only(&machine).data(&format!("{mark} --dry-run"));
    machine
        .run("flows filter")
        .error(10, "confirmation_required");

    confirm(&machine, &error);
    machine.data("service update jobs-api");
    for line in ["flows filter", "api POST /flows/filter"] {
        assert_eq!(read_only(&machine).data(line), json!([{"id": 1}]));
    }
    machine.run("flows run").error(10, "confirmation_required");

    machine.data("service update jobs-api --read ''");
    machine
        .run("flows filter")
        .error(10, "confirmation_required");
}

#[test]
fn a_mark_that_cannot_be_obeyed_is_refused() {
    let (machine, _server) = flows();
    for (command, subtype) in [
        ("flows clear", "invalid_value"),
        ("flows", "unknown_command"),
        ("flows filter now", "unknown_command"),
    ] {
        let line = format!("service update jobs-api --read '{command}' --yes");
        machine.run(&line).error(2, subtype);
    }
    assert_eq!(machine.data("service get jobs-api")["reads"], Value::Null);
}

#[test]
fn a_read_only_caller_cannot_lower_a_risk_with_an_overlay() {
    let (machine, server) = flows();
    let overlay = |name: &str, update: Value| {
        let action = json!({"target": "$.paths.*.post", "update": update});
        machine.write(
            name,
            json!({"overlay": "1.0.0", "actions": [action]}).to_string(),
        );
    };
    overlay("lower.json", json!({"x-yuan-risk": "read"}));
    overlay("higher.json", json!({"x-yuan-risk": "destructive"}));
    let add = format!(
        "service add twin --spec jobs-api.json --base-url {}",
        server.url
    );
    for command in ["service update jobs-api", &add] {
        let restricted = read_only(&machine);
        let refused = restricted.run(&format!("{command} --overlay lower.json"));
        refused.error(4, "read_only");
        restricted.data(&format!("{command} --overlay higher.json"));
    }
    read_only(&machine).run("flows run").error(4, "read_only");
    assert!(server.seen().is_empty());

    machine.data("service update jobs-api --overlay lower.json");
    machine.data("flows run");
}

#[test]
fn an_undescribed_get_that_writes_is_gated() {
    let (machine, server) = flows();
    gated(&machine, "api GET /flows/delete/7");
    assert!(server.seen().is_empty());
}
