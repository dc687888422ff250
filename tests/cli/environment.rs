//! The places that agents run in. Those that need a sandbox or a second user are in `real/sandbox.rs`.

use std::io::Write;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{AssetService, Machine, Ran, Reply, Scripted, eventually, page_of, shop};

fn finding(machine: &Machine, check: &str) -> Value {
    machine
        .data("doctor")
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["check"] == check)
        .unwrap()
        .clone()
}

#[test]
fn a_long_home_and_other_temporary_folders_reach_one_daemon() {
    let machine = Machine::new();
    let machine = machine.with(
        "YUAN_HOME",
        machine.path(&"长".repeat(70)).to_str().unwrap(),
    );
    let other = machine
        .with("TMPDIR", "/nonexistent")
        .with("XDG_RUNTIME_DIR", "/nonexistent");
    assert_eq!(machine.daemon(), other.daemon());
    other.data("demo categories");
    machine.data("daemon stop");
}

#[test]
fn a_state_folder_that_cannot_be_made_still_allows_reads() {
    let machine = Machine::new()
        .with("HOME", "")
        .with("YUAN_HOME", "/dev/null/yuan");
    assert_eq!(machine.data("demo org users --page-size 1")[0]["id"], 1);
    assert!(
        machine
            .run("demo categories --async")
            .error(3, "state_unavailable")["message"]
            .as_str()
            .unwrap()
            .contains("/dev/null/yuan")
    );
    assert_eq!(finding(&machine, "state")["status"], "problem");
}

#[test]
fn a_daemon_whose_folder_is_deleted_leaves_and_another_takes_over() {
    let machine = Machine::new();
    let first = machine.daemon();
    std::fs::remove_dir_all(machine.path("yuan")).unwrap();
    machine.data("demo categories");
    assert_ne!(machine.daemon(), first);
    let is_alive = || {
        machine
            .program("ps")
            .args(["-o", "args=", "-p", &first.to_string()])
            .output()
            .unwrap()
            .stdout
            .ends_with(b"1800\n")
    };
    eventually("the first daemon leaves", || (!is_alive()).then_some(()));
}

#[test]
fn a_suspended_daemon_is_bypassed() {
    let (machine, server) = shop(|_| Reply::ok(json!({})));
    let daemon = Pid::from_raw(machine.daemon()).unwrap();
    kill_process(daemon, Signal::STOP).unwrap();
    let (read, write, status) = (
        machine.run("items get 1 --timeout 3.9"),
        machine.run("items create --yes"),
        machine.run("daemon status"),
    );
    kill_process(daemon, Signal::CONT).unwrap();
    assert_eq!((read.code, write.code, server.seen().len()), (0, 0, 2));
    assert!(status.envelope()["data"]["unreachable"].is_string());
}

#[test]
fn two_shells_share_a_daemon_and_nothing_else() {
    let proxies =
        [1, 2].map(|number| Scripted::start(move |_| Reply::ok(json!({"proxy": number}))));
    let machine = Machine::new();
    machine.write("far.json", json!({"openapi": "3.0.3", "info": {"title": "far", "version": "1"}, "paths": {"/items": {"post": {"requestBody": {"content": {"application/json": {}}}}}}}).to_string());
    // Only the proxies, which are on loopback, ever see this name.
    machine.data("service add far --spec far.json --base-url http://far.invalid --insecure-http");
    let shells = [0, 1].map(|number| {
        machine
            .with("HTTP_PROXY", &proxies[number].url)
            .with("YUAN_TOKEN", &format!("token-{number}"))
    });
    shells[0].daemon();
    for (number, shell) in shells.iter().enumerate() {
        std::fs::create_dir(machine.path(&number.to_string())).unwrap();
        machine.write(
            &format!("{number}/body.json"),
            json!({"from": number}).to_string(),
        );
        let ran: Ran = shell
            .command("items create --file body.json --yes")
            .current_dir(machine.path(&number.to_string()))
            .output()
            .unwrap()
            .into();
        assert_eq!(ran.envelope()["data"]["proxy"], number + 1);
        let seen = proxies[number].seen();
        assert_eq!(
            (
                seen.len(),
                seen[0].header("authorization"),
                &seen[0].json()["from"]
            ),
            (1, Some(&*format!("Bearer token-{number}")), &json!(number))
        );
    }
    let (local, server) = shop(|_| Reply::ok(json!({})));
    local
        .with("HTTP_PROXY", &proxies[0].url)
        .data("items get 1");
    assert_eq!(
        (server.seen().len(), proxies[0].seen().len()),
        (1, 1),
        "loopback is never proxied"
    );
}

/// The asset service as `far.invalid`, under a certificate of its own in `NAME.pem`, and a proxy that leads only there.
fn behind_tunnel(machine: &Machine, name: &str) -> (AssetService, Scripted) {
    let made = rcgen::generate_simple_self_signed(["far.invalid".to_owned()]).unwrap();
    machine.write(&format!("{name}.pem"), made.cert.pem());
    machine.write(&format!("{name}.key"), made.signing_key.serialize_pem());
    machine.data(&format!("server init --database {name}.db"));
    let service = AssetService::serve(
        machine,
        &format!("--database {name}.db --tls-cert {name}.pem --tls-key {name}.key"),
    );
    let address = service.url.replace("https://", "");
    let proxy = Scripted::start(move |_| {
        let server = TcpStream::connect(&address).unwrap();
        Reply::Raw(Box::new(move |client| {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            std::thread::scope(|scope| {
                scope.spawn(|| std::io::copy(&mut &server, &mut &*client));
                let _ = std::io::copy(&mut &*client, &mut &server);
            });
        }))
    });
    (service, proxy)
}

#[test]
fn two_shells_keep_their_own_tunnels_and_authorities() {
    let machine = Machine::new();
    let sites = ["0", "1"].map(|name| behind_tunnel(&machine, name));
    let shell = |proxy: usize, authority: usize| {
        machine
            .with("HTTPS_PROXY", &sites[proxy].1.url)
            .with("SSL_CERT_FILE", &format!("{authority}.pem"))
    };
    let daemon = machine.daemon();
    shell(0, 0).add(
        "far",
        "https://far.invalid",
        json!({"/openapi.json": {"get": {}}}),
        Value::Null,
    );
    let read = "api GET /openapi.json --fields openapi";
    for own in [0, 1, 0, 1] {
        shell(own, own).data(read);
    }
    assert_eq!(
        sites.each_ref().map(|(_, tunnel)| tunnel.seen().len()),
        [1, 1],
        "each shell has one warm tunnel"
    );
    for own in [0, 1] {
        shell(own, 1 - own).run(read).error(6, "tls");
    }
    assert_eq!(finding(&shell(0, 1), "service far")["status"], "problem");
    let proxy = sites[0].1.url.replace("http://", "");
    let told = finding(
        &shell(0, 0).with("HTTPS_PROXY", &format!("http://me:top-secret@{proxy}")),
        "network",
    )
    .to_string();
    assert!(
        told.contains(&proxy) && told.contains("0.pem") && !told.contains("top-secret"),
        "{told}"
    );
    assert_eq!(machine.daemon(), daemon);
}

#[test]
#[cfg(target_os = "linux")]
fn the_daemon_keeps_nothing_of_its_launcher() {
    let machine = Machine::new().with("YUAN_TOKEN", "top-secret");
    let script = format!("exec 7>held; {} job list | cat", env!("CARGO_BIN_EXE_yuan"));
    Ran::from(
        machine
            .program("sh")
            .args(["-c", &script])
            .output()
            .unwrap(),
    )
    .envelope();
    let process = std::path::PathBuf::from(format!("/proc/{}", machine.daemon()));
    let open: Vec<_> = std::fs::read_dir(process.join("fd"))
        .unwrap()
        .filter_map(|entry| std::fs::read_link(entry.ok()?.path()).ok())
        .collect();
    assert!(
        open.iter().all(
            |target| !target.ends_with("held") && !target.to_string_lossy().starts_with("pipe")
        ),
        "{open:?}"
    );
    assert_eq!(
        std::fs::read_link(process.join("cwd")).unwrap().to_str(),
        Some("/")
    );
    assert!(
        !std::fs::read_to_string(process.join("environ"))
            .unwrap()
            .contains("top-secret")
    );
    assert_eq!(
        machine
            .path("yuan/run")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o700
    );
}

#[test]
fn windows_shells_get_hints_and_their_files_load() {
    let (machine, server) = shop(|_| Reply::ok(json!({})));
    assert!(
        machine
            .run("items create --data {name:a}")
            .error(2, "invalid_value")["hint"]
            .as_str()
            .unwrap()
            .contains("PowerShell")
    );
    assert!(
        machine
            .run("api GET 'C:/Program Files/Git/items'")
            .error(2, "invalid_value")["hint"]
            .as_str()
            .unwrap()
            .contains("Git Bash")
    );
    let text = "\u{FEFF}{\"name\": \"张三\"}\r\n";
    for bytes in [
        text.as_bytes().to_vec(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        machine.write("body.json", &bytes);
        machine.data("items update 1 --file body.json --yes");
        machine
            .run_with_input("items update 1 --stdin --yes", &bytes)
            .envelope();
    }
    assert_eq!(
        server
            .writes()
            .iter()
            .map(|seen| seen.json())
            .collect::<Vec<_>>(),
        vec![json!({"name": "张三"}); 4]
    );
}

#[test]
fn standard_input_is_read_only_when_asked_for() {
    let (machine, _) = shop(|_| Reply::ok(json!({})));
    for (line, code) in [
        ("items create --yes", 0),
        ("items create --stdin --timeout 0.5", 6),
    ] {
        let mut child = machine.command(line).stdin(Stdio::piped()).spawn().unwrap();
        let _left_open = child.stdin.take();
        assert_eq!(
            child.wait_with_output().unwrap().status.code(),
            Some(code),
            "{line}"
        );
    }
    let closed = |line: &str| {
        let script = format!("{} {line} <&-", env!("CARGO_BIN_EXE_yuan"));
        Ran::from(
            machine
                .program("sh")
                .args(["-c", &script])
                .output()
                .unwrap(),
        )
    };
    closed("items get 1").envelope();
    closed("items create --stdin").error(2, "invalid_file");
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_waits_for_a_person_at_a_terminal() {
    let (machine, server) = shop(|seen| page_of(seen, 1));
    machine.write("rows.csv", "name\na\n");
    for (line, code) in [
        ("items", 0),
        ("items delete 1", 10),
        ("items create --batch rows.csv", 10),
        ("items create --stdin --yes", 2),
        ("items --out rows.csv", 10),
        ("auth login --with-token", 2),
    ] {
        let (mut command, _terminal) = machine.at_terminal(line);
        assert_eq!(
            eventually(line, || command.try_wait().unwrap()).code(),
            Some(code),
            "{line}"
        );
    }
    assert!(server.seen().iter().all(|seen| seen.method == "GET"));
}

#[test]
fn a_reader_that_stalls_holds_the_reading_back() {
    let (machine, server) = shop(|seen| page_of(seen, 50_000_000));
    machine.daemon();
    let mut stalled = machine
        .command("items --page-all --page-limit 0 --page-size 5000 --jsonl")
        .spawn()
        .unwrap();
    let mut before = 0;
    eventually("the requests stop", || {
        std::thread::sleep(std::time::Duration::from_secs(2));
        let now = server.seen().len();
        (std::mem::replace(&mut before, now) == now && now > 1).then_some(())
    });
    assert!(before < 300, "{before} pages are waiting in memory");
    machine.data("items --page-size 1");
    stalled.kill().and_then(|()| stalled.wait()).unwrap();
}

#[test]
fn damaged_and_newer_files_are_named_and_left_alone() {
    let (machine, _) = shop(|_| Reply::ok(json!({})));
    let machine = machine.without_daemon();
    machine.write("yuan/services/shop/index", "damaged");
    assert!(
        machine.run("items get 1").envelope()["meta"]["notice"]
            .as_str()
            .unwrap()
            .contains("index")
    );
    machine.data("items create --yes");
    let database = rusqlite::Connection::open(machine.path("yuan/state.db")).unwrap();
    database.pragma_update(None, "user_version", 99).unwrap();
    machine
        .run("items delete 1 --yes")
        .error(3, "state_too_new");
    assert_eq!(
        database.query_row("SELECT count(*) FROM writes", [], |row| row.get(0)),
        Ok(1)
    );
    for (contents, subtype) in [
        ("{ broken", "state_damaged"),
        (r#"{"format": 99}"#, "state_too_new"),
    ] {
        machine.write("yuan/config.json", contents);
        assert!(
            machine.run("items get 1").error(3, subtype)["message"]
                .as_str()
                .unwrap()
                .contains("config.json")
        );
        machine.run("config set output table").error(3, subtype);
        assert_eq!(machine.read("yuan/config.json"), contents);
    }
}

#[test]
fn the_doctor_gives_a_fix_for_each_problem() {
    let (machine, _) =
        shop(|_| Reply::new(200, "text/plain", "").header("date", "Mon, 01 Jan 2001 00:00:00 GMT"));
    machine.add(
        "gone",
        "http://127.0.0.1:1",
        json!({"/a": {"get": {}}}),
        Value::Null,
    );
    let rows = machine.data("doctor");
    let statuses: Vec<_> = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{}={}", row["check"], row["status"]).replace('"', ""))
        .collect();
    let expected = "path=warning,state=ok,daemon=ok,sandbox=ok,credentials=ok,network=ok,service gone=problem,service shop=warning,clock=warning,skill=warning";
    assert_eq!(statuses.join(","), expected);
    assert!(
        rows.as_array()
            .unwrap()
            .iter()
            .all(|row| row["fix"].is_string() == (row["status"] != "ok"))
    );
    machine.data("skills install");
    assert_eq!(finding(&machine, "skill")["status"], "ok");
    assert_eq!(
        finding(&machine.with("SSL_CERT_FILE", "missing.pem"), "network")["status"],
        "problem"
    );
}

#[test]
fn the_doctor_names_a_damaged_file_and_follows_the_path() {
    let (machine, _) = shop(|_| Reply::ok(json!({})));
    let machine = machine.without_daemon();
    machine
        .run_with_input("auth login --with-token", "top-secret")
        .envelope();
    for (file, check) in [
        ("credentials/shop/default.json", "service shop"),
        ("state.db", "state"),
        ("config.json", "state"),
    ] {
        machine.write(&format!("yuan/{file}"), "damaged, and longer than nothing");
        let found = finding(&machine, check);
        assert!(
            found["status"] == "problem" && found["message"].as_str().unwrap().contains(file),
            "{found}"
        );
        assert!(
            found["fix"].is_string()
                && machine.read(&format!("yuan/{file}")).starts_with("damaged")
        );
    }
    let own = std::path::PathBuf::from(machine.command("").get_program());
    std::os::unix::fs::symlink(own, machine.path("yuan/yuan")).unwrap();
    assert_eq!(
        finding(
            &machine.with("PATH", machine.path("yuan").to_str().unwrap()),
            "path"
        )["status"],
        "ok"
    );
}
