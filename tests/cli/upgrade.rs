//! `yuan upgrade`, and the daily check. packaging/tests covers the way there, from packaging to the installers.

use std::collections::HashMap;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::sync::{Arc, Mutex};

use minisign::{KeyAlgorithm, KeyPair};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::mcp::Host;
use crate::support::{Machine, Ran, Reply, Scripted, eventually};

const NOBODY: u32 = 65534;

/// A release address, and a machine with version 1.9.0 from it.
struct Installed {
    machine: Machine,
    program: String,
    server: Scripted,
    files: Arc<Mutex<HashMap<String, Vec<u8>>>>,
    keys: KeyPair,
}

fn new_keys() -> KeyPair {
    KeyPair::generate_unencrypted_keypair(KeyAlgorithm::Ed25519).unwrap()
}

/// Stands in for a binary where only its version matters.
fn script(version: &str) -> Vec<u8> {
    format!("#!/bin/sh\necho yuan {version}\n").into()
}

impl Installed {
    fn at(program: &str) -> Self {
        let files = Arc::<Mutex<HashMap<String, Vec<u8>>>>::default();
        let served = files.clone();
        let server = Scripted::start(move |seen| match served.lock().unwrap().get(seen.path()) {
            Some(bytes) if bytes == b"cut" => Reply::Raw(Box::new(|stream| {
                drop(stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n#!"))
            })),
            Some(bytes) => Reply::new(200, "application/octet-stream", bytes.clone()),
            None => Reply::new(404, "text/plain", "none"),
        });
        let (machine, keys) = (Machine::new(), new_keys());
        let installed = Self {
            machine,
            program: program.into(),
            server,
            files,
            keys,
        };
        std::fs::create_dir_all(installed.machine.path(program).parent().unwrap()).unwrap();
        installed.install(program, "1.9.0");
        installed
    }

    fn settings(&self, version: &str) -> String {
        let header = json!({
            "format": 1,
            "id": version,
            "version": version,
            "url": self.server.url,
            "public_key": self.keys.pk.to_base64(),
            "has_preset": false,
        });
        format!("{header}\n")
    }

    /// Copies the binary, and puts a release's settings beside it.
    fn install(&self, name: &str, version: &str) {
        // A file that this process wrote may still be open in another test's child, and could then not be run.
        let mut install = self.machine.program("install");
        install.args(["-m", "755", env!("CARGO_BIN_EXE_yuan"), name]);
        Ran::from(install.output().unwrap()).text();
        self.machine
            .write(&format!("{name}.settings"), self.settings(version));
    }

    fn serve(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.files.lock().unwrap().insert(path.into(), bytes.into());
    }

    /// Serves a file, and gives its entry in a manifest.
    fn listed(&self, path: &str, bytes: &[u8]) -> Value {
        self.serve(path, bytes);
        json!({"url": format!("{}{path}", self.server.url), "sha256": hex::encode(Sha256::digest(bytes))})
    }

    fn assets(&self, version: &str, binary: &[u8]) -> Value {
        let file = self.listed(&format!("/v{version}/yuan"), binary);
        let platforms = [
            ("linux", "amd64"),
            ("linux", "arm64"),
            ("darwin", "amd64"),
            ("darwin", "arm64"),
        ];
        let asset = |(os, arch)| json!({"os": os, "arch": arch, "url": file["url"], "sha256": file["sha256"]});
        platforms.into_iter().map(asset).collect()
    }

    /// A release whose binary needs no settings file.
    fn publish(&self, version: &str, binary: &[u8], keys: &KeyPair) {
        let assets = self.assets(version, binary);
        self.sign(
            json!({"version": format!("v{version}"), "assets": assets}),
            keys,
        );
    }

    fn publish_bundle(&self, version: &str, binary: &[u8]) {
        let settings = self.listed(
            &format!("/v{version}/yuan.settings"),
            self.settings(version).as_bytes(),
        );
        let bundle = json!({"settings": settings, "assets": self.assets(version, binary)});
        self.sign(
            json!({"version": format!("v{version}"), "assets": [], "bundle": bundle}),
            &self.keys,
        );
    }

    fn sign(&self, release: Value, keys: &KeyPair) {
        let manifest = json!({"latest": release["version"], "versions": [release]});
        let manifest = manifest.to_string();
        let signature = minisign::sign(None, &keys.sk, manifest.as_bytes(), None, None).unwrap();
        self.serve("/manifest.json.minisig", signature.into_string());
        self.serve("/manifest.json", manifest);
    }

    fn offer(&self, version: &str) {
        self.publish(version, &script(version), &self.keys);
    }

    fn run_on(&self, machine: &Machine, line: &str) -> Ran {
        machine
            .program(machine.path(&self.program))
            .args(line.split(' '))
            .output()
            .unwrap()
            .into()
    }

    fn run(&self, line: &str) -> Ran {
        self.run_on(&self.machine, line)
    }

    fn data(&self, line: &str) -> Value {
        self.run(line).envelope()["data"].take()
    }

    #[track_caller]
    fn assert_untouched(&self) {
        assert_eq!(self.data("version")["version"], "1.9.0");
        assert_eq!(
            std::fs::read_dir(self.machine.path(&self.program).parent().unwrap())
                .unwrap()
                .count(),
            2
        );
    }
}

#[test]
fn a_build_without_a_release_address_says_so() {
    let machine = Machine::new();
    machine.run("upgrade").error(3, "upgrade_unavailable");
    machine
        .run("upgrade --check")
        .error(3, "upgrade_unavailable");
    let server = Scripted::start(|_| Reply::cut());
    machine
        .with("YUAN_UPDATE_URL", &server.url)
        .run("upgrade")
        .error(3, "upgrade_unavailable");
    assert!(server.seen().is_empty());
}

#[test]
fn settings_that_cannot_be_used_are_an_error() {
    let installed = Installed::at("bin/yuan");
    let (machine, whole) = (&installed.machine, installed.settings("1.9.0"));
    let refused = || {
        let error = installed.run("version").error(3, "invalid_setting");
        assert!(
            error["message"]
                .as_str()
                .unwrap()
                .contains("bin/yuan.settings"),
            "{error}"
        );
    };
    for text in [
        "",
        &whole[..20],
        &whole.replace("\"format\":1", "\"format\":2"),
    ] {
        machine.write("bin/yuan.settings", text);
        refused();
    }
    machine.write("bin/yuan.settings", whole);
    installed.assert_untouched();
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(machine.path("bin/yuan.settings"), Some(NOBODY), None).unwrap();
        refused();
    }
}

#[test]
fn versions_are_compared_as_semver_and_never_go_down_unasked() {
    let installed = Installed::at("bin/yuan");
    for (latest, is_later) in [
        ("1.10.0", true),
        ("1.9.0", false),
        ("1.9.0+2", false),
        ("1.9.0-rc.1", false),
    ] {
        installed.offer(latest);
        let data = installed.data("upgrade --check");
        assert_eq!([&data["current"], &data["latest"]], ["1.9.0", latest]);
        assert_eq!(data["update_available"], is_later);
    }
    installed.offer("1.2.0");
    assert_eq!(installed.data("upgrade")["upgraded"], false);
    assert_eq!(
        installed
            .run("upgrade --to 1.3.0")
            .error(2, "invalid_value")["choices"],
        json!(["1.2.0"])
    );
    installed.assert_untouched();
    assert_eq!(installed.data("upgrade --to v1.2.0")["current"], "1.2.0");
    assert_eq!(installed.run("--version").text(), "yuan 1.2.0\n");
    assert!(
        !installed.machine.path("bin/yuan.settings").exists(),
        "that release has no settings file"
    );
}

#[test]
fn a_bad_release_leaves_the_old_one_working() {
    let installed = Installed::at("bin/yuan");
    let refused = |code, subtype, cause: &str| {
        let error = installed.run("upgrade").error(code, subtype);
        assert!(
            error["message"].as_str().unwrap().contains(cause),
            "{error}"
        );
        installed.assert_untouched();
    };
    installed.publish("2.0.0", &script("2.0.0"), &new_keys());
    refused(3, "upgrade_rejected", "not signed");
    installed.offer("2.0.0");
    installed.serve("/manifest.json", r#"{"latest": "v3.0.0", "versions": []}"#);
    refused(3, "upgrade_rejected", "not signed");
    installed.offer("2.0.0");
    installed.serve("/v2.0.0/yuan", "#!/bin/sh\ntouch ran\necho yuan 2.0.0\n");
    refused(3, "upgrade_rejected", "SHA-256");
    assert!(!installed.machine.path("ran").exists());
    installed.serve("/v2.0.0/yuan", "cut");
    refused(6, "interrupted", "");
    installed.publish("2.0.0", &script("1.0.0"), &installed.keys);
    refused(3, "upgrade_rejected", "does not run");
    installed.publish_bundle("2.0.0", &script("2.0.0"));
    installed.serve("/v2.0.0/yuan.settings", installed.settings("2.0.1"));
    refused(3, "upgrade_rejected", "SHA-256");

    installed.offer("2.0.0");
    let set_mode = |name, mode| {
        std::fs::set_permissions(
            installed.machine.path(name),
            PermissionsExt::from_mode(mode),
        )
    };
    set_mode("", 0o755).and(set_mode("bin", 0o555)).unwrap();
    let mut upgrade = installed
        .machine
        .without_daemon()
        .program(installed.machine.path("bin/yuan"));
    if rustix::process::geteuid().is_root() {
        upgrade.uid(NOBODY);
    }
    Ran::from(upgrade.arg("upgrade").output().unwrap()).error(3, "upgrade_unavailable");
    set_mode("bin", 0o755).unwrap();
    installed.assert_untouched();
}

#[test]
fn a_mirror_serves_the_binary_too_and_a_link_stays_a_link() {
    let installed = Installed::at("bin/yuan");
    installed.publish_bundle("2.0.0", &script("2.0.0"));
    let files = std::mem::take(&mut *installed.files.lock().unwrap());
    files
        .into_iter()
        .for_each(|(path, bytes)| installed.serve(&format!("/mirror{path}"), bytes));
    let machine = installed.machine.with(
        "YUAN_UPDATE_URL",
        &format!("{}/mirror", installed.server.url),
    );
    std::os::unix::fs::symlink("bin/yuan", machine.path("link")).unwrap();
    machine.write("bin/.yuan-upgrade-killed", "");
    Ran::from(
        machine
            .program(machine.path("link"))
            .arg("upgrade")
            .output()
            .unwrap(),
    )
    .envelope();
    assert_eq!(installed.run("--version").text(), "yuan 2.0.0\n");
    assert_eq!(
        machine.read("bin/yuan.settings"),
        installed.settings("2.0.0")
    );
    let mode = machine
        .path("bin/yuan.settings")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o644);
    assert!(
        machine.path("link").is_symlink() && !machine.path("bin/.yuan-upgrade-killed").exists()
    );
}

#[test]
fn the_daemon_a_pending_login_and_unedited_skills_move_to_the_new_version() {
    let installed = Installed::at("bin/yuan");
    let machine = &installed.machine;
    installed.publish_bundle("2.0.0", &std::fs::read(machine.path("bin/yuan")).unwrap());
    ["kept", "edited", "removed"]
        .iter()
        .for_each(|dir| drop(installed.data(&format!("skills install --dir {dir}"))));
    machine.write("edited/yuan/references/bulk.md", "mine");
    std::fs::remove_dir_all(machine.path("removed/yuan")).unwrap();
    let pending = installed.data("auth login --service demo --no-wait");
    assert_eq!(installed.data("daemon status")["version"], "1.9.0");

    let mut host = Host::attach(
        machine,
        machine.program(machine.path("bin/yuan")).arg("mcp"),
    );
    host.data("login", json!({"service": "demo", "status": true}));

    let data = installed.data("upgrade");
    // The old version still serves this host, and leaves the skills alone.
    host.data("schema", json!({}));
    assert_eq!([&data["previous"], &data["current"]], ["1.9.0", "2.0.0"]);
    assert!(
        machine
            .read("kept/yuan/SKILL.md")
            .contains("version: \"2.0.0\"")
    );
    assert!(
        machine
            .read("edited/yuan/SKILL.md")
            .contains("version: \"1.9.0\"")
    );
    assert!(!machine.path("removed/yuan").exists());
    assert_eq!(installed.data("daemon status")["version"], "2.0.0");
    let link: url::Url = pending["verification_url"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    eventually("the consent page", || {
        std::net::TcpStream::connect(link.authority()).ok()
    });
    crate::skills::approve(&pending);
    let wait = format!(
        "auth login --service demo --device-code {} --wait 100",
        pending["device_code"].as_str().unwrap()
    );
    assert_eq!(installed.data(&wait)["state"], "authorized");
}

#[test]
fn old_and_new_builds_by_turns_share_their_data_and_replace_the_daemon_once() {
    let installed = Installed::at("bin/yuan");
    installed.install("new", "2.0.0");
    let (machine, service) = (
        &installed.machine,
        Scripted::start(|seen| Reply::ok(json!({"id": seen.number}))),
    );
    machine.without_daemon().add(
        "shop",
        &service.url,
        json!({"/items": {"post": {}}}),
        Value::Null,
    );
    let create = |program: &str, key: usize| {
        let line = format!("items create --yes --idempotency-key {key}");
        Ran::from(
            machine
                .program(machine.path(program))
                .args(line.split(' '))
                .output()
                .unwrap(),
        )
        .envelope()
    };
    for (key, turn) in ["bin/yuan", "new", "bin/yuan", "new", "bin/yuan"]
        .windows(2)
        .enumerate()
    {
        let (first, again) = (create(turn[0], key), create(turn[1], key));
        assert_eq!(
            (&first["data"]["id"], &again["data"]["id"]),
            (&json!(key), &json!(key))
        );
    }
    let log = installed.data("daemon logs").to_string();
    assert_eq!(
        ["1.9.0", "2.0.0"].map(|version| log.matches(version).count()),
        [1, 1],
        "{log}"
    );
    assert_eq!(
        (
            service.seen().len(),
            installed.data("audit list").as_array().unwrap().len()
        ),
        (4, 8)
    );
    let daemon = installed.data("doctor")[2].take();
    assert_eq!(
        (&daemon["check"], &daemon["status"]),
        (&json!("daemon"), &json!("warning"))
    );
}

#[test]
fn a_package_manager_keeps_its_binary() {
    let mut installed = Installed::at("bin/yuan");
    installed.offer("2.0.0");
    let cargo = json!({"installs": {"yuan 1.9.0 (git+https://git.example.com/yuan#0123)": {}}});
    for (package, file, contents, command) in [
        (
            "node_modules/@a/b-linux-x64",
            "package.json",
            json!({"yuanPackage": "@a/b"}),
            "npm install --global '@a/b@latest'",
        ),
        (
            "Cellar/acme/1.9.0",
            "INSTALL_RECEIPT.json",
            json!({}),
            "brew upgrade acme",
        ),
        (
            ".cargo",
            ".crates2.json",
            cargo,
            "cargo install --locked --git https://git.example.com/yuan",
        ),
    ] {
        let machine = installed.machine.without_daemon();
        std::fs::create_dir_all(machine.path(&format!("{package}/bin"))).unwrap();
        machine.write(&format!("{package}/{file}"), contents.to_string());
        installed.program = format!("{package}/bin/yuan");
        std::fs::hard_link(machine.path("bin/yuan"), machine.path(&installed.program)).unwrap();
        machine.write(
            &format!("{package}/bin/yuan.settings"),
            installed.settings("1.9.0"),
        );
        assert_eq!(
            installed.run("upgrade").error(3, "upgrade_unavailable")["command"],
            command
        );
        assert_eq!(installed.data("upgrade --check")["command"], command);
    }
}

#[test]
fn the_check_is_daily_in_the_background_and_can_be_off() {
    let installed = Installed::at("bin/yuan");
    installed.offer("2.0.0");
    let machine = installed.machine.with("YUAN_NO_UPDATE_NOTIFIER", "");
    let notice = |machine: &Machine| {
        installed.run_on(machine, "version").envelope()["meta"]["notice"].take()
    };
    installed.data("config set update_check false");
    assert!(notice(&machine).is_null());
    installed.data("config set update_check true");
    assert!(notice(&machine.with("CI", "true")).is_null());
    assert!(!machine.path("yuan/upkeep.json").exists());

    // The caller is done while the release address is still silent.
    let silence = installed.files.lock().unwrap();
    assert!(notice(&machine).is_null());
    drop(silence);
    let told = eventually("a notice", || notice(&machine).as_str().map(str::to_owned));
    assert!(
        told.contains("2.0.0") && told.contains("yuan upgrade"),
        "{told}"
    );
    assert!(notice(&machine).is_null());
    assert_eq!(installed.server.seen().len(), 2);

    machine.write(
        "yuan/upkeep.json",
        json!({"format": 1, "checked_at": "2020-01-01T00:00:00Z"}).to_string(),
    );
    eventually("the next day's notice", || {
        notice(&machine).is_string().then_some(())
    });
    assert_eq!(installed.server.seen().len(), 4);
}
