//! Keeping a login alive, storing it, and ending it.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::json;

use super::issuer::{APP_SECRET, Issuer, field};
use super::witness::{Witness, stored};
use crate::support::{Machine, at_once, files_under};

const LOGIN_FILE: &str = "yuan/credentials/shop/default.json";

fn logged_in() -> (Machine, Issuer) {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    issuer.log_in(&machine, "");
    (machine, issuer)
}

#[test]
fn a_token_near_its_end_is_refreshed_once_for_all_callers() {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    issuer.state().token_seconds = 4;
    issuer.log_in(&machine, "");
    issuer.state().token_seconds = 3600;
    std::thread::sleep(Duration::from_secs(2));
    let shells = [machine.clone(), machine.without_daemon()];
    at_once(12, |number| {
        assert_eq!(shells[number % 2].data("items list"), json!([{"id": 2}]))
    });
    assert_eq!(
        (
            issuer.grants("refresh_token"),
            issuer.requests("/items").len()
        ),
        (1, 12)
    );
}

#[test]
fn a_401_brings_one_refresh() {
    let (machine, issuer) = logged_in();
    issuer.state().oldest_accepted = 2;
    let shells = [machine.clone(), machine.without_daemon()];
    at_once(8, |number| {
        assert_eq!(shells[number % 2].data("items list"), json!([{"id": 2}]))
    });
    assert_eq!(issuer.grants("refresh_token"), 1);

    issuer.state().oldest_accepted = usize::MAX;
    let sent = issuer.requests("/items").len();
    machine.run("items list").error(3, "token_rejected");
    assert_eq!(
        (
            issuer.grants("refresh_token"),
            issuer.requests("/items").len()
        ),
        (2, sent + 2)
    );
}

#[test]
fn only_invalid_grant_ends_a_login() {
    let (machine, issuer) = logged_in();
    issuer.state().oldest_accepted = 2;
    for (refusal, code, subtype, state) in [
        (
            (503, "temporarily_unavailable"),
            6,
            "unavailable",
            "authorized",
        ),
        ((400, "invalid_request"), 3, "login_failed", "authorized"),
        ((400, "invalid_grant"), 3, "login_expired", "logged_out"),
    ] {
        issuer.state().refusal = Some(refusal);
        machine.run("items list").error(code, subtype);
        assert_eq!(machine.data("auth status")["state"], state);
    }
}

#[test]
fn logout_revokes_the_refresh_token() {
    let (machine, issuer) = logged_in();
    let done = machine.run("auth logout").envelope();
    assert_eq!(
        (&done["data"]["revoked"], done["meta"].get("notice")),
        (&json!(true), None)
    );
    assert_eq!(
        field(&issuer.requests("/revoke")[0], "token").unwrap(),
        "SECRET-refresh-1"
    );
    assert!(!machine.path(LOGIN_FILE).exists());
    machine.run("items list").error(3, "not_logged_in");
    assert_eq!(machine.data("auth logout")["state"], "logged_out");
}

#[test]
fn logout_says_when_it_could_not_revoke() {
    for refusal in [
        (503, "temporarily_unavailable"),
        (200, "unsupported_token_type"),
    ] {
        let (machine, issuer) = logged_in();
        issuer.state().refusal = Some(refusal);
        let done = machine.run("auth logout").envelope();
        assert_eq!(done["data"]["revoked"], false);
        assert!(
            done["meta"]["notice"]
                .as_str()
                .unwrap()
                .contains("this machine only"),
            "{done}"
        );
        assert_eq!(machine.data("auth status")["state"], "logged_out");
    }
}

#[test]
fn deleting_a_service_revokes_every_profile() {
    let (machine, issuer) = logged_in();
    issuer.log_in(&machine, "--as second");
    machine.data("service delete shop --yes");
    assert_eq!(issuer.requests("/revoke").len(), 2);
    assert!(files_under(&machine.path("yuan/credentials")).is_empty());
}

#[test]
fn an_app_logs_in_and_renews_with_its_secret() {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    let login = "auth login --app-id robot --app-secret-stdin --scope items:write";
    machine
        .run_with_input(login, "wrong")
        .error(3, "login_failed");
    machine
        .run("auth login --app-id robot")
        .error(2, "missing_argument");
    let status = machine
        .run_with_input(login, format!("{APP_SECRET}\n"))
        .envelope()["data"]
        .take();
    assert_eq!(
        (&status["user"], &status["scopes"]),
        (&json!("robot"), &json!(["items:read", "items:write"]))
    );
    issuer.state().oldest_accepted = 2;
    assert_eq!(machine.data("items list"), json!([{"id": 2}]));
    assert_eq!(
        (
            issuer.grants("client_credentials"),
            issuer.grants("refresh_token")
        ),
        (3, 0)
    );
}

#[test]
fn an_unreadable_store_is_an_error_and_is_left_alone() {
    let (machine, issuer) = logged_in();
    let whole = machine.read(LOGIN_FILE);
    let cut = &whole[..whole.len() / 2];
    machine.write(LOGIN_FILE, cut);
    let sent = issuer.server.seen().len();
    for line in [
        "auth status",
        "auth whoami",
        "auth login --no-wait",
        "auth logout",
        "items list",
        "api GET /items",
    ] {
        assert_eq!(
            machine.run(line).error(3, "state_damaged")["type"],
            "config",
            "{line}"
        );
    }
    assert_eq!(
        (
            issuer.server.seen().len(),
            machine.read(LOGIN_FILE).as_str()
        ),
        (sent, cut)
    );
    machine.write(LOGIN_FILE, &whole);
    machine.data("items list");
}

#[test]
fn only_their_owner_can_read_credentials() {
    let (machine, _issuer) = logged_in();
    assert_eq!(machine.data("auth status")["store"], "file");
    assert_eq!(
        stored(&machine, "shop")["grant"]["access"],
        "SECRET-access-1"
    );
    let mode = |name| machine.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(
        [LOGIN_FILE, "yuan/credentials/shop", "yuan/credentials"].map(mode),
        [0o600, 0o700, 0o700]
    );
}

#[test]
fn no_secret_is_printed_or_logged() {
    for machine in [Machine::new(), Machine::new().without_daemon()] {
        let (issuer, witness) = (Issuer::start(&machine), Witness::default());
        witness.learn("SECRET");
        witness.data(&machine, "auth login --scope items:write --no-wait");
        witness
            .run(&machine, "items list")
            .error(3, "login_pending");
        issuer.approve();
        for line in [
            "items list",
            "items create --dry-run",
            "items create --yes",
            "auth status",
            "auth whoami",
        ] {
            witness.data(&machine, line);
        }
        issuer.state().oldest_accepted = usize::MAX;
        witness
            .run(&machine, "items create --yes --repeat")
            .error(3, "token_rejected");
        issuer.state().refusal = Some((400, "invalid_request"));
        witness.run(&machine, "items list").error(3, "login_failed");
        witness.data(&machine, "auth logout");

        issuer.state().oldest_accepted = 0;
        machine.write("secret.txt", APP_SECRET);
        witness.data(
            &machine,
            "auth login --app-id robot --secret-file secret.txt --scope items:write",
        );
        witness.data(&machine, "items create --yes --idempotency-key once");
        let with_variable = machine.with("YUAN_TOKEN", "SECRET-access-99");
        witness.data(&with_variable, "items create --yes --repeat");
        let job = witness.data(&with_variable, "items list --async")["job_id"].take();
        witness.data(
            &with_variable,
            &format!("job status {} --wait 100", job.as_str().unwrap()),
        );
        witness.data(&machine, "audit list");
        assert!(machine.path("yuan/state.db").exists());
        witness.assert_nothing_leaked(&machine);
    }
}
