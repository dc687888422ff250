//! A command for each row of a file.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::support::{AssetService, Latch, Machine, Ran, Reply, Scripted, eventually, shop};

fn names(server: &Scripted) -> Vec<String> {
    let mut names: Vec<_> = server
        .seen()
        .iter()
        .map(|seen| seen.json()["name"].as_str().unwrap().to_owned())
        .collect();
    names.sort();
    names
}

#[test]
fn every_row_is_checked_before_any_is_sent() {
    let (machine, server) = shop(|_| Reply::ok(json!({})));
    machine.write("rows.csv", "Name;Size\na;1\nb;many\n\nc;3\nd;many\n");
    let rehearsal = machine.data("items create --batch rows.csv --dry-run");
    assert_eq!(
        (
            &rehearsal["to_send"],
            &rehearsal["samples"][0]["request"]["body"]
        ),
        (&json!(2), &json!({"name": "a", "size": 1}))
    );
    assert_eq!(
        (
            &rehearsal["bad_rows"][0]["rows"],
            &rehearsal["bad_rows"][0]["column"]
        ),
        (&json!([3, 6]), &json!("Size"))
    );
    machine
        .run("items create --batch rows.csv --yes")
        .error(2, "invalid_rows");
    assert_eq!(
        machine
            .run("items create --batch rows.csv --batch-skip-invalid")
            .error(10, "confirmation_required")["preview"]["to_send"],
        2
    );
    assert_eq!(
        machine
            .run("audit list --outcome blocked --jq .data[].error")
            .text(),
        "confirmation_required\ninvalid_rows\n"
    );
    machine.write("odd.csv", "name,colour\na,red\n");
    let hint = machine
        .run("items create --batch odd.csv --yes")
        .error(2, "invalid_file")
        .to_string();
    assert!(
        hint.contains("--batch-map") && hint.contains("--batch-ignore") && server.seen().is_empty()
    );

    let done = machine.data("items create --batch rows.csv --batch-skip-invalid --yes");
    assert_eq!(
        (&done["succeeded"], &done["invalid"], names(&server)),
        (&json!(2), &json!(2), vec!["a".to_owned(), "c".to_owned()])
    );
}

#[test]
fn a_file_run_again_sends_only_what_was_not_done() {
    let (machine, server) = shop(|seen| {
        if seen.json()["name"] == "bad" {
            Reply::json(422, json!({"message": "no such name"}))
        } else {
            Reply::ok(json!({}))
        }
    });
    machine.write("rows.csv", "name\na\nbad\na\nb\n");
    let error = machine
        .run("items create --batch rows.csv --yes")
        .error(1, "rows_failed");
    assert_eq!(
        (&error["summary"]["succeeded"], &error["summary"]["failed"]),
        (&json!(3), &json!(1))
    );
    let failed = machine.read(error["failed_file"].as_str().unwrap());
    assert!(
        failed.contains("no such name") && failed.lines().count() == 2,
        "{failed}"
    );
    machine.write("rows.failed.csv", failed.replace("bad", "good"));
    assert_eq!(
        machine.data("items create --batch rows.failed.csv --yes")["succeeded"],
        1
    );

    machine.write("rows.csv", "NAME\nb\na\ngood\na\na\n");
    // The row that the file of failed rows sent is another run's.
    let error = machine
        .run("items create --batch rows.csv --yes")
        .error(10, "duplicate_write");
    assert_eq!(error["summary"]["duplicates"], 1);
    let preview = machine
        .run("items create --batch rows.csv --batch-skip-done")
        .error(10, "confirmation_required")["preview"]
        .take();
    assert!(preview["skipped"] == 4 && preview["skipped_ran"]["first"].is_string());
    let again = machine.data("items create --batch rows.csv --batch-skip-done --yes");
    assert_eq!(
        (&again["succeeded"], &again["skipped"]),
        (&json!(1), &json!(4))
    );
    assert_eq!(names(&server), ["a", "a", "a", "b", "bad", "good"]);
    assert_eq!(
        machine.data("items create --batch rows.csv --repeat --yes")["succeeded"],
        5
    );
}

#[test]
fn rows_for_one_record_keep_their_order_even_across_a_failure() {
    let broken = Arc::new(AtomicBool::new(true));
    let is_broken = broken.clone();
    let (machine, server) = shop(move |seen| {
        let size = seen.json()["size"].as_u64().unwrap_or(0);
        std::thread::sleep(std::time::Duration::from_millis(10 - size));
        Reply::json(
            if size == 5 && seen.path() == "/items/a" && is_broken.load(SeqCst) {
                500
            } else {
                200
            },
            json!({}),
        )
    });
    machine.write(
        "rows.csv",
        (0..10).fold("id,size\n".to_owned(), |rows, size| {
            format!("{rows}a,{size}\nb,{size}\n")
        }),
    );
    let error = machine
        .run("items update --batch rows.csv --yes")
        .error(1, "rows_failed");
    assert_eq!(error["summary"]["not_sent"], 4);
    broken.store(false, SeqCst);
    machine.data(&format!(
        "plan apply {} --repeat --yes",
        error["plan_id"].as_str().unwrap()
    ));
    let sizes = |path: &str| {
        server
            .writes()
            .iter()
            .filter(|seen| seen.path() == path)
            .map(|seen| seen.json()["size"].take())
            .collect::<Value>()
    };
    assert_eq!(
        [sizes("/items/a"), sizes("/items/b")],
        [
            json!([0, 1, 2, 3, 4, 5, 5, 6, 7, 8, 9]),
            json!([0, 1, 2, 3, 4, 5, 6, 7, 8, 9])
        ]
    );
}

#[test]
fn a_batch_of_reads_gives_their_rows_in_order() {
    let (machine, _) = shop(|seen| Reply::ok(json!({"id": &seen.path()[7..]})));
    machine.write("rows.csv", "id\n007\n3\n1\n");
    assert_eq!(
        machine
            .run("items get --batch rows.csv --output id-only")
            .text(),
        "007\n3\n1\n"
    );
}

/// Starts a batch of 100 whose replies wait for the latch once 20 have been given.
fn held_batch() -> (Machine, Scripted, Latch, std::process::Child) {
    let latch = Latch::default();
    let held = latch.clone();
    let (machine, server) = shop(move |seen| {
        if seen.number >= 20 {
            held.wait();
        }
        Reply::ok(json!({}))
    });
    machine.write(
        "rows.csv",
        (0..100).fold("name\n".to_owned(), |rows, number| {
            format!("{rows}n{number:02}\n")
        }),
    );
    machine.daemon();
    let caller = machine
        .command("items create --batch rows.csv --yes --quiet")
        .spawn()
        .unwrap();
    eventually("16 rows are in flight", || server.seen().get(35).cloned());
    (machine, server, latch, caller)
}

#[test]
fn a_batch_outlives_its_caller_and_the_same_command_attaches() {
    let (machine, server, latch, mut caller) = held_batch();
    caller.kill().and_then(|()| caller.wait()).unwrap();
    let waiting = machine
        .run("items create --batch rows.csv --yes --timeout 4")
        .error(6, "timeout");
    assert_eq!(
        machine
            .data("job list")
            .as_array()
            .unwrap()
            .iter()
            .map(|job| &job["job_id"])
            .collect::<Vec<_>>(),
        [&waiting["job_id"]]
    );
    latch.open();
    let id = waiting["job_id"].as_str().unwrap();
    machine.data(&format!("job status {id} --wait 60"));
    assert_eq!(
        (
            &machine.data(&format!("job result {id}"))["succeeded"],
            server.seen().len()
        ),
        (&json!(100), 100)
    );
}

#[test]
fn ctrl_c_cancels_a_batch_and_says_exactly_what_was_done() {
    let (machine, server, latch, caller) = held_batch();
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&caller),
        rustix::process::Signal::INT,
    )
    .unwrap();
    let database = rusqlite::Connection::open(machine.path("yuan/state.db")).unwrap();
    eventually("the cancel is recorded", || {
        database
            .query_row("SELECT 1 FROM jobs WHERE cancel", [], |_| Ok(()))
            .ok()
    });
    // The job looks for a cancel five times a second.
    std::thread::sleep(std::time::Duration::from_secs(1));
    latch.open();
    let summary =
        Ran::from(caller.wait_with_output().unwrap()).error(1, "cancelled")["summary"].take();
    assert_eq!(
        (
            &summary["succeeded"],
            &summary["not_sent"],
            server.seen().len()
        ),
        (&json!(36), &json!(64), 36)
    );
    assert_eq!(machine.data("job list")[0]["status"], "cancelled");
    assert_eq!(
        machine.data("items create --batch rows.csv --yes")["skipped"],
        36
    );
}

#[test]
fn rows_in_flight_at_a_crash_are_listed_as_unknown_and_not_resent() {
    let (machine, server, latch, caller) = held_batch();
    machine.kill_daemon();
    latch.open();
    let error = Ran::from(caller.wait_with_output().unwrap()).error(1, "rows_failed");
    assert_eq!(
        (&error["summary"]["succeeded"], &error["summary"]["unknown"]),
        (&json!(84), &json!(16))
    );
    assert_eq!(
        (
            &error["bad_rows"][0]["subtype"],
            &error["bad_rows"][0]["count"]
        ),
        (&json!("outcome_unknown"), &json!(16))
    );
    assert_eq!(
        names(&server),
        (0..100)
            .map(|number| format!("n{number:02}"))
            .collect::<Vec<_>>()
    );
}

#[test]
fn an_export_can_be_edited_and_fed_back() {
    let machine = Machine::new();
    let _service = AssetService::with_app(&machine, "--sample-assets 60");
    let mut expected = machine.data("assets --page-all");
    for file in ["assets.xlsx", "assets.jsonl", "assets.csv"] {
        machine.data(&format!("assets --out {file}"));
    }
    machine.write(
        "assets.csv",
        machine.read("assets.csv").replace("LT-0002,", "LT-9002,"),
    );
    expected
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .filter(|row| row["tag"] == "LT-0002")
        .for_each(|row| row["tag"] = "LT-9002".into());
    for (file, edited) in [("assets.xlsx", 0), ("assets.jsonl", 0), ("assets.csv", 1)] {
        let counts = machine.data(&format!("assets update --batch {file} --yes"));
        assert_eq!(
            (&counts["succeeded"], &counts["unchanged"]),
            (&json!(edited), &json!(60 - edited)),
            "{file}"
        );
    }
    let mut now = machine.data("assets --page-all");
    [&mut now, &mut expected]
        .into_iter()
        .flat_map(|rows| rows.as_array_mut().unwrap())
        .for_each(|row| drop(row["version"].take()));
    assert_eq!(now, expected);
}

/// Imports a workbook as a Chinese administrator would keep it, killing the daemon five times on the way.
pub fn import_through_crashes(count: u64) {
    let machine = Machine::new();
    let _service = AssetService::with_app(&machine, "");
    machine.data("categories create --name 电脑 --yes");
    machine.data("org users create --name 张三 --yes");
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .write(0, 0, "固定资产台账")
        .unwrap()
        .write_row(
            1,
            0,
            ["资产名称", "分类", "状态", "使用人", "购置日期", "原值"],
        )
        .unwrap();
    for row in 0..count as u32 {
        // With no tag, only the ledger and the idempotency key keep a row from being made twice.
        sheet
            .write_row(
                row + 2,
                0,
                [
                    &format!("笔记本 {}", row / 2),
                    "电脑",
                    "在用",
                    "张三",
                    "2026年1月5日",
                    "6,999.00",
                ],
            )
            .unwrap();
    }
    sheet.write(count as u32 + 2, 0, "合计").unwrap();
    workbook.save(machine.path("台账.xlsx")).unwrap();

    let id = machine.data("assets create --batch 台账.xlsx --async --yes")["job_id"].take();
    let status =
        |flags: &str| machine.data(&format!("job status {} {flags}", id.as_str().unwrap()));
    let total = || {
        machine.run("assets --page-size 1").envelope()["meta"]["total"]
            .as_u64()
            .unwrap()
    };
    for crash in 1..=5 {
        machine.daemon();
        eventually("more rows are in", || {
            (total() > count * crash / 8).then_some(())
        });
        assert_eq!(status("")["status"], "running");
        machine.kill_daemon();
    }
    assert_eq!(
        (&status("--wait 900")["status"], total()),
        (&json!("succeeded"), count)
    );
    assert_eq!(
        machine.data(&format!("job result {}", id.as_str().unwrap()))["succeeded"],
        count
    );
    let asset = machine.data("assets get 1");
    assert_eq!(
        [
            &asset["status"],
            &asset["holder_name"],
            &asset["purchase_date"],
            &asset["price"]
        ],
        ["in_use", "张三", "2026-01-05", "6999.00"]
    );
}

#[test]
fn an_import_survives_five_crashes() {
    import_through_crashes(1200);
}

#[test]
#[ignore = "takes a minute"]
fn ten_thousand_assets_survive_five_crashes() {
    import_through_crashes(10_000);
}
