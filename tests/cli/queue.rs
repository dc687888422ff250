//! Jobs that wait: their order, their identity, and what they cost meanwhile.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::fate::write_names;
use crate::support::{Latch, Machine, Ran, Reply, Scripted, eventually, shop};

fn start(machine: &Machine, line: &str) -> String {
    machine.data(&format!("{line} --async"))["job_id"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// A shop in which four reads take every place. The first latch frees one place, and the second the rest.
fn full_shop() -> (Machine, Scripted, [Latch; 2]) {
    let latches = [Latch::default(), Latch::default()];
    let held = latches.clone();
    let (machine, server) = shop(move |seen| {
        if let Some(number) = seen.path().strip_prefix("/items/slow") {
            held[usize::from(number != "0")].wait();
        }
        Reply::ok(json!({"id": 1}))
    });
    for number in 0..4 {
        start(&machine, &format!("items get slow{number}"));
    }
    eventually("four reads", || (server.seen().len() == 4).then_some(()));
    (machine, server, latches)
}

fn names_sent(server: &Scripted) -> Vec<Value> {
    server
        .seen()
        .iter()
        .filter(|seen| seen.method == "POST")
        .map(|seen| seen.json()["name"].take())
        .collect()
}

#[test]
fn writes_start_in_the_order_in_which_they_were_made() {
    let (machine, server, latches) = full_shop();
    let jobs: Vec<_> = (0..9)
        .map(|number| start(&machine, &format!("items create --name n{number} --yes")))
        .collect();
    assert_eq!(
        machine.data(&format!("job cancel {}", jobs[4]))["status"],
        "cancelled"
    );
    latches[0].open();
    eventually("the writes", || {
        (names_sent(&server).len() == 8).then_some(())
    });
    assert_eq!(
        names_sent(&server),
        ["n0", "n1", "n2", "n3", "n5", "n6", "n7", "n8"]
    );
    latches[1].open();
}

#[test]
fn a_batch_that_has_not_started_says_that_it_is_queued() {
    let (machine, _server, latches) = full_shop();
    write_names(&machine, 1);
    let error = machine
        .run("items create --batch rows.csv --yes --timeout 2")
        .error(6, "timeout");
    assert!(
        error["message"].as_str().unwrap().contains("queued"),
        "{error}"
    );
    latches.iter().for_each(Latch::open);
}

#[test]
#[cfg(target_os = "linux")]
fn a_job_that_waits_holds_no_file_open() {
    let (machine, _server, latches) = full_shop();
    let folder = format!("/proc/{}/fd", machine.daemon());
    let open = || std::fs::read_dir(&folder).unwrap().count();
    let before = open();
    for number in 0..40 {
        start(&machine, &format!("items create --name n{number} --yes"));
    }
    assert!(open() < before + 10, "{before}, then {}", open());
    latches.iter().for_each(Latch::open);
}

#[test]
fn jobs_that_only_poll_leave_their_places_to_others() {
    let (machine, _server) = shop(|seen| match seen.query("export") {
        None if seen.method == "POST" => Reply::json(201, json!({"id": 1})),
        _ => Reply::json(202, json!({"status": "running"})).header("location", "/work/1"),
    });
    for number in 0..4 {
        start(
            &machine,
            &format!("items create --param export={number} --yes"),
        );
    }
    write_names(&machine, 1);
    assert_eq!(
        machine.data("items create --batch rows.csv --yes --timeout 100")["succeeded"],
        1
    );
}

#[test]
fn a_job_is_sent_as_its_maker_or_not_at_all() {
    let (machine, server) = shop(|_| Reply::json(201, json!({"id": 1})));
    let alone = machine.without_daemon();
    let log_in = |token: &str| {
        alone
            .run_with_input("auth login --with-token", token)
            .envelope()
    };
    log_in("token-of-ann");
    let job = start(&alone, "items create --name chair --yes");
    log_in("token-of-bob");
    alone
        .run(&format!("job resume {job}"))
        .error(3, "identity_changed");
    machine.daemon();
    eventually("the daemon to leave it", || {
        (machine.data(&format!("job status {job}"))["status"] == "interrupted").then_some(())
    });
    assert!(server.seen().is_empty());

    log_in("token-of-ann");
    assert_eq!(
        alone.data(&format!("job resume {job}"))["status"],
        "succeeded"
    );
    assert_eq!(
        server.seen()[0].header("authorization"),
        Some("Bearer token-of-ann")
    );
}

#[test]
fn a_full_disk_ends_a_batch_and_the_same_command_sends_the_rest() {
    for daemon in ["", "1"] {
        let (machine, server) =
            shop(|_| Reply::json(201, json!({"id": 1, "padding": "x".repeat(2000)})));
        let machine = machine.with("YUAN_NO_DAEMON", daemon);
        machine.data("daemon stop");
        write_names(&machine, 400);
        // A limit on the size of files stands for the disk, and a daemon inherits it.
        let batch = machine.command("items create --batch rows.csv --yes");
        let mut limited = machine.program("sh");
        limited
            .args(["-c", "trap '' XFSZ; ulimit -f 1000; exec \"$@\"", "-"])
            .arg(batch.get_program())
            .args(batch.get_args());
        let error =
            Ran::from(limited.stdin(Stdio::null()).output().unwrap()).error(3, "state_unavailable");
        let sent = server.seen().len();
        assert!((1..400).contains(&sent), "{sent}");
        assert_eq!(error["summary"]["succeeded"], sent, "{error}");

        machine.data("daemon stop");
        assert_eq!(machine.data("job list")[0]["status"], "failed");
        // The writes whose outcome found no room stay unknown.
        machine.run("items create --batch rows.csv --yes");
        let mut names = names_sent(&server);
        assert_eq!(names.len(), 400);
        names.sort_by_key(Value::to_string);
        names.dedup();
        assert_eq!(names.len(), 400);
    }
}

#[test]
fn dropping_old_results_reads_only_the_entries_that_have_one() {
    let (machine, _server) = shop(|_| Reply::json(201, json!({"id": 1})));
    write_names(&machine, 3);
    machine.data("items create --batch rows.csv --yes");
    machine.data("daemon stop");
    let database = rusqlite::Connection::open(machine.path("yuan/state.db")).unwrap();
    let kept = || {
        database
            .query_one("SELECT count(result) FROM writes", [], |row| {
                row.get::<_, i64>(0)
            })
            .unwrap()
    };
    assert_eq!(kept(), 3);
    database
        .execute("UPDATE jobs SET finished_at = 1", [])
        .unwrap();
    // The statement names its index, so SQLite refuses it where it would have to scan.
    assert_eq!(machine.without_daemon().data("job list"), json!([]));
    assert_eq!(kept(), 3);
    database
        .execute("UPDATE plans SET expires_at = 1", [])
        .unwrap();
    assert_eq!(machine.without_daemon().data("plan list"), json!([]));
    assert_eq!(kept(), 0);
}
