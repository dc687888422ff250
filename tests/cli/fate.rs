//! What becomes of a batch's rows, and how they are counted. The engine's own tests have each kind of reply.

use serde_json::json;

use crate::login::issuer::Issuer;
use crate::support::{Machine, Reply, Scripted, shop};

pub fn write_names(machine: &Machine, count: usize) {
    let rows: String = (0..count).map(|number| format!("n{number}\n")).collect();
    machine.write("rows.csv", format!("name\n{rows}"));
}

fn posts(server: &Scripted) -> usize {
    server
        .seen()
        .iter()
        .filter(|seen| seen.method == "POST")
        .count()
}

#[test]
fn a_row_answered_with_see_other_is_done_whatever_its_result_meets() {
    for status in [429, 404, 503] {
        let (machine, server) = shop(move |seen| match seen.method.as_str() {
            "POST" => Reply::json(303, json!({})).header("location", "/items/1"),
            _ => Reply::json(status, json!({})).header("retry-after", 0),
        });
        write_names(&machine, 2);
        assert_eq!(
            machine.data("items create --batch rows.csv --yes")["succeeded"],
            2
        );
        assert_eq!(
            machine.data("items create --batch rows.csv --batch-skip-done --yes")["skipped"],
            2
        );
        assert_eq!(posts(&server), 2);
    }
}

#[test]
fn a_row_answered_with_a_server_error_is_unknown_and_not_sent_again() {
    let (machine, server) = shop(|_| Reply::json(500, json!({"message": "the mailer is down"})));
    write_names(&machine, 2);
    let error = machine
        .run("items create --batch rows.csv --yes")
        .error(1, "rows_failed");
    assert_eq!(
        (&error["summary"]["unknown"], &error["summary"]["failed"]),
        (&json!(2), &json!(0))
    );
    assert!(error["bad_rows"].to_string().contains("the mailer is down"));
    let again = format!("items create --batch {} --yes", error["failed_file"]);
    assert_eq!(
        machine.run(&again).error(1, "rows_failed")["summary"]["unknown"],
        2
    );
    assert_eq!(posts(&server), 2);
}

#[test]
fn accepted_work_counts_only_once_it_has_succeeded() {
    for (status, state, count, sent) in [(200, "failed", "failed", 2), (404, "gone", "unknown", 1)]
    {
        let (machine, server) = shop(move |seen| match seen.method.as_str() {
            "POST" => Reply::json(202, json!({})).header("location", "/work/1"),
            _ => Reply::json(status, json!({"status": state})),
        });
        write_names(&machine, 1);
        for _ in 0..2 {
            let error = machine
                .run("items create --batch rows.csv --yes")
                .error(1, "rows_failed");
            assert_eq!(error["summary"][count], 1);
        }
        assert_eq!(posts(&server), sent);
    }
}

#[test]
fn a_run_of_unknown_outcomes_stops_a_batch_and_scattered_ones_do_not() {
    let (machine, server) =
        shop(|_| Reply::new(504, "text/html", "<title>Gateway timeout</title>"));
    write_names(&machine, 300);
    let summary = machine
        .run("items create --batch rows.csv --yes")
        .error(1, "rows_failed")["summary"]
        .take();
    let sent = posts(&server);
    assert!((10..=26).contains(&sent), "{sent}");
    assert_eq!(
        (&summary["unknown"], &summary["not_sent"]),
        (&json!(sent), &json!(300 - sent))
    );

    let (machine, server) = shop(|seen| {
        Reply::json(
            if seen.number % 25 == 0 { 502 } else { 201 },
            json!({"id": 1}),
        )
    });
    write_names(&machine, 300);
    let summary = machine
        .run("items create --batch rows.csv --yes")
        .error(1, "rows_failed")["summary"]
        .take();
    assert_eq!((posts(&server), &summary["unknown"]), (300, &json!(12)));
}

#[test]
fn rows_that_another_token_sent_are_neither_sent_again_nor_taken_for_done() {
    let (machine, server) = shop(|_| Reply::json(201, json!({"id": 1})));
    write_names(&machine, 2);
    machine
        .with("YUAN_TOKEN", "first-token")
        .data("items create --batch rows.csv --yes");
    write_names(&machine, 3);
    let second = machine.with("YUAN_TOKEN", "second-token");
    let error = second
        .run("items create --batch rows.csv --yes")
        .error(10, "duplicate_write");
    assert_eq!(
        (&error["summary"]["duplicates"], posts(&server)),
        (&json!(2), 2)
    );
    assert_eq!(
        second.data("items create --batch rows.csv --repeat --yes")["succeeded"],
        3
    );
}

#[test]
fn two_logins_that_name_nobody_do_not_share_a_key() {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    issuer.log_in(&machine, "--scope items:write");
    let create = "items create --idempotency-key order-1 --yes";
    machine.data(create);
    assert_eq!(machine.run(create).envelope()["meta"]["created"], false);
    machine.data("auth logout");
    issuer.log_in(&machine, "--scope items:write");
    machine.run(create).error(2, "idempotency_key_reused");
}
