//! Logging in at oidc-provider, which ends a grant when a code or a refresh token is used twice.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::server::RealServer;
use crate::login::witness::Witness;
use crate::support::{Machine, Ran, at_once};

const APPROVE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/servers/oidc-approve.sh");

pub struct Provider(RealServer);

impl Provider {
    /// Added to `machine` as `shop`.
    pub fn start(machine: &Machine, settings: &[(&str, &str)]) -> Self {
        let server = RealServer::start("oidc", settings);
        let [spec, url, client] = ["spec_url", "url", "client_id"].map(|name| server.fact(name));
        machine.data(&format!(
            "service add shop --spec {spec} --issuer {url} --client-id {client}"
        ));
        Self(server)
    }

    /// `answer` is the name to sign in with, or `--deny`.
    pub fn answer(&self, pending: &Value, answer: &str) {
        let words = [
            self.0.fact("url").rsplit(':').next().unwrap(),
            pending["user_code"].as_str().unwrap(),
            answer,
        ];
        Ran::from(Command::new(APPROVE).args(words).output().unwrap()).text();
    }

    /// The error of each token request whose grant type ends so; null where it succeeded.
    pub fn outcomes(&self, grant_type: &str) -> Vec<Value> {
        let log = std::fs::read_to_string(self.0.fact("log")).unwrap();
        let requests = log
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let wanted = requests.filter(|it| {
            it["grant_type"]
                .as_str()
                .is_some_and(|own| own.ends_with(grant_type))
        });
        wanted.map(|mut request| request["error"].take()).collect()
    }

    #[track_caller]
    pub fn assert_no_refresh_failed(&self) -> usize {
        let refreshes = self.outcomes("refresh_token");
        assert!(
            !refreshes.is_empty() && refreshes.iter().all(Value::is_null),
            "{refreshes:?}"
        );
        refreshes.len()
    }
}

fn a_plain_command_follows_approval(machine: &Machine, meanwhile: impl FnOnce()) {
    let (provider, witness) = (Provider::start(machine, &[]), Witness::default());
    let pending = witness.data(machine, "auth login --no-wait");
    meanwhile();
    provider.answer(&pending, "alice");
    assert_eq!(witness.data(machine, "items list")[0]["name"], "anvil");
    assert_eq!(witness.data(machine, "auth status")["state"], "authorized");
    let polls = provider.outcomes("device_code");
    let (last, earlier) = polls.split_last().unwrap();
    assert!(
        last.is_null() && earlier.iter().all(|said| said == "authorization_pending"),
        "{polls:?}"
    );
    witness.assert_nothing_leaked(machine);
}

#[test]
#[ignore = "needs oidc-provider"]
fn the_next_command_works_after_approval() {
    a_plain_command_follows_approval(&Machine::new(), || {});
}

#[test]
#[ignore = "needs oidc-provider"]
fn the_next_command_works_after_the_daemon_was_killed() {
    let machine = Machine::new();
    a_plain_command_follows_approval(&machine, || {
        assert_eq!(machine.data("daemon status")["running"], true);
        machine.kill_daemon();
    });
}

#[test]
#[ignore = "needs oidc-provider"]
fn the_next_command_works_with_no_daemon() {
    let machine = Machine::new().without_daemon();
    a_plain_command_follows_approval(&machine, || {});
    assert_eq!(machine.data("daemon status")["running"], false);
}

#[test]
#[ignore = "needs oidc-provider"]
fn a_login_is_denied_approved_widened_and_revoked() {
    let (machine, witness) = (Machine::new(), Witness::default());
    let provider = Provider::start(&machine, &[]);
    provider.answer(&witness.data(&machine, "auth login --no-wait"), "--deny");
    witness.run(&machine, "items list").error(3, "login_denied");

    provider.answer(
        &witness.data(&machine, "auth login --scope openid --no-wait"),
        "alice",
    );
    assert_eq!(witness.data(&machine, "auth whoami")["user"], "alice");
    let write = "items create --name drill --yes";
    let refused = witness.run(&machine, write).error(4, "missing_scope");
    provider.answer(
        &witness.data(&machine, refused["suggestion"].as_str().unwrap()),
        "alice",
    );
    assert_eq!(
        witness.data(&machine, write),
        json!({"id": 4, "name": "drill"})
    );

    let login = machine.read("yuan/credentials/shop/default.json");
    assert_eq!(witness.data(&machine, "auth logout")["revoked"], true);
    machine.write("yuan/credentials/shop/default.json", login);
    witness
        .run(&machine, "items list")
        .error(3, "login_expired");
    witness.assert_nothing_leaked(&machine);
}

#[test]
#[ignore = "needs oidc-provider"]
fn an_app_logs_in_and_out() {
    let (machine, witness) = (Machine::new(), Witness::default());
    let provider = Provider::start(&machine, &[]);
    machine.write("secret.txt", provider.0.fact("service_client_secret"));
    let id = provider.0.fact("service_client_id");
    witness.data(
        &machine,
        &format!("auth login --app-id {id} --secret-file secret.txt"),
    );
    witness.data(&machine, "items list");
    let refused = witness.run(&machine, "items create --name drill --yes");
    assert_eq!(
        refused.error(4, "missing_scope")["required_scopes"],
        json!(["items:write"])
    );
    assert_eq!(witness.data(&machine, "auth logout")["revoked"], true);
    witness.assert_nothing_leaked(&machine);
}

#[test]
#[ignore = "needs oidc-provider"]
fn many_callers_keep_a_grant_whose_tokens_last_two_seconds() {
    let (machine, witness) = (Machine::new(), Witness::default());
    let provider = Provider::start(&machine, &[("OIDC_ACCESS_TTL", "2")]);
    provider.answer(&witness.data(&machine, "auth login --no-wait"), "alice");
    witness.data(&machine, "items list");

    let (shells, began) = ([machine.clone(), machine.without_daemon()], Instant::now());
    let calls = at_once(32, |number| {
        let turns =
            std::iter::repeat(()).take_while(|()| began.elapsed() < Duration::from_secs(30));
        turns
            .map(|()| {
                assert_eq!(
                    witness.data(&shells[number % 2], "items list")[0]["name"],
                    "anvil"
                )
            })
            .count()
    });
    witness.data(&machine, "items list");
    let (refreshes, secrets) = (
        provider.assert_no_refresh_failed(),
        witness.assert_nothing_leaked(&machine),
    );
    println!(
        "{} calls, {refreshes} refreshes, {secrets} secrets searched for",
        calls.iter().sum::<usize>()
    );
}
