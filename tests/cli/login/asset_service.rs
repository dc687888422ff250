//! Logging in to the asset service: a team's, and the demo.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::person::approve;
use super::witness::{Witness, stored};
use crate::support::{AssetService, Machine, eventually};

const WRITE: &str = "categories create --name Drones --tag-prefix DR --yes";

fn log_in(machine: &Machine, flags: &str, name: &str, password: &str) {
    approve(
        &machine.data(&format!("auth login --no-wait {flags}")),
        name,
        password,
    );
    assert_eq!(machine.data("auth status")["state"], "authorized");
}

fn approve_demo(pending: &Value) {
    let sign_in = &pending["sign_in"];
    approve(
        pending,
        sign_in["username"].as_str().unwrap(),
        sign_in["password"].as_str().unwrap(),
    );
}

#[test]
fn a_person_reads_by_default_and_asks_for_more() {
    let (machine, witness) = (Machine::new(), Witness::default());
    let service = AssetService::start(&machine, "", "");
    witness.learn(&service.password);
    approve(
        &witness.data(&machine, "auth login --no-wait"),
        "admin",
        &service.password,
    );
    witness.data(&machine, "assets list");
    let me = witness.data(&machine, "auth whoami");
    assert_eq!(me["user"], "admin");
    assert!(
        me["scopes"]
            .as_array()
            .unwrap()
            .iter()
            .all(|scope| scope.as_str().unwrap().ends_with(":read")),
        "{me}"
    );

    let refused = witness.run(&machine, WRITE).error(4, "missing_scope");
    approve(
        &witness.data(&machine, refused["suggestion"].as_str().unwrap()),
        "admin",
        &service.password,
    );
    witness.data(&machine, WRITE);
    assert_eq!(
        witness.data(&machine, "audit list")[0]["identity"],
        "default:admin"
    );

    let login = machine.read("yuan/credentials/company/default.json");
    assert_eq!(witness.data(&machine, "auth logout")["revoked"], true);
    machine.write("yuan/credentials/company/default.json", login);
    witness
        .run(&machine, "assets list")
        .error(3, "login_expired");
    witness.assert_nothing_leaked(&machine);
}

#[test]
fn a_role_caps_scopes_until_it_is_raised() {
    let machine = Machine::new();
    let _service = AssetService::start(&machine, "", "");
    let password = machine.data("server accounts create lin --role viewer")["password"].take();
    let password = password.as_str().unwrap();
    log_in(&machine, "", "lin", password);
    for line in [
        WRITE,
        "auth request-permission assets:write",
        "api POST /categories --field name=Drones --yes",
    ] {
        let error = machine.run(line).error(4, "role_forbids");
        assert_eq!(error["required_scopes"], json!(["assets:write"]));
        assert!(
            !error["suggestion"].as_str().unwrap().contains("login"),
            "{error}"
        );
    }
    let rehearsal = machine.data(&format!("{WRITE} --dry-run"));
    assert!(
        rehearsal["role_forbids"] == true && rehearsal["login"].is_null(),
        "{rehearsal}"
    );
    machine.data("server accounts update lin --role operator");
    approve(
        &machine.data("auth request-permission assets:write"),
        "lin",
        password,
    );
    machine.data(WRITE);
}

#[test]
fn a_token_copied_to_another_device_is_refused() {
    let (machine, other) = (Machine::new(), Machine::new().without_daemon());
    let service = AssetService::start(&machine, "", "");
    log_in(&machine, "", "admin", &service.password);
    other.data(&format!(
        "service add company --from assets --base-url {}",
        service.url
    ));

    let token = stored(&machine, "company")["grant"]["access"].take();
    let error = other
        .with("YUAN_TOKEN", token.as_str().unwrap())
        .run("assets list")
        .error(3, "token_rejected");
    assert!(
        error["message"]
            .as_str()
            .unwrap()
            .contains("another device"),
        "{error}"
    );
    let file = "yuan/credentials/company/default.json";
    std::fs::create_dir_all(other.path(file).parent().unwrap()).unwrap();
    other.write(file, machine.read(file));
    other.run("assets list").error(3, "login_expired");

    machine.data("assets list");
    machine
        .with("YUAN_TOKEN", token.as_str().unwrap())
        .data("assets list");
}

#[test]
fn a_mistyped_token_does_not_replace_a_login() {
    let machine = Machine::new();
    let _service = AssetService::with_app(&machine, "");
    machine
        .run_with_input("auth login --with-token", "mistyped")
        .error(3, "token_rejected");
    assert_eq!(machine.data("auth whoami")["user"], "robot");
}

#[test]
fn an_unreadable_device_id_does_not_end_the_login() {
    let machine = Machine::new().without_daemon();
    let service = AssetService::start(&machine, "", "");
    log_in(&machine, "", "admin", &service.password);
    let (id, aside) = (machine.path("yuan/device-id"), machine.path("aside"));
    std::fs::rename(&id, &aside)
        .and_then(|()| std::fs::create_dir(&id))
        .unwrap();
    machine.run("assets list").error(3, "state_unavailable");
    std::fs::remove_dir(&id)
        .and_then(|()| std::fs::rename(&aside, &id))
        .unwrap();
    machine.data("assets list");
}

#[test]
fn the_demo_has_the_same_flow_and_its_own_password() {
    let machine = Machine::new();
    let write = format!("demo {WRITE}");
    let refused = machine.run(&write).error(3, "not_logged_in");
    let pending = machine.data(refused["suggestion"].as_str().unwrap());
    assert!(
        pending["verification_url"]
            .as_str()
            .unwrap()
            .starts_with("http://127.0.0.1:")
    );
    machine.data("demo org users");

    machine.kill_daemon();
    // The next daemon opens the page again, at the same address.
    assert_eq!(
        machine.data("auth status demo")["verification_url"],
        pending["verification_url"]
    );
    approve_demo(&pending);
    machine.data(&write);
    assert_eq!(machine.data("auth whoami demo")["user"], "admin");
    assert_ne!(
        Machine::new().data("auth login demo --no-wait")["sign_in"],
        pending["sign_in"]
    );
}

#[test]
fn without_a_daemon_the_demo_serves_its_page_while_a_command_waits() {
    let machine = Machine::new().without_daemon();
    let started = machine
        .run("auth login demo --scope assets:write --no-wait")
        .envelope();
    assert!(
        started["meta"]["notice"]
            .as_str()
            .unwrap()
            .contains("consent page"),
        "{started}"
    );
    let pending = &started["data"];
    let line = format!(
        "auth login demo --device-code {} --wait 100",
        pending["device_code"].as_str().unwrap()
    );
    let waiting = machine.command(&line).spawn().unwrap();
    let link: url::Url = pending["verification_url"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    eventually("the page", || {
        std::net::TcpStream::connect(link.authority()).ok()
    });
    approve_demo(pending);
    assert!(waiting.wait_with_output().unwrap().status.success());
    machine.data(&format!("demo {WRITE}"));
}

#[test]
fn a_private_certificate_is_trusted_through_the_calling_shell() {
    let machine = Machine::new();
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    machine.write("chain.pem", made.cert.pem());
    machine.write("key.pem", made.signing_key.serialize_pem());
    // One database behind two doors, so that the person needs no TLS.
    let plain = AssetService::start(&machine, "", "");
    let run =
        "server run --listen 127.0.0.1:0 --poll-seconds 1 --tls-cert chain.pem --tls-key key.pem";
    let mut server = Stopped(machine.command(run).spawn().unwrap());
    let announcement = BufReader::new(server.0.stdout.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let url = serde_json::from_str::<Value>(&announcement).unwrap()["data"]["url"]
        .as_str()
        .unwrap()
        .to_owned();

    machine.daemon();
    let trusting = machine.with("SSL_CERT_FILE", "chain.pem");
    trusting.data(&format!("service add secure --base-url {url}"));
    let mut pending = trusting.data("auth login secure --no-wait");
    let link = pending["verification_url"].as_str().unwrap();
    assert!(link.starts_with("https://127.0.0.1:"), "{link}");
    pending["verification_url"] = link.replace(&url, &plain.url).into();
    approve(&pending, "admin", &plain.password);
    eventually("the daemon's poll", || {
        stored(&machine, "secure")["grant"].as_object().map(drop)
    });
    trusting.data("secure assets list");
    machine.run("secure assets list").error(6, "tls");
}

struct Stopped(std::process::Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
