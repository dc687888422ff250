//! Device login against a scripted OAuth server.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::issuer::{Issuer, field};
use super::witness::stored;
use crate::support::{Machine, Reply, Scripted, at_once, eventually};

fn pending_login(machine: &Machine) -> (Issuer, Value) {
    let issuer = Issuer::start(machine);
    (issuer, machine.data("auth login --no-wait"))
}

fn wait_for(pending: &Value, seconds: u32) -> String {
    format!(
        "auth login --device-code {} --wait {seconds}",
        pending["device_code"].as_str().unwrap()
    )
}

#[test]
fn a_pending_login_says_what_to_do_next() {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    assert_eq!(machine.data("auth status")["state"], "logged_out");
    let refused = machine.run("items list").error(3, "not_logged_in");

    let pending = machine.data(refused["suggestion"].as_str().unwrap());
    assert_eq!(pending["state"], "pending");
    assert_eq!(
        pending["verification_url"],
        format!("{}/approve", issuer.server.url)
    );
    assert_eq!(pending["user_code"], "CODE-1");
    assert_eq!(pending["scopes"], json!(["items:read", "offline_access"]));
    assert!(
        pending["expires_at"].is_string() && !pending.to_string().contains("SECRET"),
        "{pending}"
    );
    assert_eq!(machine.data("auth status")["state"], "pending");
    assert_eq!(machine.data(&wait_for(&pending, 1))["state"], "pending");
    assert_eq!(
        machine.run("items list").error(3, "login_pending")["user_code"],
        "CODE-1"
    );
    assert!(issuer.requests("/items").is_empty());

    issuer.approve();
    assert_eq!(
        machine.data(pending["next"].as_str().unwrap())["state"],
        "authorized"
    );
    assert_eq!(machine.data(&wait_for(&pending, 0))["state"], "authorized");
    assert_eq!(machine.data("auth whoami")["scopes"], pending["scopes"]);
}

#[test]
fn the_daemon_completes_a_login_by_itself() {
    let machine = Machine::new();
    let (issuer, _) = pending_login(&machine);
    issuer.approve();
    eventually("a stored token", || {
        stored(&machine, "shop")["grant"].as_object().map(drop)
    });
    assert_eq!(machine.data("items list"), json!([{"id": 1}]));
}

#[test]
fn a_login_survives_a_killed_daemon() {
    let machine = Machine::new();
    let (issuer, _) = pending_login(&machine);
    let first = machine.daemon();
    machine.kill_daemon();
    issuer.approve();
    assert_eq!(machine.data("items list"), json!([{"id": 1}]));
    assert_ne!(machine.daemon(), first);
}

#[test]
fn without_a_daemon_any_next_command_completes_the_login() {
    for next in ["items list", "auth status", "auth whoami"] {
        let machine = Machine::new().without_daemon();
        let (issuer, _) = pending_login(&machine);
        assert_eq!(machine.data("auth status")["state"], "pending");
        issuer.approve();
        machine.data(next);
        assert_eq!(
            stored(&machine, "shop")["grant"]["access"],
            "SECRET-access-1",
            "{next}"
        );
        assert_eq!(machine.data("daemon status")["running"], false);
    }
}

#[test]
fn a_look_with_no_time_to_wait_still_makes_the_poll_that_is_due() {
    let machine = Machine::new().without_daemon();
    let (issuer, pending) = pending_login(&machine);
    issuer.approve();
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(machine.data(&wait_for(&pending, 0))["state"], "authorized");
}

#[test]
fn denial_and_expiry_exit_3_and_end_the_polling() {
    for (said, subtype) in [
        ("access_denied", "login_denied"),
        ("expired_token", "login_expired"),
        ("invalid_client", "login_failed"),
    ] {
        let machine = Machine::new();
        let (issuer, pending) = pending_login(&machine);
        issuer.state().poll_error = Some(said);
        let error = machine.run(&wait_for(&pending, 100)).error(3, subtype);
        assert!(!error.to_string().contains("SECRET"), "{error}");
        let polls = issuer.grants("device_code");
        machine.run("items list").error(3, subtype);
        assert_eq!(machine.data("auth status")["state"], "logged_out");
        assert_eq!(issuer.grants("device_code"), polls);
        assert_eq!(
            machine.data(error["suggestion"].as_str().unwrap())["user_code"],
            "CODE-2"
        );
    }
}

#[test]
fn a_code_expires_even_if_its_server_never_says_so() {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    issuer.state().code_seconds = 1;
    machine
        .run("auth login --wait 100")
        .error(3, "login_expired");
    machine
        .run("auth login --device-code login_0 --wait 1")
        .error(3, "login_expired");
}

#[test]
fn slow_down_adds_five_seconds_to_the_interval() {
    let machine = Machine::new().without_daemon();
    let (issuer, pending) = pending_login(&machine);
    issuer.state().poll_error = Some("slow_down");
    let before_first_poll = Instant::now();
    assert_eq!(machine.data("auth status")["state"], "pending");
    issuer.approve();
    assert_eq!(
        machine.data(&wait_for(&pending, 100))["state"],
        "authorized"
    );
    assert!(before_first_poll.elapsed() >= Duration::from_secs(6));
    assert_eq!(issuer.grants("device_code"), 2);
}

#[test]
fn the_same_scopes_get_the_same_code() {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    let shells = [machine.clone(), machine.without_daemon()];
    // Off a terminal, a login does not wait.
    let codes = at_once(6, |number| {
        shells[number % 2].data("auth login")["user_code"].take()
    });
    assert_eq!(codes, vec![json!("CODE-1"); 6]);
    let wider = machine.data("auth login --scope items:write --no-wait");
    assert_eq!(wider["user_code"], "CODE-2");
    assert_eq!(
        machine.data("auth login --scope items:write --no-wait"),
        wider
    );
    assert_eq!(issuer.requests("/device").len(), 2);
}

#[test]
fn many_waiters_poll_as_one_and_never_after_success() {
    let (machine, began) = (Machine::new(), Instant::now());
    let (issuer, pending) = pending_login(&machine);
    let shells = [machine.clone(), machine.without_daemon()];
    at_once(8, |number| {
        assert_eq!(
            shells[number % 2].data(&wait_for(&pending, 2))["state"],
            "pending"
        )
    });
    assert!(
        issuer.grants("device_code") as u64 <= began.elapsed().as_secs(),
        "more than one poll an interval"
    );
    issuer.approve();
    at_once(8, |number| shells[number % 2].data("items list"));
    eventually("an idle daemon", || {
        (machine.data("daemon status")["active"] == 0).then_some(())
    });
    // This server would answer any further poll with further tokens.
    assert_eq!(issuer.state().generation, 1);
}

#[test]
fn a_missing_scope_is_refused_before_sending_and_asking_keeps_those_held() {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    issuer.log_in(&machine, "--scope items:delete");
    let error = machine.run("items create --yes").error(4, "missing_scope");
    assert_eq!(error["required_scopes"], json!(["items:write"]));
    assert_eq!(
        error["current_scopes"],
        json!(["items:read", "items:delete", "offline_access"])
    );
    assert_eq!(
        error["suggestion"],
        "yuan auth login --service shop --scope items:write --no-wait"
    );
    assert_eq!(
        machine.data("items create --dry-run")["missing_scopes"],
        json!(["items:write"])
    );
    assert!(issuer.requests("/items").is_empty());

    issuer.state().poll_error = Some("authorization_pending");
    assert_eq!(
        machine.data("auth request-permission items:write")["state"],
        "pending"
    );
    let asked = field(&issuer.requests("/device")[1], "scope").unwrap();
    assert_eq!(asked, "items:read items:delete offline_access items:write");
    assert_eq!(
        machine.data("items list"),
        json!([{"id": 1}]),
        "the old login serves meanwhile"
    );
    issuer.approve();
    machine.data("items create --yes");
}

#[test]
fn a_denied_request_for_more_keeps_the_login() {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    issuer.log_in(&machine, "");
    issuer.state().poll_error = Some("access_denied");
    machine
        .run("auth request-permission items:write --wait 100")
        .error(3, "login_denied");
    assert_eq!(machine.data("items list"), json!([{"id": 1}]));
}

#[test]
fn a_call_can_be_narrowed_and_yes_does_not_widen_it() {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    issuer.log_in(&machine, "--scope items:write,items:delete");
    let read_only = machine.with("YUAN_READ_ONLY", "1");
    for write in [
        "items create --yes",
        "items delete 1 --yes",
        "api POST /items --yes",
    ] {
        read_only.run(write).error(4, "read_only");
        machine
            .run(&format!("{write} --scope items:read"))
            .error(4, "outside_scope");
    }
    machine
        .run("items delete 1 --yes --scope items:write")
        .error(4, "outside_scope");
    read_only.data("items list --scope items:read");
    assert!(
        issuer
            .server
            .seen()
            .iter()
            .all(|it| !it.path().starts_with("/items") || it.method == "GET")
    );
    machine.data("items create --yes --scope items:write");
}

#[test]
fn a_server_that_cannot_start_a_login_says_why() {
    let machine = Machine::new().without_daemon();
    let server = Scripted::start(|request| match request.path() {
        path if path.contains("/down") => Reply::json(503, json!({})),
        "/odd/.well-known/openid-configuration" => {
            let address = request.url.join("/start").unwrap();
            Reply::ok(json!({"token_endpoint": address, "device_authorization_endpoint": address}))
        }
        "/start" => {
            Reply::ok(json!({"device_code": "SECRET-code", "verification_uri": "httpapp://open"}))
        }
        _ => Reply::json(404, json!({})),
    });
    machine.add(
        "shop",
        &server.url,
        json!({"/items": {"get": {}}}),
        json!({}),
    );
    machine
        .run("auth login --no-wait")
        .error(3, "login_unsupported");
    for (path, code, subtype) in [
        ("none", 3, "login_unsupported"),
        ("down", 6, "unavailable"),
        ("odd", 3, "login_failed"),
    ] {
        machine.data(&format!(
            "service update shop --issuer {}/{path} --client-id cli",
            server.url
        ));
        machine.run("auth login --no-wait").error(code, subtype);
    }
}
