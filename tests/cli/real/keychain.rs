//! Credentials in gnome-keyring.

use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::oidc::Provider;
use super::server::RealServer;
use crate::login::witness::Witness;
use crate::support::{Machine, Ran, at_once};

struct Desktop {
    machine: Machine,
    provider: Provider,
    keyring: RealServer,
}

impl Desktop {
    fn logged_in(token_seconds: &str) -> Self {
        let keyring = RealServer::start("keyring", &[]);
        let machine = Machine::new().with("DBUS_SESSION_BUS_ADDRESS", keyring.fact("bus"));
        let provider = Provider::start(&machine, &[("OIDC_ACCESS_TTL", token_seconds)]);
        provider.answer(&machine.data("auth login --no-wait"), "alice");
        assert_eq!(machine.data("auth status")["store"], "keychain");
        Self {
            machine,
            provider,
            keyring,
        }
    }

    fn tool(&self, line: &str) -> String {
        let (program, words) = line.split_once(' ').unwrap();
        Ran::from(
            self.machine
                .program(program)
                .args(words.split(' '))
                .output()
                .unwrap(),
        )
        .text()
        .to_owned()
    }

    /// As another program reads them from the keyring.
    fn logins(&self) -> Vec<Value> {
        let found = self.tool("secret-tool search --all service yuan");
        found
            .lines()
            .filter_map(|line| serde_json::from_str(line.strip_prefix("secret = ")?).ok())
            .collect()
    }

    /// No command may take the login for gone, or make a second one.
    fn assert_unreadable_from(&self, shell: &Machine) {
        let card = self.machine.read("yuan/credentials/shop/default.json");
        let lines = [
            "auth status",
            "items list",
            "auth login --no-wait",
            "auth logout",
        ];
        at_once(lines.len(), |number| {
            shell.run(lines[number]).error(3, "credential_store")
        });
        assert_eq!(
            self.machine.read("yuan/credentials/shop/default.json"),
            card
        );
    }
}

#[test]
#[ignore = "needs gnome-keyring and oidc-provider"]
fn the_keyring_holds_the_token_and_no_file_does() {
    let (desktop, witness) = (Desktop::logged_in("3600"), Witness::default());
    let logins = desktop.logins();
    assert_eq!(logins.len(), 1);
    witness.learn_login(&logins[0]);
    let token = logins[0]["grant"]["access"].as_str().unwrap();
    for shell in [
        &desktop.machine,
        &desktop.machine.without_daemon(),
        &desktop.machine.with("YUAN_TOKEN", token),
    ] {
        witness.data(shell, "items list");
    }
    assert!(
        !desktop
            .machine
            .read("yuan/credentials/shop/default.json")
            .contains(token)
    );
    witness.assert_nothing_leaked(&desktop.machine);
    assert_eq!(desktop.machine.data("auth logout")["revoked"], true);
    assert!(desktop.logins().is_empty());
}

#[test]
#[ignore = "needs gnome-keyring and oidc-provider"]
fn callers_share_a_rotating_token_through_the_keyring() {
    let desktop = Desktop::logged_in("2");
    let (shells, began) = (
        [desktop.machine.clone(), desktop.machine.without_daemon()],
        Instant::now(),
    );
    at_once(4, |number| {
        while began.elapsed() < Duration::from_secs(10) {
            shells[number % 2].data("items list");
        }
    });
    desktop.provider.assert_no_refresh_failed();
    assert_eq!(desktop.logins().len(), 1);
}

#[test]
#[ignore = "needs gnome-keyring and oidc-provider"]
fn a_locked_keyring_is_an_error() {
    let desktop = Desktop::logged_in("3600");
    desktop.machine.data("daemon stop");
    desktop.tool(
        "dbus-send --session --print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets \
         org.freedesktop.Secret.Service.Lock array:objpath:/org/freedesktop/secrets/collection/login",
    );
    desktop.assert_unreadable_from(&desktop.machine);
    desktop.assert_unreadable_from(&desktop.machine.without_daemon());
}

/// So it is while its password prompt waits for a person.
#[test]
#[ignore = "needs gnome-keyring and oidc-provider"]
fn a_keyring_that_never_answers_hangs_no_command() {
    let desktop = Desktop::logged_in("3600");
    desktop.machine.data("daemon stop");
    let keyring = Pid::from_raw(desktop.keyring.facts["pid"].as_i64().unwrap() as i32).unwrap();
    kill_process(keyring, Signal::STOP).unwrap();
    desktop.assert_unreadable_from(&desktop.machine);
    desktop.assert_unreadable_from(&desktop.machine.without_daemon());
    kill_process(keyring, Signal::CONT).unwrap();
    desktop.machine.data("items list");
}

#[test]
#[ignore = "needs gnome-keyring and oidc-provider"]
fn a_shell_without_the_keyring_gets_an_error_and_not_a_second_login() {
    let desktop = Desktop::logged_in("3600");
    let remote = desktop.machine.with("DBUS_SESSION_BUS_ADDRESS", "");
    for shell in [
        &remote,
        &remote.without_daemon(),
        &desktop.machine.with("YUAN_KEYRING", "file"),
    ] {
        desktop.assert_unreadable_from(shell);
    }
    // Nor does a daemon from such a shell stand in the way of the desktop.
    desktop.machine.data("daemon stop");
    remote.daemon();
    desktop.machine.data("items list");
    let pasted = desktop
        .machine
        .run_with_input("auth login --with-token --as bot", "pasted");
    assert_eq!(pasted.envelope()["data"]["store"], "keychain");
}
