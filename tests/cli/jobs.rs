//! Jobs that outlive the call.

use serde_json::{Value, json};

use crate::support::{
    Latch, Machine, Reply, Scripted, eventually, ids, page_of, shop, shop_holding_page,
};

fn start(machine: &Machine, line: &str) -> String {
    machine.data(&format!("{line} --async"))["job_id"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn status(machine: &Machine, id: &str, flags: &str) -> Value {
    machine.data(&format!("job status {id} {flags}"))
}

/// A list of 100 whose sixth page of ten waits for the latch.
fn held_list() -> (Machine, Scripted, Latch) {
    shop_holding_page(json!({"x-yuan-rate-limit": {"concurrency": 2}}), 100, 6)
}

fn start_held(machine: &Machine) -> String {
    let id = start(machine, "items --page-all --page-size 10");
    eventually("five pages are done", || {
        (status(machine, &id, "")["progress"]["done"] == 50).then_some(())
    });
    id
}

#[test]
fn a_job_gives_what_the_command_would_have() {
    let (machine, _, latch) = held_list();
    let id = start_held(&machine);
    let running = status(&machine, &id, "--wait 0.3");
    assert_eq!(
        (&running["status"], &running["progress"]["total"]),
        (&json!("running"), &json!(100))
    );
    assert!(running["started_at"].is_string() && running["estimated_completion"].is_string());
    machine
        .run(&format!("job result {id}"))
        .error(2, "job_unfinished");
    assert_eq!(
        ids(&machine.data("items --page 2 --page-size 1")),
        [2],
        "a foreground call is not starved"
    );
    latch.open();
    assert_eq!(status(&machine, &id, "--wait 60")["status"], "succeeded");
    assert_eq!(
        ids(&machine.data(&format!("job result {id}"))),
        (1..=100).collect::<Vec<_>>()
    );
    assert_eq!(
        machine
            .run(&format!("job result {id} --jq '.data | length'"))
            .text(),
        "100\n"
    );
    assert_eq!(machine.data("jobs list")[0]["job_id"], id);
    machine.run("job status job_0").error(2, "unknown_job");
}

#[test]
fn a_killed_job_carries_on_from_its_checkpoint() {
    let (machine, server, latch) = held_list();
    let id = start_held(&machine);
    machine.kill_daemon();
    latch.open();
    assert_eq!(status(&machine, &id, "--wait 60")["status"], "succeeded");
    assert_eq!(
        ids(&machine.data(&format!("job result {id}"))),
        (1..=100).collect::<Vec<_>>()
    );
    assert_eq!(
        server
            .seen()
            .iter()
            .filter(|seen| seen.count("page") <= Some(5))
            .count(),
        5
    );
}

#[test]
fn a_job_that_waits_on_a_silent_service_can_be_cancelled() {
    let (machine, _, _latch) = held_list();
    assert_eq!(
        machine.data(&format!("job cancel {}", start_held(&machine)))["status"],
        "cancelled"
    );
}

#[test]
fn a_token_from_the_environment_is_never_stored() {
    let (machine, server, latch) = held_list();
    let with_token = machine.with("YUAN_TOKEN", "top-secret");
    let id = start_held(&with_token);
    assert_eq!(
        machine
            .program("grep")
            .args(["-r", "top-secret", "yuan"])
            .output()
            .unwrap()
            .stdout,
        b""
    );
    machine.kill_daemon();
    latch.open();
    assert_eq!(status(&machine, &id, "--wait 1")["status"], "interrupted");
    machine
        .run(&format!("job resume {id}"))
        .error(3, "not_logged_in");
    with_token.data(&format!("job resume {id}"));
    assert_eq!(status(&machine, &id, "--wait 60")["status"], "succeeded");
    assert!(
        server
            .seen()
            .iter()
            .all(|seen| seen.header("authorization") == Some("Bearer top-secret"))
    );
}

#[test]
fn without_a_daemon_the_caller_does_the_work_of_one_job() {
    let (machine, server) = shop(|seen| page_of(seen, 5));
    let machine = machine.without_daemon();
    let [first, second, third] =
        [1, 2, 3].map(|page| start(&machine, &format!("items --page {page} --page-size 1")));
    assert_eq!(
        (&status(&machine, &first, "")["status"], server.seen().len()),
        (&json!("queued"), 0)
    );
    assert_eq!(status(&machine, &first, "--wait 60")["status"], "succeeded");
    assert_eq!(
        machine.data(&format!("job resume {second}"))["status"],
        "succeeded"
    );
    assert_eq!(
        machine.data(&format!("job cancel {third}"))["status"],
        "cancelled"
    );
    let write = start(&machine, "items create --yes");
    machine
        .with("YUAN_READ_ONLY", "1")
        .run(&format!("job resume {write}"))
        .error(4, "read_only");
    assert_eq!(server.seen().len(), 2);
}

#[test]
fn a_failure_is_the_jobs_result() {
    let (machine, _) = shop(|_| Reply::json(404, json!({"message": "gone"})));
    let id = start(&machine, "items get 1");
    assert_eq!(status(&machine, &id, "--wait 60")["status"], "failed");
    machine
        .run(&format!("job result {id}"))
        .error(1, "not_found");
    machine
        .run("items create --size many --async --yes")
        .error(2, "invalid_value");
}

#[test]
fn a_job_follows_a_202_to_its_end_and_never_writes_twice() {
    let latch = Latch::default();
    let held = latch.clone();
    let (machine, server) = shop(move |seen| match (seen.method.as_str(), seen.number) {
        ("POST", _) => Reply::json(202, json!({"status": "queued"})).header("location", "/tasks/1"),
        (_, 1) => Reply::ok(json!({"status": "in_progress"})),
        _ => {
            held.wait();
            Reply::ok(json!({"status": "done", "id": 9}))
        }
    });
    let id = start(&machine, "items create --name a --yes");
    eventually("the second poll", || server.seen().get(2).cloned());
    machine.kill_daemon();
    latch.open();
    assert_eq!(status(&machine, &id, "--wait 60")["status"], "succeeded");
    assert_eq!(machine.data(&format!("job result {id}"))["id"], 9);
    assert_eq!(
        server
            .seen()
            .iter()
            .filter(|seen| seen.method == "POST")
            .count(),
        1
    );
}

#[test]
fn a_finished_job_expires() {
    let (machine, _) = shop(|seen| page_of(seen, 1));
    let id = start(&machine, "items");
    status(&machine, &id, "--wait 60");
    let database = rusqlite::Connection::open(machine.path("yuan/state.db")).unwrap();
    database
        .execute(
            "UPDATE jobs SET finished_at = finished_at - 8 * 24 * 3600 * 1000",
            [],
        )
        .unwrap();
    assert_eq!(machine.data("job list"), json!([]));
    assert!(!machine.path("yuan/jobs").join(id).exists());
}
